"""Taking in what the agent says it has done."""

from collections.abc import Sequence

from turn_envs.core.acts import Close, Inform, Propose, Refuse, Report, Wait
from turn_envs.users.decide.matching import Matcher
from turn_envs.users.decide.memory import Thread
from turn_envs.users.decide.turn import Turn


def take_reports(turn: Turn) -> None:
    reports = [report for report in turn.all(Report) if report.is_done]
    failures = [report for report in turn.all(Report) if not report.is_done]
    for thread in turn.memory.unsettled:
        if any(turn.matcher.concerns(failure, thread) for failure in failures):
            continue
        if thread.had_yes and (thread.stage == "agreed" or not turn.wants_yes):
            if _is_covered(thread, reports, turn.matcher) or _is_implied_done(thread, turn):
                turn.settle(thread)
        elif not turn.wants_yes and reports:
            _take_surprise(thread, reports, turn)


def _is_covered(thread: Thread, reports: Sequence[Report], matcher: Matcher) -> bool:
    """Whether the reports take in a request that the user agreed to. A bare "Done" does."""
    if any(matcher.concerns(report, thread) or _is_swept_in(report, thread, matcher) for report in reports):
        return True
    return bool(reports) and not any(matcher.concerns(each, other) for each in reports for other in matcher.threads)


def _is_implied_done(thread: Thread, turn: Turn) -> bool:
    """As by details and a goodbye, or by any plain statement once the user has asked whether it is done."""
    if turn.asks or turn.wants_yes or turn.has(Propose, Report, Refuse, Wait):
        return False
    has_details = any(each.amounts or turn.matcher.concerns(each, thread) for each in turn.all(Inform))
    return thread.nudged or (has_details and turn.has(Close))


def _take_surprise(thread: Thread, reports: Sequence[Report], turn: Turn) -> None:
    """A report of what it never agreed to may be a mishearing, so the user checks back before it believes it."""
    matcher = turn.matcher
    agreed = [other for other in matcher.threads if other.had_yes and other.request.targets & thread.request.targets]
    is_named = any(
        report.action == request.action and matcher.own(report, request, thread)
        for report in reports
        for request in thread.options
        if request.action and not any(matcher.concerns(report, other) for other in agreed)
    )
    if thread.nudged and _is_covered(thread, reports, matcher):
        turn.settle(thread)
    elif is_named:
        thread.nudged = True
        turn.plan.say("never_agreed")
        turn.plan.say("is_it_done", thread.options[0])


def _is_swept_in(report: Report, thread: Thread, matcher: Matcher) -> bool:
    """As by "Both returns have been requested", or by a report that names its target and another's action."""
    request = thread.request
    if report.is_about_all:
        return report.action in ("", *(each.action for each in thread.options)) or bool(report.names & request.targets)
    is_shared = any(other is not thread and other.request.targets & request.targets for other in matcher.threads)
    return not is_shared and bool(matcher.own(report, request, thread))
