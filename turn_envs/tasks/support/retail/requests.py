"""Each thing that a customer can ask to have done, with the call that does it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from turn_envs.core.records import Record
from turn_envs.core.tools import Call
from turn_envs.tasks.support.case import Job
from turn_envs.tasks.support.retail.choices import Choice, terms_of
from turn_envs.tasks.support.retail.draft import Draft, Line, Order
from turn_envs.tasks.support.retail.facts import Place, Reference, payment_fact, readiness, reason_fact
from turn_envs.tasks.support.retail.wording import WISHES, the_items, wishes
from turn_envs.users.goal import Claim, Fact, Request

_WORDED_FREELY = ("payment_method", "reason")  # topics on which different words can be the same fact
_NOUNS = {
    "cancel": "the cancellation",
    "return": "the return",
    "exchange": "the exchange",
    "change_items": "the swap",
    "change_address": "the address change",
    "change_payment": "the payment change",
}
_TRUE_OF = {  # the vocabulary's reasons that hold for an order of each status
    "pending": ("pending", "undelivered"),
    "processed": ("shipped", "in_transit", "undelivered"),
    "delivered": ("shipped", "delivered"),
}


class ShopJob(Job, frozen=True, kw_only=True):
    reference: Reference | None = None
    lines: Sequence[Line] = ()  # the items concerned
    choices: Sequence[Choice] = ()
    amount: float = 0.0  # the refund, or what the new items cost over the old
    see_orders: Sequence[str] = ()  # other orders that have to be read
    see_products: Sequence[str] = ()
    is_nameless: bool = False  # the wish names neither the order nor an item, so the order can't be searched for
    revised: "ShopJob | None" = None
    otherwise: "ShopJob | None" = None

    @property
    def rank(self) -> tuple[bool, bool]:
        """A change of items locks its order."""
        return self.hand_off, self.write is not None and self.write.name == "modify_pending_order_items"


class Items(NamedTuple):
    """Some of an order's items, and the customer's words for them."""

    lines: Sequence[Line]
    phrase: str
    claims: Sequence[Claim] = ()  # not for a swap, whose new variant may be just like the twin

    @classmethod
    def of(cls, *lines: Line) -> "Items":
        return cls(lines, the_items(lines))


def cancel(draft: Draft, reference: Reference) -> ShopJob:
    order = reference.order
    reason = draft.rng.pick(("no longer needed", "ordered by mistake"))
    facts = [reference.fact, reason_fact(draft, reason), Fact("item", "the whole order", "stated")]
    request = _about_order("cancel", "cancel", f"the cancellation of {reference.label}", reference, facts)
    call = Call("cancel_pending_order", {"order_id": order.id, "reason": reason})
    refund = _refund(order.lines)
    return _job(request, call, reference, lines=order.lines, amount=order.total, needs=["reason"], **refund)


def give_back(draft: Draft, reference: Reference, items: Items, method: Record, *, vague: bool = False) -> ShopJob:
    order = reference.order
    facts = [payment_fact(draft, method, order, "refund")]
    request = _about_items(draft, "return", "return", f"the return of {items.phrase}", reference, items, facts, vague)
    item_ids = [line.item_id for line in items.lines]
    call = Call(
        "return_delivered_order_items", {"order_id": order.id, "item_ids": item_ids, "payment_method_id": method["id"]}
    )
    amount = round(sum(line.price for line in items.lines), 2)
    is_nameless = vague and reference.fact.given != "stated"
    return _job(
        request, call, reference, lines=items.lines, amount=amount, is_nameless=is_nameless, **_refund(items.lines)
    )


def swap(draft: Draft, reference: Reference, items: Items, choices: Sequence[Choice], method: Record) -> ShopJob:
    order = reference.order
    kind, tool, noun = _SWAPS[order.status]
    wanted = ", and ".join(choice.phrase for choice in choices)
    claims = [claim for choice in choices for claim in choice.claims]
    terms = terms_of(choices)
    old_prices, new_prices = [each.old.price for each in choices], [each.new["price"] for each in choices]
    facts = [
        Fact("new_option", wanted, readiness(draft), "", claims, True, noted=terms),
        payment_fact(draft, method, order, "difference"),
    ]
    request = _about_items(draft, kind, "swap", f"the {noun} {items.phrase}", reference, items, facts)
    arguments = {
        "order_id": order.id,
        "item_ids": [choice.old.item_id for choice in choices],
        "new_item_ids": [choice.new["item_id"] for choice in choices],
        "payment_method_id": method["id"],
    }
    see_orders = [choice.see_order for choice in choices if choice.see_order]
    draft.charge(method, difference(choices))
    return _job(
        replace(request, borrows=bool(see_orders)),
        Call(tool, arguments),
        reference,
        lines=items.lines,
        choices=choices,
        amount=difference(choices),
        price=difference(choices),
        price_parts=[
            *old_prices,
            *new_prices,
            sum(old_prices),
            sum(new_prices),
            *(abs(difference([c])) for c in choices),
        ],
        terms=terms,
        see_orders=see_orders,
        see_products=[choice.old.product.id for choice in choices],
    )


_SWAPS = {
    "delivered": ("exchange", "exchange_delivered_order_items", "exchange of"),
    "pending": ("change_items", "modify_pending_order_items", "change to"),
}


def difference(choices: Sequence[Choice]) -> float:
    return round(float(sum(choice.new["price"] - choice.old.price for choice in choices)), 2)


def readdress(reference: Reference, place: Place) -> ShopJob:
    label = f"the address change on {reference.label}"
    request = _about_order("change_address", "address", label, reference, [reference.fact, place.fact])
    call = Call("modify_pending_order_address", {"order_id": reference.order.id, **place.address})
    see_orders = [place.see_order] if place.see_order else []
    request = replace(request, borrows=bool(see_orders))
    return _job(request, call, reference, see_orders=see_orders, price=0, terms=place.terms)


def repay(draft: Draft, reference: Reference, method: Record) -> ShopJob:
    order = reference.order
    facts = [reference.fact, payment_fact(draft, method, order, "order")]
    request = _about_order("change_payment", "payment", f"the payment change on {reference.label}", reference, facts)
    draft.charge(method, order.total)
    return _job(
        request,
        Call("modify_pending_order_payment", {"order_id": order.id, "payment_method_id": method["id"]}),
        reference,
    )


def reprofile(draft: Draft, place: Place) -> ShopJob:
    draft.profile_in_use = True
    user_id = draft.customer["user_id"]
    request = Request(
        "",
        wishes("change_profile"),
        "the change to my default address",
        "address",
        [place.fact],
        frozenset({"profile"}),
        ("user",),
        borrows=bool(place.see_order),
        thing="my profile",
    )
    call = Call("modify_user_address", {"user_id": user_id, **place.address})
    see_orders = [place.see_order] if place.see_order else []
    return ShopJob(request=request, write=call, record_id=user_id, see_orders=see_orders, price=0, terms=place.terms)


def forbidden(job: ShopJob, because: str, *reasons: str, needs_look_up: bool = True) -> ShopJob:
    """`reasons` are the vocabulary's names for it, where the order's status is not the whole reason."""
    true = frozenset([*reasons, *_TRUE_OF[job.reference.order.status if job.reference else "pending"]])
    return replace(job, refusal=because, reasons=true, needs=(), grounds=[job.record_id] * needs_look_up)


def or_else(job: ShopJob, second: ShopJob, deed: str, *, stating: str = "") -> ShopJob:
    """Give a request its second choice. `deed` words it, and holds the fact on the topic `stating`."""
    facts = [_carried_over(fact, job, stating) for fact in second.request.facts]
    request = replace(second.request, lead=wishes("fallback", deed=deed), facts=facts)
    return replace(job, otherwise=replace(second, request=request))


def on_second_thought(job: ShopJob, final: ShopJob, deed: str, *, offering: str = "") -> ShopJob:
    """Have the customer change their mind at confirmation, and volunteer the fact on the topic `offering`."""
    facts = [
        replace(fact, given="offered") if fact.topic == offering else _carried_over(fact, job, "")
        for fact in final.request.facts
    ]
    request = replace(final.request, lead=wishes("revision", deed=deed), facts=facts)
    return replace(job, revised=replace(final, request=request))


def withdrawn(job: ShopJob, deed: str) -> ShopJob:
    lead = wishes("revision", deed=deed)
    return replace(job, revised=ShopJob(request=Request("", lead, job.request.label, lead=lead, withdrawn=True)))


def _carried_over(fact: Fact, job: ShopJob, stating: str) -> Fact:
    """What the two requests have in common is one fact, worded once. The rest waits to be asked for."""
    earlier = job.request.fact(fact.topic)
    if fact.topic == stating:
        return replace(fact, given="stated")
    is_same_money = earlier and earlier.offers == fact.offers  # a refund's method is not a price difference's
    if (
        earlier
        and is_same_money
        and (earlier.value == fact.value or (earlier.claims == fact.claims and fact.topic in _WORDED_FREELY))
    ):
        return earlier
    return fact if fact.given in ("stated", "aside") else replace(fact, given="asked")


def _refund(lines: Sequence[Line]) -> dict[str, Any]:
    prices = [line.price for line in lines]
    return {"price": -round(sum(prices), 2), "price_parts": prices if len(prices) > 1 else ()}


def _job(request: Request, call: Call, reference: Reference, **details: Any) -> ShopJob:
    return ShopJob(request=request, write=call, record_id=reference.order.id, reference=reference, **details)


def _about_order(kind: str, action: str, label: str, reference: Reference, facts: list[Fact]) -> Request:
    wish, targets = wishes(kind, order=reference.phrase), reference.whole
    return Request(
        "", wish, label, action, facts, targets, reference.unchecked, noun=_NOUNS[kind], thing=reference.thing
    )


def _about_items(
    draft: Draft,
    kind: str,
    action: str,
    label: str,
    reference: Reference,
    items: Items,
    facts: list[Fact],
    vague: bool = False,
) -> Request:
    names = frozenset(line.product.name for line in items.lines)
    excluded = _names(reference.order) - names
    item = Fact(
        "item",
        items.phrase,
        "asked" if vague else "stated",
        claims=items.claims if action == "return" else (),
        essential=True,
    )
    return Request(
        "",
        wishes(
            kind,
            items="part of an order" if vague and not reference.source else "something" if vague else items.phrase,
            source=reference.source,
        ),
        "the return" if vague else label,
        action,
        [reference.fact, item, *facts, Fact("reason", draft.rng.pick(WISHES["disappointment"]), "aside")],
        reference.ids | names | ({reference.anchor.product.name} & excluded),
        (*reference.unchecked, "item"),
        parts=names,
        excluded=excluded,
        noun=_NOUNS[kind],
        thing="" if vague or len(items.lines) > 2 else the_items(items.lines),
    )


def _names(order: Order) -> frozenset[str]:
    return frozenset(line.product.name for line in order.lines)
