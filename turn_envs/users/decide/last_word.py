"""Taking in what the agent says of work that it hands in with a tool."""

from collections.abc import Sequence

from turn_envs.core.acts import Act, Explain, Report, Unclear, declines
from turn_envs.users.decide.memory import Memory
from turn_envs.users.decide.plan import Plan
from turn_envs.users.decide.reasons import insisted, is_strange
from turn_envs.users.decide.turn import Turn


def take_last_word(memory: Memory, acts: Sequence[Act], *, is_declined: bool, can_ask: bool, has_words: bool) -> Plan:
    """The agent has finished, or has `declined`. Words that say otherwise get a question, and count if they come again.

    Words that say both, or are too long to read, get the question for as long as they come.
    """
    turn, thread = Turn(memory, acts), memory.unsettled[0]
    key, was_asked = thread.request.key, thread.doubted is not None
    reasons = insisted(turn.all(Explain), memory.belief(key).reasons * was_asked)
    good = [act for act in turn.all(Report) if act.is_done]
    bad = [act for act in acts if declines(act) or (is_declined and isinstance(act, Explain))]
    expected, contrary = (bad, good) if is_declined else (good, bad)
    is_contrary = bool(contrary) and not expected
    reversals = [act for act in contrary if isinstance(act, Report)]
    is_undecided = bool(expected and reversals) and reversals[-1].span > expected[-1].span
    is_undecided |= any(each.why == "too_long" for each in turn.all(Unclear))
    is_undecided |= thread.is_known_undone and not (is_declined or has_words)  # the last that it heard was of failure
    question = (
        "worked_or_not"
        if is_contrary or is_undecided
        else "reason_not_followed" * (is_declined and is_strange(reasons))
    )
    is_asking = can_ask and bool(question) and (is_undecided or not was_asked)
    is_borne_out = is_contrary and (is_declined or turn.has_bad_news or was_asked)
    is_borne_out |= is_undecided and not can_ask
    outcome = ("done" if is_borne_out else "refused") if is_declined else ("failed" if is_borne_out else "done")
    turn.plan.believe(key, outcome=outcome, reasons=reasons * is_declined, is_in_doubt=is_asking)
    thread.doubted = thread.request if is_asking else None
    if is_asking:
        turn.plan.say(question)
    return turn.plan


def take_news_of_work(turn: Turn) -> None:
    """Between handing in one piece of work and the next. That the earlier one failed counts if it is said twice."""
    memory, says_done = turn.memory, turn.has_good_news
    for thread in [thread for thread in memory.threads if thread.is_done][-1:]:
        was_asked, thread.doubted = thread.doubted, None
        if was_asked and (says_done or turn.has_bad_news):
            turn.plan.believe(thread.request.key, outcome="done" if says_done else "failed")
            return
        if not says_done and turn.has(Report) and not turn.asks:
            thread.doubted = thread.request
            turn.plan.say("earlier_done_or_not")
    for thread in memory.unsettled[:1] if says_done or turn.has_bad_news else ():
        thread.is_known_undone = not says_done and not turn.asks
