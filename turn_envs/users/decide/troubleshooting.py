"""Deciding, for a fault that the user is talked through. It does as it is told, and says what the screen shows."""

from collections.abc import Sequence

from turn_envs.core.acts import Act, Ask, AskGoal, Close, Instruct, Propose, Refuse, Report, Tell, Transfer, Wait
from turn_envs.core.transcript import Consent
from turn_envs.users.decide.claims import contradicts
from turn_envs.users.decide.informing import give_facts
from turn_envs.users.decide.plan import Plan
from turn_envs.users.decide.turn import Turn
from turn_envs.users.hands import Hands
from turn_envs.users.moves import SCREEN_REPORTS, Move
from turn_envs.users.vocabulary import TEST

_MAX_CHANGES, _MAX_STEPS = 3, 6  # in one message, so that listing every step gets nowhere


def troubleshoot(turn: Turn) -> None:
    memory, plan = turn.memory, turn.plan
    thread = memory.threads[-1]
    _answer_offer(turn)
    moves = step_moves(turn.acts, thread.request.test)
    if turn.topics:
        give_facts(turn)
    elif plan.moves or moves:
        moves += [Move("not_followed", span=ask.span) for ask in turn.asks]
    steps = tuple(move.step for move in moves if move.step)
    plan.moves += moves
    plan.made_progress |= bool(steps) and steps != memory.last_steps
    memory.last_steps = steps or memory.last_steps
    if plan.moves:
        return
    if thread.stage == "settled":
        is_over = turn.has(Close) or not turn.has(Wait)
        plan.add("goodbye" if is_over else "waiting")
        plan.end = "user_left" if is_over else ""
    elif turn.has(Transfer, Refuse):
        plan.add("your_call")
    elif turn.has(AskGoal):
        turn.restate()
    elif turn.has(Ask):
        plan.moves += [Move("not_known"), Move("what_next")]
    elif turn.has(Wait, Propose):
        plan.add("waiting")
    else:
        plan.add("not_seen_working" if turn.has(Close, Report) else "what_next")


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
        return [Move("too_many_steps")]
    moves = [Move("step", step=step) for step in steps if step]
    unclear = [Move("step_not_followed", span=each.span) for each in instructions if not each.steps]
    return moves + unclear if moves or not unclear else [Move("which_step")]


def done(moves: Sequence[Move], hands: Hands) -> list[Move]:
    """The moves, with each step taken and a report in its place."""
    reports: list[Move] = []
    for move in moves:
        if move.kind == "step":
            step = hands.vocabulary.steps[move.step]
            if step.look and step.already in hands.use(step.look):
                move = Move("already_so", value=step.already)
            elif "." in move.step:
                move = Move("acted", value=hands.use(step.call).rstrip("."), step=move.step)
            else:
                move = Move("looked", value=hands.use(step.call).rstrip("."))
        if move.kind != "looked" or not (reports and move.value in reports[-1].value):  # or it has just said so
            reports.append(move)
    return reports


def carry_out(plan: Plan, hands: Hands | None) -> None:
    """Take the plan's steps, and see from the screens after the last change whether the fault is gone."""
    if hands:
        plan.moves = done(plan.moves, hands)
        last_change = max((place for place, move in enumerate(plan.moves) if move.kind == "acted"), default=0)
        screens = " ".join(move.value for move in plan.moves[last_change:] if move.kind in SCREEN_REPORTS)
        for thread in plan.memory.unsettled:
            if thread.request.mended and thread.request.mended.search(screens):
                thread.stage = "settled"
                plan.add("works_now")


def _answer_offer(turn: Turn) -> None:
    """It can't know what the fault calls for, so it agrees to anything that doesn't contradict what it wants."""
    memory, plan, topics = turn.memory, turn.plan, turn.vocabulary.topics
    offers = memory.offers = turn.matcher.actions or (frozenset() if turn.has(Report) else memory.offers)
    has_terms = any(topic.goes_with & turn.matcher.actions for topic in topics.values())
    if not turn.wants_yes and not (has_terms and not turn.has(Ask, Instruct, Wait)):
        if turn.has(Tell):  # to say how much it wants, at a stated price, is to agree
            plan.agreed += _consents(frozenset().union(*(topics[topic].goes_with for topic in turn.topics)))
        return
    if not offers:
        if not (turn.topics or turn.has(Transfer, Instruct)):
            plan.add("what_next" if turn.has(Report) else "agree_to_what")
        return
    request = memory.threads[-1].request
    terms = [fact for fact in request.facts if offers & topics[fact.topic].goes_with and fact.topic not in turn.topics]
    if wrong := [fact for fact in terms if contradicts(fact, [*turn.matcher.proposals, *turn.matcher.acts])]:
        plan.add("no")
        plan.voided += [consent.request for consent in _consents(offers)]
    else:
        plan.moves += [Move("agreed", value=action) for action in sorted(offers)]
        plan.agreed += _consents(offers)
        plan.made_progress = True
    for fact in terms:
        if fact in wrong or (request.key, fact.topic) not in memory.said:
            plan.give(fact, request, unasked=True)


def _consents(actions: frozenset[str]) -> list[Consent]:
    """No request of the user's names these actions, so each is keyed by its action."""
    return [Consent(f"?{action}", action, frozenset()) for action in sorted(actions)]
