"""Taking in the words with which the agent hands in its work, and all that is said to a user who can't ask back."""

from collections.abc import Sequence

from turn_envs.core.acts import STRANGE, Act, Explain, Refuse, Report, declines
from turn_envs.core.transcript import Belief
from turn_envs.users.decide.beliefs import is_strange, note_refusal, note_terms
from turn_envs.users.decide.memory import Memory, Thread
from turn_envs.users.decide.plan import Plan
from turn_envs.users.decide.refusals import refused
from turn_envs.users.decide.turn import Turn


def take_last_word(memory: Memory, acts: Sequence[Act], *, is_declined: bool, can_ask: bool, has_words: bool) -> Plan:
    """The agent has finished, or has `declined`. Words that say the opposite, or make no sense, get a question."""
    turn, thread = Turn(memory, acts), memory.unsettled[0]
    says_done, says_not = _says(turn)
    key, was_asked = thread.request.key, thread.doubted is not None or not can_ask
    reasons = turn.all(Explain)
    is_followed = any(each.hints for each in reasons)
    if is_declined:
        is_contrary = says_done and not (says_not or is_followed or any(map(declines, acts)))
        question = "worked_or_not" if is_contrary else "reason_not_followed" if is_strange(reasons) else ""
        turn.plan.believe(key, outcome="done" if is_contrary else "refused", reasons=tuple(reasons))
    else:
        is_contrary = says_not and not says_done
        question = "worked_or_not" if not says_done and any(map(declines, acts)) else ""
        if thread.is_known_undone and can_ask and not has_words:  # the last that it heard was that the work had failed
            question, was_asked = "worked_or_not", False
        turn.plan.believe(key, outcome="failed" if is_contrary else "done")
    thread.doubted = None
    if question and not was_asked:
        thread.doubted = thread.request
        turn.plan.say(question)
        turn.plan.believe(key, is_in_doubt=True)
    else:
        turn.plan.believe(key, is_in_doubt=False)
    return turn.plan


def take_news_of_work(turn: Turn) -> None:
    """Between handing in one piece of work and the next. That the earlier one failed counts if it is said twice."""
    memory, (says_done, says_not) = turn.memory, _says(turn)
    handed_in = [thread for thread in memory.threads if thread.is_done][-1:]
    for thread in handed_in:
        key, was_asked = thread.request.key, thread.doubted
        thread.doubted = None
        if was_asked and (says_done or says_not):
            turn.plan.believe(key, outcome="done" if says_done else "failed")
            return
        if not says_done and any(not each.is_done for each in turn.all(Report)) and not turn.asks:
            thread.doubted = thread.request
            turn.plan.say("earlier_done_or_not")
    for thread in memory.unsettled[:1] if says_done or says_not else ():
        thread.is_known_undone = not says_done and not turn.asks


def plain_beliefs(memory: Memory, acts: Sequence[Act], agreed: Sequence[str] = ()) -> tuple[Belief, ...]:
    """With no check back to undo a mishearing, a claim counts only if it names its action and its target."""
    turn = Turn(memory, acts)
    matcher, threads = turn.matcher, [thread for thread in memory.threads if thread.request.action]
    is_only_strange = all(each.hints <= {STRANGE} for each in turn.all(Explain))
    if _says(turn) == (False, True):
        for thread in [thread for thread in memory.threads if thread.request.until][:1]:
            note_refusal(turn, thread, thread.request, is_checked=is_only_strange)
    turned_down = refused(threads, matcher, False)
    for thread in threads:
        request = thread.request
        named = [
            act
            for act in matcher.acts
            if isinstance(act, Report | Refuse) and act.action == request.action and matcher.own(act, request, thread)
            if not any(_is_alike(act, other, turn) for other in threads if other is not thread)
        ]
        outcomes = {isinstance(act, Report) and act.is_done for act in named}
        if outcomes == {True}:
            turn.settle_as_done(thread, request)
        elif outcomes == {False} and thread in turned_down:
            note_refusal(turn, thread, request, is_checked=is_only_strange)
        elif outcomes == {False}:
            turn.plan.believe(request.key, outcome="failed")
        elif any(map(declines, acts)) or turn.has(Explain):
            turn.plan.believe(request.key, may_be_refused=True)
        if request.key in agreed:
            thread.stage, thread.described = "agreed", request
    note_terms(turn)
    return tuple(turn.plan.beliefs.values())


def _says(turn: Turn) -> tuple[bool, bool]:
    """Whether the message says that something was done, and whether it says that something was not."""
    return any(each.is_done for each in turn.all(Report)), turn.has_bad_news


def _is_alike(act: Report | Refuse, other: Thread, turn: Turn) -> bool:
    return act.action == other.request.action and bool(turn.matcher.own(act, other.request, other))
