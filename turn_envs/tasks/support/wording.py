"""How records that several domains have are put into words."""

from turn_envs.core.records import Record

_METHODS = {"paypal": "PayPal account", "gift_card": "gift card", "certificate": "certificate"}


def method_in_words(method: Record) -> str:
    return _METHODS.get(method["source"]) or f"{method['brand'].capitalize()} ending in {method['last_four']}"
