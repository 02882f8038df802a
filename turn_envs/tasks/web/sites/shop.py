"""The shop."""

from collections.abc import Mapping, Sequence
from typing import Any

from flask import Response, abort, request

from turn_envs.tasks.web.sites.app import Site, current, read, record, see_other, shown_day
from turn_envs.tasks.web.sites.blocks import Facts, Field, Form, Link, Links, Listing, Text, same, url
from turn_envs.tasks.web.sites.content import CATEGORIES, SHIPPING, WORDS, line_id, rating, total_of
from turn_envs.tasks.web.sites.store import ME, SHOP, TODAY, Record, Store, holds_words, money

_SORTS = {"": "Featured", "cheap": "Price, low to high", "dear": "Price, high to low", "rating": "Rating, best first"}
_MENU = ("products", "cart", "orders", "wishlist", "addresses")
_MOST = 9  # of one item

shop = Site(SHOP, lambda labels: [Link(labels[name], f"/{name}") for name in _MENU])


def products_for(store: Store, query: Mapping[str, str]) -> list[int]:
    products, limit = store["products"], query.get("max_price", "")
    ids = [
        id
        for id, each in products.items()
        if query.get("category", "") in ("", each["category"])
        and (not limit.isdecimal() or each["price"] <= 100 * int(limit[:9]))
        and holds_words(f"{each['name']} {each['kind']}s {each['brand']}", query.get("q", ""))
    ]
    if (sort := query.get("sort")) in ("cheap", "dear"):
        return sorted(ids, key=lambda id: products[id]["price"], reverse=sort == "dear")
    return sorted(ids, key=lambda id: -rating(products[id])) if sort == "rating" else ids


def newest_first(store: Store, table: str) -> list[int]:
    return sorted(store[table], key=lambda id: (store[table][id]["date"], id), reverse=True)


def _product_row(id: int) -> list[str | Link]:
    each = current()["products"][id]
    return [Link(each["name"], f"/products/{id}"), each["brand"], money(each["price"]), f"{rating(each):.1f}"]


@shop.get("/")
def home() -> Response:
    search = Form("/products", current().look.labels["search"], [Field("q", "Search products", "search")], "get")
    categories = Links([Link(name, url("/products", {"category": name})) for name in CATEGORIES], "Categories")
    return shop.page("Welcome", search, Text("Shop by category", True), categories, Text(WORDS["shop"]["welcome"]))


@shop.get("/products")
def products() -> Response:
    store, get = current(), request.args.get
    fields = [
        Field("q", "Search products", "search", get("q", "")),
        Field("category", "Category", "select", get("category", ""), same(CATEGORIES, "All categories")),
        Field("max_price", "Highest price ($)", "number", get("max_price", ""), limits={"min": 1, "max": 9999}),
        Field("sort", "Sort by", "select", get("sort", ""), _SORTS),
    ]
    store.show(
        "products",
        f"products in {get('category')}",
        *(f"products with {word}" for word in get("q", "").lower().replace('"', " ").split()),
    )
    if get("page", 1, int) * store.look.per_page >= len(store["products"]):
        store.show("all products")
    filters, columns = (
        Form("/products", store.look.labels["filter"], fields, "get"),
        ["Product", "Brand", "Price", "Rating"],
    )
    return shop.listing(
        get("category") or "Products", filters, columns, products_for(store, request.args), _product_row
    )


def _cart_form(id: int) -> Form:
    product, labels = record("products", id), current().look.labels
    fields = [Field("color", "Color", "choice", "", same(product["colors"], "Choose one"), True)]
    fields += [Field("size", "Size", "choice", "", same(product["sizes"], "Choose one"), True)] * bool(product["sizes"])
    fields.append(Field("quantity", labels["quantity"], "number", "1", required=True, limits={"min": 1, "max": _MOST}))
    return Form(f"/products/{id}/cart", labels["add_to_cart"], fields)


@shop.get("/products/<int:id>")
def product(id: int, error: str = "") -> Response:
    each, store = record("products", id), current()
    store.show("products", f"product {id}")
    facts: dict[str, str | Link] = {"Price": money(each["price"]), "Brand": each["brand"], "Category": each["category"]}
    facts |= {"Weight": f"{each['weight']:,} g", "Warranty": f"{each['warranty']} months"}
    facts |= {
        "Rating": f"{rating(each):.1f} out of 5",
        "Stock": f"Sold out in {each['sold_out'][0]}" if each["sold_out"] else "All colors",
    }
    reviews = Links([Link(f"Reviews ({len(each['stars'])})", f"/products/{id}/reviews")])
    wish = Form(f"/products/{id}/wishlist", store.look.labels["add_to_wishlist"])
    return shop.page(each["name"], Facts(facts), reviews, _cart_form(id), wish, error=error)


@shop.post("/products/<int:id>/cart")
def add_to_cart(id: int) -> Response:
    line, store = {"product": id, "size": ""} | read(_cart_form(id)), current()
    if line["color"] in record("products", id)["sold_out"]:
        return product(id, f"Sorry, it is sold out in {line['color']}.")
    key = line_id(line)
    line["quantity"] = min(line["quantity"] + store["cart"].get(key, {}).get("quantity", 0), _MOST)
    store.put("cart", key, line)
    return see_other("/cart", "Added.")


@shop.post("/products/<int:id>/wishlist")
def add_to_wishlist(id: int) -> Response:
    record("products", id)
    current().put("wishlist", id, {"product": id})
    return see_other("/wishlist", "Added.")


@shop.route("/products/<int:id>/reviews", methods=["GET", "POST"])
def reviews(id: int) -> Response:
    each, store = record("products", id), current()
    stars = Field(
        "stars", "Your rating", "choice", "", {"": "Choose one"} | {str(n): f"{n} of 5" for n in range(1, 6)}, True
    )
    form = Form(
        request.path,
        "Post review",
        [stars, Field("text", "Your review", "textarea", required=True)],
        title="Write a review",
    )
    if request.method == "POST":
        store.add("reviews", product=id, **read(form))
        return see_other(request.path, "Thank you. Your review will count once it has been checked.")
    store.show("reviews")
    names, texts = WORDS["people"]["first"], WORDS["shop"]["reviews"]
    rows = [
        [f"{ME} (not yet checked)", own["stars"], own["text"]]
        for own in store["reviews"].values()
        if own["product"] == id
    ]
    rows += [
        [names[(id + 7 * n) % len(names)], str(s), texts[s - 1][(id + n) % 3]] for n, s in enumerate(each["stars"])
    ]
    back = Links([Link("Back to the product", f"/products/{id}")])
    return shop.listing(f"Reviews of the {each['name']}", None, ["By", "Stars", "Review"], rows, list, back, form)


def _described(line: Record) -> str:
    return ", ".join(filter(None, [current()["products"][line["product"]]["name"], line["color"], line["size"]]))


def _lines(lines: Sequence[Record]) -> Listing:
    products = current()["products"]
    rows: list[list[str | Link]] = [
        [
            Link(_described(each), f"/products/{each['product']}"),
            str(each["quantity"]),
            money(products[each["product"]]["price"]),
        ]
        for each in lines
    ]
    return Listing(["Item", "Quantity", "Price each"], rows)


def _quantity_form(key: str) -> Form:
    line, limits = record("cart", key), {"min": 1, "max": _MOST}
    field = Field(
        "quantity", f"Quantity of {_described(line)}", "number", str(line["quantity"]), required=True, limits=limits
    )
    return Form(f"/cart/{key}", current().look.labels["save"], [field])


@shop.get("/cart")
def cart() -> Response:
    store = current()
    store.show("cart")
    forms = [
        form
        for key, line in store["cart"].items()
        for form in (_quantity_form(key), Form(f"/cart/{key}/remove", f"Remove {_described(line)}"))
    ]
    onward = Links([Link(store.look.labels["checkout"], "/checkout")]) if forms else None
    return shop.page(store.look.labels["cart"], _lines(list(store["cart"].values())), *forms, onward)


@shop.post("/cart/<key>")
def set_quantity(key: str) -> Response:
    current().edit("cart", key, **read(_quantity_form(key)))
    return see_other("/cart", "Updated.")


@shop.post("/cart/<key>/remove")
def remove_from_cart(key: str) -> Response:
    current().remove("cart", key)
    return see_other("/cart", "Removed.")


@shop.route("/checkout", methods=["GET", "POST"])
def checkout() -> Response:
    store = current()
    if not (lines := [store["cart"][key] for key in sorted(store["cart"])]):
        return see_other("/cart", "There is nothing to pay for.")
    places = {each["name"]: f"{each['name']}: {each['street']}, {each['city']}" for each in store["addresses"].values()}
    speeds = {name: f"{name} ({money(cost)})" for name, cost in SHIPPING.items()}
    cards, sent = [each["name"] for each in store["cards"].values()], request.form.get
    fields = [
        Field("address", "Deliver to", "choice", sent("address", "Home"), places, True),
        Field("shipping", "Shipping", "choice", sent("shipping", "Standard"), speeds, True),
        Field("card", "Pay with", "choice", sent("card", cards[0]), same(cards), True),
        Field("coupon", store.look.labels["coupon"], value=sent("coupon", "")),
    ]
    form, error = Form("/checkout", store.look.labels["place_order"], fields), ""
    if request.method == "POST":
        order: dict[str, Any] = read(form) | {
            "lines": lines,
            "date": str(TODAY),
            "status": "Processing",
            "tracking": "",
        }
        order["coupon"] = order["coupon"].upper()
        if not order["coupon"] or order["coupon"] in store["coupons"]:
            for key in store["cart"]:
                store.remove("cart", key)
            return see_other(f"/orders/{store.add('orders', **order)}", "Thank you. Your order has been placed.")
        error = "That code is not valid."
    return shop.page("Checkout", _lines(lines), form, error=error)


@shop.get("/orders")
def orders() -> Response:
    store = current()

    def row(id: int) -> list[str | Link]:
        each = store["orders"][id]
        store.show(f"order {id}")
        items = ", ".join(store["products"][line["product"]]["name"] for line in each["lines"])
        return [Link(f"Order {id}", f"/orders/{id}"), each["date"], items, each["status"], money(total_of(store, each))]

    store.show("orders")
    return shop.listing(
        store.look.labels["orders"],
        None,
        ["Order", "Placed", "Items", "Status", "Total"],
        newest_first(store, "orders"),
        row,
    )


@shop.get("/orders/<int:id>")
def order(id: int) -> Response:
    each, store = record("orders", id), current()
    store.show("orders", f"order {id}")
    facts = {"Placed": shown_day(each["date"]), "Status": each["status"], "Deliver to": each["address"]}
    facts |= {
        "Shipping": each["shipping"],
        "Paid with": each["card"],
        "Code": each["coupon"],
        "Tracking number": each["tracking"],
    }
    facts = {key: value for key, value in facts.items() if value} | {"Total": money(total_of(store, each))}
    cancel = Form(f"/orders/{id}/cancel", "Cancel this order")
    too_late = Text("An order that has shipped can't be cancelled.") if each["tracking"] else None
    return shop.page(
        f"Order {id}", Facts(facts), _lines(each["lines"]), cancel if each["status"] == "Processing" else too_late
    )


@shop.post("/orders/<int:id>/cancel")
def cancel(id: int) -> Response:
    if record("orders", id)["status"] != "Processing":
        abort(422, "This order can no longer be cancelled.")
    current().edit("orders", id, status="Cancelled")
    return see_other(f"/orders/{id}", "The order has been cancelled.")


@shop.get("/wishlist")
def wishlist() -> Response:
    store = current()
    forms = [Form(f"/wishlist/{id}/remove", f"Remove {store['products'][id]['name']}") for id in store["wishlist"]]
    rows = Listing(["Product", "Brand", "Price", "Rating"], [_product_row(id) for id in store["wishlist"]])
    return shop.page(store.look.labels["wishlist"], rows, *forms)


@shop.post("/<any(wishlist, addresses):table>/<int:id>/remove")
def remove(table: str, id: int) -> Response:
    current().remove(table, id)
    return see_other(f"/{table}", "Removed.")


@shop.route("/addresses", methods=["GET", "POST"])
def addresses() -> Response:
    store, labels = current(), {"name": "Address name", "street": "Street", "city": "City", "zip": "ZIP code"}
    fields = [Field(name, label, value=request.form.get(name, ""), required=True) for name, label in labels.items()]
    form, error = Form("/addresses", "Add address", fields, title="New address"), ""
    if request.method == "POST":
        new = read(form)
        if all(each["name"].casefold() != new["name"].casefold() for each in store["addresses"].values()):
            store.add("addresses", **new)
            return see_other("/addresses", "Added.")
        error = "You have an address of that name already."
    rows = Listing(
        ["Name", "Street", "City", "ZIP code"], [[each[key] for key in labels] for each in store["addresses"].values()]
    )
    forms = [
        Form(f"/addresses/{id}/remove", f"Remove {each['name']}") for id, each in store["addresses"].items() if id > 1
    ]
    return shop.page(store.look.labels["addresses"], rows, *forms, form, error=error)
