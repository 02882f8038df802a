"""Deciding, for a fault that the user is talked through. It does as it is told, and says what the screen shows."""

from collections.abc import Sequence

from turn_envs.core.transcript import Consent
from turn_envs.users.asks import ANYTHING_ELSE, HOW_CAN_I_HELP
from turn_envs.users.controls import TEST
from turn_envs.users.english import CUES
from turn_envs.users.hands import Hands
from turn_envs.users.informing import give_facts
from turn_envs.users.plan import Move, Plan
from turn_envs.users.proposals import contradicts
from turn_envs.users.turn import Turn
from turn_envs.users.vocabulary import Vocabulary

REPORTS = ("looked", "acted", "already_so")
_MAX_CHANGES, _MAX_STEPS = 3, 6  # in one message, so that listing every step gets nowhere


def follow(turn: Turn) -> None:
    memory, plan, hearing = turn.memory, turn.plan, turn.hearing
    thread = memory.threads[-1]
    moves = step_moves(hearing.steps, memory.last_steps, thread.request.test, turn.vocabulary)
    if moves and moves[0].kind != "step":
        plan.moves += moves
        return
    _answer_offer(turn, is_told_to_act=bool(moves))
    if turn.topics:
        give_facts(turn)
    steps = tuple(move.value for move in moves)
    plan.moves += moves
    plan.made_progress |= bool(steps) and steps != memory.last_steps
    memory.last_steps = steps or memory.last_steps
    if plan.moves:
        return
    is_closing = ANYTHING_ELSE in hearing.asks or hearing.has("farewell")
    if thread.stage == "settled":
        plan.add("waiting" if hearing.has("wait") and not is_closing else "goodbye")
        plan.end = "user_left" * (plan.moves[0].kind == "goodbye")
    elif hearing.has("escalation"):
        plan.add("your_call")
    elif HOW_CAN_I_HELP in hearing.asks:
        turn.restate()
    elif is_closing or turn.proposal.holds("done"):
        plan.add("not_seen_working")
    elif hearing.has("wait"):
        plan.add("waiting")
    else:
        plan.add("which_step" if hearing.has("directive") or hearing.has("question") else "what_next")


def step_moves(steps: Sequence[str], earlier: Sequence[str], test: str, vocabulary: Vocabulary) -> list[Move]:
    """One for each step, or else one that says why the user does none."""

    def completed(act: str) -> str:
        """With the last control spoken of that it can be done to."""
        candidates = (step.partition(".")[0] + act for step in reversed(earlier))
        return next((name for name in candidates if name in vocabulary.controls.steps), act)

    names = [test if step == TEST else completed(step) if step[0] == "." else step for step in steps]
    names = [name for place, name in enumerate(names) if name and ("." in name or name not in names[place + 1 :])]
    if any(name not in vocabulary.controls.steps for name in names):
        return [Move("which_step")]
    changed = {name.partition(".")[0] for name in names if "." in name}
    if len(changed) > _MAX_CHANGES or len(names) > _MAX_STEPS:
        return [Move("too_many_steps")]
    return [Move("step", value=name) for name in names]


def done(moves: Sequence[Move], hands: Hands) -> list[Move]:
    """The moves, with each step taken and a report in its place."""
    reports: list[Move] = []
    for move in moves:
        if move.kind == "step":
            step = hands.vocabulary.controls.steps[move.value]
            if step.look and step.already in hands.use(step.look):
                move = Move("already_so", value=step.already)
            else:
                move = Move("acted" if step.verb else "looked", value=hands.use(step.call).rstrip("."))
        if move not in reports[-1:]:
            reports.append(move)
    return reports


def carry_out(plan: Plan, hands: Hands | None) -> None:
    """Apart from deciding, since a plan may be tried and thrown away."""
    if hands:
        plan.moves = done(plan.moves, hands)
        last_change = max((place for place, move in enumerate(plan.moves) if move.kind == "acted"), default=0)
        screens = " ".join(move.value for move in plan.moves[last_change:] if move.kind in REPORTS)
        for thread in plan.memory.unsettled:
            if thread.request.mended and thread.request.mended.search(screens):
                thread.stage = "settled"
                plan.add("works_now")


def _answer_offer(turn: Turn, *, is_told_to_act: bool) -> None:
    """It can't know what the fault calls for, so it agrees to anything that doesn't contradict what it wants."""
    memory, plan, request = turn.memory, turn.plan, turn.memory.threads[-1].request
    offers = turn.proposal.actions or (frozenset() if turn.proposal.holds("done") else memory.offers)
    memory.offers = offers
    is_asked = turn.confirming or (bool(turn.proposal.actions) and turn.hearing.has("question") and not turn.topics)
    is_priced = any("$" in sentence.text for sentence in turn.hearing.sentences)
    if is_priced and not is_asked:  # to say how much it wants, at a stated price, is to agree
        wanted = offers & frozenset().union(*(turn.vocabulary.topics[topic].goes_with for topic in turn.topics))
        plan.agreed += [Consent(f"?{action}", action, frozenset()) for action in sorted(wanted)]
    if not is_asked or (is_told_to_act and not (turn.confirming and turn.proposal.actions)):
        return
    if not offers:
        if not turn.topics and not turn.hearing.has("escalation"):
            plan.add("agree_to_what")
        return
    text = "".join(clause.text for clause in turn.proposal.plain if not CUES["ceiling"].search(clause.text))
    facts = [fact for fact in request.facts if offers & turn.vocabulary.topics[fact.topic].goes_with]
    if wrong := [fact for fact in facts if contradicts(fact, text, text) and fact.topic not in turn.topics]:
        plan.add("no")
        plan.voided += [f"?{action}" for action in sorted(offers)]
    else:
        plan.add("yes")
        plan.agreed += [Consent(f"?{action}", action, frozenset()) for action in sorted(offers)]
        plan.made_progress = True
    for fact in facts:
        if (fact in wrong or (request.key, fact.topic) not in memory.said) and fact.topic not in turn.topics:
            plan.give(fact, request, unasked=True)
