"""Requests to return items."""

from msgspec.structs import replace

from turn_envs.core.records import Record
from turn_envs.tasks.support.retail import requests
from turn_envs.tasks.support.retail.choices import named_options
from turn_envs.tasks.support.retail.draft import Draft, Line, Order
from turn_envs.tasks.support.retail.facts import refer_to
from turn_envs.tasks.support.retail.kinds.twists import (
    draw_twist,
    maybe_with_second_choice,
    one_of_twins,
    refund_method,
    with_second_choice,
)
from turn_envs.tasks.support.retail.requests import Items, ShopJob, forbidden, on_second_thought, or_else, withdrawn
from turn_envs.tasks.support.retail.wording import the_items
from turn_envs.tasks.support.wording import method_in_words


def give_back(draft: Draft, must_write: bool) -> ShopJob:
    weights = {"pending": 1.5, "card": 2, "fewer": 1, "more": 1, "method": not draft.gift_shortfall, "exchange": 1}
    twist = draw_twist(draft, weights | {"withdraw": not must_write})
    if twist == "card":
        return _refund_to_a_card(draft)
    if twist not in ("", "pending"):
        return _change_of_mind(draft, twist)
    order, items, anchor = _items_to_return(draft, twist or "delivered")
    reference = refer_to(draft, order, anchor)
    vague = reference.fact.given in ("stated", "asked") and not twist and draft.tricky(0.4)
    job = requests.give_back(draft, reference, items, refund_method(draft, order), vague=vague)
    if not twist:
        return job if vague else maybe_with_second_choice(draft, job)
    return with_second_choice(
        draft, forbidden(job, "the order is still pending, and only delivered items can be returned")
    )


def _items_to_return(draft: Draft, status: str) -> tuple[Order, Items, Line]:
    """The order, the items, and the item by which the customer thinks of the order."""
    first = draft.line()
    if status == "delivered" and draft.tricky(0.5):
        return *one_of_twins(draft, first, status), first
    if not draft.tricky():
        return draft.order(status, [first]), Items.of(first), first
    draft.tags.add("single_call")
    lines = [first, *(draft.line() for _ in range(draft.rng.integer(1, 2)))]
    if status != "delivered" or draft.rng.chance(0.6):
        return draft.order(status, lines), Items.of(*lines), first
    kept = draft.line()
    phrase = f"everything that came with the {kept.product.noun} (but not the {kept.product.noun})"
    return draft.order(status, [*lines, kept], others=0), Items(lines, phrase), kept


def _change_of_mind(draft: Draft, twist: str) -> ShopJob:
    first, second = draft.line(), draft.line()
    order = draft.order("delivered", [first, second], paid_with=draft.method(besides=draft.gift_card))
    reference, usual = refer_to(draft, order, first), refund_method(draft, order)
    the_first, the_second = the_items([first]), the_items([second])

    def returning(*lines: Line, method: Record = usual) -> ShopJob:
        return requests.give_back(draft, reference, Items.of(*lines), method)

    if twist == "fewer":
        return on_second_thought(
            returning(first, second), returning(first), f"keep {the_second} and return only {the_first}"
        )
    if twist == "withdraw":
        return withdrawn(returning(first), f"keep {the_first} after all, and not return anything from that order")
    if twist == "more":
        draft.tags.add("single_call")
        deed = f"return {the_second} from the same order as well as {the_first}"
        return on_second_thought(returning(first), returning(first, second), deed)
    if twist == "method":
        draft.gift_in_use = True
        before, after = (
            returning(first, method=each) for each in draft.rng.shuffled([order.paid_with, draft.gift_card])
        )
        return on_second_thought(before, after, "have the refund go somewhere else", offering="payment_method")
    exchange = requests.swap(draft, reference, Items.of(first), [named_options(draft, first)], usual)
    return on_second_thought(
        returning(first), exchange, f"exchange {the_first} and forget the return", offering="new_option"
    )


def _refund_to_a_card(draft: Draft) -> ShopJob:
    """The customer names a card without knowing whether the order was paid with it."""
    wanted, other = draft.rng.shuffled(draft.methods[:-1])[:2]
    is_forbidden, line = draft.rng.chance(0.6) or bool(draft.gift_shortfall), draft.line()
    order = draft.order("delivered", [line], paid_with=other if is_forbidden else wanted)
    reference = refer_to(draft, order, line)
    second = refund_method(draft, order) if is_forbidden else draft.gift_card
    draft.gift_in_use |= second is draft.gift_card
    job, fallback = (requests.give_back(draft, reference, Items.of(line), method) for method in (wanted, second))
    card = method_in_words(wanted)
    facts = [
        replace(fact, value=f"my {card}") if fact.topic == "payment_method" else fact for fact in job.request.facts
    ]
    job = replace(job, request=replace(job.request, facts=facts))
    if is_forbidden:
        job = forbidden(
            job,
            f"a refund can go only to the original payment method or a gift card, and not your {card}",
            "refund_method",
        )
    return or_else(job, fallback, f"take the refund on my {method_in_words(second)}", stating="payment_method")
