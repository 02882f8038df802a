"""Requests for another variant: an exchange if the order is delivered, a change of items if it is pending."""

from msgspec.structs import replace

from turn_envs.tasks.support.retail import requests
from turn_envs.tasks.support.retail.choices import Choice, choose, named_options
from turn_envs.tasks.support.retail.draft import Draft, Order
from turn_envs.tasks.support.retail.facts import Reference, any_place, refer_to
from turn_envs.tasks.support.retail.kinds.twists import (
    draw_twist,
    gift_card_or,
    maybe_with_second_choice,
    one_of_twins,
    with_second_choice,
)
from turn_envs.tasks.support.retail.requests import Items, ShopJob, forbidden, on_second_thought
from turn_envs.tasks.support.retail.wording import the_items, wishes
from turn_envs.users.goal import Fact


def exchange(draft: Draft, must_write: bool) -> ShopJob:
    return _swap(draft, "delivered")


def change_items(draft: Draft, must_write: bool) -> ShopJob:
    return _swap(draft, "pending")


def changes_to_one_order(draft: Draft, kinds: list[str]) -> list[ShopJob]:
    """The items come first in the customer's words, but changing them first locks the payment."""
    draft.tags.add("order_matters")
    choice = choose(draft, draft.product())
    order = draft.order("pending", [choice.old])
    reference, method = _refer_to(draft, order, [choice]), draft.method(besides=order.paid_with)
    jobs = [requests.swap(draft, reference, Items.of(choice.old), [choice], method)]
    if "change_payment" in kinds:
        jobs.append(requests.repay(draft, reference, method))
    if "change_address" in kinds:
        jobs.append(requests.readdress(reference, any_place(draft)))
    return jobs


def _swap(draft: Draft, status: str) -> ShopJob:
    weights = {"stock": 2, "gift_card": 2 * (not draft.gift_in_use), "option": 1.5, "fewer": 1, "more": 1}
    twist = draw_twist(draft, weights | {"product": status == "delivered"}, 0.6)
    if twist in ("stock", "product"):
        return _impossible(draft, status, twist)
    first = named_options(draft, draft.line()) if twist == "option" else choose(draft, draft.product())
    choices = [first]
    if twist in ("fewer", "more") or (not twist and draft.tricky(0.6)):
        draft.tags.add("single_call")
        choices.append(named_options(draft, draft.line()) if first.see_order else choose(draft, draft.product()))
    spared = draft.gift_card if twist == "gift_card" else None
    method, lines = draft.method(besides=spared), [choice.old for choice in choices]
    if len(choices) == 1 and not twist and not first.see_order and draft.tricky(0.4):
        order, items = one_of_twins(draft, first.old, status)
    else:
        order, items = draft.order(status, lines, paid_with=draft.method(besides=spared)), Items.of(*lines)
    reference = _refer_to(draft, order, choices)
    job = requests.swap(draft, reference, items, choices, method)
    if twist == "gift_card":
        return gift_card_or(
            draft, requests.swap(draft, reference, items, choices, draft.gift_card), job.amount, job, method
        )
    if twist == "option":
        final = requests.swap(draft, reference, items, [named_options(draft, first.old, unlike=first.new)], method)
        return on_second_thought(job, final, f"pick another version of {items.phrase}", offering="new_option")
    if not twist:  # a choice that has its own "if there is none" needs no other
        return job if "conditional_choice" in draft.tags else maybe_with_second_choice(draft, job)
    one = requests.swap(draft, reference, Items.of(first.old), [first], method)
    the_first, the_second = (the_items([line]) for line in lines)
    if twist == "fewer":
        return on_second_thought(job, one, f"leave {the_second} alone and swap only {the_first}", offering="new_option")
    return on_second_thought(one, job, f"swap {the_second} from the same order as well", offering="new_option")


def _refer_to(draft: Draft, order: Order, choices: list[Choice]) -> Reference:
    """A product that the customer has twice can't pick out the order."""
    return refer_to(draft, order, choices[0].old, by_id=any(choice.see_order for choice in choices))


def _impossible(draft: Draft, status: str, twist: str) -> ShopJob:
    choice = named_options(draft, draft.line(), in_stock=False)
    order, items = draft.order(status, [choice.old]), Items.of(choice.old)
    reference = refer_to(draft, order, choice.old)
    job = requests.swap(draft, reference, items, [choice], draft.method())
    if twist == "stock":
        return with_second_choice(draft, forbidden(job, "the version that you want is out of stock", "out_of_stock"))
    other = draft.product()
    wish = wishes("other_product", items=items.phrase, source=reference.source, other=other.noun)
    wanted = Fact("new_option", f"any version of the {other.noun}", "stated")
    facts = [wanted if fact.topic == "new_option" else fact for fact in job.request.facts]
    job = replace(job, request=replace(job.request, wish=wish, facts=facts), write=None, see_products=())
    because = "an item can be exchanged only for another version of the same product"
    return with_second_choice(draft, forbidden(job, because, "same_product", needs_look_up=False))
