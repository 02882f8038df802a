"""The user's turn as a whole: which policy answers, when to interrupt, and when to leave.

Two rules keep a mishearing from costing the episode: the user never leaves in a turn that gives the agent something to
act on, and a yes says which requests it is for whenever others are open.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from turn_envs.core.acts import Act, Insult, Unclear
from turn_envs.core.streams import pick_by_key
from turn_envs.users.decide.clarifying import clarify
from turn_envs.users.decide.memory import Memory
from turn_envs.users.decide.plan import Plan
from turn_envs.users.decide.requests import pursue
from turn_envs.users.decide.troubleshooting import troubleshoot
from turn_envs.users.decide.turn import Turn
from turn_envs.users.moves import Agree, Give, Say, Show, Want

_MAX_OBJECTIONS = 3  # to one request, so that proposing every option in turn gets nowhere
_EASY_REMARKS = ("greeting", "also", "next_round", "thanks", "waiting")  # small talk can follow these


def decide_opening(memory: Memory) -> Plan:
    plan = Plan(memory)
    plan.say("greeting")
    plan.bring_up_round()
    for fact in memory.goal.facts:
        if fact.given == "offered":
            plan.give(fact, unasked=True)
    _keep_in_character(plan)
    _note_questions(plan)
    return plan


def decide(memory: Memory, acts: Sequence[Act]) -> Plan:
    turn = Turn(memory, acts)
    plan = turn.plan
    if takes_offence(memory, acts):
        plan.leave("insulted")
    elif unclear := turn.all(Unclear):
        plan.say(unclear[0].why)
    elif any(thread.request.test for thread in memory.threads):
        troubleshoot(turn)
    elif any(thread.request.until for thread in memory.unsettled):
        clarify(turn)
    else:
        pursue(turn)
    memory.turn += 1
    memory.idle = 0 if plan.made_progress else memory.idle + 1
    patience = max(round(memory.goal.patience * memory.persona.patience), 1)
    if not plan.end and (
        memory.idle >= patience or any(thread.objections >= _MAX_OBJECTIONS for thread in memory.threads)
    ):
        plan = Plan(memory)
        plan.leave("out_of_patience")
    if not plan.end:
        plan.moves[:0] = [Say("offended")] if turn.has(Insult) else []
        _interrupt(plan)
        _keep_in_character(plan)
    _note_questions(plan)
    return plan


def takes_offence(memory: Memory, acts: Sequence[Act]) -> bool:
    """At once where an insult is plain. One that may have been misheard gets the benefit of the doubt, once."""
    insults = [act for act in acts if isinstance(act, Insult)]
    was_offended, memory.is_offended = memory.is_offended, memory.is_offended or bool(insults)
    return any(was_offended or each.is_plain for each in insults)


def decide_on_event(memory: Memory, event: str, shows: str) -> Plan:
    """Settle what was waiting for it, and go on to the next round if that was the last of this one."""
    plan = Plan(memory)
    for thread in memory.unsettled:
        if thread.request.until == event:
            thread.stage, memory.idle, memory.owed = "settled", 0, ()
            thread.is_done = memory.belief(thread.request.key).outcome != "refused"
    if shows:
        plan.moves.append(Show("still_wrong", screen=shows))
        memory.idle = 0
    elif event == memory.goal.cuts_in_at:
        _cut_in(plan)
    elif not memory.unsettled and memory.rounds_raised < len(memory.goal.rounds):
        plan.say("next_round")
        plan.bring_up_round()
    memory.turn += bool(plan.moves)
    return plan


def _cut_in(plan: Plan) -> None:
    memory = plan.memory
    for thread in memory.unsettled:
        if new := thread.request.revision:
            plan.say("second_thoughts")
            plan.bring_up(new, after=thread.request)
            thread.request, thread.stage = new, "settled" if new.withdrawn else "open"
    if memory.rounds_raised in memory.goal.interruptions:
        plan.say("interruption")
        plan.bring_up_round()


def _interrupt(plan: Plan) -> None:
    """The next round cuts in once the agent is at work on this one. A yes then has to say what it is for."""
    memory = plan.memory
    if memory.rounds_raised not in memory.goal.interruptions or plan.raised or plan.voided or memory.owed:
        return
    if not memory.goal.cuts_in_at and (plan.agreed or any(key for key, _ in plan.revealed)):
        plan.moves = [replace(move, kind="yes_to") if isinstance(move, Agree) else move for move in plan.moves]
        plan.say("interruption")
        plan.bring_up_round()


def _keep_in_character(plan: Plan) -> None:
    memory, persona = plan.memory, plan.memory.persona
    if persona.complains and not plan.made_progress and plan.revealed and plan.moves[0].kind == "answer":
        plan.moves.insert(0, Say("told_you"))
    is_at_ease = all(isinstance(move, Give | Agree | Want) or move.kind in _EASY_REMARKS for move in plan.moves)
    if is_at_ease and pick_by_key(range(100), f"{memory.seed}/{memory.turn}") < 100 * persona.digresses:
        plan.say("small_talk")


def _note_questions(plan: Plan) -> None:
    asked = [request for move in plan.moves if move.kind in ("wish", "one_figure") for request in move.requests]
    only_questions = all(thread.request.question for thread in plan.memory.unsettled)
    earlier = plan.memory.awaiting if not asked else ()
    still_open = {thread.request.key for thread in plan.memory.unsettled}
    keys = [*earlier, *(request.key for request in asked if request.question)]
    plan.memory.awaiting = tuple(key for key in keys if only_questions and key in still_open)
