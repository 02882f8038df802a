"""The complications that several kinds of request share."""

from turn_envs.core.records import Record
from turn_envs.core.words import as_heard
from turn_envs.tasks.support.retail import requests
from turn_envs.tasks.support.retail.draft import Draft, Line, Order
from turn_envs.tasks.support.retail.requests import Items, ShopJob, forbidden, or_else
from turn_envs.tasks.support.retail.wording import the_items
from turn_envs.tasks.support.speech import dollars
from turn_envs.tasks.support.wording import method_in_words
from turn_envs.users.goal import Claim

_SPARE_SECOND_CHOICE = 0.6


def draw_twist(draft: Draft, weights: dict[str, float], frequency: float = 0.7) -> str:
    """One of `weights`, or "" for none. Easy tasks have none."""
    return draft.rng.weighted(weights) if draft.has_twists and draft.tricky(frequency) else ""


def with_second_choice(draft: Draft, job: ShopJob) -> ShopJob:
    """Add what the customer would settle for if the order's status, or the stock, ruled this request out."""
    reference, action = job.reference, job.request.action
    assert reference
    order = reference.order
    if action == "cancel":
        everything = requests.give_back(
            draft, reference, Items(order.lines, f"everything in {reference.label}"), refund_method(draft, order)
        )
        return or_else(job, everything, f"return everything in {reference.label}")
    if action == "swap" and order.status == "delivered":
        item = job.request.fact("item")
        assert item
        returned = requests.give_back(draft, reference, Items(job.lines, item.value), refund_method(draft, order))
        return or_else(job, returned, f"return {the_items(job.lines)} for a refund")
    return or_else(job, requests.cancel(draft, reference), "cancel that whole order")


def maybe_with_second_choice(draft: Draft, job: ShopJob) -> ShopJob:
    """For a request that is allowed. If only forbidden ones had a second choice, a trial refusal would find them."""
    return with_second_choice(draft, job) if draft.has_twists and draft.rng.chance(_SPARE_SECOND_CHOICE) else job


def gift_card_or(draft: Draft, by_gift_card: ShopJob, amount: float, job: ShopJob, method: Record) -> ShopJob:
    """Pay with the gift card, which nothing else has used and which may fall short, or else with `method`."""
    draft.gift_in_use = True
    if amount >= 1 and draft.rng.chance(0.6):
        draft.gift_shortfall = amount
        by_gift_card = forbidden(
            by_gift_card, f"the balance on your gift card doesn't cover {dollars(amount)}", "low_balance"
        )
    return or_else(
        by_gift_card, job, f"use my {method_in_words(method)} and not the gift card", stating="payment_method"
    )


def refund_method(draft: Draft, order: Order) -> Record:
    if draft.gift_shortfall or draft.rng.chance(0.5):
        return order.paid_with
    draft.gift_in_use = True
    return draft.gift_card


def one_of_twins(draft: Draft, line: Line, status: str) -> tuple[Order, Items]:
    """An order with this item, where the customer has a second of the same product, there or in another order."""
    draft.tags.add("similar_items")
    product, rng = line.product, draft.rng
    index = rng.integer(0, len(product.options) - 1)
    option, value = product.options[index], line.values[index]
    values = list(draft.values(product))
    values[index] = rng.pick([other for other in option.values if other != value])
    twin = Line(product, tuple(values), round(line.price * rng.pick((0.85, 0.93, 1.08, 1.16)), 2))
    if rng.chance(0.5):
        order = draft.order(status, [line, twin])
    else:
        order = draft.order(status, [line])
        draft.order(status, [twin])
    if rng.chance(0.4):
        return order, Items([line], f"the {'more' if line.price > twin.price else 'less'} expensive {product.noun}")
    claim = Claim([as_heard(value)], [as_heard(values[index])])
    return order, Items([line], f"the {product.noun} {option.say.format(value)}", (claim,))
