"""Requests about a whole order, or the profile: cancel it, or change its address or its payment."""

from msgspec.structs import replace

from turn_envs.tasks.support.retail import requests
from turn_envs.tasks.support.retail.draft import Draft
from turn_envs.tasks.support.retail.facts import any_place, profile_place, refer_to, spelled_out_place
from turn_envs.tasks.support.retail.kinds.twists import (
    draw_twist,
    gift_card_or,
    maybe_with_second_choice,
    with_second_choice,
)
from turn_envs.tasks.support.retail.requests import ShopJob, forbidden, on_second_thought, or_else, withdrawn
from turn_envs.tasks.support.retail.wording import the_items, wishes
from turn_envs.tasks.support.wording import method_in_words
from turn_envs.users.goal import Fact


def cancel(draft: Draft, must_write: bool) -> ShopJob:
    twist = draw_twist(draft, {"delivered": 2, "one_item": 2, "processed": not must_write, "withdraw": not must_write})
    if twist == "one_item":
        return _remove_one_item(draft, must_write)
    is_too_late = twist in ("delivered", "processed")
    reference = refer_to(draft, draft.order(twist if is_too_late else "pending", []))
    job = requests.cancel(draft, reference)
    if twist == "withdraw":
        return withdrawn(job, f"keep {reference.phrase} after all, and not cancel it")
    if not is_too_late:
        return maybe_with_second_choice(draft, job)
    job = forbidden(job, f"it has already been {twist}, and only a pending order can be cancelled")
    return with_second_choice(draft, job) if twist == "delivered" else job


def change_address(draft: Draft, must_write: bool) -> ShopJob:
    can_use_profile = not draft.profile_in_use
    twist = draw_twist(draft, {"to_profile": 3 * can_use_profile, "processed": not must_write, "elsewhere": 1})
    is_too_late = twist == "processed" or (twist == "to_profile" and draft.rng.chance(0.5))
    goes_home = not twist and can_use_profile and draft.tricky(0.5)
    order = draft.order("processed" if is_too_late else "pending", [], address=draft.address() if goes_home else None)
    reference = refer_to(draft, order)
    place = profile_place(draft) if goes_home else any_place(draft)
    job = requests.readdress(reference, place)
    if twist == "elsewhere":
        final = requests.readdress(reference, spelled_out_place(draft))
        return on_second_thought(job, final, "have it go somewhere that I can collect it sooner", offering="address")
    if is_too_late:
        job = forbidden(job, "it has already been processed, and only a pending order can have its address changed")
    if twist == "to_profile":
        return or_else(job, requests.reprofile(draft, place), "make the new address the default on my profile")
    return job if twist else maybe_with_second_choice(draft, job)


def change_payment(draft: Draft, must_write: bool) -> ShopJob:
    twist = draw_twist(
        draft, {"gift_card": 3 * (not draft.gift_in_use), "split": 2, "another": not draft.gift_shortfall}
    )
    first, second = draft.rng.shuffled(draft.methods[:-1])[:2]
    order = draft.order("pending", [], paid_with=first if twist else None)
    reference = refer_to(draft, order)
    if not twist:
        return maybe_with_second_choice(draft, requests.repay(draft, reference, draft.method(besides=order.paid_with)))
    job = requests.repay(draft, reference, second)
    if twist == "split":
        halves = f"my {method_in_words(first)} for one half and my {method_in_words(second)} for the other"
        facts = [reference.fact, Fact("payment_method", halves, "offered", essential=True)]
        split = replace(job, request=replace(job.request, facts=facts))
        split = forbidden(split, "a payment can't be split between two methods", "no_split", needs_look_up=False)
        return or_else(split, job, f"put the whole amount on my {method_in_words(second)}", stating="payment_method")
    by_gift_card = requests.repay(draft, reference, draft.gift_card)
    if twist == "gift_card":
        return gift_card_or(draft, by_gift_card, order.total, job, second)
    draft.gift_in_use = True
    return on_second_thought(by_gift_card, job, "save the gift card for later", offering="payment_method")


def change_profile(draft: Draft, must_write: bool) -> ShopJob:
    job = requests.reprofile(draft, any_place(draft))
    if not draw_twist(draft, {"elsewhere": 1}, 0.3):
        return job
    final = requests.reprofile(draft, spelled_out_place(draft))
    return on_second_thought(job, final, "put down the place that I'm moving to next month", offering="address")


def _remove_one_item(draft: Draft, must_write: bool) -> ShopJob:
    unwanted, kept = draft.line(), draft.line()
    reference = refer_to(draft, draft.order("pending", [unwanted, kept]), kept)
    whole, items = requests.cancel(draft, reference), the_items([unwanted])
    facts = [reference.fact, Fact("item", items, "stated"), whole.request.facts[1]]
    wish = wishes("remove_item", items=items, order=reference.phrase)
    request = replace(whole.request, wish=wish, label=f"the removal of {items}", action="remove", facts=facts, noun="")
    job = replace(whole, request=request, write=None, lines=[unwanted])
    job = forbidden(job, "single items can't be removed from an order", "whole_order", needs_look_up=False)
    return or_else(job, whole, "cancel that whole order") if must_write or draft.rng.chance(0.6) else job
