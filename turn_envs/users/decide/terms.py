"""Noting the terms on which each change is described: its ids, its values and its price."""

from collections.abc import Sequence
from typing import Literal

from turn_envs.core.acts import Act, Inform, Price, Propose, Refuse, Report
from turn_envs.users.decide.memory import Thread
from turn_envs.users.decide.turn import Turn
from turn_envs.users.moves import Say


def note_terms(turn: Turn) -> None:
    """The ids, values and prices by which each change was described, in a proposal or in a report."""
    passages = _passages(turn)
    for thread, passage in passages.items():
        request = thread.described or thread.accepted or thread.options[0]
        if request.key in turn.plan.voided or request.key in turn.plan.raised:  # that was about another plan
            turn.plan.believe(request.key, named=frozenset(), named_beside=frozenset(), prices=())
            continue
        elsewhere = [act for other, acts in passages.items() if other is not thread for act in acts]
        own = [act for act in passage if not (isinstance(act, Price) or _shares_words(act, elsewhere))]
        if named := _values(own):
            turn.plan.believe(request.key, named=named, named_beside=frozenset())
        is_proposed = len(passages) == 1 and any(isinstance(act, Propose) for act in passage)
        if is_proposed and not turn.has(Refuse, Report) and (beside := _values(turn.all(Inform))):
            turn.plan.believe(request.key, named_beside=beside)
        prices = prices_for(turn, request.action, passage, elsewhere)
        prices = tuple(each for each in prices if each.touches(passage) or not _names_another(turn, each, thread))
        if _has_digressions(turn) and (inside := tuple(each for each in prices if each.touches(passage))):
            prices = inside
        if prices:
            turn.plan.believe(request.key, prices=prices, prices_are=_standing(turn, thread, prices, passage))


def prices_for(turn: Turn, action: str, passage: Sequence[Act], elsewhere: Sequence[Act] = ()) -> tuple[Price, ...]:
    """Those outside what was said of other requests. "It's free" counts only where it is plain what is."""

    def is_meant(price: Price) -> bool:
        if price.touches(elsewhere) and not price.touches(passage):
            return False
        before = [act for act in (*passage, *elsewhere) if act.span[0] < price.span[1]]
        latest = max((act.span for act in before), default=None)
        follows_it = not elsewhere or any(act.span == latest for act in passage)
        if turn.has(Report) and any(thread.given_up or thread.withdrawn for thread in turn.memory.threads):
            follows_it &= price.touches(passage)  # or it may be about what was left undone
        return bool(price.value) or (action in price.actions if price.actions else follows_it)

    return tuple(filter(is_meant, turn.all(Price)))


def are_at_odds(turn: Turn, action: str, prices: Sequence[Price]) -> bool:
    """Whether the change is said both to have a price and to have none."""
    ruled_out = {each.direction for each in prices if not each.value}
    ruled_out -= {"charge"} if turn.vocabulary.actions[action].money == "refund" else set()
    directions = {each.direction for each in prices if each.value}
    return not ruled_out.isdisjoint(directions) or (bool(ruled_out) and directions == {""})


def query_prices(turn: Turn, threads: Sequence[Thread]) -> bool:
    """Ask, once for each of these requests, about a price that the message both gives and denies."""
    passages = _passages(turn) if any(not each.value for each in turn.all(Price)) else {}
    for thread in threads:
        elsewhere = [act for other, acts in passages.items() if other is not thread for act in acts]
        action = (thread.described or thread.accepted or thread.request).action
        if thread in passages and not thread.is_price_queried:
            thread.is_price_queried = are_at_odds(turn, action, prices_for(turn, action, passages[thread], elsewhere))
            if thread.is_price_queried:
                thread.price, turn.plan.made_progress = "asked", True
                turn.plan.say("price_unclear")
    return Say("price_unclear") in turn.plan.moves


def _passages(turn: Turn) -> dict[Thread, list[Act]]:
    """For each request that the message is about, its acts on it."""
    memory, matcher = turn.memory, turn.matcher
    threads = [thread for thread in memory.threads if thread.request.action and not thread.given_up]
    described = [act for act in matcher.acts if isinstance(act, Propose) or (isinstance(act, Report) and act.is_done)]
    passages = {thread: acts for thread in threads if (acts := _acts_on(turn, thread, described))}
    agreed = {consent.request for consent in turn.plan.agreed}
    for thread in threads:
        if thread in turn.reported or (thread.accepted and thread.accepted.key in agreed):
            passages.setdefault(thread, [])
    loose = [each for each in turn.all(Price) if each.value and each.direction and not each.touches(described)]
    for price in loose:  # as in "By the way, the refund for the kettle is $40"
        named = [thread for thread in threads if any(matcher.own(price, each, thread) for each in thread.options)]
        if len(named) == 1 and named[0].is_done:
            passages.setdefault(named[0], []).append(price)
    if passages or not turn.has(Price) or any(thread.request.question for thread in turn.open_before):
        return passages
    in_hand = [thread for thread in threads if thread in turn.open_before]
    return {thread: [] for thread in in_hand or [each for each in threads if each.request.key == memory.settled_last]}


def _acts_on(turn: Turn, thread: Thread, described: Sequence[Act]) -> list[Act]:
    """A request that is done is proposed no more, and of two alike an act is about the one that it names."""
    matcher = turn.matcher

    def is_named(act: Act, each: Thread) -> bool:
        return any(matcher.own(act, request, each) for request in each.options)

    own = [
        act
        for act in described
        if matcher.concerns(act, thread)
        and (thread in turn.open_before if isinstance(act, Propose) else thread.is_done)
        and (
            is_named(act, thread) or (thread in turn.open_before and not any(is_named(act, t) for t in matcher.threads))
        )
    ]
    rest = [act for each in own if isinstance(each, Propose) for act in matcher.after(each)]
    return [*own, *(act for act in rest if isinstance(act, Propose) and not (act.action or act.names))]


def _standing(
    turn: Turn, thread: Thread, prices: Sequence[Price], passage: Sequence[Act]
) -> Literal["own", "shared", "tentative"]:
    request = thread.described or thread.options[0]
    is_vague = any(fact.essential and (request.key, fact.topic) not in turn.memory.said for fact in request.facts)
    has_options = is_vague or len({each.value for each in prices if each.direction and each.value}) > 1
    if _has_digressions(turn) and not all(each.touches(passage) for each in prices):
        return "tentative"
    if thread.stage == "open" and (has_options or not thread.described):
        return "tentative"
    is_own = len(turn.memory.threads) == 1 or all(each.touches(passage) for each in prices)
    return "own" if is_own and not _shares_words_with_another(turn, thread, prices) else "shared"


def _names_another(turn: Turn, price: Price, thread: Thread) -> bool:
    """Whether the sum's own words name the target of another request, and not this one's."""
    named = [t for t in turn.memory.threads if any(turn.matcher.own(price, each, t) for each in t.options)]
    return bool(named) and thread not in named


def _has_digressions(turn: Turn) -> bool:
    """Whether a sum may be about what is refused, or about an alternative."""
    return turn.has(Refuse) or any(each.has_alternative for each in turn.matcher.proposals)


def _shares_words_with_another(turn: Turn, thread: Thread, prices: Sequence[Price]) -> bool:
    matcher = turn.matcher
    others = [other for other in matcher.threads if other is not thread]
    theirs = [act for act in matcher.acts if any(matcher.concerns(act, other) for other in others)]
    return any(price.touches(theirs) for price in prices)


def _values(acts: Sequence[Act]) -> frozenset[str]:
    return frozenset().union(*(act.ids | act.details for act in acts))


def _shares_words(act: Act, others: Sequence[Act]) -> bool:
    return any(act.span == other.span for other in others)
