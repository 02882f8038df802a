"""A shop under construction: one customer, and the orders that their requests turn out to need."""

from typing import NamedTuple

from turn_envs.core.records import Record
from turn_envs.core.streams import Split, Stream
from turn_envs.tasks.support.people import PEOPLE, SURNAMES
from turn_envs.tasks.support.retail.catalogue import PRODUCTS, Product, Shelves, Values


class Line(NamedTuple):
    """One item of an order."""

    product: Product
    values: Values
    price: float

    @property
    def item_id(self) -> str:
        return self.product.item_ids[self.values]


class Order(NamedTuple):
    id: str
    status: str
    lines: list[Line]
    paid_with: Record
    total: float
    address: Record


class Draft:
    def __init__(self, rng: Stream, split: Split, trickiness: float, *, has_twists: bool) -> None:
        self.has_twists = has_twists  # changes of mind, and requests that the policy forbids
        self.rng = rng
        self.trickiness = trickiness  # the chance, wherever there is a choice, of the harder way
        self.shelves = Shelves(rng.digits(15))
        self.users: dict[str, Record] = {}
        self.orders: dict[str, Record] = {}
        self.tags: set[str] = set()
        self._products = list(PRODUCTS.values())
        self._cities = list(PEOPLE["cities"])
        brands = rng.shuffled(PEOPLE["card_brands"])
        self.cards = [self._card(brand) for brand in brands[: rng.integer(1, 2)]]
        self.paypal: Record = {"source": "paypal", "id": f"paypal_{rng.digits(7)}"}
        self.gift_card: Record = {"source": "gift_card", "id": f"gift_card_{rng.digits(7)}", "balance": 0.0}
        self.customer = self.person(
            rng.pick(PEOPLE["first_names"]), rng.pick(SURNAMES[split]), rng.shuffled(self.methods)
        )
        self.gift_charges: list[float] = []  # the card's balance must cover all of these
        self.gift_shortfall = 0.0  # or else must fall short of this one, and then nothing else may touch the card
        self.gift_in_use = False
        self.profile_in_use = False  # an address that one request changes can't be what another refers to

    @property
    def methods(self) -> list[Record]:
        return [*self.cards, self.paypal, self.gift_card]

    def tricky(self, weight: float = 1.0) -> bool:
        return self.rng.chance(self.trickiness * weight)

    def person(self, first: str, last: str, methods: list[Record]) -> Record:
        rng = self.rng
        while (user_id := f"{first}_{last}_{rng.digits(4)}".lower()) in self.users:
            pass
        self.users[user_id] = {
            "user_id": user_id,
            "name": {"first_name": first, "last_name": last},
            "address": self.address(),
            "email": f"{first}.{last}{rng.digits(3)}{len(self.users)}@{rng.pick(PEOPLE['mail_domains'])}".lower(),
            "payment_methods": {method["id"]: method for method in methods},
            "orders": [],
        }
        return self.users[user_id]

    def address(self) -> Record:
        """In a city that no other address has."""
        rng = self.rng
        city, state, zip_start = self._cities.pop(rng.integer(0, len(self._cities) - 1))
        return {
            "address1": f"{rng.integer(11, 989)} {rng.pick(PEOPLE['streets'])} {rng.pick(PEOPLE['street_kinds'])}",
            "address2": f"{rng.pick(PEOPLE['units'])} {rng.integer(2, 48)}" if rng.chance(0.6) else "",
            "city": city,
            "country": "USA",
            "state": state,
            "zip": zip_start + rng.digits(2),
        }

    def product(self) -> Product:
        """One that nothing else in this task uses, so that its name picks out one order."""
        return self._products.pop(self.rng.integer(0, len(self._products) - 1))

    def line(self, product: Product | None = None, values: Values | None = None) -> Line:
        product = product or self.product()
        return Line(product, values or self.values(product), product.draw_price(self.rng))

    def values(self, product: Product) -> Values:
        return tuple([self.rng.pick(option.values) for option in product.options])

    def method(self, besides: Record | None = None) -> Record:
        """Any payment method that is free to use."""
        usable = self.methods[:-1] if self.gift_shortfall else self.methods
        method = self.rng.pick([each for each in usable if each is not besides])
        self.gift_in_use |= method is self.gift_card
        return method

    def charge(self, method: Record, amount: float) -> None:
        if method is self.gift_card and amount > 0:
            self.gift_charges.append(amount)

    def order(
        self,
        status: str,
        lines: list[Line],
        *,
        others: int | None = None,
        paid_with: Record | None = None,
        address: Record | None = None,
        owner: Record | None = None,
    ) -> Order:
        """An order that holds these lines among `others`."""
        rng, owner = self.rng, owner or self.customer
        others = rng.integer(0 if lines else 1, 2) if others is None else others
        lines = rng.shuffled([*lines, *(self.line() for _ in range(others))])
        while (order_id := f"#W{rng.digits(7)}") in self.orders:
            pass
        total = round(sum(line.price for line in lines), 2)
        order = Order(order_id, status, lines, paid_with or self.method(), total, address or owner["address"])
        kinds = ("payment", "refund") if status == "cancelled" else ("payment",)
        shipment = {"tracking_id": [rng.digits(12)], "item_ids": [line.item_id for line in lines]}
        self.orders[order_id] = {
            "order_id": order_id,
            "user_id": owner["user_id"],
            "address": order.address,
            "items": [_line_record(line) for line in lines],
            "status": status,
            "fulfillments": [shipment] if status in ("processed", "delivered") else [],
            "payment_history": [
                {"transaction_type": kind, "amount": total, "payment_method_id": order.paid_with["id"]}
                for kind in kinds
            ],
        }
        owner["orders"].append(order_id)
        return order

    def finish(self) -> None:
        """Set the gift card's balance, and hide the order in which the orders were made."""
        if self.gift_shortfall:
            balance = self.gift_shortfall * (0.3 + 0.65 * self.rng.random())
            self.gift_card["balance"] = int(balance * 100) / 100
        else:
            self.gift_card["balance"] = round(sum(self.gift_charges) + 1 + 90 * self.rng.random(), 2)
        self.customer["orders"] = self.rng.shuffled(self.customer["orders"])

    def _card(self, brand: str) -> Record:
        card_id = f"credit_card_{self.rng.digits(7)}"
        return {"source": "credit_card", "id": card_id, "brand": brand, "last_four": self.rng.digits(4)}


def _line_record(line: Line) -> Record:
    product = line.product
    options = product.named[line.values]
    return {
        "name": product.name,
        "product_id": product.id,
        "item_id": line.item_id,
        "price": line.price,
        "options": options,
    }
