"""Filling the sites, from a seed."""

from collections.abc import Sequence
from datetime import timedelta
from itertools import islice
from typing import Any

from turn_envs.core.files import table_beside
from turn_envs.core.streams import Stream
from turn_envs.tasks.web.sites.store import MY_ADDRESS, TODAY, Record, Store, Tables

WORDS: dict[str, Any] = table_beside(__package__, "content.toml")
CATEGORIES = list(WORDS["shop"]["kinds"])
MODELS: list[str] = WORDS["shop"]["models"].split()
SHIPPING = {"Standard": 0, "Express": 800, "Overnight": 1900}
LABELS = ["bug", "design", "docs", "performance", "security"]
PRIORITIES = ["Low", "Normal", "High", "Urgent"]
TITLES = [f"{part} {fault}" for part in WORDS["tracker"]["parts"] for fault in WORDS["tracker"]["faults"]]
_LETTERS = [
    (subject.format(topic), body.format(topic))
    for topic in WORDS["mail"]["topics"]
    for subject, body in WORDS["mail"]["forms"]
]
_PAST = [str(TODAY - timedelta(days)) for days in range(1, 121)]  # the latest first
WORKDAYS = [str(TODAY + timedelta(days)) for days in range(19) if days % 7 < 5]
STARTS = [f"{hour:02}:{minute}" for hour in range(8, 18) for minute in ("00", "30")]


def rating(product: Record) -> float:
    """To one decimal, as it is shown."""
    return float(round(sum(product["stars"]) / len(product["stars"]), 1))


def line_id(line: Record) -> str:
    return f"{line['product']}-{line['color']}-{line['size']}"


def total_of(store: Store, order: Record) -> int:
    goods: int = sum(store["products"][line["product"]]["price"] * line["quantity"] for line in order["lines"])
    percent: int = store["coupons"].get(order["coupon"], {}).get("percent", 0)
    return goods - goods * percent // 100 + SHIPPING[order["shipping"]]


def draw_line(rng: Stream, id: int, product: Record) -> dict[str, Any]:
    color = rng.pick([each for each in product["colors"] if each not in product["sold_out"]])
    return {
        "product": id,
        "color": color,
        "size": rng.pick(product["sizes"] or [""]),
        "quantity": rng.pick([1, 1, 2, 3]),
    }


def draw_phone(rng: Stream) -> str:
    return f"{rng.integer(201, 989)}-555-01{rng.integer(10, 99)}"


def draw_address(rng: Stream, name: str) -> dict[str, str]:
    people = WORDS["people"]
    street = f"{rng.integer(2, 980)} {rng.pick(people['streets'])}"
    return {"name": name, "street": street, "city": rng.pick(people["cities"]), "zip": rng.digits(5)}


def draw_people(rng: Stream) -> list[dict[str, str]]:
    """No two share a first name or a last."""
    words, people = WORDS["people"], []
    for first, last in zip(rng.shuffled(words["first"]), rng.shuffled(words["last"]), strict=True):
        company = rng.pick(words["companies"])
        user = rng.pick([f"{first}.{last}", f"{first[0]}{last}", f"{first}{rng.integer(2, 99)}"])
        people.append(
            {
                "name": f"{first} {last}",
                "email": f"{user}@{company}.example".lower(),
                "phone": draw_phone(rng),
                "company": company,
            }
        )
    return people


def letter(sender: Record, subject: str, body: str, day: str, folder: str = "Inbox") -> dict[str, Any]:
    text = f"Hi Sam,\n{body}\n{sender['name'].split()[0]}"
    header = {"sender": sender["name"], "address": sender["email"], "to": MY_ADDRESS, "subject": subject}
    return header | {"body": text, "date": day, "folder": folder, "starred": False}


def draw_tables(rng: Stream, people: Sequence[Record]) -> Tables:
    return _shop(rng) | _mail(rng, people[:11]) | _tracker(rng, [each["name"] for each in people[7:13]])


def _numbered(records: Sequence[Any], first: int = 1) -> dict[int, Any]:
    return dict(enumerate(records, first))


def _shop(rng: Stream) -> Tables:
    words, models, products = WORDS["shop"], iter(rng.shuffled(MODELS)), []
    for category, kinds in words["kinds"].items():
        for kind, (price, weight) in kinds.items():
            for _ in range(rng.pick([3, 4, 4, 5])):
                colors, liking = sorted(rng.shuffled(words["colors"])[: rng.integer(3, 5)]), 2.5 + 2.5 * rng.random()
                product = {
                    "name": f"{next(models)} {kind}",
                    "kind": kind,
                    "category": category,
                    "brand": rng.pick(words["brands"]),
                }
                product |= {"price": int(price * (0.6 + 0.9 * rng.random())) * 100 + rng.pick([0, 49, 50, 95, 99])}
                product |= {
                    "weight": int(weight * (0.14 + 0.12 * rng.random())) * 5,
                    "warranty": rng.pick([6, 12, 18, 24, 36, 60]),
                }
                product |= {"colors": colors, "sold_out": [rng.pick(colors)] * rng.chance(0.5)}
                product |= {"sizes": ["S", "M", "L", "XL"] * (category == "Clothing")}
                product |= {
                    "stars": [min(max(round(liking + 4 * rng.random() - 2), 1), 5) for _ in range(rng.integer(4, 16))]
                }
                products.append(product)
    catalogue = _numbered(rng.shuffled(products), rng.integer(100, 800))
    cards = [{"name": f"{name} ending in {rng.digits(4)}"} for name in rng.shuffled(["Visa", "Mastercard", "Amex"])]
    addresses = [draw_address(rng, name) for name in ["Home", *rng.shuffled(["Office", "Cabin", "Studio"])]]
    bought, orders = iter(rng.shuffled(catalogue)), []
    days = [*sorted(rng.shuffled(_PAST[12:92])[: rng.integer(8, 12)]), *sorted(rng.shuffled(_PAST[:9])[:4])]
    recent = rng.shuffled(["Processing", "Processing", "Shipped", "Shipped"])
    for day in days:
        status = recent.pop() if day >= _PAST[8] else rng.pick(["Delivered"] * 4 + ["Cancelled"])
        lines = [draw_line(rng, id, catalogue[id]) for id in islice(bought, rng.pick([1, 1, 2]))]
        order = {
            "address": rng.pick(addresses)["name"],
            "shipping": rng.pick(list(SHIPPING)),
            "card": rng.pick(cards)["name"],
        }
        tracking = f"TK{rng.digits(8)}" * (status in ("Shipped", "Delivered"))
        orders.append(order | {"coupon": "", "lines": lines, "date": day, "status": status, "tracking": tracking})
    wished = {id: {"product": id} for id in rng.shuffled(catalogue)[:2]}
    tables: Tables = {"products": catalogue, "orders": _numbered(orders, rng.integer(2000, 9000)), "wishlist": wished}
    return tables | {
        "addresses": _numbered(addresses),
        "cards": _numbered(cards),
        "cart": {},
        "reviews": {},
        "coupons": {},
    }


def _mail(rng: Stream, contacts: Sequence[Record]) -> Tables:
    words, messages = WORDS["mail"], []
    for (subject, body), day in zip(
        rng.shuffled(_LETTERS)[: rng.integer(30, 38)], rng.shuffled(_PAST[3:60]), strict=False
    ):
        sender = contacts[int(rng.random() ** 1.6 * len(contacts))]
        messages.append(
            letter(sender, subject, body, day, "Inbox" if rng.chance(0.7) else "Archive") | {"starred": rng.chance(0.1)}
        )
    events = [
        {
            "title": title,
            "date": rng.pick(WORKDAYS),
            "start": start,
            "minutes": rng.pick(["30", "30", "45", "60", "90"]),
            "place": rng.pick(words["places"]),
        }
        for title, start in zip(rng.shuffled(words["events"]), rng.shuffled(STARTS)[:18], strict=False)
    ]
    return {
        "messages": _numbered(messages, rng.integer(100, 900)),
        "contacts": _numbered(contacts),
        "events": _numbered(events),
    }


def _tracker(rng: Stream, members: Sequence[str]) -> Tables:
    words, issues, comments = WORDS["tracker"], [], []
    projects, first = rng.shuffled(words["projects"])[:3], rng.integer(100, 800)
    for place, title in enumerate(rng.shuffled(TITLES)[: rng.integer(32, 40)]):
        age = 100 - 2 * place
        issue: dict[str, Any] = {"project": rng.pick(projects), "title": title, "body": rng.pick(words["bodies"])}
        issue |= {"assignee": rng.pick([*members, "", ""]), "priority": rng.pick([*PRIORITIES, "Normal"])}
        issue |= {
            "labels": sorted(rng.shuffled(LABELS)[: rng.pick([0, 1, 1, 2])]),
            "state": "Open" if rng.chance(0.7) else "Closed",
        }
        issues.append(
            issue | {"author": rng.pick(members), "date": _PAST[age], "due": rng.pick(WORKDAYS[1:]) * rng.chance(0.4)}
        )
        for n in range(rng.pick([0, 1, 2, 3])):
            text = words["comments"][(place + 5 * n) % len(words["comments"])]
            comments.append(
                {"issue": first + place, "author": rng.pick(members), "date": _PAST[age - 3 * n - 1], "text": text}
            )
    tables: Tables = {"issues": _numbered(issues, first), "comments": _numbered(comments)}
    tables["projects"] = _numbered([{"name": name, "about": words["projects"][name]} for name in projects])
    return tables | {"members": _numbered([{"name": name} for name in sorted(members)])}
