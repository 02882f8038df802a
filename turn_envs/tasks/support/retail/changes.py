"""The kinds of request that change an order or the profile."""

from collections.abc import Sequence
from typing import Any, Self

from msgspec.structs import replace

from turn_envs.tasks.support.kit import (
    Call,
    Check,
    Claim,
    Fact,
    Kind,
    Record,
    Reference,
    Request,
    Unfit,
    as_heard,
    listed,
)
from turn_envs.tasks.support.retail.choices import Choice, choose, named_options, terms_of
from turn_envs.tasks.support.retail.requests import COVERED, FUNDED, OnOrder, ToAddress, is_delivered, is_pending
from turn_envs.tasks.support.retail.shop import ORDERS, Line, lines_of, paid_with, product_readings, total_of
from turn_envs.tasks.support.retail.wording import WORDS

_SHIPPED = ("processed", "delivered")


class Cancel(OnOrder, words=WORDS["cancel"]):
    action, tool, weight, needs = "cancel", "cancel_pending_order", 3, ("reason",)
    rules, in_bulk = (is_pending(*_SHIPPED),), ("all", "largest", "target")

    def draw(self) -> None:
        self.reason, other = self.rng.shuffled(WORDS["reasons"])
        said, claim = (
            WORDS["reasons"][self.reason]["said"],
            Claim(*(WORDS["reasons"][r]["heard"] for r in (self.reason, other))),
        )
        self.tell("reason", self.rng.pick(said), claim, essential=False, offers=WORDS["reason_to_cancel"])
        self.tell("item", "the whole order", given="stated", essential=False)

    def price(self) -> float:
        return -total_of(self.record)

    def price_parts(self) -> list[float]:
        return [line.price for line in self.lines] if len(self.lines) > 1 else []

    def second_choice(self) -> Kind:
        return self.instead(Return, "return everything in {which}", is_sure=True)

    way_round = second_choice

    def together_with(self) -> Kind | None:
        """The refund goes to the gift card at once, and may be what lets it pay for another order."""
        if not self.reserves("gift card"):
            return None
        self.draft.revise(self.drawn_record, method_id=self.draft.gift_card["id"])
        return ChangePayment(self.draft, first=self, method=self.draft.gift_card, pivot=COVERED)


class ChangePayment(OnOrder, words=WORDS["change_payment"]):
    action, tool, weight, purpose = "payment", "modify_pending_order_payment", 2, "order"
    rules, in_bulk = (is_pending(*_SHIPPED), FUNDED), ("all", "budget", "fullest")

    def draw(self) -> None:
        self.name_method(
            self.method or self.any_method(besides=paid_with(self.record)), knows_original=not self.is_bulk
        )

    def outlay(self) -> float:
        return total_of(self.record)

    def is_moot(self) -> bool:
        return bool(paid_with(self.record) == self.payment_method_id)

    def second_choice(self) -> Self | None:
        return self._with_another("use {method} and not the gift card") if self.pivot is COVERED else None

    def change_of_mind(self) -> Self | None:
        return self._with_another("save the gift card for later") if self.method is self.draft.gift_card else None

    def followed_by(self) -> Kind | None:
        """The two share the gift card's balance."""
        if not self.reserves("gift card"):
            return None
        self.name_method(self.draft.gift_card)
        return ChangePayment(self.draft, first=self, method=self.draft.gift_card, pivot=COVERED)

    def _with_another(self, lead: str) -> Self:
        return self.with_method(
            self.rng.pick([m for m in self.draft.methods if m["id"] != paid_with(self.record)]), lead
        )


class ChangeAddress(ToAddress, OnOrder, words=WORDS["change_address"]):
    action, tool, weight = "address", "modify_pending_order_address", 2.5
    rules, in_bulk = (is_pending("processed"),), ("all",)

    def draw(self) -> None:
        if self.is_bulk or not self.draft.tricky(0.4) or not self.reserves("profile"):
            self.name_address()
            return
        self.draft.tags.add("from_profile")
        self.address, self.drawn_record["address"] = self.customer["address"], self.draft.address()
        self.point_to("the default one on my profile")

    def arguments(self) -> dict[str, Any]:
        return {"order_id": self.record_id, **self.address}

    def second_choice(self) -> Kind | None:
        if self.address == self.customer["address"] or not self.reserves("profile"):
            return None
        same = {"address": self.address, "source": self.source, "facts": dict(self.facts)}
        return self.instead(ChangeProfile, "make the new address the default on my profile", **same)

    def change_of_mind(self) -> Self:
        return self.moved("have it go somewhere that I can collect it sooner")


class ChangeProfile(ToAddress, words=WORDS["change_profile"]):
    action, tool, weight, repeats = "address", "modify_user_address", 1.5, False

    def draw(self) -> None:
        if not self.reserves("profile"):  # another request points to the address that it would change
            raise Unfit
        if not self.facts:
            self.name_address()

    def arguments(self) -> dict[str, Any]:
        return {"user_id": self.draft.customer_id, **self.address}

    def request(self) -> Request:
        return replace(super().request(), targets=frozenset({"profile"}), unchecked=("user",), thing="my profile")

    def change_of_mind(self) -> Self:
        return self.moved("put down the place that I'm moving to next month")


class OnItems(OnOrder):
    chosen: Sequence[Line] = ()  # with none, it is about the whole order
    phrase = ""  # for them, where their names won't do
    anchor: Line | None = None  # the item by which the customer thinks of the order
    item_claims: Sequence[Claim] = ()
    has_twin = is_vague = False
    priced = ("{the_items}", "{the_items}")

    item_ids = property(lambda self: [line.item_id for line in self.lines])
    the_items = property(lambda self: listed([f"the {line.product.noun}" for line in self.lines]))
    items = property(lambda self: self.phrase or (self.the_items if self.chosen else f"everything in {self.which}"))
    source = property(lambda self: f" from {self.it}" if self.reference.is_by_id and self.chosen else "")

    @property
    def lines(self) -> Sequence[Line]:
        return self.chosen or lines_of(self.record)

    @property
    def described(self) -> str:
        """With its options, where the customer has two of the product."""
        return f"{self.the_items} ({', '.join(self.lines[0].values)})" if self.has_twin else str(self.the_items)

    def one_of_twins(self, line: Line) -> Record:
        """An order with this item, where the customer has a second of the same product, there or in another order."""
        draft, product, rng = self.draft, line.product, self.rng
        draft.tags.add("similar_items")
        index, values = rng.integer(0, len(product.options) - 1), list(draft.values(product))
        option, value = product.options[index], line.values[index]
        values[index] = rng.pick([other for other in option.values if other != value])
        twin = Line(product, tuple(values), round(line.price * rng.pick((0.85, 0.93, 1.08, 1.16)), 2))
        self.has_twin, self.phrase = (
            True,
            f"the {'more' if line.price > twin.price else 'less'} expensive {product.noun}",
        )
        if rng.chance(0.6):
            self.phrase = f"the {product.noun} {option.say.format(value)}"
            self.item_claims = [Claim([as_heard(value)], [as_heard(values[index])])]
        if rng.chance(0.5):
            return draft.order(line, twin)
        draft.add(ORDERS, draft.order(twin, status="delivered" if self.tool != ChangeItems.tool else "pending"))
        return draft.order(line)

    def refer(self) -> Reference:
        anchor = self.anchor or self.lines[0]
        return ORDERS.refer_to(self.draft, self.record_id, anchor.product.noun, by_id=self.needs_id())

    def needs_id(self) -> bool:
        return self.is_vague

    def look_ups(self) -> list[Call]:
        return [ORDERS.reading(self.draft, each) for each in self.customer["orders"]] if self.has_twin else []

    def request(self) -> Request:
        own, names = super().request(), frozenset(line.product.name for line in self.lines)
        # The twin of an item that is swapped may be just like its new variant, so there a value tells nothing.
        claims = self.item_claims if self.action == "return" else ()
        item = Fact("item", self.items, "asked" if self.is_vague else "stated", claims=claims, essential=True)
        return replace(
            own,
            wish=[self.say(each, items="something") for each in self.wishes] if self.is_vague else own.wish,
            label=own.noun if self.is_vague else own.label,
            facts=[*own.facts[:1], item, *own.facts[1:]],
            targets=self.reference.ids | names | {(self.anchor or self.lines[0]).product.name},
            unchecked=(*own.unchecked, "item"),
            parts=names,
            excluded=frozenset(ORDERS.names(self.record)) - names,
            thing="" if self.is_vague or len(names) > 2 else self.the_items,
        )

    def tell_why(self) -> None:
        self.tell("reason", self.rng.pick(WORDS["disappointment"]), given="aside", essential=False)


def _pay_for_order(request: Any, holds: bool) -> None:
    others = [each for each in request.draft.methods if each is not request.method]
    request.draft.revise(request.drawn_record, method_id=(request.method if holds else request.rng.pick(others))["id"])


_REFUNDABLE = Check(
    "the refund goes to the order's original payment method, or to a gift card from the profile",
    "a refund can go only to the original payment method or a gift card, and not your {your_method}",
    test=lambda r: r.payment_method_id in (paid_with(r.record), r.draft.gift_card["id"]),
    make=_pay_for_order,
    can_make=lambda request: request.method in request.draft.methods,
    topics=["payment_method"],
    reason="refund_method",
)


class Return(OnItems, words=WORDS["return"]):
    action, tool, weight, purpose = "return", "return_delivered_order_items", 4, "refund"
    rules, in_bulk = (is_delivered("pending", "pending", "processed"), _REFUNDABLE), ("all", "largest", "target")
    is_sure = False  # of a method that can take the refund, as a second choice has to be

    def new_record(self) -> Record:
        draft, self.chosen = self.draft, [self.draft.line()]
        if draft.tricky(0.4):
            return self.one_of_twins(self.chosen[0])
        self.is_vague = draft.tricky(0.25)
        if not draft.tricky():
            return draft.order(*self.chosen, others=self.rng.integer(1, 2))
        draft.tags.add("single_call")
        self.chosen += [draft.line() for _ in range(self.rng.integer(1, 2))]
        if self.rng.chance(0.6):
            return draft.order(*self.chosen)
        self.anchor = draft.line()
        self.phrase = (
            f"everything that came with the {self.anchor.product.noun} (but not the {self.anchor.product.noun})"
        )
        return draft.order(*self.chosen, self.anchor, others=0)

    def draw(self) -> None:
        is_a_guess = not (self.is_sure or self.is_bulk) and self.rng.chance(0.45)
        method = self.rng.pick(self.draft.methods if is_a_guess else [None, self.draft.gift_card])
        self.name_method(method, knows_original=not is_a_guess)
        self.tell_why()

    def price(self) -> float:
        return -round(sum(line.price for line in self.lines), 2)

    def price_parts(self) -> list[float]:
        return [line.price for line in self.lines] if len(self.lines) > 1 else []

    def second_choice(self) -> Kind | None:
        if self.pivot is _REFUNDABLE:
            return self.with_method(self.draft.gift_card, "take the refund on {method}")
        return None if self.is_vague else self.instead(Cancel, "cancel that whole order")

    def change_of_mind(self) -> Kind | None:
        first, *rest = self.chosen
        spare = [line for line in lines_of(self.record) if line not in self.chosen]
        if self.phrase or self.is_vague or self.rng.chance(0.2):
            return self.amended("keep everything from that order after all", is_withdrawn=True)
        if self.rng.chance(0.25) and self.method is not self.draft.gift_card:
            return self.with_method(self.draft.gift_card, "have the refund go somewhere else")
        if rest:
            return self.amended("return only {items}, and keep the rest", chosen=[first])
        if self.rng.chance(0.5):
            return self.instead(
                Exchange, "exchange {items} and forget the return", choices=[named_options(self.draft, first)]
            )
        self.draft.tags.add("single_call")
        return self.amended("return {items}, since they came in the same order", chosen=[first, spare[0]])


_IN_STOCK = Check(
    "each new item is a variant of the same product, and is in stock",
    "the version that you want is out of stock",
    test=lambda request: all(choice.new["available"] for choice in request.choices),
    make=lambda request, holds: request.choices[0].new.update(available=holds),
    # With two items, the customer might want the other one changed all the same.
    can_make=lambda request: len(request.choices) == 1 and request.choices[0].is_exact,
    look_ups=lambda request: product_readings(request.lines),
    topics=["new_option"],
    claims=WORDS["claims"]["stock"],
    reason="out_of_stock",
)


class Exchange(OnItems, words=WORDS["exchange"]):
    action, tool, weight, purpose = "swap", "exchange_delivered_order_items", 4, "difference"
    rules = (is_delivered("processed"), _IN_STOCK, FUNDED)
    choices: Sequence[Choice] = ()

    new_item_ids = property(lambda self: [choice.new["item_id"] for choice in self.choices])
    new_items = property(
        lambda s: listed([f"item {c.new['item_id']} ({', '.join(c.new['options'].values())})" for c in s.choices])
    )
    direction = property(lambda self: "charged" if self.price() > 0 else "refunded")

    def new_record(self) -> Record:
        draft, first = self.draft, choose(self.draft, self.draft.product())
        self.choices = [first]
        if draft.tricky(0.6):
            draft.tags.add("single_call")
            self.choices.append(
                named_options(draft, draft.line()) if first.see_order else choose(draft, draft.product())
            )
        elif not first.see_order and draft.tricky(0.4):
            return self.one_of_twins(first.old)
        return draft.order(*(choice.old for choice in self.choices))

    def draw(self) -> None:
        self.want(self.choices)
        self.name_method(None if self.rng.chance(0.2) else self.any_method())
        self.tell_why()

    def want(self, choices: Sequence[Choice]) -> None:
        self.choices, self.chosen = choices, [choice.old for choice in choices]
        claims = [claim for choice in choices for claim in choice.claims]
        self.tell("new_option", ", and ".join(choice.phrase for choice in choices), *claims, noted=self.terms())

    def needs_id(self) -> bool:
        """A product that the customer has twice can't pick out the order."""
        return any(choice.see_order for choice in self.choices)

    def request(self) -> Request:
        return replace(super().request(), borrows=self.needs_id())

    def price(self) -> float:
        return round(float(sum(choice.new["price"] - choice.old.price for choice in self.choices)), 2)

    def price_parts(self) -> list[float]:
        old, new = [each.old.price for each in self.choices], [each.new["price"] for each in self.choices]
        return [*old, *new, sum(old), sum(new), *(abs(round(one - two, 2)) for one, two in zip(old, new, strict=True))]

    def terms(self) -> list[Claim]:
        return terms_of(self.choices)

    def look_ups(self) -> list[Call]:
        return super().look_ups() + [ORDERS.reading(self.draft, c.see_order) for c in self.choices if c.see_order]

    def guesses(self) -> list[Self]:
        first, *rest = self.choices
        variants = self.draft.shelves[first.old.product.id]["variants"].values()
        others = [each for each in variants if each["available"] and each["item_id"] != first.old.item_id]
        return [self.amended("", choices=[first._replace(new=each), *rest]) for each in others]

    def second_choice(self) -> Kind | None:
        if self.pivot is COVERED:
            return self.with_method(self.rng.pick(self.draft.methods), "use {method} and not the gift card")
        return self.give_up() if self.pivot is _IN_STOCK else None

    def give_up(self) -> Kind:
        same = {name: getattr(self, name) for name in ("chosen", "phrase", "item_claims", "has_twin")}
        return self.instead(Return, "return {the_items} for a refund", is_sure=True, **same)

    def change_of_mind(self) -> Self | None:
        first, *rest = self.choices
        if rest:
            other = self.amended(
                f"leave the {rest[0].old.product.noun} alone and swap only the {first.old.product.noun}"
            )
            other.want([first])
        elif first.is_exact:
            other = self.amended("pick another version of {items}")
            other.want([named_options(self.draft, first.old, unlike=first.new)])
        return other if rest or first.is_exact else None


class ChangeItems(Exchange, words=WORDS["change_items"]):
    tool, rules = "modify_pending_order_items", (is_pending("processed"), _IN_STOCK, FUNDED)

    def give_up(self) -> Kind:
        return self.instead(Cancel, "cancel that whole order")

    def together_with(self) -> Kind | None:
        """Changing the items first would lock the payment."""
        if self.method is self.draft.gift_card or self.has_twin:
            return None
        self.draft.tags.add("order_matters")
        method = self.rng.pick([each for each in self.draft.methods if each["id"] != paid_with(self.record)])
        self.name_method(method)
        return self.instead(ChangePayment, method=method)
