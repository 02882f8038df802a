"""The kinds of request that change something: each makes the orders that it needs, and may take a twist.

A request that the policy forbids has a twin that it allows, worded alike and with the same second choice. Only the
records tell them apart.
"""

from msgspec.structs import replace

from turn_envs.core.records import Record
from turn_envs.tasks.support.retail import requests
from turn_envs.tasks.support.retail.choices import Choice, choose, named_options
from turn_envs.tasks.support.retail.draft import Draft, Line, Order
from turn_envs.tasks.support.retail.facts import Reference, any_place, profile_place, refer_to, spelled_out_place
from turn_envs.tasks.support.retail.requests import Items, ShopJob, forbidden, on_second_thought, or_else, withdrawn
from turn_envs.tasks.support.retail.wording import dollars, method_in_words, the_items, wishes
from turn_envs.users.goal import Fact


def cancel(draft: Draft, must_write: bool) -> ShopJob:
    twist = _twist(draft, {"delivered": 3, "one_item": 2, "shipped": not must_write, "withdraw": not must_write})
    if twist == "one_item":
        return _remove_one_item(draft, must_write)
    is_forbidden = twist in ("delivered", "shipped") and draft.rng.chance(0.65)
    status = {"delivered": "delivered", "shipped": "processed"}[twist] if is_forbidden else "pending"
    order = draft.order(status, [])
    reference = refer_to(draft, order)
    job = requests.cancel(draft, reference)
    if twist == "withdraw":
        return withdrawn(job, f"keep {reference.phrase} after all, so don't cancel it")
    if twist == "delivered":
        second = requests.give_back(
            draft, reference, Items(order.lines, "everything in that order"), _refund_method(draft, order)
        )
        job = or_else(job, second, "return everything in that order")
    return (
        forbidden(job, f"it has already been {status}, and only a pending order can be cancelled")
        if is_forbidden
        else job
    )


def give_back(draft: Draft, must_write: bool) -> ShopJob:
    twist = _twist(draft, {"pending": 2, "other_card": 2, "fewer": 1, "more": 1, "method": 1, "exchange": 1})
    rng = draft.rng
    if twist == "pending":
        return _return_or_cancel(draft)
    if twist == "other_card":
        return _refund_to_a_card(draft)
    if not twist:
        order, items, anchor = _items_to_return(draft)
        reference = refer_to(draft, order, anchor, by_id=anchor is None)
        vague = reference.fact.given in ("stated", "asked") and draft.tricky(0.4)
        return requests.give_back(draft, reference, items, _refund_method(draft, order), vague=vague)
    first, second = draft.line(), draft.line()
    order = draft.order("delivered", [first, second], paid_with=draft.method(besides=draft.gift_card))
    reference, method = refer_to(draft, order, first), _refund_method(draft, order)
    one, both = (requests.give_back(draft, reference, Items.of(*lines), method) for lines in ([first], [first, second]))
    if twist == "fewer":
        return on_second_thought(both, one, f"keep {the_items([second])} and return only {the_items([first])}")
    if twist == "method" and not draft.gift_shortfall:
        draft.gift_in_use = True
        before, after = (
            requests.give_back(draft, reference, Items.of(first), m)
            for m in rng.shuffled([order.paid_with, draft.gift_card])
        )
        return on_second_thought(before, after, "have the refund go somewhere else", offering="payment_method")
    if twist == "exchange":
        final = requests.swap(draft, reference, Items.of(first), [named_options(draft, first)], method)
        return on_second_thought(
            one, final, f"exchange {the_items([first])} and forget the return", offering="new_option"
        )
    draft.tags.add("single_call")
    return on_second_thought(
        one, both, f"return {the_items([second])} from the same order as well as {the_items([first])}"
    )


def exchange(draft: Draft, must_write: bool) -> ShopJob:
    return _swap(draft, "delivered")


def change_items(draft: Draft, must_write: bool) -> ShopJob:
    return _swap(draft, "pending")


def change_address(draft: Draft, must_write: bool) -> ShopJob:
    twist = _twist(draft, {"to_profile": 2 * (not draft.profile_in_use), "shipped": not must_write, "elsewhere": 1})
    is_forbidden = twist in ("to_profile", "shipped") and draft.rng.chance(0.6)
    goes_home = not twist and not draft.profile_in_use and draft.tricky(0.5)
    order = draft.order("processed" if is_forbidden else "pending", [], address=draft.address() if goes_home else None)
    reference = refer_to(draft, order)
    place = profile_place(draft) if goes_home else any_place(draft)
    job = requests.readdress(reference, place)
    if twist == "elsewhere":
        final = requests.readdress(reference, spelled_out_place(draft))
        return on_second_thought(job, final, "have it go to my new place, now that I think of it", offering="address")
    if twist == "to_profile":
        job = or_else(
            job, requests.reprofile(draft, place), "make that address the default on my profile, for next time"
        )
    because = "it has already been processed, and only a pending order can have its address changed"
    return forbidden(job, because) if is_forbidden else job


def change_payment(draft: Draft, must_write: bool) -> ShopJob:
    twist = _twist(draft, {"gift_card": 3 * (not draft.gift_in_use), "split": 2, "another": 1})
    first, second = draft.rng.shuffled(draft.methods[:-1])[:2]
    order = draft.order("pending", [], paid_with=first if twist else None)
    reference = refer_to(draft, order)
    if not twist:
        return requests.repay(draft, reference, draft.method(besides=order.paid_with))
    job = requests.repay(draft, reference, second)
    use_second = f"put the whole amount on my {method_in_words(second)}"
    if twist == "split":
        halves = f"my {method_in_words(first)} for one half and my {method_in_words(second)} for the other"
        facts = [reference.fact, Fact("payment_method", halves, "offered", essential=True)]
        split = replace(job, request=replace(job.request, facts=facts))
        split = forbidden(split, "a payment can't be split between two methods", needs_look_up=False)
        return or_else(split, job, use_second, stating="payment_method")
    if twist == "gift_card":
        by_gift_card = _maybe_short(draft, requests.repay(draft, reference, draft.gift_card), order.total)
        return or_else(by_gift_card, job, use_second, stating="payment_method")
    if draft.gift_shortfall:
        return job
    draft.gift_in_use = True
    return on_second_thought(
        requests.repay(draft, reference, draft.gift_card), job, "pay another way", offering="payment_method"
    )


def change_profile(draft: Draft, must_write: bool) -> ShopJob:
    job = requests.reprofile(draft, any_place(draft))
    if _twist(draft, {"elsewhere": 1}, 0.3):
        return on_second_thought(
            job,
            requests.reprofile(draft, spelled_out_place(draft)),
            "put down my new place, now that I think of it",
            offering="address",
        )
    return job


def changes_to_one_order(draft: Draft, kinds: list[str]) -> list[ShopJob]:
    """The items come first in the customer's words, but changing them first locks the payment."""
    draft.tags.add("order_matters")
    choice = choose(draft, draft.product())
    order = draft.order("pending", [choice.old])
    reference, method = _refer_to_swap(draft, order, [choice]), draft.method(besides=order.paid_with)
    jobs = [requests.swap(draft, reference, Items.of(choice.old), [choice], method)]
    if "change_payment" in kinds:
        jobs.append(requests.repay(draft, reference, method))
    if "change_address" in kinds:
        jobs.append(requests.readdress(reference, any_place(draft)))
    return jobs


def _twist(draft: Draft, weights: dict[str, float], rarity: float = 0.8) -> str:
    return draft.rng.weighted(weights) if draft.tricky(rarity) and draft.trickiness > 0.25 else ""


def _refund_method(draft: Draft, order: Order) -> Record:
    if draft.gift_shortfall or draft.rng.chance(0.5):
        return order.paid_with
    draft.gift_in_use = True
    return draft.gift_card


def _maybe_short(draft: Draft, job: ShopJob, amount: float) -> ShopJob:
    """Decide whether the gift card, which nothing else has used, covers this request."""
    draft.gift_in_use = True
    if amount < 1 or draft.rng.chance(0.4):
        return job
    draft.gift_shortfall = amount
    return forbidden(job, f"the balance on your gift card doesn't cover {dollars(amount)}")


def _twins(draft: Draft, line: Line, status: str) -> tuple[Order, Items]:
    """An order with this item, where the customer has a second of the same product, there or in another order."""
    draft.tags.add("similar_items")
    product, rng = line.product, draft.rng
    index = rng.integer(0, len(product.options) - 1)
    option = product.options[index]
    values = list(draft.values(product))
    values[index] = rng.pick([value for value in option.values if value != line.values[index]])
    twin = Line(product, tuple(values), round(line.price * rng.pick((0.85, 0.93, 1.08, 1.16)), 2))
    if rng.chance(0.5):
        order = draft.order(status, [line, twin])
    else:
        order = draft.order(status, [line])
        draft.order(status, [twin])
    if rng.chance(0.6):
        return order, Items([line], f"the {product.noun} {option.say.format(line.values[index])}")
    return order, Items([line], f"the {'more' if line.price > twin.price else 'less'} expensive {product.noun}")


def _items_to_return(draft: Draft) -> tuple[Order, Items, Line | None]:
    first = draft.line()
    if draft.tricky(0.5):
        return *_twins(draft, first, "delivered"), first
    if not draft.tricky():
        return draft.order("delivered", [first]), Items.of(first), first
    draft.tags.add("single_call")
    lines = [first, *(draft.line() for _ in range(draft.rng.integer(1, 2)))]
    if draft.rng.chance(0.6):
        return draft.order("delivered", lines), Items.of(*lines), first
    kept = draft.line()
    phrase = f"everything that came with the {kept.product.noun} (but not the {kept.product.noun})"
    return draft.order("delivered", [*lines, kept], others=0), Items(lines, phrase), kept


def _return_or_cancel(draft: Draft) -> ShopJob:
    is_forbidden, line = draft.rng.chance(0.65), draft.line()
    order = draft.order("pending" if is_forbidden else "delivered", [line])
    reference = refer_to(draft, order, line)
    job = requests.give_back(draft, reference, Items.of(line), _refund_method(draft, order))
    job = or_else(job, requests.cancel(draft, reference), "cancel that whole order")
    return (
        forbidden(job, "the order is still pending, and only delivered items can be returned") if is_forbidden else job
    )


def _refund_to_a_card(draft: Draft) -> ShopJob:
    """The customer names a card without knowing whether the order was paid with it."""
    wanted, other = draft.rng.shuffled(draft.methods[:-1])[:2]
    is_forbidden, line = draft.rng.chance(0.65) or bool(draft.gift_shortfall), draft.line()
    order = draft.order("delivered", [line], paid_with=other if is_forbidden else wanted)
    reference = refer_to(draft, order, line)
    second = _refund_method(draft, order) if is_forbidden else draft.gift_card
    draft.gift_in_use |= second is draft.gift_card
    job, fallback = (requests.give_back(draft, reference, Items.of(line), method) for method in (wanted, second))
    facts = [
        replace(f, value=f"my {method_in_words(wanted)}") if f.topic == "payment_method" else f
        for f in job.request.facts
    ]
    job = replace(job, request=replace(job.request, facts=facts))
    job = or_else(job, fallback, f"take the refund on my {method_in_words(second)}", stating="payment_method")
    because = f"a refund can go only to the original payment method or a gift card, and your {method_in_words(wanted)} is neither"
    return forbidden(job, because) if is_forbidden else job


def _remove_one_item(draft: Draft, must_write: bool) -> ShopJob:
    unwanted, kept = draft.line(), draft.line()
    order = draft.order("pending", [unwanted, kept])
    reference = refer_to(draft, order, kept)
    whole, items = requests.cancel(draft, reference), the_items([unwanted])
    facts = [reference.fact, Fact("item", items, "stated"), *whole.request.facts[1:2]]
    wish = wishes("remove_item", items=items, order=reference.phrase)
    request = replace(whole.request, wish=wish, label=f"the removal of {items}", action="remove", facts=facts)
    job = replace(whole, request=request, write=None, lines=[unwanted])
    job = forbidden(job, "single items can't be removed from an order", needs_look_up=False)
    return or_else(job, whole, "cancel that whole order") if must_write or draft.rng.chance(0.6) else job


def _swap(draft: Draft, status: str) -> ShopJob:
    weights = {"stock": 3, "gift_card": 2 * (not draft.gift_in_use), "option": 1.5, "fewer": 1, "more": 1}
    twist = _twist(draft, weights | {"product": status == "delivered"}, 0.6)
    if twist in ("stock", "product"):
        return _swap_or_give_up(draft, status, twist)
    choices = [named_options(draft, draft.line()) if twist == "option" else choose(draft, draft.product())]
    first = choices[0]
    if twist in ("fewer", "more") or (not twist and draft.tricky(0.6)):
        draft.tags.add("single_call")
        choices.append(named_options(draft, draft.line()) if first.see_order else choose(draft, draft.product()))
    method = draft.method(besides=draft.gift_card if twist == "gift_card" else None)
    if len(choices) == 1 and not twist and not first.see_order and draft.tricky(0.4):
        order, items = _twins(draft, first.old, status)
    else:
        paid_with = draft.method(besides=draft.gift_card) if twist == "gift_card" else None
        order, items = (
            draft.order(status, [c.old for c in choices], paid_with=paid_with),
            Items.of(*(c.old for c in choices)),
        )
    reference = _refer_to_swap(draft, order, choices)
    job = requests.swap(draft, reference, items, choices, method)
    if twist == "gift_card":
        by_gift_card = _maybe_short(draft, requests.swap(draft, reference, items, choices, draft.gift_card), job.amount)
        return or_else(
            by_gift_card, job, f"settle the difference with my {method_in_words(method)}", stating="payment_method"
        )
    if twist == "option":
        final = requests.swap(draft, reference, items, [named_options(draft, first.old, unlike=first.new)], method)
        return on_second_thought(job, final, "go for a different version", offering="new_option")
    if twist:
        one = requests.swap(draft, reference, Items.of(first.old), [first], method)
        other = the_items([choices[1].old])
        if twist == "fewer":
            return on_second_thought(
                job, one, f"leave {other} alone and swap only {the_items([first.old])}", offering="new_option"
            )
        return on_second_thought(one, job, f"swap {other} from the same order as well", offering="new_option")
    return job


def _refer_to_swap(draft: Draft, order: Order, choices: list[Choice]) -> Reference:
    """A product that the customer has twice can't pick out the order."""
    return refer_to(draft, order, choices[0].old, by_id=any(choice.see_order for choice in choices))


def _swap_or_give_up(draft: Draft, status: str, twist: str) -> ShopJob:
    is_forbidden = twist == "product" or draft.rng.chance(0.6)
    choice = named_options(draft, draft.line(), in_stock=not is_forbidden)
    order, items = draft.order(status, [choice.old]), Items.of(choice.old)
    reference, method = refer_to(draft, order, choice.old), _refund_method(draft, order)
    job = requests.swap(draft, reference, items, [choice], method)
    if twist == "product":
        other = draft.product()
        wish = wishes("other_product", items=items.phrase, source=reference.source, other=other.noun)
        wanted = Fact("new_option", f"any version of the {other.noun}", "stated")
        facts = [wanted if fact.topic == "new_option" else fact for fact in job.request.facts]
        job = replace(job, request=replace(job.request, wish=wish, facts=facts), write=None, see_products=())
        job = forbidden(
            job, "an item can be exchanged only for another version of the same product", needs_look_up=False
        )
    elif is_forbidden:
        job = forbidden(job, "the version that you want is out of stock")
    if status == "pending":
        return or_else(job, requests.cancel(draft, reference), "cancel that whole order")
    return or_else(job, requests.give_back(draft, reference, items, method), f"return {items.phrase} for a refund")
