"""Answering a proposal: no, a change of mind, yes, or "to what?"."""

from collections.abc import Sequence

from turn_envs.core.acts import Ask, AskGoal, Close, Refuse, Report, Transfer, Wait
from turn_envs.core.transcript import Consent
from turn_envs.users.decide.matching import Match
from turn_envs.users.decide.memory import Thread
from turn_envs.users.decide.terms import query_prices
from turn_envs.users.decide.turn import Turn
from turn_envs.users.moves import Agree, Say

Matches = list[tuple[Thread, Match]]


def answer_proposal(turn: Turn, contested: Sequence[Thread]) -> None:
    """A plan that is stated, with nothing asked, gets an answer as if a yes had been asked for."""
    _take_price(turn)
    if not (turn.wants_yes or turn.matcher.proposals):
        return
    matches = [(thread, match) for thread, match in _matches(turn) if thread not in contested]
    # Beside a refusal, what the agent could have done is no plan.
    is_implied = not (turn.plan.raised or turn.plan.dropped or turn.has(Ask, AskGoal, Close, Wait))
    if not turn.wants_yes and not (is_implied and any(thread.stage == "open" for thread, _ in matches)):
        for _, match in matches:
            _correct(turn, match, _said_otherwise(turn, match))
    elif (contested and not matches) or _object(turn, matches) or _revise(turn, matches):
        return
    elif matches:
        if not (query_prices(turn, [thread for thread, _ in matches]) or _ask_price(turn, matches)):
            _agree(turn, matches)
    elif turn.memory.unsettled and not (turn.plan.moves or turn.has(Transfer)):
        _ask_what_for(turn)


def _take_price(turn: Turn) -> None:
    """Whatever answers its question about the price takes up the proposal again."""
    has_amount = any(act.amounts for act in turn.acts)
    for thread in turn.memory.unsettled:
        if thread.price == "asked" and not turn.has(Wait):
            thread.price = "told" if has_amount else "waived"
            if thread.described and not (turn.topics or turn.has(Refuse, Report)):
                turn.wants_yes, turn.asks = True, []
        elif has_amount:
            thread.price = "told"


def _ask_price(turn: Turn, matches: Matches) -> bool:
    """Before a yes to something that involves money, if no sum has been named."""
    if not turn.memory.persona.asks_back or turn.plan.moves or any(thread.presses for thread, _ in matches):
        return False
    unpriced = [(t, m) for t, m in matches if t.price == "unknown" and turn.vocabulary.actions[m.request.action].money]
    for thread, match in unpriced:
        thread.price, turn.plan.made_progress = "asked", True
        turn.plan.say(f"ask_{turn.vocabulary.actions[match.request.action].money}", match.request)
    return bool(unpriced)


def _matches(turn: Turn) -> Matches:
    """The requests described, in this message or before. One that is finished counts only if no other is described."""
    matcher, threads = turn.matcher, turn.memory.threads
    matches, is_refusal = [], turn.has(Refuse) or bool(turn.plan.raised)
    for thread in threads:
        # What was named before a refusal or a change of mind doesn't describe what the user wants now.
        may_lean_back = turn.wants_yes and not thread.given_up and (matcher.actions or not is_refusal)
        if (thread.stage != "settled" or thread.given_up) and (match := matcher.match(thread, bool(may_lean_back))):
            matches.append((thread, match))
            thread.described = None if match.wrong or match.overreaches else match.request
            thread.targets_named |= match.targets
    if not turn.wants_yes or is_refusal:
        return matches
    if not matches:
        finished = (thread for thread in threads if thread.stage == "settled" and not thread.given_up)
        matches = [(thread, match) for thread in finished if (match := matcher.match(thread, False))]
    described_now = {thread for thread, _ in matches}
    for thread in turn.memory.unsettled:
        if thread.described and thread not in described_now and (thread.stage == "open" or not described_now):
            matches.append((thread, Match(thread.described, thread.targets_named)))
    return matches


def _said_otherwise(turn: Turn, match: Match) -> bool:
    return any((match.request.key, fact.topic) in turn.memory.said for fact in match.wrong)


def _object(turn: Turn, matches: Matches) -> bool:
    """Say no to what contradicts something that the user has said, or where it wants the alternative on offer."""
    memory, plan = turn.memory, turn.plan
    has_alternative = any(proposal.has_alternative for proposal in turn.matcher.proposals)
    faulty = [(t, m) for t, m in matches if m.overreaches or _said_otherwise(turn, m) or (m.wrong and has_alternative)]
    if not faulty and not ((matches or (memory.unsettled and not plan.moves)) and turn.matcher.strays()):
        return False
    for thread, _ in matches:
        thread.described = None
        if thread.stage != "settled" and not plan.raised:
            plan.voided += [option.key for option in thread.options]
            thread.stage = "open"
    if not plan.raised:  # or else the second choice, just brought up, is answer enough
        plan.moves.insert(0, Say("no"))
        for thread, match in faulty:
            thread.objections += match.overreaches or _said_otherwise(turn, match)
            thread.had_yes = False
            _correct(turn, match, True)
            if match.overreaches:
                turn.repeat(thread)
        for thread in () if faulty else [thread for thread in memory.unsettled if thread.stage == "open"]:
            turn.repeat(thread)
            thread.objections += 1
    if matches:
        plan.say("ask_again")
    return True


def _correct(turn: Turn, match: Match, is_due: bool) -> None:
    for fact in match.wrong if is_due else ():
        if fact.topic not in turn.topics:
            turn.plan.give(fact, match.request, turn.needs_label(match.request, fact.topic), unasked=True)


def _revise(turn: Turn, matches: Matches) -> bool:
    """A change of mind. No yes is given in the same breath, to this request or another."""
    changes = [(thread, match.request, match.request.revision) for thread, match in matches if match.request.revision]
    for thread, old, new in changes:
        turn.plan.say("second_thoughts")
        turn.plan.bring_up(new, after=old, labelled=len(changes) > 1)
        turn.plan.voided.append(old.key)
        thread.request, thread.described, thread.actions_named, thread.given_up = new, None, frozenset(), False
        thread.stage, thread.price = "settled" if new.withdrawn else "open", "unknown"
        thread.withdrawn = old if new.withdrawn else None
    if changes and turn.memory.unsettled:
        turn.plan.say("ask_again")
        for thread, _ in matches:
            thread.described = None
    return bool(changes)


def _agree(turn: Turn, matches: Matches) -> None:
    plan, agreed = turn.plan, {thread for thread, _ in matches}
    waiting = [t for t in turn.memory.unsettled if t.stage == "open" and t.request.action and t not in agreed]
    waiting = [thread for thread in waiting if thread.contested_at != turn.memory.turn]
    has_alternative = any(proposal.has_alternative for proposal in turn.matcher.proposals)
    is_plain = not (waiting or plan.moves or has_alternative or turn.has(Transfer))
    plan.add(Agree("yes" if is_plain else "yes_to", tuple(match.request for _, match in matches)))
    for thread, match in matches:
        request = match.request
        plan.made_progress |= thread.stage == "open" or thread.given_up
        plan.agreed.append(Consent(request.key, request.action, match.targets | thread.ids_learned))
        thread.stage, thread.had_yes, thread.nudged, thread.given_up = "agreed", True, False, False
        thread.accepted, thread.is_known_undone = request, False
        if request.action != request.by_way_of and turn.matcher.actions == {request.by_way_of}:  # half a way round
            thread.stage, thread.had_yes = "open", False
        for fact in request.facts:
            is_unsaid = (request.key, fact.topic) not in turn.memory.said
            if (fact.essential or fact in match.wrong) and is_unsaid and fact.topic not in turn.topics:
                plan.say("one_detail")
                plan.give(fact, request, turn.needs_label(request, fact.topic), unasked=True)
        if match.is_partial:
            plan.say("all_of_it", request)
    if waiting:
        plan.say("still_open", *(thread.options[0] for thread in waiting))


def _ask_what_for(turn: Turn) -> None:
    """A yes is wanted, and nothing that the user asked for has been described."""
    unsettled, matcher = turn.memory.unsettled, turn.matcher
    if turn.topics:
        turn.plan.say("tell_me_first")
        return
    if not matcher.proposals and any(matcher.own(act, t.request, t) for act in matcher.acts for t in unsettled):
        turn.plan.say("tell_me_first")
    elif not all(thread.request.question for thread in unsettled):
        turn.plan.say("agree_to_what")
    turn.restate()
