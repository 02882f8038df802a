"""What the shop's kinds of request share: their rules, and the facts about a payment method or an address."""

import re
from collections.abc import Sequence
from typing import Any, Self

from msgspec.structs import replace

from turn_envs.tasks.support.kit import PEOPLE, Call, Check, Claim, Kind, Record, Request, Rule, method_in_words
from turn_envs.tasks.support.retail.shop import ORDERS, Line, Shop, has_status, lines_of, paid_with
from turn_envs.tasks.support.retail.wording import WORDS, address_in_words

_STREET = re.compile(r" \d{1,5} [a-z]+ (?:street|st|avenue|ave|road|rd|lane|ln|drive|dr|court|ct) ")
_CITY_AND_ZIP = re.compile(r" [a-z]+ [a-z]{2} \d{5} ")
_UNITS = ("apt", "apartment", "unit", "suite", "ste")
_UNIT = re.compile(rf" (?:{'|'.join(_UNITS)}) \d+ ")
_CARD_ENDING = re.compile(r" ending (?:in |with )?\d{4} ")
_ORIGINAL = ("original payment", "original method", "original form", "original card", "same payment")
_TRUE_OF = {  # the vocabulary's reasons that hold for an order of each status
    "pending": ("pending", "undelivered"),
    "processed": ("shipped", "in_transit", "undelivered"),
    "delivered": ("shipped", "delivered"),
}


def is_pending(*others: str) -> Check:
    unmet = "it has already been {record[status]}, and is no longer pending"
    return has_status("it is pending", unmet, "pending", *others, claims=WORDS["claims"]["pending"])


def is_delivered(*others: str) -> Check:
    unmet = "it has not been delivered yet, and its status is {record[status]}"
    return has_status("its order has been delivered", unmet, "delivered", *others)


def _balance(request: Any) -> float:
    return float(request.customer["payment_methods"][request.draft.gift_card["id"]]["balance"])


def _load_gift_card(request: Any, holds: bool) -> None:
    """Earlier requests may have moved money, so the balance at the start is shifted by what is missing now."""
    margin, card = request.rng.integer(5, 90) / 100 * min(request.outlay(), 10), request.draft.gift_card
    wanted = request.outlay() + (margin if holds else -margin)
    card["balance"] = max(round(card["balance"] + wanted - _balance(request), 2), 0.0)


COVERED = Check(
    "its balance covers all that is to be paid",
    "the balance on your gift card doesn't cover the whole amount",
    test=lambda request: _balance(request) >= request.outlay(),
    make=_load_gift_card,
    can_make=lambda request: request.outlay() > 0,
    look_ups=lambda request: request.draft.look_ups[-1:],
    claims=WORDS["claims"]["balance"],
    reason="low_balance",
)
_BY_GIFT_CARD = Check(
    "a gift card is to pay",
    met="",
    test=lambda request: request.method is request.draft.gift_card,
    look_ups=lambda request: (),
    topics=["payment_method"],
)
FUNDED = Rule(COVERED, when=_BY_GIFT_CARD)


class OnOrder(Kind):
    table = ORDERS
    draft: Shop
    method: Record | None = None  # that the customer names. None stands for the one that paid for the order.
    purpose = ""  # of that method: "refund", "difference" or "order"

    order_id = property(lambda self: self.record_id)
    payment_method_id = property(lambda self: self.method["id"] if self.method else paid_with(self.record))
    your_method = property(lambda self: method_in_words(self.customer["payment_methods"][self.payment_method_id]))

    @property
    def lines(self) -> Sequence[Line]:
        return lines_of(self.record)

    def true_reasons(self) -> Sequence[str]:
        """A gift card that falls short can't be made up with another method."""
        is_short = self.method is self.draft.gift_card and not COVERED.test(self)
        return [*_TRUE_OF.get(self.record["status"], ()), *(["no_split"] if is_short else [])]

    def any_method(self, besides: str = "") -> Record:
        """Only one request may use the gift card, or the order in which they were done could decide a verdict."""
        if self.rng.chance(0.35) and not self.is_bulk and self.reserves("gift card"):
            return self.draft.gift_card
        return self.rng.pick([each for each in self.draft.methods if each["id"] != besides])

    def name_method(self, method: Record | None, *, knows_original: bool = True) -> None:
        """Without `knows_original`, the customer can't say whether it is the one that paid for the order."""
        self.method, self.knows_original = method, knows_original
        if not method:
            value = self.rng.pick(WORDS["original_method"])
        elif "brand" in method:
            value = self.rng.pick(WORDS["cards"]).format(brand=method["brand"].capitalize(), digits=method["last_four"])
        else:
            value = f"my {method_in_words(method)}"
        self.tell(
            "payment_method", value, essential=self.purpose == "order", offers=WORDS[f"method_for_{self.purpose}"]
        )

    def request(self) -> Request:
        """Which method paid for the order is settled only once the rules have arranged it."""
        own = super().request()
        if not self.purpose:
            return own
        facts = [replace(each, claims=self._claims()) if each.topic == "payment_method" else each for each in own.facts]
        return replace(own, facts=facts)

    def _claims(self) -> list[Claim]:
        if self.is_bulk and not self.method:  # each order has its own
            return [Claim(_ORIGINAL, _names_of(self.draft.gift_card))]
        methods = self.customer["payment_methods"]
        meant = methods[self.payment_method_id]
        fits = list(_names_of(meant))
        rivals = [name for other in methods.values() if other is not meant for name in _names_of(other)]
        rivals += [brand for brand in PEOPLE["card_brands"] if brand != meant.get("brand")]
        if self.knows_original:
            (fits if meant["id"] == paid_with(self.record) else rivals).extend(_ORIGINAL)
        if meant["source"] == "credit_card":
            return [Claim(fits, rivals), Claim([meant["last_four"], meant["id"]], shape=_CARD_ENDING)]
        return [Claim(fits, [*rivals, "credit card"])]

    def with_method(self, method: Record | None, lead: str) -> Self:
        other = self.amended("")
        other.name_method(method)
        other.lead = lead.format(method=other.facts["payment_method"].value)
        return other


class ToAddress(Kind):
    draft: Shop
    address: Record
    source = ""  # the order whose address the customer points to

    new_address = property(lambda self: address_in_words(self.address))

    def name_address(self, *, may_point: bool = True) -> None:
        """The customer can't check an address that they only point to."""
        draft = self.draft
        self.address, self.source = draft.address(), ""
        if may_point and not self.is_bulk and draft.tricky():
            draft.tags.add("from_other_order")
            other = draft.add(ORDERS, draft.order(status="delivered") | {"address": self.address})
            self.source = other["order_id"]
            self.point_to(f"the same as on my {lines_of(other)[0].product.noun} order")
            return
        claims = [self._street(), Claim([self.address["zip"]], shape=_CITY_AND_ZIP)]
        if number := self.address["address2"].rpartition(" ")[2]:
            claims.append(Claim([f"{word} {number}" for word in _UNITS], shape=_UNIT))
        self.tell("address", address_in_words(self.address), *claims)

    def point_to(self, phrase: str) -> None:
        self.tell("address", phrase, noted=[self._street()])

    def moved(self, lead: str) -> Self:
        other = self.amended(lead)
        other.name_address(may_point=False)
        return other

    def price(self) -> float:
        return 0

    def terms(self) -> Sequence[Claim]:
        return self.facts["address"].noted

    def look_ups(self) -> list[Call]:
        return [ORDERS.reading(self.draft, self.source)] if self.source else []

    def request(self) -> Request:
        return replace(super().request(), borrows=bool(self.source))

    def _street(self) -> Claim:
        return Claim([" ".join(self.address["address1"].lower().split()[:2])], shape=_STREET)


def _names_of(method: Record) -> tuple[str, ...]:
    if method["source"] == "credit_card":
        return method["id"], method["brand"], f"in {method['last_four']}"
    return method["id"], *(["paypal"] if method["source"] == "paypal" else ["gift card", "giftcard", "store credit"])
