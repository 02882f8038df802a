"""Noting that a request is refused, and the reasons that are given for it."""

from collections.abc import Sequence

from msgspec.structs import replace

from turn_envs.core.acts import STRANGE, Explain, Refuse
from turn_envs.users.decide.memory import Thread
from turn_envs.users.decide.turn import Turn
from turn_envs.users.goal import Request


def note_refusal(turn: Turn, thread: Thread, request: Request, *, is_checked: bool = False) -> None:
    """A strange reason may be a mishearing, so it counts only where it `is_checked`, now or a turn ago."""
    reasons, earlier = reasons_for(turn, thread), turn.memory.belief(request.key).reasons
    if is_strange(reasons) and not is_checked:
        reasons = [each for each in reasons if each.reasons - {STRANGE}]
    is_again = thread.reason_queried_at == turn.memory.turn - 1
    turn.plan.believe(request.key, outcome="refused", reasons=insisted(reasons, earlier * is_again) or earlier)


def query_reason(turn: Turn, thread: Thread) -> None:
    note_refusal(turn, thread, thread.request, is_checked=True)
    thread.reason_queried_at = turn.memory.turn


def reasons_for(turn: Turn, thread: Thread) -> list[Explain]:
    """Beside talk of another request, a sentence counts only if it is in the refusal or is given as its reason."""
    matcher, explanations = turn.matcher, turn.all(Explain)
    others = [other for other in matcher.threads if other is not thread]
    theirs = [act for act in (*matcher.acts, *explanations) if any(matcher.concerns(act, each) for each in others)]
    refusals = [act for act in turn.all(Refuse) if act not in theirs or matcher.concerns(act, thread)]
    is_asked = turn.memory.turn - 1 in (thread.contested_at, thread.reason_queried_at)
    is_alone = is_asked or (not theirs and all(other.stage == "settled" for other in others))
    return [
        each
        for each in explanations
        if is_alone or each.touches(refusals) or (each.is_given and not each.touches(theirs))
    ]


def is_strange(reasons: Sequence[Explain]) -> bool:
    """Whether a reason is given that the user can't make out."""
    sure = frozenset().union(*(each.reasons for each in reasons))
    return STRANGE in sure or (bool(reasons) and not sure)


def insisted(reasons: Sequence[Explain], queried: Sequence[Explain]) -> tuple[Explain, ...]:
    """What is said again when the user has asked for the reason is no passing remark."""
    return tuple(replace(x, is_given=True) if any(x.terms == old.terms for old in queried) else x for x in reasons)
