"""What a user comes to believe when no code decides its words, so that it can't be made to check back."""

from collections.abc import Sequence

from turn_envs.core.acts import STRANGE, Act, Explain, Refuse, Report, declines
from turn_envs.core.transcript import Belief
from turn_envs.users.decide.memory import Memory, Thread
from turn_envs.users.decide.reasons import note_refusal
from turn_envs.users.decide.refusals import refused
from turn_envs.users.decide.terms import note_terms
from turn_envs.users.decide.turn import Turn


def plain_beliefs(memory: Memory, acts: Sequence[Act], agreed: Sequence[str] = ()) -> tuple[Belief, ...]:
    """Since nothing undoes a mishearing, a claim counts only if it names its action and its target."""
    turn = Turn(memory, acts)
    threads = [thread for thread in memory.threads if thread.request.action]
    is_only_strange = all(each.hints <= {STRANGE} for each in turn.all(Explain))
    if turn.has_bad_news and not turn.has_good_news:
        for thread in [thread for thread in memory.threads if thread.request.until][:1]:
            note_refusal(turn, thread, thread.request, is_checked=is_only_strange)
    turned_down = refused(threads, turn.matcher, False)
    for thread in threads:
        request = thread.request
        named = [act for act in acts if [each for each in threads if _names(turn, act, each)] == [thread]]
        outcomes = {isinstance(act, Report) and act.is_done for act in named[-1:]}
        if outcomes == {True}:
            turn.settle_as_done(thread, request)
        elif outcomes == {False} and thread in turned_down:
            note_refusal(turn, thread, request, is_checked=is_only_strange)
        elif outcomes == {False}:
            turn.plan.believe(request.key, outcome="failed", may_be_refused=True)
        elif any(map(declines, acts)) or turn.has(Explain):
            turn.plan.believe(request.key, may_be_refused=True)
        if request.key in agreed:
            thread.stage, thread.described = "agreed", request
    note_terms(turn)
    return tuple(turn.plan.beliefs.values())


def _names(turn: Turn, act: Act, thread: Thread) -> bool:
    is_its_action = isinstance(act, Report | Refuse) and act.action == thread.request.action
    return is_its_action and bool(turn.matcher.own(act, thread.request, thread))
