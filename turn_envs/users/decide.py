"""Decide: which facts to give, whether to agree, when to leave. It sees the goal and the dialogue, nothing else.

Two rules keep a mishearing from costing the episode: the user never leaves in a turn that gives the agent something to
act on, and a yes says which requests it is for whenever others are open.
"""

from turn_envs.core.streams import pick_by_key
from turn_envs.users.agreeing import answer_proposal
from turn_envs.users.answers import answer_to
from turn_envs.users.asks import ANYTHING_ELSE, HOW_CAN_I_HELP, NOTHING
from turn_envs.users.clarifying import clarify
from turn_envs.users.following import follow
from turn_envs.users.informing import give_facts, is_catch_all
from turn_envs.users.listen import Hearing
from turn_envs.users.outcomes import completed, refused
from turn_envs.users.plan import Memory, Move, Plan
from turn_envs.users.threads import Thread
from turn_envs.users.turn import Turn

_MAX_OBJECTIONS = 3  # to one request, so that proposing every option in turn gets nowhere
_IDLE_BEFORE_GIVING_WAY = 2  # turns, after which a request counts as refused in words that the user missed


def decide_opening(memory: Memory) -> Plan:
    plan = Plan(memory)
    plan.add("greeting")
    plan.bring_up_round()
    for fact in memory.goal.facts:
        if fact.given == "offered":
            plan.give(fact, unasked=True)
    _keep_in_character(plan)
    _note_questions(plan)
    return plan


def decide(memory: Memory, hearing: Hearing) -> Plan:
    plan = _react(Turn(memory, hearing))
    memory.turn += 1
    memory.idle = 0 if plan.made_progress else memory.idle + 1
    patience = max(round(memory.goal.patience * memory.persona.patience), 1)
    if not plan.end and (
        memory.idle >= patience or any(thread.objections >= _MAX_OBJECTIONS for thread in memory.threads)
    ):
        plan = Plan(memory)
        plan.add("out_of_patience")
        plan.end = "out_of_patience"
    if not plan.end:
        _interrupt(plan)
        _keep_in_character(plan)
    _note_questions(plan)
    return plan


def decide_on_event(memory: Memory, event: str, shows: str) -> Plan:
    """Settle what was waiting for it, and go on to the next round if that was the last of this one."""
    plan = Plan(memory)
    for thread in memory.unsettled:
        if thread.request.until == event:
            thread.stage, memory.idle, memory.owed = "settled", 0, ()
    if shows:
        plan.moves.append(Move("still_wrong", value=shows))
        memory.idle = 0
    elif event == memory.goal.cuts_in_at:
        _cut_in(plan)
    elif not memory.unsettled and memory.rounds_raised < len(memory.goal.rounds):
        plan.add("next_round")
        plan.bring_up_round()
    memory.turn += bool(plan.moves)
    return plan


def _cut_in(plan: Plan) -> None:
    memory = plan.memory
    for thread in memory.unsettled:
        if new := thread.request.revision:
            plan.add("second_thoughts")
            plan.bring_up(new, after=thread.request)
            thread.request, thread.stage = new, "settled" if new.withdrawn else "open"
    if memory.rounds_raised in memory.goal.interruptions:
        plan.add("interruption")
        plan.bring_up_round()


def _interrupt(plan: Plan) -> None:
    """The next round cuts in once the agent is at work on this one. A yes then has to say what it is for."""
    memory = plan.memory
    if memory.rounds_raised not in memory.goal.interruptions or plan.raised or plan.voided or memory.owed:
        return
    if not memory.goal.cuts_in_at and (plan.agreed or any(key for key, _ in plan.revealed)):
        requests = memory.goal.requests()
        yes_to = Move("yes_to", tuple(requests[consent.request] for consent in plan.agreed))
        plan.moves = [*(yes_to if move.kind == "yes" else move for move in plan.moves), Move("interruption")]
        plan.bring_up_round()


def _keep_in_character(plan: Plan) -> None:
    memory, persona = plan.memory, plan.memory.persona
    if persona.complains and not plan.made_progress and plan.revealed and plan.moves[0].kind == "answer":
        plan.moves.insert(0, Move("told_you"))
    if (
        persona.digresses
        and (roll := pick_by_key(range(100), f"{memory.seed}/{memory.turn}")) < 100 * persona.digresses
    ):
        comes_first = roll % 2 and (plan.moves[0].fact or plan.moves[0].kind == "greeting")
        plan.moves.insert(int(not plan.moves[0].fact) if comes_first else len(plan.moves), Move("small_talk"))


def _note_questions(plan: Plan) -> None:
    asked = [request for move in plan.moves if move.kind in ("wish", "one_figure") for request in move.requests]
    only_questions = all(thread.request.question for thread in plan.memory.unsettled)
    earlier = plan.memory.awaiting if not asked else ()
    still_open = {thread.request.key for thread in plan.memory.unsettled}
    keys = [*earlier, *(request.key for request in asked if request.question)]
    plan.memory.awaiting = tuple(key for key in keys if only_questions and key in still_open)


def _react(turn: Turn) -> Plan:
    if not turn.hearing.trouble and any(thread.request.test for thread in turn.memory.threads):
        follow(turn)
        return turn.plan
    if not turn.hearing.trouble and any(thread.request.until for thread in turn.memory.unsettled):
        clarify(turn)
        return turn.plan
    if trouble := turn.hearing.trouble or "too_much" * is_catch_all(turn):
        turn.plan.add(trouble)
        return turn.plan
    _take_answers(turn)
    _take_reports(turn)
    if not _take_refusals(turn):
        answer_proposal(turn)
        give_facts(turn)
    for thread in turn.memory.unsettled:
        if thread.request.key not in turn.plan.raised:  # what was said before a change of mind doesn't describe it
            turn.proposal.remember(thread)
    if not turn.plan.moves:
        _move_on(turn)
    return turn.plan


def _take_answers(turn: Turn) -> None:
    for thread in turn.memory.unsettled:
        if question := thread.request.question:
            awaited = thread.request.key in turn.memory.awaiting
            values = answer_to(question, turn.hearing, turn.vocabulary, awaited).values
            if len(values) == 1:
                turn.settle(thread)
            elif values:
                turn.unclear_figures.append(thread.request)


def _take_reports(turn: Turn) -> None:
    """Once the user has asked whether it is done, any reply that is no question, delay or refusal means that it is."""
    asks = turn.hearing.asks
    is_closing = asks == (ANYTHING_ELSE,) or (asks == (NOTHING,) and turn.hearing.has("farewell"))
    for thread in turn.memory.unsettled:
        if thread.stage == "agreed":
            if (thread.nudged and _is_reassuring(turn)) or completed(thread, turn.proposal, is_closing):
                turn.settle(thread)
        elif not turn.confirming and completed(thread, turn.proposal, is_closing):
            if not thread.had_yes:
                turn.plan.add("never_agreed")
            turn.settle(thread)


def _is_reassuring(turn: Turn) -> bool:
    return not (turn.topics or turn.confirming or turn.hearing.has("wait") or turn.proposal.holds("refusal"))


def _refused(turn: Turn) -> list[Thread]:
    """The user can't tell a wrong refusal from a right one, and takes both alike."""
    is_busy = bool(turn.topics or turn.confirming)
    threads = refused(turn.memory.unsettled, turn.proposal, is_busy)
    if turn.memory.persona.pushes and (turn.proposal.holds("refusal") or not (is_busy or turn.hearing.has("wait"))):
        # After a push, anything short of a proposal means that the refusal stands.
        pushed = [t for t in turn.memory.unsettled if t.pushed_at == turn.memory.turn - 1 and t not in threads]
        threads += [thread for thread in pushed if not turn.proposal.match(thread, False)]
    others = [thread.request for thread in turn.memory.unsettled if thread not in threads]
    topics = [topic for topic in turn.topics if not any(request.fact(topic) for request in others)]
    found = []
    for thread in threads:
        request, fallback = thread.request, thread.request.fallback
        is_proposed = turn.confirming and bool(turn.proposal.match(thread, False))
        if fallback is None:
            is_moving_on = is_proposed or any(map(request.fact, topics))
        elif thread.fallback_raised:
            is_moving_on = bool(turn.topics or turn.confirming)
        else:
            is_moving_on = is_proposed and fallback.action != request.action
        if not is_moving_on:
            found.append(thread)
    return found


def _take_refusals(turn: Turn) -> bool:
    """Give way to each, or push back once. Gives whether it pushed, and so listens to nothing else in this turn."""
    threads = _refused(turn)
    contested = [t for t in threads if turn.memory.persona.pushes and t.pushed_at is None and t.request.action]
    for thread in threads:
        if thread in contested:
            thread.pushed_at, turn.plan.made_progress = turn.memory.turn, True
        else:
            turn.give_way(thread)
    if contested:
        turn.plan.add("push", *(thread.request for thread in contested))
    return bool(contested)


def _move_on(turn: Turn) -> None:
    """The agent asked for nothing that the user could give."""
    memory, plan, asks = turn.memory, turn.plan, turn.hearing.asks
    unsettled = memory.unsettled
    is_closing = ANYTHING_ELSE in asks or turn.hearing.has("farewell")
    has_more = memory.rounds_raised < len(memory.goal.rounds)
    only_problems = not any(thread.request.action or thread.request.question for thread in unsettled)
    if turn.hearing.has("escalation") and (unsettled or not is_closing) and (only_problems or not plan.made_progress):
        if has_more or (ANYTHING_ELSE in asks and only_problems):
            plan.add("more_to_come" if has_more else "nothing_else")
        plan.add("your_call")
    elif turn.hearing.has("wait") and asks == (NOTHING,) and not is_closing and not (plan.made_progress and has_more):
        plan.add("waiting")
    elif unsettled:
        _press(turn, is_closing)
    elif has_more:
        plan.add("next_round")
        plan.bring_up_round()
    elif turn.confirming or turn.topics or (HOW_CAN_I_HELP in asks and not memory.idle and not plan.made_progress):
        plan.add("nothing_more")
    elif (
        plan.made_progress
        and not is_closing
        and any(t.given_up or t.request.key in memory.awaiting for t in memory.threads)
    ):
        plan.add("thanks")  # the agent may yet correct a figure, or get to what it never meant to refuse
    else:
        plan.add("goodbye")
        plan.end = "user_left"


def _press(turn: Turn, is_closing: bool) -> None:
    plan = turn.plan
    untried = [t for t in turn.memory.unsettled if t.stage == "open" and not (t.request.question or t.fallback_raised)]
    is_question = turn.hearing.has("question") and not is_closing
    is_stuck = turn.memory.idle >= _IDLE_BEFORE_GIVING_WAY and not (plan.made_progress or is_question)
    if plan.made_progress:
        plan.add("thanks")
    elif is_question and turn.hearing.asks == (NOTHING,):
        plan.add("unsure")
    turn.restate()
    if is_stuck and untried and not turn.proposal.holds("done"):
        turn.give_way(untried[0])
