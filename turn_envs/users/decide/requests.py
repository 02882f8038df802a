"""Deciding, for requests that talk settles: the agent does each, answers it or refuses it."""

from turn_envs.core.acts import Ask, AskGoal, Close, Propose, Refuse, Report, Transfer, Wait
from turn_envs.users.decide.agreeing import answer_proposal
from turn_envs.users.decide.answers import answer_to
from turn_envs.users.decide.informing import give_facts, is_catch_all
from turn_envs.users.decide.refusals import take_refusals
from turn_envs.users.decide.reports import take_reports
from turn_envs.users.decide.terms import note_terms, query_prices
from turn_envs.users.decide.turn import Turn
from turn_envs.users.moves import Press, Want

_QUESTIONS_BACK = ("why_not", "another_way", "reason_not_followed", "done_or_not", "pass_on_or_drop")


def pursue(turn: Turn) -> None:
    if is_catch_all(turn):
        turn.plan.say("too_much")
        return
    _take_figures(turn)
    take_reports(turn)
    query_prices(turn, turn.reported)
    answer_proposal(turn, take_refusals(turn))
    give_facts(turn)
    _withhold_yes(turn)
    note_terms(turn)
    for thread in turn.memory.unsettled:
        if thread.request.key not in turn.plan.raised:  # what was said before a change of mind doesn't describe it
            turn.matcher.remember(thread)
    if turn.plan.moves:
        _answer_the_rest(turn)
    else:
        _move_on(turn)


def _withhold_yes(turn: Turn) -> None:
    """Its answer to "To your Visa?" or "Confirm, with the reason" could pass for a yes, so it says that it is none."""
    plan, kinds = turn.plan, {move.kind for move in turn.plan.moves}
    is_about_a_change = any(key and turn.memory.goal.requests()[key].action for key, _ in plan.revealed)
    is_like_a_yes = "thats_right" in kinds or (turn.has(Propose) and any(ask.is_a_check for ask in turn.asks))
    if (
        is_about_a_change
        and is_like_a_yes
        and not plan.agreed
        and all(t.stage != "agreed" for t in turn.memory.threads)
    ):
        plan.say("ask_again")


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
    if any(isinstance(move, Want | Press) or move.kind in _QUESTIONS_BACK for move in plan.moves):
        return
    open_threads = [thread for thread in memory.unsettled if thread.stage == "open"]
    if turn.has(AskGoal):
        for thread in open_threads:
            turn.repeat(thread)
    elif turn.has(Transfer) and not plan.agreed:
        plan.say("your_call")
    elif any(close.asks_for_more for close in turn.all(Close)) and not open_threads:
        plan.say("more_to_come" if memory.rounds_raised < len(memory.goal.rounds) else "nothing_else")


def _move_on(turn: Turn) -> None:
    """The agent asked for nothing that the user could give."""
    memory, plan, unsettled = turn.memory, turn.plan, turn.memory.unsettled
    is_closing, has_more = turn.has(Close), memory.rounds_raised < len(memory.goal.rounds)
    only_problems = not any(thread.request.action or thread.request.question for thread in unsettled)
    is_at_work = turn.has(Wait) or (turn.has(Propose) and any(thread.stage == "agreed" for thread in unsettled))
    if turn.has(Transfer) and (unsettled or not is_closing) and (only_problems or not plan.made_progress):
        if has_more or any(close.asks_for_more for close in turn.all(Close)):
            plan.say("more_to_come" if has_more else "nothing_else")
        plan.say("your_call")
    elif is_at_work and not (is_closing or turn.has(Ask, AskGoal)) and not (plan.made_progress and has_more):
        plan.say("waiting")
    elif unsettled:
        _ask_again(turn)
    elif has_more:
        plan.say("next_round" if _is_pleased(turn) else "moving_on")
        plan.bring_up_round()
    elif turn.wants_yes or turn.topics or (turn.has(AskGoal) and not memory.idle and not plan.made_progress):
        plan.say("nothing_more")
    elif (
        plan.made_progress
        and not is_closing
        and any(thread.given_up or thread.request.key in memory.awaiting for thread in memory.threads)
    ):
        _acknowledge(turn)  # the agent may yet correct a figure, or get to what it never meant to refuse
    else:
        plan.leave("goodbye_let_down" if memory.threads[-1].given_up and not _is_pleased(turn) else "goodbye")


def _is_pleased(turn: Turn) -> bool:
    """Whether the message says that something was done, and has no bad news."""
    return turn.has(Report) and not turn.has_bad_news


def _acknowledge(turn: Turn) -> None:
    turn.plan.say("thanks" if _is_pleased(turn) else "noted")


def _ask_again(turn: Turn) -> None:
    """Say again what is open. If that got nowhere before, the user may have missed a refusal, so it asks outright."""
    memory, plan = turn.memory, turn.plan
    open_requests = [thread.options[0] for thread in memory.unsettled if thread.stage == "open"]
    wishes = [request for request in open_requests if not request.question]
    if plan.made_progress:
        _acknowledge(turn)
    elif any(not report.is_done for report in turn.all(Report)):
        plan.say("let_down")
    elif turn.has(Ask):
        plan.say("unsure")
    turn.restate()
    if any(goal.is_choice for goal in turn.all(AskGoal)) and any(request.action for request in wishes):
        plan.say("ask_again")  # its pick is no yes, and the agent must not take it for one
    elif wishes and memory.idle and not (plan.made_progress or turn.has(Ask, AskGoal, Report, Refuse)):
        plan.say("can_you", *wishes[:1])
