"""The shop's vocabulary, and how its records are put into words."""

from typing import Any

from turn_envs.tasks.support.kit import Record, Vocabulary, table_beside
from turn_envs.tasks.support.retail.catalogue import PRODUCTS

_PRODUCT_NAMES = {
    form: product.name
    for product in PRODUCTS.values()
    for phrase in (product.name, *product.aliases)
    for form in (phrase, f"{phrase}s")
}
VOCABULARY = Vocabulary(table_beside(__package__, "vocabulary.toml"), {"product": _PRODUCT_NAMES})
WORDS: dict[str, Any] = table_beside(__package__, "wishes.toml")


def address_in_words(address: Record) -> str:
    street = ", ".join(filter(None, (address["address1"], address["address2"])))
    return f"{street}, {address['city']}, {address['state']} {address['zip']}, {address['country']}"
