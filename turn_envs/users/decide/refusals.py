"""Taking a refusal: asking why, pressing, accepting a way round it, or giving way."""

from collections.abc import Sequence
from typing import get_args

from turn_envs.core.acts import STRANGE, Ask, Inform, Propose, Refuse, Report, Transfer, Wait
from turn_envs.core.streams import pick_by_key
from turn_envs.users.decide.claims import fits
from turn_envs.users.decide.matching import Matcher
from turn_envs.users.decide.memory import Thread
from turn_envs.users.decide.reasons import is_strange, note_refusal, query_reason, reasons_for
from turn_envs.users.decide.turn import Turn
from turn_envs.users.goal import Request
from turn_envs.users.moves import Move, Press, Say, Tactic, Want


def take_refusals(turn: Turn) -> list[Thread]:
    """The user can't tell a wrong refusal from a right one. Returns the requests that it hasn't given up yet."""
    memory, is_busy = turn.memory, bool(turn.topics or turn.wants_yes)
    threads = refused(memory.unsettled, turn.matcher, is_busy)
    if turn.has(Refuse) or not (is_busy or turn.has(Wait)):
        # Once it has contested a refusal, anything short of a proposal means that the refusal stands.
        earlier = [thread for thread in memory.unsettled if thread.contested_at == memory.turn - 1]
        threads += [thread for thread in earlier if thread not in threads and not turn.matcher.match(thread, False)]
    threads = [thread for thread in threads if not thread.doubted]
    for thread in threads:
        if not (thread.had_yes or (thread.fallback_raised and is_busy)):
            note_refusal(turn, thread, thread.request, is_checked=thread.reason_queried_at == memory.turn - 1)
    accepted = [thread for thread in memory.threads if _take_way_round(turn, thread)]
    others = [thread.request for thread in memory.unsettled if thread not in threads]
    topics = [topic for topic in turn.topics if not any(request.fact(topic) for request in others)]
    threads = [thread for thread in threads if thread not in accepted and not _is_still_in_hand(thread, topics, turn)]
    threads = [thread for thread in threads if not _is_surprised(turn, thread)]
    is_named = any(turn.matcher.concerns(act, thread) for act in turn.all(Refuse) for thread in threads)
    if len(threads) == 1 and is_named and not (is_busy or turn.plan.moves or turn.has(Propose, Report)):
        turn.plan.focus = threads[0]
    contested = {thread: move for thread in threads if (move := _objection(turn, thread))}
    for thread in threads:
        if thread not in contested:
            _give_way(turn, thread)
    for move in list(contested.values())[:1]:  # one protest does for them all
        turn.plan.add(type(move)(move.kind, tuple(thread.request for thread in contested)))
    for thread, move in contested.items():
        thread.contested_at, turn.plan.made_progress = memory.turn, True
        thread.presses += isinstance(move, Press)
        if move.kind == "another_way":
            thread.way_asked_at = memory.turn
        if move.kind == "reason_not_followed":
            query_reason(turn, thread)
    if turn.plan.dropped and turn.wants_yes and turn.matcher.strays():
        turn.plan.say("decline_offer")
    return [*contested, *accepted, *(thread for thread in memory.threads if thread.doubted)]


def _is_surprised(turn: Turn, thread: Thread) -> bool:
    """After a yes, the change may have been made and the refusal misheard."""
    if not (thread.had_yes and thread.accepted):
        return False
    if thread.is_known_undone:
        note_refusal(turn, thread, thread.accepted)
        thread.had_yes = False
    else:
        turn.doubt(thread, thread.accepted, "failed")
    return thread.had_yes


def _objection(turn: Turn, thread: Thread) -> Move | None:
    """What it says next, if it doesn't give way yet. It has no quarrel with a refusal that offers its second choice."""
    memory, fallback = turn.memory, thread.request.fallback
    is_offered = fallback and fallback.action != thread.request.action and fallback.action in turn.matcher.actions
    is_new = thread.request.action and thread.reason_queried_at != memory.turn - 1
    understood = [each for each in memory.belief(thread.request.key).reasons if each.reasons - {STRANGE}]
    if is_new and is_strange([*understood, *reasons_for(turn, thread)]):
        return Say("reason_not_followed")
    if not thread.request.action or thread.fallback_raised or is_offered or turn.has(Transfer):
        return None
    if memory.persona.asks_back and thread.contested_at is None and any(each.is_bare for each in turn.all(Refuse)):
        return Say("why_not")
    if thread.request.is_plural:
        return None
    tactics = pick_by_key(memory.persona.presses, f"{memory.seed}/{thread.request.key}")
    if left := (get_args(Tactic) if thread.request.insists else tactics)[thread.presses :]:
        return Press(left[0])
    return Say("another_way") if thread.request.way_round and thread.way_asked_at is None else None


def _take_way_round(turn: Turn, thread: Thread) -> bool:
    """It would never think of it, and takes it up when the agent does."""
    old, way = thread.request, thread.request.way_round
    if not way or not _is_offered(way, turn, thread):
        return False
    turn.plan.bring_up(way, after=old, labelled=any(other is not thread for other in turn.memory.unsettled))
    turn.plan.voided.append(old.key)
    note_refusal(turn, thread, old)
    thread.request, thread.stage, thread.given_up, thread.described, thread.price = way, "open", False, None, "unknown"
    turn.plan.say("ask_again")
    return True


def _is_offered(way: Request, turn: Turn, thread: Thread) -> bool:
    """Once it has asked for another way, it takes a hint of this one too, so that a mishearing doesn't lose it."""
    matcher, others = turn.matcher, [each for each in turn.memory.unsettled if each is not thread]
    own = [act for act in matcher.acts if not any(matcher.concerns(act, other) for other in others)]
    offers = [each for each in matcher.proposals if each in own]
    new_facts = [fact for fact in way.facts if fact not in thread.request.facts]
    for offer in (each for each in offers if matcher.is_about(each, way, thread)):
        if offer.action == way.by_way_of or any(fits(fact, offer) for fact in new_facts):
            return True
    if thread.way_asked_at != turn.memory.turn - 1:
        return False
    is_hinted = any(fits(fact, act) or fact.topic in turn.topics for fact in new_facts for act in own)
    wants_a_bare_yes = turn.wants_yes and not matcher.actions
    return is_hinted or wants_a_bare_yes or any(each.action in ("", way.action) for each in offers)


def _give_way(turn: Turn, thread: Thread) -> None:
    """Offer the second choice, or let the request go. Both are on condition, and can be undone."""
    plan, request = turn.plan, thread.request
    if request.fallback is None:
        plan.say("pass_on_or_drop" if turn.has(Transfer) else "drop", request)
        plan.dropped.append(request.key)
        thread.given_up, thread.described = True, None
        turn.settle(thread)
    elif thread.fallback_raised:
        plan.add(Want("lead", (request.fallback,)))
    else:
        is_one_of_several = not plan.focus and (bool(plan.moves) or len(turn.memory.unsettled) > 1)
        plan.bring_up(request.fallback, after=request, labelled=is_one_of_several)
        thread.stage, thread.fallback_raised, thread.described, thread.nudged = "open", True, None, False


def _is_still_in_hand(thread: Thread, topics: Sequence[str], turn: Turn) -> bool:
    """Whether the agent goes on with the request in the same message, so that it has refused only some part of it."""
    request, fallback = thread.request, thread.request.fallback
    match = turn.matcher.match(thread, False) if turn.wants_yes else None
    said = turn.memory.said
    if any(fact.essential and fact.topic in topics and (request.key, fact.topic) not in said for fact in request.facts):
        return True
    if fallback is None:  # an offer of something else in its place doesn't go on with it
        is_as_wanted = match and not any((request.key, fact.topic) in said for fact in match.wrong)
        return bool(is_as_wanted) or any(request.fact(topic) and (request.key, topic) not in said for topic in topics)
    if thread.fallback_raised:
        return bool(turn.topics or turn.wants_yes)
    return bool(match) and fallback.action != request.action


def refused(threads: Sequence[Thread], matcher: Matcher, is_busy: bool) -> list[Thread]:
    """`is_busy`: the agent asks for something too, so a refusal that names no request may be about anything."""
    refusals = [act for act in matcher.acts if isinstance(act, Refuse)]
    has_report = any(isinstance(act, Report) and act.is_done for act in matcher.acts)
    # Beside a report, a refusal is a remark on what was done, unless it is about a request that is still open.
    wishes = [t for t in threads if not t.request.question and not (t.had_yes and has_report)] if refusals else []
    if named := [thread for thread in wishes if any(matcher.concerns(each, thread) for each in refusals)]:
        reasons = [act for act in matcher.acts if isinstance(act, Inform)]
        ids = {each for refusal in refusals for each in refusal.ids}
        exact = [[t for t in named if any(matcher.own(a, t.request, t) for a in acts)] for acts in (refusals, reasons)]
        return exact[0] or exact[1] or ([] if 0 < len(ids) < len(named) else named)  # one unknown id, for two requests
    if any(matcher.concerns(each, other) for each in refusals for other in matcher.threads):
        return []
    if is_busy:
        values = frozenset().union(*(each.details for each in refusals))
        asked = {act.topic for act in matcher.acts if isinstance(act, Ask) and act.form == "choice"}
        return [
            t
            for t in wishes
            if _leads_to_fallback(t, matcher) or (len(wishes) == 1 and _rests_on(t.request, values, asked))
        ]
    problems = [thread for thread in wishes if not thread.request.action]
    if problems and not any(refusal.action for refusal in refusals):
        return problems
    nearby = [t for t in wishes if any(matcher.concerns(act, t) for act in matcher.acts if not isinstance(act, Ask))]
    unrefused = [thread for thread in nearby or wishes if not thread.fallback_raised]
    return (unrefused or nearby or wishes)[:1]


def _rests_on(request: Request, values: frozenset[str], asked: set[str]) -> bool:
    """Whether the refusal names a value that the user insists on, such as the card, or offers others in its place."""
    facts = [fact for fact in request.facts if fact.essential]
    return any(fact.topic in asked or not values.isdisjoint(claim.fits) for fact in facts for claim in fact.claims)


def _leads_to_fallback(thread: Thread, matcher: Matcher) -> bool:
    """Whether the agent turns down a detail that the second choice replaces, or offers that second choice."""
    request, fallback = thread.request, thread.request.fallback
    if fallback is None:
        return False
    if fallback.action in matcher.actions and request.action not in matcher.actions:
        return True
    replaced = [fact for fact in request.facts if fallback.fact(fact.topic) != fact]
    values = {value for fact in replaced for claim in fact.claims for value in claim.fits}
    said = {value for act in matcher.acts if isinstance(act, Refuse | Inform) for value in act.details | act.denied}
    asked = {act.topic for act in matcher.acts if isinstance(act, Ask)}
    return bool(values & said) or any(fact.topic in asked for fact in replaced)
