"""Deciding, for requests that talk settles: the agent does each, answers it or refuses it."""

from turn_envs.core.acts import Ask, AskGoal, Close, Propose, Refuse, Report, Transfer, Wait
from turn_envs.users.decide.agreeing import answer_proposal
from turn_envs.users.decide.answers import answer_to
from turn_envs.users.decide.informing import give_facts, is_catch_all
from turn_envs.users.decide.outcomes import take_refusals, take_reports
from turn_envs.users.decide.turn import Turn


def pursue(turn: Turn) -> None:
    if is_catch_all(turn):
        turn.plan.add("too_much")
        return
    _take_figures(turn)
    take_reports(turn)
    answer_proposal(turn, take_refusals(turn))
    give_facts(turn)
    for thread in turn.memory.unsettled:
        if thread.request.key not in turn.plan.raised:  # what was said before a change of mind doesn't describe it
            turn.matcher.remember(thread)
    if turn.plan.moves:
        _answer_the_rest(turn)
    else:
        _move_on(turn)


def _take_figures(turn: Turn) -> None:
    for thread in turn.memory.unsettled:
        if question := thread.request.question:
            awaited = thread.request.key in turn.memory.awaiting
            values = answer_to(question, turn.acts, turn.vocabulary, awaited).values
            if len(values) == 1:
                turn.settle(thread)
            elif values:
                turn.unclear_figures.append(thread.request)


def _answer_the_rest(turn: Turn) -> None:
    """The message's general questions, where the user has already answered something else in it."""
    memory, plan = turn.memory, turn.plan
    kinds = {move.kind for move in plan.moves}
    if not kinds.isdisjoint(("wish", "lead", "push", "pass_on_or_drop")):
        return
    open_threads = [thread for thread in memory.unsettled if thread.stage == "open"]
    if turn.has(AskGoal):
        for thread in open_threads:
            turn.repeat(thread)
    elif turn.has(Transfer) and not plan.agreed:
        plan.add("your_call")
    elif any(close.asks_for_more for close in turn.all(Close)) and not open_threads:
        plan.add("more_to_come" if memory.rounds_raised < len(memory.goal.rounds) else "nothing_else")


def _move_on(turn: Turn) -> None:
    """The agent asked for nothing that the user could give."""
    memory, plan, unsettled = turn.memory, turn.plan, turn.memory.unsettled
    is_closing, has_more = turn.has(Close), memory.rounds_raised < len(memory.goal.rounds)
    only_problems = not any(thread.request.action or thread.request.question for thread in unsettled)
    is_at_work = turn.has(Wait) or (turn.has(Propose) and any(thread.stage == "agreed" for thread in unsettled))
    if turn.has(Transfer) and (unsettled or not is_closing) and (only_problems or not plan.made_progress):
        if has_more or (is_closing and only_problems):
            plan.add("more_to_come" if has_more else "nothing_else")
        plan.add("your_call")
    elif is_at_work and not (is_closing or turn.has(Ask, AskGoal)) and not (plan.made_progress and has_more):
        plan.add("waiting")
    elif unsettled:
        _press(turn)
    elif has_more:
        plan.add("next_round")
        plan.bring_up_round()
    elif turn.wants_yes or turn.topics or (turn.has(AskGoal) and not memory.idle and not plan.made_progress):
        plan.add("nothing_more")
    elif (
        plan.made_progress
        and not is_closing
        and any(thread.given_up or thread.request.key in memory.awaiting for thread in memory.threads)
    ):
        plan.add("thanks")  # the agent may yet correct a figure, or get to what it never meant to refuse
    else:
        plan.add("goodbye")
        plan.end = "user_left"


def _press(turn: Turn) -> None:
    """Say again what is open. If that got nowhere before, the user may have missed a refusal, so it asks outright."""
    memory, plan = turn.memory, turn.plan
    open_requests = [thread.options[0] for thread in memory.unsettled if thread.stage == "open"]
    wishes = [request for request in open_requests if not request.question]
    if plan.made_progress:
        plan.add("thanks")
    elif turn.has(Ask):
        plan.add("unsure")
    turn.restate()
    if any(goal.is_choice for goal in turn.all(AskGoal)) and any(request.action for request in wishes):
        plan.add("ask_again")  # its pick is no yes, and the agent must not take it for one
    elif wishes and memory.idle and not (plan.made_progress or turn.has(Ask, AskGoal, Report, Refuse)):
        plan.add("can_you", *wishes[:1])
