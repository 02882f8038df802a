"""Answering a proposal: no, a change of mind, yes, or "to what?"."""

from turn_envs.core.transcript import Consent
from turn_envs.users.asks import NOTHING
from turn_envs.users.plan import Move
from turn_envs.users.proposals import Match
from turn_envs.users.threads import Thread
from turn_envs.users.turn import Turn

Matches = list[tuple[Thread, Match]]


def answer_proposal(turn: Turn) -> None:
    """A plan that is stated, with nothing asked, gets an answer as if a yes had been asked for."""
    if not turn.confirming and not any(clause.actions or clause.hints for clause in turn.proposal.plain):
        return
    is_implied = (
        turn.hearing.asks == (NOTHING,)
        and not turn.plan.raised  # beside a refusal, what the agent could have done is no plan
        and (turn.hearing.has("question") or turn.hearing.has("intent"))
        and not turn.hearing.has("checking")
    )
    matches = _matches(turn)
    if not turn.confirming and not (is_implied and any(thread.stage == "open" for thread, _ in matches)):
        return
    if _object(turn, matches) or _revise(turn, matches):
        return
    unsettled = turn.memory.unsettled
    if matches:
        _agree(turn, matches)
    elif unsettled and not (turn.plan.moves or turn.topics or turn.hearing.has("escalation")):
        if _recites_a_fact(turn):
            turn.plan.add("thats_right")
        elif not all(thread.request.question for thread in unsettled):
            turn.plan.add("agree_to_what")
        turn.restate()


def _matches(turn: Turn) -> Matches:
    """The requests described, in this message or before. One that is finished counts only if no other is described."""
    live = [thread for thread in turn.memory.threads if thread.stage != "settled" or thread.given_up]
    matches = [
        (thread, match)
        for thread in live
        if (match := turn.proposal.match(thread, turn.confirming and not thread.given_up))
    ]
    for thread, match in matches:
        thread.described = None if match.wrong or match.overreaches else match.request
        thread.targets_named |= match.targets
    if not turn.confirming:
        return matches
    if not matches:
        finished = (thread for thread in turn.memory.threads if thread.stage == "settled" and not thread.given_up)
        matches = [(thread, match) for thread in finished if (match := turn.proposal.match(thread, False))]
    described_now = {thread for thread, _ in matches}
    for thread in turn.memory.unsettled:
        if thread.described and thread not in described_now and (thread.stage == "open" or not described_now):
            matches.append((thread, Match(thread.described, thread.targets_named)))
    return matches


def _object(turn: Turn, matches: Matches) -> bool:
    """Say no to what contradicts something that the user has said."""
    memory, plan = turn.memory, turn.plan
    faulty = [
        (t, m) for t, m in matches if m.overreaches or any((m.request.key, f.topic) in memory.said for f in m.wrong)
    ]
    if not faulty and not ((matches or (memory.unsettled and not plan.moves)) and turn.proposal.strays(bool(matches))):
        return False
    for thread, _ in matches:
        thread.described = None
        if thread.stage != "settled" and not plan.raised:
            plan.voided += [option.key for option in thread.options]
            thread.stage = "open"
    if not plan.raised:  # or else the second choice, just brought up, is answer enough
        plan.moves.insert(0, Move("no"))
        for thread, match in faulty:
            _correct(turn, thread, match)
        for thread in () if faulty else [thread for thread in memory.unsettled if thread.stage == "open"]:
            turn.repeat(thread)
            thread.objections += 1
            fallback = thread.request.fallback
            if fallback and not thread.fallback_raised and fallback.action in turn.proposal.actions:
                turn.give_way(thread)
    if matches:
        plan.add("ask_again")
    return True


def _correct(turn: Turn, thread: Thread, match: Match) -> None:
    for fact in match.wrong:
        turn.plan.give(fact, match.request, turn.needs_labels, unasked=True)
    if match.overreaches:
        turn.repeat(thread)
    thread.had_yes, thread.objections = False, thread.objections + 1
    fallback = thread.request.fallback
    if fallback and not thread.fallback_raised and fallback.action == thread.request.action:
        turn.give_way(thread)  # the agent may be steering away from a detail that it can't grant


def _revise(turn: Turn, matches: Matches) -> bool:
    """A change of mind. No yes is given in the same breath, to this request or another."""
    changes = [(thread, match.request, match.request.revision) for thread, match in matches if match.request.revision]
    for thread, old, new in changes:
        turn.plan.add("second_thoughts")
        turn.plan.bring_up(new, after=old, labelled=len(changes) > 1)
        turn.plan.voided.append(old.key)
        thread.request, thread.described, thread.actions_named, thread.given_up = new, None, frozenset(), False
        thread.stage = "settled" if new.withdrawn else "open"
    if changes and turn.memory.unsettled:
        turn.plan.add("ask_again")
        for thread, _ in matches:
            thread.described = None
    return bool(changes)


def _agree(turn: Turn, matches: Matches) -> None:
    plan, agreed = turn.plan, {thread for thread, _ in matches}
    waiting = [t for t in turn.memory.unsettled if t.stage == "open" and t.request.action and t not in agreed]
    requests = tuple(match.request for _, match in matches)
    plan.moves.append(Move("yes_to", requests) if waiting or plan.moves else Move("yes"))
    for thread, match in matches:
        request = match.request
        plan.made_progress |= thread.stage == "open" or thread.given_up
        plan.agreed.append(Consent(request.key, request.action, match.targets | thread.ids_learned))
        thread.stage, thread.had_yes, thread.nudged, thread.given_up = "agreed", True, False, False
        for fact in request.facts:
            if (fact.essential or fact in match.wrong) and (request.key, fact.topic) not in turn.memory.said:
                if fact.topic not in turn.topics:
                    plan.add("one_detail")
                plan.give(fact, request, turn.needs_labels, unasked=True)
        if match.is_partial:
            plan.add("all_of_it", request)
    if waiting:
        plan.add("still_open", *(thread.options[0] for thread in waiting))


def _recites_a_fact(turn: Turn) -> bool:
    text = " ".join(sentence.text for sentence in turn.hearing.sentences)
    known = [fact.value.lower() for fact in turn.memory.goal.facts if fact.given != "unknown"]
    return any(value in text for value in known) or any(
        turn.proposal.own(clause, thread.request, thread)
        for clause in turn.proposal.plain
        for thread in turn.memory.unsettled
    )
