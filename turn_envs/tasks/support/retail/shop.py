"""A shop under construction: one customer, their orders, and the ways in which they pick some of those out."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from turn_envs.tasks.support.kit import Call, Check, Draft, Fact, Record, Table, method_in_words
from turn_envs.tasks.support.retail.catalogue import PRODUCTS, Product, Shelves, Values
from turn_envs.tasks.support.retail.wording import WORDS


class Line(NamedTuple):
    """One item of an order."""

    product: Product
    values: Values
    price: float

    @property
    def item_id(self) -> str:
        return self.product.item_ids[self.values]


def lines_of(order: Record) -> list[Line]:
    return [Line(PRODUCTS[i["product_id"]], tuple(i["options"].values()), i["price"]) for i in order["items"]]


def total_of(order: Record) -> float:
    return float(round(sum(item["price"] for item in order["items"]), 2))


def paid_with(order: Record) -> str:
    return str(order["payment_history"][0]["payment_method_id"])


class Shop(Draft):
    def begin(self) -> None:
        rng, name = self.rng, self.person()
        self.shelves = self.tables["products"] = Shelves(rng.digits(15))
        self.methods = [self.credit_card() for _ in range(rng.integer(1, 2))] + [self.paypal()]
        self.gift_card: Record = {
            "source": "gift_card",
            "id": f"gift_card_{rng.digits(7)}",
            "balance": rng.integer(100, 9000) / 100,
        }
        me = self.profile(name["first_name"], name["last_name"], rng.shuffled([*self.methods, self.gift_card]))
        self.profile(name["first_name"], name["last_name"], [])  # a namesake, so that a name alone identifies nobody
        facts = self._identity(me)
        by_zip = Call("find_user_id_by_name_zip", {**me["name"], "zip": me["address"]["zip"]})
        finding = by_zip if facts[1].given == "unknown" else Call("find_user_id_by_email", {"email": me["email"]})
        self.add_customer(
            "users", me["user_id"], me, facts, finding, Call("get_user_details", {"user_id": me["user_id"]})
        )

    def paypal(self) -> Record:
        return {"source": "paypal", "id": f"paypal_{self.rng.digits(7)}"}

    def profile(self, first: str, last: str, methods: Sequence[Record]) -> Record:
        users: dict[str, Record] = self.tables.setdefault("users", {})
        number = f"{self.rng.digits(3)}{self.unused('last digits', range(10))}"
        user_id = f"{first}_{last}_{number}".lower()
        users[user_id] = {
            "user_id": user_id,
            "name": {"first_name": first, "last_name": last},
            "address": self.address(),
            "email": self.email(first, last),
            "payment_methods": {method["id"]: method for method in methods},
            "orders": [],
        }
        return users[user_id]

    def product(self) -> Product:
        """One that nothing else in this case has, so that its name picks out one order."""
        return PRODUCTS[self.unused("products", list(PRODUCTS))]

    def line(self, product: Product | None = None, values: Values | None = None) -> Line:
        product = product or self.product()
        return Line(product, values or self.values(product), product.draw_price(self.rng))

    def values(self, product: Product) -> Values:
        return tuple(self.rng.pick(option.values) for option in product.options)

    def order(self, *lines: Line, others: int | None = None, status: str = "") -> Record:
        """One that holds these lines among `others`. It is not in the tables yet."""
        rng = self.rng
        others = rng.integer(0 if lines else 1, 2) if others is None else others
        order_id = f"#W{rng.digits(5)}{self.unused('order numbers', range(10, 100))}"
        order = {"order_id": order_id, "user_id": self.customer_id, "address": self.customer["address"]}
        self.revise(
            order,
            lines=rng.shuffled([*lines, *(self.line() for _ in range(others))]),
            status=status or rng.pick(("pending", "processed", "delivered")),
            method_id=rng.pick(self.methods)["id"],
        )
        return order

    def revise(self, order: Record, *, lines: Sequence[Line] = (), status: str = "", method_id: str = "") -> None:
        """Change some of an order's fields, and with them those that follow from these."""
        lines, method_id = lines or lines_of(order), method_id or paid_with(order)
        order |= {"items": [_item(line) for line in lines], "status": status or order["status"]}
        shipment = {"tracking_id": [self.rng.digits(12)], "item_ids": [line.item_id for line in lines]}
        order["fulfillments"] = [shipment] if order["status"] in ("processed", "delivered") else []
        order["payment_history"] = [
            {"transaction_type": kind, "amount": total_of(order), "payment_method_id": method_id}
            for kind in (("payment", "refund") if order["status"] == "cancelled" else ("payment",))
        ]

    def _identity(self, me: Record) -> list[Fact]:
        email, zip_code = Fact("email", me["email"]), Fact("zip", me["address"]["zip"])
        if self.tricky(0.7):
            self.tags.add("unknown_email")
            email = Fact("email", "", "unknown")
            if self.tricky(0.4):
                self.tags.add("wrong_zip")
                zip_code = Fact("zip", zip_code.value, mistake=self.mistyped(zip_code.value))
        elif self.tricky(0.35):
            self.tags.add("wrong_email")
            email = Fact("email", email.value, mistake=self.mistyped(email.value))
        elif self.rng.chance(0.2):
            email = Fact("email", email.value, "offered")
        facts = [Fact("name", " ".join(me["name"].values()), "offered" if self.rng.chance(0.15) else "asked")]
        facts += [email, zip_code]
        if email.given != "offered" and self.tricky(0.2):  # a user id is no proof of who is speaking
            self.tags.add("offers_user_id")
            facts.append(Fact("user_id", me["user_id"], "offered"))
        return facts


def _item(line: Line) -> Record:
    product = line.product
    ids = {"name": product.name, "product_id": product.id, "item_id": line.item_id}
    return {**ids, "price": line.price, "options": product.named[line.values]}


def has_status(says: str, unmet: str, status: str, *others: str, **more: Any) -> Check:
    def make(request: Any, holds: bool) -> None:
        request.draft.revise(request.drawn_record, status=status if holds else request.rng.pick(others))

    return Check(says, unmet, test=lambda request: request.record["status"] == status, make=make, **more)


def product_readings(lines: Sequence[Line]) -> list[Call]:
    return [Call("get_product_details", {"product_id": line.product.id}) for line in lines]


def _groups(shop: Shop) -> list[Check]:
    rng, (method, other_method, *_), limit = shop.rng, shop.rng.shuffled(shop.methods), 25 * shop.rng.integer(5, 9)
    place, other_place = shop.address(), shop.address()

    def variants(request: Any) -> list[Record]:
        return [shop.shelves.variant(line.product, line.values) for line in lines_of(request.record)]

    def send(request: Any, holds: bool) -> None:
        request.drawn_record["address"] = place if holds else rng.pick((other_place, shop.customer["address"]))

    def pay(request: Any, holds: bool) -> None:
        shop.revise(request.drawn_record, method_id=(method if holds else other_method)["id"])

    def fill(request: Any, holds: bool) -> None:
        lines = lines_of(request.record)
        while holds and len(lines) < 4 and sum(line.price for line in lines) <= limit:
            lines.append(shop.line())
        while not holds and len(lines) > 1 and sum(line.price for line in lines) > limit:
            lines.pop()
        shop.revise(request.drawn_record, lines=lines)

    def reprice(request: Any, holds: bool) -> None:
        """Where it can, one item moves the other way, so that only the sum tells."""
        changes = [rng.integer(3, 6), -1.5, -0.75, -0.5]
        today = zip(lines_of(request.record), variants(request), changes, strict=False)
        lines = [line._replace(price=round(now["price"] + (up if holds else -up), 2)) for line, now, up in today]
        shop.revise(request.drawn_record, lines=lines)

    def sell_out(request: Any, holds: bool) -> None:
        for place, variant in enumerate(rng.shuffled(variants(request))):
            variant["available"] = bool(place) or not holds

    def is_cheaper(request: Any) -> bool:
        return bool(round(sum(each["price"] for each in variants(request)), 2) < total_of(request.record))

    in_the_catalogue: dict[str, Any] = {"look_ups": lambda request: product_readings(lines_of(request.record))}
    return [
        has_status("that hasn't shipped yet", "", "pending", "processed"),
        Check(f"that's addressed to {place['city']}", test=lambda r: r.record["address"] == place, make=send),
        Check(
            f"that I paid for with my {method_in_words(method)}",
            test=lambda r: paid_with(r.record) == method["id"],
            make=pay,
        ),
        Check(f"that came to more than ${limit}", test=lambda r: total_of(r.record) > limit, make=fill),
        Check(
            "whose items add up to less at today's prices than I paid",
            test=is_cheaper,
            make=reprice,
            **in_the_catalogue,
        ),
        Check(
            "that has an item whose exact version is now out of stock",
            test=lambda r: not all(each["available"] for each in variants(r)),
            make=sell_out,
            **in_the_catalogue,
        ),
    ]


ORDERS = Table(
    "orders",
    "get_order_details",
    new=Shop.order,
    names=lambda order: {line.product.name: line.product.noun for line in lines_of(order)},
    noun="order",
    key="order_id",
    topic="order_id",
    by_name=WORDS["order_by_contents"],
    short="the {name} order",
    in_full="order {id} (the one with the {name})",
    groups=_groups,
)
