"""The shop's tools. Their names, arguments, records and rules are τ²-bench's."""

from collections import Counter
from typing import Literal

from turn_envs.tasks.support.kit import Record, Records, Toolbox, ToolError, calculate, tool, transfer_to_human_agents

# An order shows each of these as null until something sets it.
_OUTCOME_FIELDS = (
    "cancel_reason",
    "exchange_items",
    "exchange_new_items",
    "exchange_payment_method_id",
    "exchange_price_difference",
    "return_items",
    "return_payment_method_id",
)
_STILL_PENDING = ("pending", "pending (item modified)")


@tool
def find_user_id_by_email(shop: Records, email: str) -> str:
    """Identify a customer by their email address, and get their user id.

    Args:
        email: The email address that the customer gave.
    """
    for user in shop.scan("users"):
        if user["email"].lower() == email.lower():
            return str(user["user_id"])
    raise ToolError("User not found: no account has that email address.")


@tool
def find_user_id_by_name_zip(shop: Records, first_name: str, last_name: str, zip: str) -> str:
    """Identify a customer by their name and zip code, and get their user id. For when the email is unknown or fails.

    Args:
        first_name: The customer's first name.
        last_name: The customer's last name.
        zip: The zip code of the default address on their profile.
    """
    wanted = (first_name.lower(), last_name.lower(), zip)
    for user in shop.scan("users"):
        if (user["name"]["first_name"].lower(), user["name"]["last_name"].lower(), user["address"]["zip"]) == wanted:
            return str(user["user_id"])
    raise ToolError("User not found: no account has that name and zip code.")


@tool
def get_user_details(shop: Records, user_id: str) -> Record:
    """Read a customer's profile: name, email, default address, payment methods and the ids of their orders.

    Args:
        user_id: A user id, in the form "first_last_1234".
    """
    return _user(shop, user_id)


@tool
def get_order_details(shop: Records, order_id: str) -> Record:
    """Read an order: its status, items, shipping address, tracking numbers and payments.

    Args:
        order_id: An order id with its leading "#", in the form "#W1234567".
    """
    return _shown(_order(shop, order_id))


@tool
def get_product_details(shop: Records, product_id: str) -> Record:
    """Read a product and all of its variants, each with its item id, options, price and whether it is in stock.

    Args:
        product_id: A ten-digit product id. This is not the item id of a variant.
    """
    if product := shop.get("products", product_id):
        return {field: product[field] for field in ("name", "product_id", "variants")}
    raise ToolError("Product not found. A product id is not the same as an item id.")


@tool
def get_item_details(shop: Records, item_id: str) -> Record:
    """Read one variant: its options, price and whether it is in stock.

    Args:
        item_id: A ten-digit item id. This is not the id of its product.
    """
    for product in shop.scan("products"):
        if item_id in product["variants"]:
            return dict(product["variants"][item_id])
    raise ToolError("Item not found. An item id is not the same as a product id.")


@tool
def list_all_product_types(shop: Records) -> dict[str, str]:
    """List every product that the shop sells, by name, with its product id."""
    return dict(sorted((product["name"], product["product_id"]) for product in shop.scan("products")))


@tool(writes=True)
def cancel_pending_order(
    shop: Records, order_id: str, reason: Literal["no longer needed", "ordered by mistake"]
) -> Record:
    """Cancel the whole of a pending order, and refund it to the original payment method.

    Args:
        order_id: The order to cancel, with its leading "#".
        reason: The customer's reason.
    """
    order = _open_order(shop, order_id, ("pending",), "be cancelled")
    paid: dict[str, float] = {}
    for entry in order["payment_history"]:
        sign = 1 if entry["transaction_type"] == "payment" else -1
        paid[entry["payment_method_id"]] = round(paid.get(entry["payment_method_id"], 0) + sign * entry["amount"], 2)
    for method_id, amount in paid.items():
        if amount > 0:
            _transact(shop, order, "refund", amount, method_id)
    order.update(status="cancelled", cancel_reason=reason)
    return _shown(order)


@tool(writes=True)
def modify_pending_order_address(
    shop: Records, order_id: str, address1: str, address2: str, city: str, state: str, country: str, zip: str
) -> Record:
    """Change where a pending order will be shipped. The customer's profile stays as it is.

    Args:
        order_id: The order to change, with its leading "#".
        address1: House number and street.
        address2: Apartment, suite or unit, or "" if there is none.
        city: City or town.
        state: Two-letter state code.
        country: Country, written as "USA" for the United States.
        zip: Zip code.
    """
    order = _open_order(shop, order_id, _STILL_PENDING, "have its address changed")
    order["address"].update(address1=address1, address2=address2, city=city, state=state, country=country, zip=zip)
    return _shown(order)


@tool(writes=True)
def modify_pending_order_items(
    shop: Records, order_id: str, item_ids: list[str], new_item_ids: list[str], payment_method_id: str
) -> Record:
    """Replace items of a pending order with other variants of the same products. It works only once for an order.

    Args:
        order_id: The order to change, with its leading "#".
        item_ids: The items to replace. Repeat an id to replace more than one of it.
        new_item_ids: The replacement for each of those, in the same positions.
        payment_method_id: The customer's payment method that pays or receives the difference in price.
    """
    order = _open_order(shop, order_id, ("pending",), "have its items changed")
    swaps, difference = _swaps(shop, order, item_ids, new_item_ids, payment_method_id)
    _transact(shop, order, "payment" if difference > 0 else "refund", abs(difference), payment_method_id)
    for line, variant in swaps:
        line.update(item_id=variant["item_id"], price=variant["price"], options=variant["options"])
    order["status"] = "pending (item modified)"
    return _shown(order)


@tool(writes=True)
def modify_pending_order_payment(shop: Records, order_id: str, payment_method_id: str) -> Record:
    """Charge a pending order to another of the customer's payment methods, and refund the first.

    Args:
        order_id: The order to change, with its leading "#".
        payment_method_id: The payment method to charge, as listed in the customer's profile.
    """
    order = _open_order(shop, order_id, _STILL_PENDING, "have its payment changed")
    method = _method(shop, order, payment_method_id)
    if [entry["transaction_type"] for entry in order["payment_history"]] != ["payment"]:
        raise ToolError("The payment can't be changed once the order's items or payment have been changed.")
    first = order["payment_history"][0]
    if first["payment_method_id"] == payment_method_id:
        raise ToolError("The order is already paid with that payment method.")
    _require_balance(method, first["amount"])
    _transact(shop, order, "payment", first["amount"], payment_method_id)
    _transact(shop, order, "refund", first["amount"], first["payment_method_id"])
    return _shown(order)


@tool(writes=True)
def modify_user_address(
    shop: Records, user_id: str, address1: str, address2: str, city: str, state: str, country: str, zip: str
) -> Record:
    """Change the default address on a customer's profile. Orders already placed keep their own addresses.

    Args:
        user_id: The customer's user id.
        address1: House number and street.
        address2: Apartment, suite or unit, or "" if there is none.
        city: City or town.
        state: Two-letter state code.
        country: Country, written as "USA" for the United States.
        zip: Zip code.
    """
    user = shop.edit("users", _user(shop, user_id)["user_id"])
    user["address"].update(address1=address1, address2=address2, city=city, state=state, country=country, zip=zip)
    return user


@tool(writes=True)
def return_delivered_order_items(shop: Records, order_id: str, item_ids: list[str], payment_method_id: str) -> Record:
    """Start a return of items from a delivered order. An order allows one return or one exchange, and no more.

    Args:
        order_id: The delivered order, with its leading "#".
        item_ids: The items to return. Repeat an id to return more than one of it.
        payment_method_id: Where the refund goes: the order's original payment method, or the customer's gift card.
    """
    order = _open_order(shop, order_id, ("delivered",), "have items returned")
    is_original = payment_method_id == order["payment_history"][0]["payment_method_id"]
    if _method(shop, order, payment_method_id)["source"] != "gift_card" and not is_original:
        raise ToolError("A refund can go only to the order's original payment method or to a gift card.")
    _require_items(order, item_ids)
    order.update(status="return requested", return_items=sorted(item_ids), return_payment_method_id=payment_method_id)
    return _shown(order)


@tool(writes=True)
def exchange_delivered_order_items(
    shop: Records, order_id: str, item_ids: list[str], new_item_ids: list[str], payment_method_id: str
) -> Record:
    """Start an exchange of delivered items for other variants of the same products.

    An order allows one return or one exchange, and no more.

    Args:
        order_id: The delivered order, with its leading "#".
        item_ids: The items to exchange. Repeat an id to exchange more than one of it.
        new_item_ids: The replacement for each of those, in the same positions.
        payment_method_id: The customer's payment method that pays or receives the difference in price.
    """
    order = _open_order(shop, order_id, ("delivered",), "have items exchanged")
    _, difference = _swaps(shop, order, item_ids, new_item_ids, payment_method_id)
    order.update(
        status="exchange requested",
        exchange_items=sorted(item_ids),
        exchange_new_items=sorted(new_item_ids),
        exchange_payment_method_id=payment_method_id,
        exchange_price_difference=difference,
    )
    return _shown(order)


FUNCTIONS = (
    find_user_id_by_email,
    find_user_id_by_name_zip,
    get_user_details,
    get_order_details,
    get_product_details,
    get_item_details,
    list_all_product_types,
    calculate,
    cancel_pending_order,
    modify_pending_order_address,
    modify_pending_order_items,
    modify_pending_order_payment,
    modify_user_address,
    return_delivered_order_items,
    exchange_delivered_order_items,
    transfer_to_human_agents,
)
TOOLS = Toolbox.of(FUNCTIONS)


def _user(shop: Records, user_id: str) -> Record:
    if user := shop.get("users", user_id):
        return user
    raise ToolError("User not found: no account has that user id.")


def _order(shop: Records, order_id: str) -> Record:
    if order := shop.get("orders", order_id):
        return order
    raise ToolError("Order not found." if order_id.startswith("#") else 'Order not found. An order id starts with "#".')


def _shown(order: Record) -> Record:
    return {key: value for key, value in order.items() if key not in _OUTCOME_FIELDS} | {
        key: order.get(key) for key in _OUTCOME_FIELDS
    }


def _open_order(shop: Records, order_id: str, statuses: tuple[str, ...], purpose: str) -> Record:
    status = _order(shop, order_id)["status"]
    if status not in statuses:
        raise ToolError(f'Only a {statuses[0]} order can {purpose}, and the status of this one is "{status}".')
    return shop.edit("orders", order_id)


def _method(shop: Records, order: Record, method_id: str) -> Record:
    if method := _user(shop, order["user_id"])["payment_methods"].get(method_id):
        return dict(method)
    raise ToolError("Payment method not found in the customer's profile.")


def _require_balance(method: Record, amount: float) -> None:
    if method["source"] == "gift_card" and method["balance"] < amount:
        raise ToolError(f"The gift card's balance of ${method['balance']:.2f} does not cover ${amount:.2f}.")


def _require_items(order: Record, item_ids: list[str]) -> None:
    if not item_ids:
        raise ToolError("The list of items is empty.")
    for item_id in Counter(item_ids) - Counter(line["item_id"] for line in order["items"]):
        raise ToolError(f"Item {item_id} is not in this order, or not as many times as it is listed.")


def _swaps(
    shop: Records, order: Record, item_ids: list[str], new_item_ids: list[str], method_id: str
) -> tuple[list[tuple[Record, Record]], float]:
    """Each line of the order with the variant that replaces it, and the difference in price."""
    _require_items(order, item_ids)
    if len(item_ids) != len(new_item_ids):
        raise ToolError("item_ids and new_item_ids must be of the same length.")
    lines, swaps = list(order["items"]), []
    # Sorted, so that the order of the lists can't decide which of two identical lines gets which variant.
    for old_id, new_id in sorted(zip(item_ids, new_item_ids, strict=True)):
        line = lines.pop([line["item_id"] for line in lines].index(old_id))
        variant = get_product_details(shop, line["product_id"])["variants"].get(new_id)
        if new_id == old_id:
            raise ToolError(f"Item {old_id} can't be replaced by itself.")
        if variant is None:
            raise ToolError(f"Item {new_id} is not a variant of the product {line['name']}.")
        if not variant["available"]:
            raise ToolError(f"Item {new_id} is out of stock.")
        swaps.append((line, variant))
    difference = round(sum(variant["price"] - line["price"] for line, variant in swaps), 2) + 0.0  # never -0.0
    _require_balance(_method(shop, order, method_id), difference)
    return swaps, difference


def _transact(shop: Records, order: Record, kind: str, amount: float, method_id: str) -> None:
    order["payment_history"].append({"transaction_type": kind, "amount": amount, "payment_method_id": method_id})
    if _method(shop, order, method_id)["source"] == "gift_card":
        card = shop.edit("users", order["user_id"])["payment_methods"][method_id]
        card["balance"] = round(card["balance"] + (amount if kind == "refund" else -amount), 2)
