"""Requests that take something from one place to another. Most plant an older message too, which would mislead."""

from turn_envs.tasks.web.case import Job
from turn_envs.tasks.web.draft import WORDING, Draft, kind, spoken_day, spoken_time
from turn_envs.tasks.web.effects import Mentions
from turn_envs.tasks.web.kinds.mailing import renumbering, replying
from turn_envs.tasks.web.kinds.scheduling import booking, new_event
from turn_envs.tasks.web.kinds.shopping import purchase, variant
from turn_envs.tasks.web.kinds.tracking import filing, names, new_title
from turn_envs.tasks.web.routes import Leg
from turn_envs.tasks.web.sites.content import STARTS, draw_line, draw_phone
from turn_envs.tasks.web.sites.store import SHOP, Record


def _write(draft: Draft, sender: Record, name: str, days_ago: int, **fields: object) -> int:
    subject, body = (text.format(**fields) for text in WORDING["letters"][name])
    return draft.plant(sender, subject, body, days_ago)


def _reading(draft: Draft, words: str, *ids: int) -> list[Leg]:
    return [draft.to_message(id, words) for id in ids]


@kind(1, "messages issues")
def file_a_reported_error(draft: Draft) -> Job:
    sender, title, project = draft.where("contacts")[1], new_title(draft), draft.pick(names(draft, "projects"))
    old, code = (f"E-{draft.rng.digits(6)}" for _ in range(2))
    _write(draft, draft.other(draft.store["contacts"].values(), sender), "error", 3, code=old)
    looks = _reading(draft, "error", _write(draft, sender, "error", draft.rng.integer(1, 2), code=code))
    fields = {"name": sender["name"], "title": title, "project": draft.detail("project", project, " in {}")}
    return filing(
        draft,
        "file_error",
        fields,
        {"project": project, "title": title, "body": f"Error code {code}"},
        *looks,
        body=Mentions(code),
    )


@kind(1, "messages orders")
def send_a_tracking_number(draft: Draft) -> Job:
    (order_id, order), sender = draft.where("orders", lambda each: each["tracking"]), draft.where("contacts")[1]
    id = _write(draft, sender, "tracking", 1, product=draft.store["products"][order["lines"][0]["product"]]["name"])
    way, number = draft.to_message(id, "tracking"), order["tracking"]
    leg = replying(way, id, draft.store["messages"][id], f"The tracking number is {number}.", Mentions(number))
    return draft.job("send_tracking", {"name": sender["name"]}, [way, draft.to_order(order_id), leg], *leg.until)


@kind(1, "messages events")
def schedule_what_was_proposed(draft: Draft) -> Job:
    sender, event = draft.where("contacts")[1], new_event(draft)
    said = event | {"day": spoken_day(event["date"]), "time": spoken_time(event["start"])}
    is_corrected = draft.rng.chance(0.5)
    first = said | {"time": spoken_time(draft.other(STARTS, event["start"]))} if is_corrected else said
    ids = [_write(draft, sender, "invitation", 3, **first)]
    ids += [_write(draft, sender, "correction", 1, **said)] if is_corrected else []
    return booking(draft, "schedule_proposed", {"name": sender["name"]}, event, *_reading(draft, event["title"], *ids))


@kind(1, "messages cart orders")
def buy_with_a_coupon(draft: Draft) -> Job:
    (id, product), shop = (
        draft.where("products"),
        {"name": draft.store.look.labels[SHOP], "email": "offers@shop.example"},
    )
    percents = draft.rng.shuffled([5, 10, 15, 20])[:2]
    codes = [f"{word}{draft.rng.digits(3)}" for word in draft.rng.shuffled(["SPRING", "THANKS", "HELLO"])[:2]]
    ids = []
    for days_ago, (code, percent) in enumerate(zip(codes, percents, strict=True), 1):
        draft.store.put("coupons", code, {"percent": percent})
        ids.append(
            _write(draft, shop, "offer" if days_ago == 1 else "earlier_offer", days_ago, code=code, percent=percent)
        )
    line, code = draw_line(draft.rng, id, product) | {"quantity": 1}, codes[percents.index(max(percents))]
    fields = {"name": product["name"], "variant": variant(draft, line)}
    return purchase(
        draft, "buy_coupon", fields, _reading(draft, "code", *ids), draft.to_product(id), line, {"coupon": code}
    )


@kind(1, "messages cart orders")
def buy_what_was_asked_for(draft: Draft) -> Job:
    (id, product), sender = draft.where("products"), draft.where("contacts")[1]
    line, address = draw_line(draft.rng, id, product), draft.where("addresses")[1]["name"]
    size = f", size {line['size']}" * bool(line["size"])
    said = {
        "product": product["name"],
        "color": line["color"].lower(),
        "size": size,
        "count": line["quantity"],
        "address": address,
    }
    looks = _reading(draft, sender["name"], _write(draft, sender, "wanted", 1, **said))
    return purchase(
        draft, "buy_wanted", {"name": sender["name"]}, looks, draft.to_product(id), line, {"address": address}
    )


@kind(1, "issues events")
def block_time_for_a_deadline(draft: Draft) -> Job:
    id, issue = draft.where("issues", lambda each: each["due"] and each["state"] == "Open")
    event = {"title": "Deadline", "date": issue["due"], "start": draft.pick(STARTS), "minutes": "30", "place": ""}
    fields = {"issue": issue["title"], "time": draft.detail("time", spoken_time(event["start"]), " at {}")}
    return booking(draft, "schedule_deadline", fields, event, draft.to_issue(id))


@kind(1, "messages contacts")
def note_a_new_number(draft: Draft) -> Job:
    (id, sender), phone = draft.where("contacts"), draw_phone(draft.rng)
    message = _write(draft, sender, "number", 2, phone=phone, desk=draw_phone(draft.rng))
    return renumbering(draft, "phone_from_mail", {}, id, phone, *_reading(draft, "number", message))
