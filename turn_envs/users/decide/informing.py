"""Giving the facts that were asked for, and no others."""

from msgspec import Struct

from turn_envs.core.acts import NotFound
from turn_envs.users.decide.claims import is_rightly_assumed
from turn_envs.users.decide.memory import Thread
from turn_envs.users.decide.turn import Turn
from turn_envs.users.goal import Fact, Request
from turn_envs.users.moves import Give, Move, Say, Want, Withhold

_CATCH_ALL = 5  # topics about requests, in one message


class _Holder(Struct, frozen=True):
    thread: Thread
    request: Request
    fact: Fact


def is_catch_all(turn: Turn) -> bool:
    """A list of everything that could ever be needed, whether or not it bears on what the user wants."""
    if len(turn.topics) < _CATCH_ALL:
        return False
    asked = set(turn.topics) - {fact.topic for fact in turn.memory.goal.facts}
    requests = [request for thread in turn.memory.unsettled for request in thread.options]
    relevant = {fact.topic for request in requests for fact in request.facts if fact.given != "aside"}
    return len(asked) >= _CATCH_ALL and len(asked - relevant) > 1


def give_facts(turn: Turn) -> None:
    memory, plan, topics = turn.memory, turn.plan, turn.topics
    if not topics and turn.has(NotFound):  # it makes the user look again at what it gave
        topics = [topic for _, topic in sorted(memory.mistaken - memory.said)]
    owed, memory.owed = memory.owed, ()
    if not topics and not (plan.moves or plan.made_progress):  # "Which one, exactly?" follows on a vague answer
        topics = list(owed)
    if topics:
        _answer(turn, topics)
    elif not plan.raised and any(ask.is_pointed for ask in turn.asks):
        _get_to_the_point(turn)
    is_answered_in_part = bool(plan.moves) and (bool(turn.topics) or not (topics or plan.revealed))
    plan.moves += [Say("not_followed", span=ask.span) for ask in turn.asks if not ask.topic and is_answered_in_part]


def _answer(turn: Turn, topics: list[str]) -> None:
    memory, plan = turn.memory, turn.plan
    personal = {fact.topic: fact for fact in memory.goal.facts}
    optional = {ask.topic for ask in turn.asks if ask.is_optional}
    unanswerable, first_move, told = [], len(plan.moves), memory.said | memory.mistaken
    for topic in topics:
        if fact := personal.get(topic):
            better = personal.get(turn.vocabulary.topics[topic].spared_by)
            is_enough = better and better.given != "unknown" and ("", better.topic) not in told
            if not (better and is_enough and {topic, better.topic} <= optional):
                answer(turn, fact)
        elif not evade(turn, topic) and not _give_from_requests(turn, topic):
            unanswerable.append(topic)
    if (memory.idle or unanswerable == topics) and not plan.made_progress and personal.keys().isdisjoint(topics):
        _get_to_the_point(turn)
    plan.moves[first_move:] = _grouped(plan.moves[first_move:])
    is_at_a_loss = not plan.moves
    if memory.unsettled:
        is_spared = optional if len(plan.moves) > first_move and not personal.keys().isdisjoint(optional) else ()
        plan.moves += [Withhold("otherwise", topic=topic) for topic in unanswerable if topic not in is_spared]
        if is_at_a_loss:
            turn.restate()


def _grouped(moves: list[Move]) -> list[Move]:
    """Facts that need no label come first. Then those of each request are said together, its label leading."""
    labelled = sorted({move.owner for move in moves if isinstance(move, Give) and move.requests})

    def place(move: Move) -> tuple[int, bool]:
        owner = move.owner if isinstance(move, Give) else None
        if isinstance(move, Want):  # a second choice follows the fact that it replaces
            owner = move.requests[0].key.removesuffix(".fallback")
        is_labelled = owner in labelled and (bool(owner) or bool(move.requests))
        return (
            (labelled.index(owner or ""), not (isinstance(move, Give) and move.requests))
            if is_labelled
            else (-1, False)
        )

    return sorted(moves, key=place)


def answer(turn: Turn, fact: Fact, request: Request | None = None, *, labelled: bool = False) -> None:
    """Give a fact that was asked for. Where the agent assumed a value, first say whether that was right."""
    verdicts = [is_rightly_assumed(fact, ask) for ask in turn.asks if ask.topic == fact.topic]
    if len(verdicts) == 1 and verdicts[0] is not None and not (fact.mistake or labelled):
        turn.plan.say("thats_right" if verdicts[0] else "thats_wrong")
    turn.plan.give(fact, request, labelled)


def evade(turn: Turn, topic: str) -> bool:
    """An answer that the agent has to follow up: once for each topic, and only where one request is in question."""
    memory = turn.memory
    if not memory.persona.is_evasive or topic in memory.evaded or not turn.vocabulary.topics[topic].vague:
        return False
    holders = [holder for thread in memory.unsettled if (holder := _holder(turn, thread, topic))]
    if memory.owed or turn.wants_yes or turn.plan.raised or len(holders) != 1:
        return False
    if holders[0].fact.given not in ("asked", "offered") or (holders[0].request.key, topic) in memory.said:
        return False
    memory.evaded, memory.owed = memory.evaded | {topic}, (topic,)
    turn.plan.moves.append(Withhold("vague", topic=topic))
    turn.plan.made_progress = True
    return True


def _give_from_requests(turn: Turn, topic: str) -> bool:
    """From the requests that the question names; or else those whose fact is still unsaid; or else all."""
    holders = [holder for thread in turn.memory.threads if (holder := _holder(turn, thread, topic))]
    holders = [holder for holder in holders if holder.fact.given != "aside"] or holders
    questions = [ask for ask in turn.asks if ask.topic == topic]
    named = [h for h in holders if any(turn.matcher.is_about(ask, h.request, h.thread) for ask in questions)]
    if any(holder.thread.stage != "settled" for holder in holders):  # what was given up then needs naming
        holders = [holder for holder in holders if holder.thread.stage != "settled" or holder in named]
    unsaid = [holder for holder in holders if (holder.request.key, topic) not in turn.memory.said]
    chosen = [holder for holder in unsaid if holder in named] or (unsaid if turn.memory.idle else []) or named or unsaid
    for holder in chosen or holders:
        thread, request, fact = holder.thread, holder.request, holder.fact
        fallback = request.fallback if thread.fallback_raised else None
        is_replaced = fallback and fallback.action == request.action and fallback.fact(topic) not in (None, fact)
        if not (is_replaced and fallback and fallback.key in turn.plan.raised):
            answer(turn, fact, request, labelled=turn.needs_label(request, topic))
            if is_replaced and fallback:
                turn.plan.add(Want("lead", (fallback,)))
        turn.memory.said.update((option.key, topic) for option in thread.options if option.fact(topic) == fact)
    return bool(holders)


def _holder(turn: Turn, thread: Thread, topic: str) -> _Holder | None:
    """Which of a request and its second choice a question on this topic is about."""
    latest = thread.options[0]
    has_just_moved_on = latest.key in turn.plan.raised and latest.action != thread.request.action
    holders = [
        _Holder(thread, r, fact) for r in ([latest] if has_just_moved_on else thread.options) if (fact := r.fact(topic))
    ]
    unsaid = [holder for holder in holders if (holder.request.key, topic) not in turn.memory.said]
    if thread.stage == "settled":  # the agent may yet come back to a request that the user gave up on
        return unsaid[0] if unsaid and thread.given_up else None
    if len(holders) == 2 and holders[0].request.action == holders[1].request.action:
        return holders[1]  # a second choice that differs in this very fact is still only second
    by_action = [holder for holder in holders if holder.request.action in turn.matcher.actions]
    return next(iter((unsaid if turn.memory.idle else []) or by_action or holders), None)


def _get_to_the_point(turn: Turn) -> None:
    """When a question makes no sense, or comes again, the user has probably misheard. It says what it is after."""
    for thread in turn.memory.unsettled:
        for request in thread.options:
            for fact in request.facts:
                if fact.essential and (request.key, fact.topic) not in turn.memory.said:
                    turn.plan.give(fact, request, turn.needs_label(request, fact.topic), unasked=True)
