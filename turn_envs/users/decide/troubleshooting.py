"""Deciding, for a fault that the user is talked through. It does as it is told, and says what the screen shows."""

from collections.abc import Sequence

from turn_envs.core.acts import Act, Ask, AskGoal, Close, Instruct, Propose, Refuse, Report, Transfer, Wait
from turn_envs.core.streams import pick_by_key
from turn_envs.users.decide.account_changes import answer_offer, take_news
from turn_envs.users.decide.claims import contradicts
from turn_envs.users.decide.informing import give_facts
from turn_envs.users.decide.memory import Memory
from turn_envs.users.decide.plan import Plan
from turn_envs.users.decide.turn import Turn
from turn_envs.users.hands import Hands
from turn_envs.users.moves import Move, Say, Show, Step
from turn_envs.users.vocabulary import TEST

_MAX_CHANGES, _MAX_STEPS = 3, 6  # in one message, so that listing every step gets nowhere


def troubleshoot(turn: Turn) -> None:
    memory, plan = turn.memory, turn.plan
    thread = memory.threads[-1]
    take_news(turn)
    answer_offer(turn)
    moves = step_moves(_without_idle_steps(turn), thread.request.test)
    if memory.persona.is_novice:
        moves = _as_a_novice(turn, moves)
    if turn.topics:
        give_facts(turn)
    elif plan.moves or moves:
        moves += [Say("not_followed", span=ask.span) for ask in turn.asks]
    steps = tuple(move.step for move in moves if isinstance(move, Step))
    plan.moves += moves
    plan.made_progress |= bool(steps) and steps != memory.last_steps
    memory.last_steps = steps or memory.last_steps
    if plan.moves:
        return
    if thread.stage == "settled":
        if turn.has(Close) or not turn.has(Wait):
            plan.leave("goodbye")
        else:
            plan.say("waiting")
    elif turn.has(Transfer, Refuse):
        plan.say("your_call")
    elif turn.has(AskGoal):
        turn.restate()
    elif turn.has(Ask):
        plan.moves += [Say("not_known"), Say("what_next")]
    elif turn.has(Wait, Propose):
        plan.say("waiting")
    else:
        plan.say("not_seen_working" if turn.has(Close, Report) else "what_next")


def step_moves(acts: Sequence[Act], test: str) -> list[Move]:
    """A move for each step, and one for each instruction that the user can't follow."""
    instructions = [act for act in acts if isinstance(act, Instruct)]
    steps = [test if step == TEST else step for instruction in instructions for step in instruction.steps]
    changed = {step.partition(".")[0] for step in steps if "." in step}
    # A change shows its own result, and of two looks at one thing the later tells more.
    steps = [
        step
        for place, step in enumerate(steps)
        if (step not in steps[place + 1 : place + 2] if "." in step else step not in (*changed, *steps[place + 1 :]))
    ]
    if len(changed) > _MAX_CHANGES or len(steps) > _MAX_STEPS:
        return [Say("too_many_steps")]
    moves: list[Move] = [Step("step", step=step) for step in steps if step]
    unclear: list[Move] = [Say("step_not_followed", span=each.span) for each in instructions if not each.steps]
    return moves + unclear if moves or not unclear else [Say("which_step")]


def _without_idle_steps(turn: Turn) -> Sequence[Act]:
    """The acts, less the steps that rest on a wrong assumption, which the user corrects."""
    conditional = [act for act in turn.all(Instruct) if act.is_conditional]
    request = turn.memory.threads[-1].request
    wrong = [fact for fact in request.facts if conditional and contradicts(fact, [*conditional, *turn.asks])]
    for fact in wrong:
        if fact.topic not in turn.topics:
            turn.plan.give(fact, request, unasked=True)
    return [act for act in turn.acts if not (wrong and act in conditional)]


def _as_a_novice(turn: Turn, moves: list[Move]) -> list[Move]:
    """It stops at a term that it doesn't know, once for each, and goes on with whatever explanation comes."""
    memory, terms = turn.memory, turn.vocabulary.jargon
    steps = [move.step for move in moves if isinstance(move, Step)]
    waiting, memory.unexplained = memory.unexplained, ()
    controls = {step.partition(".")[0] for step in steps}
    if waiting and turn.has(Instruct) and (not steps or waiting[0].partition(".")[0] in controls):
        return [Step("step", step=step) for step in dict.fromkeys([*waiting, *(each for each in steps if "." in each)])]
    is_explained = any(each.has_directions for each in turn.all(Instruct))
    for place, step in enumerate(steps):
        term = terms.get(step.partition(".")[0], "")
        is_new, memory.terms_known = term and term not in memory.terms_known, memory.terms_known | {term}
        if is_new and not is_explained and pick_by_key((True, False), f"{memory.seed}/{term}"):
            memory.unexplained, turn.plan.made_progress = tuple(steps[place:]), True
            return [*moves[:place], Say("explain_step", term=term)]
    return moves


def done(moves: Sequence[Move], hands: Hands, memory: Memory | None = None) -> list[Move]:
    """The moves, with each step taken and a report in its place.

    A user with a `memory` puts up with one needless change. After that it changes only settings that it has seen.
    """
    reports: list[Move] = []
    for move in moves:
        if isinstance(move, Step):
            step = hands.vocabulary.steps[move.step]
            if memory and memory.needless_changes and not any(step.shown_as.lower() in s for s in memory.screens_seen):
                return [*reports, Say("look_first")]
            if step.look and step.already in (screen := hands.use(step.look)):
                move = Show("already_so", screen=step.already if step.already.startswith(step.shown_as) else screen)
            else:
                kind = "acted" if "." in move.step else "looked"
                move = Show(kind, screen=hands.use(step.call).rstrip("."), step=move.step)
            if memory:
                memory.screens_seen |= {(move.screen if move.kind == "looked" else step.shown_as).lower()}
                memory.needless_changes += move.kind == "already_so"
        just_shown = [each.screen for each in reports[-1:] if isinstance(each, Show)]
        if not (isinstance(move, Show) and move.kind == "looked" and any(move.screen in each for each in just_shown)):
            reports.append(move)
    return reports


def carry_out(plan: Plan, hands: Hands | None) -> None:
    """Take the plan's steps, and see from the screens after the last change whether the fault is gone."""
    if hands:
        plan.moves = done(plan.moves, hands, plan.memory)
        last_change = max((place for place, move in enumerate(plan.moves) if move.kind == "acted"), default=0)
        screens = " ".join(move.screen for move in plan.moves[last_change:] if isinstance(move, Show))
        for thread in plan.memory.unsettled:
            if thread.request.mended and thread.request.mended.search(screens):
                thread.stage = "settled"
                plan.say("works_now")
