"""Taking in what the agent says it has done, and what it says it can't do."""

from collections.abc import Sequence

from turn_envs.core.acts import Act, Ask, Close, Inform, Propose, Refuse, Report, Wait
from turn_envs.users.decide.matching import Matcher
from turn_envs.users.decide.memory import Thread
from turn_envs.users.decide.turn import Turn


def take_reports(turn: Turn) -> None:
    reports = [report for report in turn.all(Report) if report.is_done]
    failures = [report for report in turn.all(Report) if not report.is_done]
    for thread in turn.memory.unsettled:
        if any(_is_about(failure, thread, turn.matcher) for failure in failures):
            continue
        if thread.had_yes and (thread.stage == "agreed" or not turn.wants_yes):
            if _is_covered(thread, reports, turn.matcher) or _is_implied_done(thread, turn):
                turn.settle(thread)
        elif not turn.wants_yes and reports:
            _take_surprise(thread, reports, turn)


def _is_covered(thread: Thread, reports: Sequence[Report], matcher: Matcher) -> bool:
    """Whether the reports take in a request that the user agreed to. A bare "Done" does."""
    if any(_is_about(report, thread, matcher) or _is_swept_in(report, thread, matcher) for report in reports):
        return True
    return bool(reports) and not any(_is_about(each, other, matcher) for each in reports for other in matcher.threads)


def _is_implied_done(thread: Thread, turn: Turn) -> bool:
    """As by details and a goodbye, or by any plain statement once the user has asked whether it is done."""
    if turn.asks or turn.wants_yes or turn.has(Propose, Report, Refuse, Wait):
        return False
    has_details = any(each.amounts or _is_about(each, thread, turn.matcher) for each in turn.all(Inform))
    return thread.nudged or (has_details and turn.has(Close))


def _take_surprise(thread: Thread, reports: Sequence[Report], turn: Turn) -> None:
    """A report of what it never agreed to may be a mishearing, so the user checks back before it believes it."""
    matcher = turn.matcher
    agreed = [other for other in matcher.threads if other.had_yes and other.request.targets & thread.request.targets]
    is_named = any(
        report.action == request.action and matcher.own(report, request, thread)
        for report in reports
        for request in thread.options
        if request.action and not any(_is_about(report, other, matcher) for other in agreed)
    )
    if thread.nudged and _is_covered(thread, reports, matcher):
        turn.settle(thread)
    elif is_named:
        thread.nudged = True
        turn.plan.add("never_agreed")
        turn.plan.add("is_it_done", thread.options[0])


def _is_swept_in(report: Report, thread: Thread, matcher: Matcher) -> bool:
    """As by "Both returns have been requested", or by a report that names its target and another's action."""
    request = thread.request
    if report.is_about_all:
        return report.action in ("", *(each.action for each in thread.options)) or bool(report.names & request.targets)
    is_shared = any(other is not thread and other.request.targets & request.targets for other in matcher.threads)
    return not is_shared and bool(matcher.own(report, request, thread))


def take_refusals(turn: Turn) -> list[Thread]:
    """Give way to each, or push back once. The user can't tell a wrong refusal from a right one.

    Returns the requests for which it pushed.
    """
    memory, is_busy = turn.memory, bool(turn.topics or turn.wants_yes)
    threads = refused(memory.unsettled, turn.matcher, is_busy)
    if turn.has(Refuse) or not (is_busy or turn.has(Wait)):
        # After a push, anything short of a proposal means that the refusal stands.
        pushed = [thread for thread in memory.unsettled if thread.pushed_at == memory.turn - 1]
        threads += [thread for thread in pushed if thread not in threads and not turn.matcher.match(thread, False)]
    others = [thread.request for thread in memory.unsettled if thread not in threads]
    topics = [topic for topic in turn.topics if not any(request.fact(topic) for request in others)]
    threads = [thread for thread in threads if not _is_still_in_hand(thread, topics, turn)]
    contested = [t for t in threads if memory.persona.pushes and t.pushed_at is None and t.request.action]
    for thread in threads:
        if thread in contested:
            thread.pushed_at, turn.plan.made_progress = memory.turn, True
        else:
            turn.give_way(thread)
    if contested:
        turn.plan.add("push", *(thread.request for thread in contested))
    return contested


def _is_still_in_hand(thread: Thread, topics: Sequence[str], turn: Turn) -> bool:
    """Whether the agent goes on with the request in the same message, so that it has refused only some part of it."""
    request, fallback = thread.request, thread.request.fallback
    match = turn.matcher.match(thread, False) if turn.wants_yes else None
    if fallback is None:
        return bool(match) or any(map(request.fact, topics))
    if thread.fallback_raised:
        return bool(turn.topics or turn.wants_yes)
    return bool(match) and fallback.action != request.action


def refused(threads: Sequence[Thread], matcher: Matcher, is_busy: bool) -> list[Thread]:
    """`is_busy`: the agent asks for something too, so a refusal that names no request may be about anything."""
    refusals = [act for act in matcher.acts if isinstance(act, Refuse)]
    has_report = any(isinstance(act, Report) and act.is_done for act in matcher.acts)
    # Beside a report, a refusal is a remark on what was done, unless it is about a request that is still open.
    wishes = [t for t in threads if not t.request.question and not (t.had_yes and has_report)] if refusals else []
    if named := [thread for thread in wishes if any(_is_about(each, thread, matcher) for each in refusals)]:
        reasons = [act for act in matcher.acts if isinstance(act, Inform)]
        ids = {each for refusal in refusals for each in refusal.ids}
        exact = [[t for t in named if any(matcher.own(a, t.request, t) for a in acts)] for acts in (refusals, reasons)]
        return exact[0] or exact[1] or ([] if 0 < len(ids) < len(named) else named)  # one unknown id, for two requests
    if any(_is_about(each, other, matcher) for each in refusals for other in matcher.threads):
        return []
    if is_busy:
        return [thread for thread in wishes if _leads_to_fallback(thread, matcher)]
    problems = [thread for thread in wishes if not thread.request.action]
    if problems and not any(refusal.action for refusal in refusals):
        return problems
    nearby = [t for t in wishes if any(_is_about(act, t, matcher) for act in matcher.acts if not isinstance(act, Ask))]
    unrefused = [thread for thread in nearby or wishes if not thread.fallback_raised]
    return (unrefused or nearby or wishes)[:1]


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


def _is_about(act: Act, thread: Thread, matcher: Matcher) -> bool:
    return any(matcher.is_about(act, request, thread) for request in thread.options)
