"""The shop's vocabulary, and how its records are put into words."""

from collections.abc import Sequence

from turn_envs.core.files import table_beside
from turn_envs.core.lists import listed
from turn_envs.core.records import Record
from turn_envs.tasks.support.retail.catalogue import PRODUCTS
from turn_envs.tasks.support.retail.draft import Line
from turn_envs.users.vocabulary import Vocabulary

_PRODUCT_NAMES = {
    form: product.name
    for product in PRODUCTS.values()
    for phrase in (product.name, *product.aliases)
    for form in (phrase, f"{phrase}s")
}
VOCABULARY = Vocabulary(table_beside(__package__, "vocabulary.toml"), {"product": _PRODUCT_NAMES})
WISHES: dict[str, list[str]] = table_beside(__package__, "wishes.toml")


def wishes(kind: str, **slots: str) -> list[str]:
    return [wording.format_map(slots) for wording in WISHES[kind]]


def the_items(lines: Sequence[Line]) -> str:
    return listed([f"the {line.product.noun}" for line in lines])


def address_in_words(address: Record) -> str:
    street = ", ".join(filter(None, (address["address1"], address["address2"])))
    return f"{street}, {address['city']}, {address['state']} {address['zip']}, {address['country']}"
