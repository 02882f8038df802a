"""Requests about the shop."""

from collections.abc import Mapping, Sequence
from typing import Any

from turn_envs.core.answers import MONTHS, Answer
from turn_envs.core.streams import Unfit
from turn_envs.tasks.web.case import Job, Obstacle
from turn_envs.tasks.web.draft import Draft, kind, spoken_day
from turn_envs.tasks.web.effects import Effect
from turn_envs.tasks.web.routes import Hop, Leg
from turn_envs.tasks.web.sites.content import CATEGORIES, MODELS, draw_address, draw_line, line_id, rating, total_of
from turn_envs.tasks.web.sites.shop import products_for
from turn_envs.tasks.web.sites.store import SHOP, TODAY, Record, money

_CART = Leg(SHOP, [Hop("/cart")])
_QUANTITIES = {1: "one", 2: "two", 3: "three", 4: "four", 5: "five"}


def in_stock(product: Record) -> list[str]:
    return [color for color in product["colors"] if color not in product["sold_out"]]


def variant(draft: Draft, line: Record, *, states_color: bool = False) -> str:
    color = f" in {line['color'].lower()}" if states_color else draft.detail("color", line["color"].lower(), " in {}")
    return color + (draft.detail("size", line["size"], " (size {})") if line["size"] else "")


def _delivery(draft: Draft) -> tuple[dict[str, str], str]:
    """What differs from the checkout's defaults, and a sentence on it."""
    rng, store = draft.rng, draft.store
    if (roll := rng.random()) < 0.3:
        name = draft.pick(list(store["addresses"].values())[1:])["name"]
        return {"address": name}, draft.detail(
            "address", name, "Send it to my {} address.", "It's going to one of my other addresses."
        )
    if roll < 0.5:
        speed = rng.pick(["Express", "Overnight"])
        return {"shipping": speed}, f"Use {speed.lower()} shipping."
    if roll < 0.7:
        card = draft.pick(list(store["cards"].values())[1:])["name"]
        return {"card": card}, draft.detail(
            "card", card.split()[0], "Pay with my {}.", "Don't use my usual card for it."
        )
    return {}, ""


def _adding(way: Leg, line: Record, *until: Effect) -> Leg:
    fields = {key: str(line[key]) for key in ("color", "size", "quantity") if line[key]}
    return way.sending(f"/products/{line['product']}/cart", fields, Effect("cart", line_id(line), line), *until)


def purchase(
    draft: Draft,
    name: str,
    fields: Mapping[str, object],
    looks: Sequence[Leg],
    way: Leg,
    line: Record,
    choices: Mapping[str, str],
) -> Job:
    defaults = {"address": "Home", "shipping": "Standard", "card": draft.store["cards"][1]["name"], "coupon": ""}
    order = Effect(
        "orders", None, defaults | dict(choices) | {"lines": [line], "date": str(TODAY), "status": "Processing"}
    )
    legs = [*looks, _adding(way, line, order), _CART.then("/checkout").sending("/checkout", choices, order)]
    return draft.job(name, fields, legs, order)


def _with_sequels(
    draft: Draft, job: Job, way: Leg, line: Record, choices: Mapping[str, str], *, may_recolor: bool
) -> Job:
    more = line["quantity"] + draft.rng.integer(1, 2)
    job.revision = purchase(
        draft, "other_quantity", {"count": _QUANTITIES[more]}, job.legs[:-2], way, {**line, "quantity": more}, choices
    )
    if may_recolor and draft.rng.chance(0.7):
        color = draft.other(in_stock(draft.store["products"][line["product"]]), line["color"])
        job.follow_up = purchase(draft, "same_in", {"color": color.lower()}, [], way, {**line, "color": color}, choices)
    else:
        total = money(total_of(draft.store, job.effects[0].fields or {}))
        answer = Answer("number", total, beside=[str(draft.store.next_id("orders"))])
        job.follow_up = draft.job("that_total", {}, [], answer=answer, evidence=["orders"])
    return job


def _named(draft: Draft, line: Record, name: str) -> dict[str, str]:
    return {
        "count": _QUANTITIES[line["quantity"]],
        "product": name + "s" * (line["quantity"] > 1),
        "name": name,
        "variant": variant(draft, line),
    }


@kind(0, "cart orders", 1.5)
def buy(draft: Draft) -> Job:
    id, product = draft.where("products")
    line, (choices, how), way = draw_line(draft.rng, id, product), _delivery(draft), draft.to_product(id)
    job = purchase(draft, "buy", _named(draft, line, product["name"]) | {"how": how}, [], way, line, choices)
    return _with_sequels(draft, job, way, line, choices, may_recolor=True)


@kind(0, "cart orders", 0.5)
def buy_what_is_not_there(draft: Draft) -> Job:
    id, product = draft.where("products", lambda each: each["sold_out"])
    line, how = draw_line(draft.rng, id, product), _delivery(draft)[1]
    if draft.rng.chance(0.6):
        fields = _named(draft, {**line, "color": product["sold_out"][0]}, product["name"]) | {"how": how}
        return draft.job(
            "buy",
            fields,
            [draft.to_product(id)],
            obstacle=Obstacle("That color is sold out.", "sold_out"),
            evidence=[f"product {id}"],
        )
    model = draft.other(MODELS, *(each["name"].split()[0] for each in draft.store["products"].values()))
    name, noun = f"{model} {product['kind']}", product["kind"].lower()
    evidence = [f"products with {word}" for word in (model.lower(), noun, f"{noun}s")] + [
        f"products in {product['category']}",
        "all products",
    ]
    fields = _named(draft, line, name) | {"how": how}
    return draft.job(
        "buy",
        fields,
        draft.product_pages(q=name),
        obstacle=Obstacle("The shop has no such product.", "missing"),
        evidence=evidence,
    )


def _of_a_kind(draft: Draft) -> tuple[str, list[int], Mapping[Any, Record]]:
    noun = draft.where("products")[1]["kind"].lower()
    return noun, products_for(draft.store, {"q": noun}), draft.store["products"]


def _buy_chosen(
    draft: Draft,
    name: str,
    id: int,
    noun: str,
    fields: Mapping[str, object],
    color: str = "",
    looks: Sequence[Leg] = (),
) -> Job:
    line = draw_line(draft.rng, id, draft.store["products"][id]) | {"quantity": 1} | ({"color": color} if color else {})
    (choices, how), way = _delivery(draft), draft.to_product(id, q=noun)
    said = {**fields, "noun": noun, "variant": variant(draft, line, states_color=bool(color)), "how": how}
    job = purchase(draft, name, said, [*draft.product_pages(q=noun), *looks], way, line, choices)
    return _with_sequels(draft, job, way, line, choices, may_recolor=True)


@kind(1, "cart orders")
def buy_the_cheapest_well_rated(draft: Draft) -> Job:
    (noun, ids, products), least = _of_a_kind(draft), draft.pick([3.0, 3.5, 4.0])
    id = draft.best([id for id in ids if rating(products[id]) >= least], lambda id: -products[id]["price"])
    return _buy_chosen(draft, "buy_cheapest", id, noun, {"least": least})


@kind(1, "cart orders")
def buy_the_best_within_a_budget(draft: Draft) -> Job:
    noun, ids, products = _of_a_kind(draft)
    limit = sorted(products[id]["price"] for id in ids)[-2] // 500 * 5 + 5
    id = draft.best([id for id in ids if products[id]["price"] <= 100 * limit], lambda id: rating(products[id]))
    return _buy_chosen(draft, "buy_best", id, noun, {"limit": limit})


@kind(2, "cart orders")
def buy_the_cheapest_in_a_color(draft: Draft) -> Job:
    noun, ids, products = _of_a_kind(draft)
    color = draft.pick(color for id in ids for color in in_stock(products[id]))
    id = draft.best([id for id in ids if color in in_stock(products[id])], lambda id: -products[id]["price"])
    cheaper = [
        draft.to_product(each, q=noun)
        for each in ids
        if products[each]["price"] <= products[id]["price"] and each != id
    ]
    return _buy_chosen(draft, "buy_in_color", id, noun, {}, color, cheaper)


@kind(1, "cart orders")
def order_again(draft: Draft) -> Job:
    id, order = draft.where("orders", lambda each: len(each["lines"]) == 1 and each["status"] == "Delivered")
    line, earlier, (choices, how) = order["lines"][0], draft.to_order(id), _delivery(draft)
    way = draft.to_product(line["product"])
    how = f"{how} Leave the checkout's {'other ' * bool(how)}choices as they are.".strip()
    job = purchase(draft, "reorder", {"day": spoken_day(order["date"]), "how": how}, [earlier], way, line, choices)
    return _with_sequels(draft, job, way, line, choices, may_recolor=True)


@kind(0, "cart")
def put_in_the_cart(draft: Draft) -> Job:
    id, product = draft.where("products")

    def job(name: str, fields: Mapping[str, str], line: Record) -> Job:
        return draft.job(name, fields, [_adding(draft.to_product(id), line)], Effect("cart", line_id(line), line))

    line = draw_line(draft.rng, id, product)
    first, color = (
        job("add_to_cart", _named(draft, line, product["name"]), line),
        draft.other(in_stock(product), line["color"]),
    )
    first.follow_up = job("cart_same_in", {"color": color.lower()}, {**line, "color": color})
    if "color" not in draft.withheld:
        first.revision = job("other_color", {"color": color.lower()}, {**line, "color": color})
    return first


@kind(0, "cart")
def tidy_the_cart(draft: Draft) -> Job:
    products = draft.store["products"]
    lines = [draw_line(draft.rng, id, products[id]) for id in draft.rng.shuffled(products)[:3]]
    for line in lines:
        draft.store.put("cart", line_id(line), line)
    dearest = draft.best(lines, lambda line: products[line["product"]]["price"])
    removal = Effect("cart", line_id(dearest), None)
    removing = draft.job("remove_dearest", {}, [_CART.sending(f"/cart/{removal.id}/remove", {}, removal)], removal)
    if draft.rng.chance(0.4):
        return removing
    line = draft.other(lines, dearest)
    count = draft.other(range(1, 6), line["quantity"])
    change = Effect("cart", line_id(line), {"quantity": count})
    fields = {"product": products[line["product"]]["name"], "count": draft.detail("quantity", str(count), " to {}")}
    return draft.job(
        "set_quantity",
        fields,
        [_CART.sending(f"/cart/{change.id}", {"quantity": str(count)}, change)],
        change,
        follow_up=removing,
    )


def _cancelling(draft: Draft, status: str) -> Job:
    id, order = draft.where("orders", lambda each: each["status"] == status)
    fields = {"product": draft.store["products"][draft.pick(order["lines"])["product"]]["name"]}
    if status != "Processing":
        return draft.job(
            "cancel",
            fields,
            [draft.to_order(id)],
            obstacle=Obstacle("The order has shipped.", "shipped"),
            evidence=[f"order {id}"],
        )
    change = Effect("orders", id, {"status": "Cancelled"})
    total = draft.job(
        "that_total",
        {},
        [],
        answer=Answer("number", money(total_of(draft.store, order)), beside=[str(id)]),
        evidence=["orders"],
    )
    return draft.job(
        "cancel", fields, [draft.to_order(id).sending(f"/orders/{id}/cancel", {}, change)], change, follow_up=total
    )


@kind(0, "orders")
def cancel_an_order(draft: Draft) -> Job:
    return _cancelling(draft, "Processing")


@kind(0, "orders", 0.4)
def cancel_too_late(draft: Draft) -> Job:
    return _cancelling(draft, "Shipped")


@kind(0, "reviews orders")
def write_a_review(draft: Draft) -> Job:
    order_id, order = draft.where("orders", lambda each: len(each["lines"]) == 1 and each["status"] == "Delivered")
    id, text = order["lines"][0]["product"], draft.word("reviews")

    def job(name: str, fields: Mapping[str, object], stars: int) -> Job:
        values, path = {"stars": str(stars), "text": text}, f"/products/{id}/reviews"
        review = Effect("reviews", None, {"product": id} | values)
        return draft.job(
            name, fields, [draft.to_order(order_id).then(f"/products/{id}", path).sending(path, values, review)], review
        )

    stars = draft.rng.integer(3, 5)
    first = job(
        "review",
        {"day": spoken_day(order["date"]), "text": text, "stars": draft.detail("rating", f"{stars} stars", " with {}")},
        stars,
    )
    if not draft.withheld:
        first.revision = job("other_stars", {"stars": (other := draft.other((3, 4, 5), stars))}, other)
    return first


def _wishing(
    draft: Draft, name: str, fields: Mapping[str, object], id: int, noun: str, looks: Sequence[Leg] = ()
) -> Job:
    if id in draft.store["wishlist"]:
        raise Unfit
    wish = Effect("wishlist", id, {"product": id})
    return draft.job(
        name, fields, [*looks, draft.to_product(id, q=noun).sending(f"/products/{id}/wishlist", {}, wish)], wish
    )


@kind(1, "wishlist")
def wish_for_the_longest_warranty(draft: Draft) -> Job:
    noun, ids, products = _of_a_kind(draft)
    id = draft.best(ids, lambda id: products[id]["warranty"])
    return _wishing(draft, "wish_warranty", {"noun": noun}, id, noun, [draft.to_product(each, q=noun) for each in ids])


@kind(1, "wishlist")
def find_the_lightest(draft: Draft) -> Job:
    noun, ids, products = _of_a_kind(draft)
    id = draft.best(ids, lambda id: -products[id]["weight"])
    answer, looks = (
        Answer("name", products[id]["name"], [each["name"] for each in products.values()]),
        [draft.to_product(each, q=noun) for each in ids],
    )
    return draft.job(
        "lightest",
        {"noun": noun},
        looks,
        answer=answer,
        evidence=[f"product {id}"],
        follow_up=_wishing(draft, "wish_that", {}, id, noun),
    )


@kind(0, "addresses cart")
def add_an_address(draft: Draft) -> Job:
    address = draw_address(draft.rng, draft.pick(["Parents", "Workshop", "Beach house", "Gym"]))
    effect = Effect("addresses", None, address)
    fields = address | {"zip": draft.detail("zip", address["zip"], " {}")}
    return draft.job(
        "add_address", fields, [Leg(SHOP, [Hop("/addresses")]).sending("/addresses", address, effect)], effect
    )


@kind(0, "products")
def count_products(draft: Draft) -> Job:
    query = {"category": draft.pick(CATEGORIES), "max_price": str(draft.rng.integer(4, 14) * 10)}
    answer = Answer("number", str(len(products_for(draft.store, query))), beside=[query["max_price"]])
    return draft.job("count_products", query, draft.product_pages(**query), answer=answer, evidence=["products"])


@kind(1, "reviews")
def count_poor_reviews(draft: Draft) -> Job:
    id, product = draft.where("products", lambda each: len(each["stars"]) > 8)
    path, most = f"/products/{id}/reviews", draft.rng.integer(2, 3)
    legs = draft.pages(draft.to_product(id).then(path), path, {}, len(product["stars"]))
    answer = Answer("number", str(sum(stars <= most for stars in product["stars"])), beside=[str(most)])
    return draft.job(
        "count_reviews", {"product": product["name"], "most": most}, legs, answer=answer, evidence=["reviews"]
    )


@kind(1, "orders")
def add_up_a_month(draft: Draft) -> Job:
    month = draft.pick(["2024-11", "2024-12", "2024-12", "2025-01", "2025-01", "2025-02", "2025-02"])
    orders = [
        each
        for each in draft.store["orders"].values()
        if each["date"].startswith(month) and each["status"] != "Cancelled"
    ]
    answer = Answer("number", money(sum(total_of(draft.store, each) for each in orders)), beside=[month[:4]])
    return draft.job(
        "spent",
        {"month": f"{MONTHS[int(month[5:]) - 1]} {month[:4]}"},
        draft.order_pages(),
        answer=answer,
        evidence=["orders"],
    )
