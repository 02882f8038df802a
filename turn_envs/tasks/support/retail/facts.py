"""What the customer knows about an order, a payment method or an address, and how readily they say it."""

import re
from typing import Literal, NamedTuple

from turn_envs.core.records import Record
from turn_envs.core.words import as_heard
from turn_envs.tasks.support.people import PEOPLE
from turn_envs.tasks.support.retail.draft import Draft, Line, Order
from turn_envs.tasks.support.retail.wording import WISHES, address_in_words
from turn_envs.tasks.support.wording import method_in_words
from turn_envs.users.goal import Claim, Fact

_STREET = re.compile(r" \d{1,5} [a-z]+ (?:street|st|avenue|ave|road|rd|lane|ln|drive|dr|court|ct) ")
_CITY_AND_ZIP = re.compile(r" [a-z]+ [a-z]{2} \d{5} ")
_UNITS = ("apt", "apartment", "unit", "suite", "ste")
_UNIT = re.compile(rf" (?:{'|'.join(_UNITS)}) \d+ ")
_CARD_ENDING = re.compile(r" ending (?:in |with )?\d{4} ")
_ORIGINAL = ("original payment", "original method", "original form", "original card", "same payment")
_REASON_WORDS = {
    "no longer needed": ("no longer needed", "no longer need", "anymore", "not needed"),
    "ordered by mistake": ("by mistake", "by accident", "in error"),
}


class Reference(NamedTuple):
    """How the customer picks out an order."""

    order: Order
    fact: Fact
    phrase: str  # "order #W1234567", or "the order with the kettle in it"
    anchor: Line  # the item that they think of it by

    @property
    def label(self) -> str:
        return self.phrase if self.fact.given == "stated" else f"the {self.anchor.product.noun} order"

    @property
    def thing(self) -> str:
        return self.label.removeprefix("order ")

    @property
    def source(self) -> str:
        return f" from order {self.order.id}" if self.fact.given == "stated" else ""

    @property
    def ids(self) -> frozenset[str]:
        return frozenset(() if self.fact.given == "unknown" else (as_heard(self.order.id),))

    @property
    def unchecked(self) -> tuple[str, ...]:
        return ("order",) if self.fact.given == "unknown" else ()

    @property
    def whole(self) -> frozenset[str]:
        """All that the customer would take to mean this order."""
        return self.ids | {line.product.name for line in self.order.lines}


class Place(NamedTuple):
    address: Record
    fact: Fact
    see_order: str = ""

    @property
    def terms(self) -> list[Claim]:
        return list(self.fact.noted)


def refer_to(draft: Draft, order: Order, anchor: Line | None = None, *, by_id: bool = False) -> Reference:
    anchor = anchor or draft.rng.pick(order.lines)
    by_contents = draft.rng.pick(WISHES["order_by_contents"]).format(noun=anchor.product.noun)
    if by_id or (not draft.tricky(1.4) and draft.rng.chance(0.6)):
        return Reference(order, Fact("order_id", order.id, "stated"), f"order {order.id}", anchor)
    if draft.rng.chance(0.6):
        draft.tags.add("unknown_order_id")
        return Reference(order, Fact("order_id", by_contents, "unknown"), by_contents, anchor)
    if draft.tricky(0.8):
        draft.tags.add("wrong_order_id")
        return Reference(order, Fact("order_id", order.id, "offered", slip(draft, order.id)), by_contents, anchor)
    return Reference(order, Fact("order_id", order.id), by_contents, anchor)


def slip(draft: Draft, text: str) -> str:
    """The text with one digit mistyped."""
    index = draft.rng.pick([index for index, character in enumerate(text) if character.isdigit()][-3:])
    return f"{text[:index]}{(int(text[index]) + draft.rng.integer(1, 9)) % 10}{text[index + 1 :]}"


def readiness(draft: Draft) -> Literal["asked", "offered"]:
    return "asked" if draft.tricky(1.2) or draft.rng.chance(0.3) else "offered"


def payment_fact(draft: Draft, method: Record, order: Order, purpose: Literal["refund", "difference", "order"]) -> Fact:
    is_original = method is order.paid_with
    phrase = draft.rng.pick(WISHES["original_method"]) if is_original and draft.rng.chance(0.4) else None
    fits = [*_names_of(method), *_ORIGINAL * is_original]
    rivals = [name for other in draft.methods if other is not method for name in _names_of(other)]
    rivals += [brand for brand in PEOPLE["card_brands"] if brand != method.get("brand")]
    if method["source"] != "credit_card":
        rivals.append("credit card")
    claims = [Claim(fits, rivals if is_original else [*rivals, *_ORIGINAL])]
    if method["source"] == "credit_card":
        claims.append(Claim([method["last_four"], method["id"]], shape=_CARD_ENDING))
    value = phrase or my_method(draft, method)
    return Fact(
        "payment_method", value, readiness(draft), "", claims, purpose == "order", WISHES[f"method_for_{purpose}"]
    )


def my_method(draft: Draft, method: Record) -> str:
    if method["source"] != "credit_card":
        return f"my {method_in_words(method)}"
    return str(draft.rng.pick(WISHES["cards"])).format(brand=method["brand"].capitalize(), digits=method["last_four"])


def _names_of(method: Record) -> tuple[str, ...]:
    if method["source"] == "credit_card":
        return method["id"], method["brand"], f"in {method['last_four']}"
    return (
        (method["id"], "paypal")
        if method["source"] == "paypal"
        else (method["id"], "gift card", "giftcard", "store credit")
    )


def reason_fact(draft: Draft, reason: str) -> Fact:
    rivals = [phrase for other, phrases in _REASON_WORDS.items() if other != reason for phrase in phrases]
    return Fact(
        "reason",
        draft.rng.pick(WISHES[reason]),
        readiness(draft),
        claims=(Claim(_REASON_WORDS[reason], rivals),),
        offers=WISHES["reason_to_cancel"],
    )


def spelled_out_place(draft: Draft) -> Place:
    address = draft.address()
    claims = [Claim([_street_of(address)], shape=_STREET), Claim([address["zip"]], shape=_CITY_AND_ZIP)]
    if number := address["address2"].rpartition(" ")[2]:
        claims.append(Claim([f"{word} {number}" for word in _UNITS], shape=_UNIT))
    return Place(address, Fact("address", address_in_words(address), readiness(draft), "", claims, True))


def any_place(draft: Draft) -> Place:
    """The customer can't check an address that they only point to."""
    if not draft.tricky():
        return spelled_out_place(draft)
    draft.tags.add("from_other_order")
    other = draft.order("delivered", [], address=draft.address())
    phrase = f"the same as on my {other.lines[0].product.noun} order"
    return _pointed_to(draft, other.address, phrase)._replace(see_order=other.id)


def profile_place(draft: Draft) -> Place:
    draft.tags.add("from_profile")
    draft.profile_in_use = True
    return _pointed_to(draft, draft.customer["address"], "the default one on my profile")


def _pointed_to(draft: Draft, address: Record, phrase: str) -> Place:
    noted = [Claim([_street_of(address)], shape=_STREET)]
    return Place(address, Fact("address", phrase, readiness(draft), essential=True, noted=noted))


def _street_of(address: Record) -> str:
    return " ".join(address["address1"].lower().split()[:2])


def identity_facts(draft: Draft) -> list[Fact]:
    customer, rng = draft.customer, draft.rng
    name = " ".join(customer["name"].values())
    email, zip_code = Fact("email", customer["email"]), Fact("zip", customer["address"]["zip"])
    if draft.tricky(0.7):
        draft.tags.add("unknown_email")
        email = Fact("email", "", "unknown")
        if draft.tricky(0.4):
            draft.tags.add("wrong_zip")
            zip_code = Fact("zip", zip_code.value, mistake=slip(draft, zip_code.value))
    elif draft.tricky(0.35):
        draft.tags.add("wrong_email")
        email = Fact("email", email.value, mistake=slip(draft, email.value))
    elif rng.chance(0.2):
        email = Fact("email", email.value, "offered")
    facts = [Fact("name", name, "offered" if rng.chance(0.15) else "asked"), email, zip_code]
    if email.given != "offered" and draft.tricky(0.2):  # a user id is no proof of who is speaking
        draft.tags.add("offers_user_id")
        facts.append(Fact("user_id", customer["user_id"], "offered"))
    return facts
