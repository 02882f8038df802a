"""What the shared grade needs to know of the shop."""

from typing import Any

from turn_envs.core.tools import Call
from turn_envs.core.words import as_heard, words
from turn_envs.tasks.support.case import Case
from turn_envs.tasks.support.ledger import Description

_ACTIONS = {
    "cancel_pending_order": "cancel",
    "return_delivered_order_items": "return",
    "exchange_delivered_order_items": "swap",
    "modify_pending_order_items": "swap",
    "modify_pending_order_address": "address",
    "modify_user_address": "address",
    "modify_pending_order_payment": "payment",
}
_SAME_WORD = {
    "st": "street",
    "ave": "avenue",
    "rd": "road",
    "ln": "lane",
    "dr": "drive",
    "ct": "court",
    "apartment": "apt",
    "ste": "suite",
}
_USA = ("usa", "us", "u s", "u s a", "united states", "united states of america")


def describe(case: Case, call: Call) -> Description:
    action, arguments = _ACTIONS[call.name], call.arguments
    if "order_id" not in arguments:
        return Description(action, frozenset({"profile", arguments["user_id"]}))
    lines = case.tables["orders"][arguments["order_id"]]["items"]
    ids = [as_heard(arguments["order_id"]), *arguments.get("item_ids", ()), *arguments.get("new_item_ids", ())]
    return Description(action, frozenset([*ids, *(line["name"] for line in lines)]))


def canonical(fields: dict[str, Any]) -> dict[str, Any]:
    """An address is the same however it is abbreviated or split over its lines, and a list in any order."""
    fields = dict(fields)
    if "address" in fields:
        fields["address"] = canonical(fields["address"])
    if "address1" in fields:
        street = words(f"{fields.pop('address1')} {fields.pop('address2')}")
        country = as_heard(fields["country"])
        fields |= {key: fields[key].casefold().strip() for key in ("city", "state", "zip")}
        fields |= {
            "street": [_SAME_WORD.get(word, word) for word in street],
            "country": "usa" if country in _USA else country,
        }
    if "item_ids" in fields:
        fields["item_ids"] = sorted(fields["item_ids"])
    if "new_item_ids" in fields:
        fields["new_item_ids"] = sorted(fields["new_item_ids"])
    return fields
