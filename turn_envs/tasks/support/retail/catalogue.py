"""The shop's products, and the prices and stock that a seed gives them."""

import hashlib
from collections.abc import Iterator, Mapping
from itertools import product as combinations
from typing import Any, NamedTuple

from turn_envs.tasks.support.kit import Record, Stream, table_beside

Values = tuple[str, ...]  # one for each of a product's options

_IN_STOCK = 0.65


class Option(NamedTuple):
    name: str
    say: str
    values: list[str]
    up: str = ""


class Product(NamedTuple):
    name: str
    id: str
    price: float
    aliases: list[str]
    options: list[Option]
    item_ids: dict[Values, str]
    named: dict[Values, dict[str, str]]  # the options as a record shows them

    @property
    def noun(self) -> str:
        return self.name.lower().replace("dutch", "Dutch")

    def draw_price(self, rng: Stream) -> float:
        return int(self.price * (80 + 40 * rng.random())) / 100


def _ten_digits(*key: str) -> str:
    return str(10**9 + int.from_bytes(hashlib.blake2b("/".join(key).encode(), digest_size=8).digest()) % (9 * 10**9))


def _read_products() -> Iterator[Product]:
    for name, entry in table_beside(__package__, "catalogue.toml").items():
        options = [Option(**option) for option in entry["options"]]
        item_ids = {values: _ten_digits(name, *values) for values in combinations(*(o.values for o in options))}
        named = {values: {o.name: value for o, value in zip(options, values, strict=True)} for values in item_ids}
        yield Product(name, _ten_digits(name), entry["price"], entry.get("also", []), options, item_ids, named)


PRODUCTS = {product.id: product for product in _read_products()}


class Shelves(Mapping[str, Record]):
    """The products table. An episode pays only for the products that it touches."""

    def __init__(self, key: str) -> None:
        self.key = key
        self._made: dict[str, Record] = {}

    def __getitem__(self, product_id: str) -> Record:
        if product_id not in self._made:
            listing = _Listing(name=PRODUCTS[product_id].name, product_id=product_id)
            listing.key = self.key
            self._made[product_id] = listing
        return self._made[product_id]

    def __iter__(self) -> Iterator[str]:
        return iter(PRODUCTS)

    def __len__(self) -> int:
        return len(PRODUCTS)

    def variant(self, product: Product, values: Values) -> Record:
        variant: Record = self[product.id]["variants"][product.item_ids[values]]
        return variant


class _Listing(dict[str, Any]):
    """A product's record. Its variants are drawn when they are first read, and don't depend on when that is."""

    __slots__ = ("key",)
    key: str

    def __missing__(self, field: str) -> Record:
        if field != "variants":
            raise KeyError(field)
        product, rng = PRODUCTS[self["product_id"]], Stream(self.key, self["product_id"])
        variants, prices = {}, set()
        for item_id, options in zip(product.item_ids.values(), product.named.values(), strict=True):
            while (price := product.draw_price(rng)) in prices:  # so that "the cheapest" is never a tie
                pass
            prices.add(price)
            available = rng.random() < _IN_STOCK
            variants[item_id] = {"item_id": item_id, "options": options, "available": available, "price": price}
        self[field] = variants
        return variants
