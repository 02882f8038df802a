"""Taking in what the agent says it has done. A surprise may be a mishearing, so the user checks back first."""

from collections.abc import Sequence

from turn_envs.core.acts import STRANGE, Act, Inform, Propose, Refuse, Report, Wait
from turn_envs.users.decide.matching import Matcher
from turn_envs.users.decide.memory import Thread
from turn_envs.users.decide.reasons import note_refusal, query_reason, reasons_for
from turn_envs.users.decide.turn import Turn
from turn_envs.users.goal import Request


def take_reports(turn: Turn) -> None:
    latest = "" if turn.memory.is_contesting else turn.memory.settled_last
    awaited = [thread for thread in turn.memory.unsettled if thread.had_yes]
    is_answer = any(thread.doubted for thread in turn.memory.threads)
    for thread in turn.memory.threads:
        if not (thread.request.action or thread.withdrawn):
            continue
        if thread.doubted:
            _take_answer(turn, thread, thread.doubted)
            continue
        if thread in awaited:
            _take_outcome(turn, thread)
        is_contested = thread.contested_at == turn.memory.turn - 1 or _is_refused_now(turn, thread)
        is_foremost = not (awaited or is_answer) and (is_contested or thread.request.key == latest)
        if request := _said_to_be_done(turn, thread, is_foremost):
            if thread.stage == "open" and not (thread.contested_at or is_contested):
                turn.plan.say("never_agreed")
            turn.doubt(thread, request, "done")
        elif thread.given_up and ((is_foremost and not turn.memory.unsettled) or _is_refused_again(turn, thread)):
            _take_new_reason(turn, thread)
        elif thread.stage == "settled" and thread not in awaited:
            _take_bad_news(turn, thread, is_foremost)


def _take_outcome(turn: Turn, thread: Thread) -> None:
    """Of a request that the user has agreed to."""
    request, reports = thread.accepted or thread.options[0], turn.all(Report)
    failures = [each for each in reports if not each.is_done and not _is_anothers(each, thread, turn.matcher)]
    successes = [each for each in reports if each.is_done]
    if request.is_plural and successes:  # it has asked for those that can't be done to be left
        failures = []
    is_last_word = bool(failures) and all(each.span < failures[-1].span for each in successes)
    if is_last_word or any(turn.matcher.concerns(each, thread) for each in failures):
        turn.plan.believe(request.key, outcome="failed")
    elif (thread.stage == "agreed" or not turn.wants_yes) and (
        _is_covered(thread, successes, turn.matcher) or _is_implied_done(thread, turn)
    ):
        turn.settle_as_done(thread, request)


def _is_covered(thread: Thread, reports: Sequence[Report], matcher: Matcher) -> bool:
    """Whether the reports take in a request that the user agreed to. A bare "Done" does, unless it is refused."""
    if any(matcher.concerns(report, thread) or _is_swept_in(report, thread, matcher) for report in reports):
        return True
    if any(isinstance(act, Refuse) and matcher.concerns(act, thread) for act in matcher.acts):
        return False
    return bool(reports) and not any(matcher.concerns(each, other) for each in reports for other in matcher.threads)


def _is_implied_done(thread: Thread, turn: Turn) -> bool:
    """As by "The $40 is on its way", with a goodbye or once the user has asked whether it is done."""
    if turn.asks or turn.wants_yes or turn.has(Propose, Report, Refuse, Wait):
        return False
    statements = turn.all(Inform)
    has_details = any(each.amounts or turn.matcher.concerns(each, thread) for each in statements)
    return has_details and not any(each.is_negative for each in statements) and (thread.nudged or turn.is_closing)


def _said_to_be_done(turn: Turn, thread: Thread, is_foremost: bool) -> Request | None:
    """A request that is reported as done, though the user never agreed to it or has heard it refused.

    `is_foremost`: a bare "Done" could be about nothing else.
    """
    matcher, reports = turn.matcher, [each for each in turn.all(Report) if each.is_done]
    if not reports or (thread.stage == "open" and turn.wants_yes):
        return None
    agreed = [(other.accepted, other) for other in matcher.threads if other.had_yes and other.accepted]
    for request in [thread.withdrawn] if thread.withdrawn else thread.options:
        if thread.had_yes and thread.accepted and thread.accepted.action == request.action:
            continue
        is_ruled_out = (
            thread.withdrawn or turn.memory.belief(request.key).outcome == "refused" or _is_refused_now(turn, thread)
        )
        for report in reports:
            rivals = [(each, other) for each, other in agreed if matcher.is_about(report, each, other)]
            if report.action == request.action and matcher.is_about(report, request, thread):
                is_exact = bool(matcher.own(report, request, thread))
                is_theirs = any(matcher.own(report, each, other) for each, other in rivals)
                if (is_exact and not is_theirs) or not rivals:
                    return request
            elif is_ruled_out and not (
                report.action or rivals or thread.had_yes or _is_taken_back(turn, report, thread)
            ):
                is_bare = is_foremost and not report.things
                if is_bare or matcher.own(report, request, thread) or (report.is_about_all and not turn.reported):
                    return request
    return None


def _is_refused_now(turn: Turn, thread: Thread) -> bool:
    return thread.stage == "open" and any(turn.matcher.concerns(each, thread) for each in turn.all(Refuse))


def _is_refused_again(turn: Turn, thread: Thread) -> bool:
    is_answer = thread.reason_queried_at == turn.memory.turn - 1
    named = (act for act in turn.all(Refuse) if turn.matcher.own(act, thread.request, thread))
    return is_answer or any(act.action == thread.request.action for act in named)


def _is_taken_back(turn: Turn, report: Report, thread: Thread) -> bool:
    """Whether the message goes on to say that this request was not done."""
    later = [act for act in turn.matcher.acts if act.span > report.span and turn.matcher.concerns(act, thread)]
    return any(isinstance(act, Refuse) or (isinstance(act, Report) and not act.is_done) for act in later)


def _take_new_reason(turn: Turn, thread: Thread) -> None:
    """For a request that it has let go."""
    reasons, is_answer = reasons_for(turn, thread), thread.reason_queried_at == turn.memory.turn - 1
    if not is_answer and any(STRANGE in each.reasons and each.is_given for each in reasons):
        query_reason(turn, thread)
        turn.plan.say("reason_not_followed")
    elif is_answer or any(each.is_given for each in reasons):
        note_refusal(turn, thread, thread.request, is_checked=is_answer)


def _take_bad_news(turn: Turn, thread: Thread, is_foremost: bool) -> None:
    """That a change which was said to be done has failed after all."""
    matcher, request = turn.matcher, thread.accepted
    bad = [act for act in matcher.acts if isinstance(act, Refuse) or (isinstance(act, Report) and not act.is_done)]
    undone = [other for other in matcher.threads if other is not thread and not other.is_done]
    bad = [act for act in bad if not any(matcher.concerns(act, other) for other in undone)]
    if request and request.is_plural:  # one record of several may well have been left
        bad = [act for act in bad if not act.things]
    if not (bad and request and thread.is_done):
        return
    if any(each.is_done and matcher.is_about(each, request, thread) for each in turn.all(Report)):
        return
    if thread.fallback_raised:  # the first choice was refused
        bad = [act for act in bad if isinstance(act, Report) and act.action != thread.request.action]
    is_bare = is_foremost and not undone and any(isinstance(act, Report) and not act.things for act in bad)
    if is_bare or any(matcher.is_about(act, request, thread) for act in bad):
        turn.doubt(thread, request, "failed")


def _take_answer(turn: Turn, thread: Thread, request: Request) -> None:
    """To its question whether the request has been done. With no answer, it asks again."""
    is_done = _answer(turn, thread, request)
    if is_done is None:
        turn.plan.say("done_or_not", request)
        return
    thread.doubted = None
    if is_done:
        turn.settle_as_done(thread, request)
    elif thread.had_yes and request is thread.accepted:
        thread.stage, thread.is_done, thread.is_known_undone = "agreed", False, True
        turn.plan.believe(request.key, outcome="failed", is_in_doubt=False)
    else:
        was_refused = thread.given_up or thread.contested_at is not None or thread.fallback_raised
        turn.plan.believe(request.key, outcome="refused" if was_refused else "", is_in_doubt=False)


def _answer(turn: Turn, thread: Thread, request: Request) -> bool | None:
    matcher = turn.matcher
    outcomes = [act for act in matcher.acts if isinstance(act, Report | Refuse)]
    named = [act for act in outcomes if matcher.is_about(act, request, thread)]
    exact = [act for act in named if matcher.own(act, request, thread)] or named
    bare = [act for act in outcomes if not act.action and not _is_anothers(act, thread, matcher)]
    verdicts = [isinstance(act, Report) and act.is_done for act in exact]
    if len(set(verdicts)) > 1:
        verdicts = [act.is_done for act in exact if isinstance(act, Report) and act.action]
    if len(set(verdicts)) == 1:
        return verdicts[0]
    if bare and not exact:
        return isinstance(bare[0], Report) and bare[0].is_done
    is_denied = any(each.is_negative and not _is_anothers(each, thread, matcher) for each in turn.all(Inform))
    return False if not exact and (is_denied or any(matcher.concerns(p, thread) for p in matcher.proposals)) else None


def _is_anothers(act: Act, thread: Thread, matcher: Matcher) -> bool:
    return not matcher.concerns(act, thread) and any(matcher.concerns(act, other) for other in matcher.threads)


def _is_swept_in(report: Report, thread: Thread, matcher: Matcher) -> bool:
    """As by "Both returns have been requested", or by a report that names its target and another's action."""
    request = thread.request
    if report.is_about_all:
        return report.action in ("", *(each.action for each in thread.options)) or bool(report.names & request.targets)
    is_shared = any(other is not thread and other.request.targets & request.targets for other in matcher.threads)
    return not is_shared and bool(matcher.own(report, request, thread))
