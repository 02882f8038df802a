"""The mail client, with its contacts and calendar."""

import re
from collections.abc import Callable
from datetime import date, timedelta

from flask import Response, abort, request

from turn_envs.tasks.web.sites.app import Site, current, read, record, see_other, shown_day
from turn_envs.tasks.web.sites.blocks import Facts, Field, Form, Link, Links, Listing, Text, same, url
from turn_envs.tasks.web.sites.store import MAIL, ME, MY_ADDRESS, TODAY, Record, Store, holds_words

FOLDERS = ("Inbox", "Archive", "Receipts", "Sent", "Trash")
_ADDRESS = re.compile(r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")
_LENGTHS = {"": "Choose one"} | {str(minutes): f"{minutes} minutes" for minutes in (15, 30, 45, 60, 90, 120)}

mail = Site(
    MAIL,
    lambda labels: [
        Link(labels["compose"], "/compose"),
        *(Link(name, f"/folders/{name}") for name in FOLDERS),
        *(Link(labels[name], f"/{name}") for name in ("contacts", "calendar")),
    ],
)


def messages_for(store: Store, folder: str = "", query: str = "") -> list[int]:
    """The newest first."""
    messages = store["messages"]
    ids = [
        id
        for id, each in messages.items()
        if folder in ("", each["folder"])
        and (
            not query
            or holds_words(" ".join(each[key] for key in ("sender", "address", "to", "subject", "body")), query)
        )
    ]
    return sorted(ids, key=lambda id: (messages[id]["date"], id), reverse=True)


def _messages(title: str, folder: str, query: str) -> Response:
    store = current()
    store.show("messages")

    def row(id: int) -> list[str | Link]:
        each = store["messages"][id]
        other = each["to"] if folder == "Sent" else each["sender"]
        last = ("Yes" if each["starred"] else "") if folder else each["folder"]
        return [Link(each["subject"], f"/messages/{id}"), other, each["date"], last]

    search = Form("/search", store.look.labels["search"], [Field("q", "Search all mail", "search", query)], "get")
    columns = ["Subject", "To" if folder == "Sent" else "From", "Date", "Starred" if folder else "Folder"]
    return mail.listing(title, search, columns, messages_for(store, folder, query), row)


@mail.get("/")
def home() -> Response:
    return see_other("/folders/Inbox")


@mail.get("/folders/<name>")
def folder(name: str) -> Response:
    return _messages(name.title(), name.title(), "") if name.title() in FOLDERS else abort(404)


@mail.get("/search")
def search() -> Response:
    return _messages("Search results", "", request.args.get("q", ""))


def _move_form(id: int) -> Form:
    each = record("messages", id)
    folders = [name for name in FOLDERS if name != "Sent" or each["sender"] == ME]
    return Form(
        f"/messages/{id}/move", "Move", [Field("folder", "Folder", "select", each["folder"], same(folders), True)]
    )


@mail.get("/messages/<int:id>")
def message(id: int) -> Response:
    each = record("messages", id)
    current().show("messages")
    facts = Facts({"From": f"{each['sender']} <{each['address']}>", "To": each["to"], "Date": shown_day(each["date"])})
    links = Links([Link("Reply", url("/compose", {"reply": id})), Link("Forward", url("/compose", {"forward": id}))])
    star = Form(f"/messages/{id}/star", "Remove star" if each["starred"] else "Add star")
    return mail.page(each["subject"], facts, *map(Text, each["body"].split("\n")), links, star, _move_form(id))


@mail.post("/messages/<int:id>/star")
def star(id: int) -> Response:
    is_starred = not record("messages", id)["starred"]
    current().edit("messages", id, starred=is_starred)
    return see_other(f"/messages/{id}", "Starred." if is_starred else "The star was removed.")


@mail.post("/messages/<int:id>/move")
def move(id: int) -> Response:
    values = read(_move_form(id))
    current().edit("messages", id, **values)
    return see_other(f"/messages/{id}", f"Moved to {values['folder']}.")


@mail.route("/compose", methods=["GET", "POST"])
def compose() -> Response:
    store, draft = current(), {"to": request.args.get("to", ""), "subject": "", "body": ""}
    if earlier := store["messages"].get(request.args.get("reply", type=int)):
        draft |= {"to": earlier["address"], "subject": f"Re: {earlier['subject']}"}
    elif earlier := store["messages"].get(request.args.get("forward", type=int)):
        draft |= {"subject": f"Fwd: {earlier['subject']}", "body": f"From {earlier['sender']}:\n{earlier['body']}"}
    draft |= request.form.to_dict()
    fields = [
        Field("to", "To", value=draft["to"], required=True),
        Field("subject", "Subject", value=draft["subject"], required=True),
        Field("body", "Message", "textarea", draft["body"], required=True),
    ]
    form, error = Form("/compose", store.look.labels["send"], fields), ""
    if request.method == "POST":
        new = read(form)
        found = [_ADDRESS.findall(each.lower()) for each in re.split("[,;]", new["to"]) if each.strip()]
        if found and all(found):
            new["to"] = ", ".join(sorted({address for each in found for address in each}))
            store.add("messages", **new, folder="Sent", sender=ME, address=MY_ADDRESS, date=str(TODAY), starred=False)
            return see_other("/folders/Sent", "Your message has been sent.")
        error = "To takes email addresses, with commas between them."
    return mail.page(store.look.labels["compose"], form, error=error)


@mail.get("/contacts")
def contacts() -> Response:
    store = current()
    store.show("contacts", "all contacts")
    people = sorted(store["contacts"].items(), key=lambda pair: pair[1]["name"])
    rows = Listing(
        ["Name", "Email", "Company"],
        [[Link(each["name"], f"/contacts/{id}"), each["email"], each["company"]] for id, each in people],
    )
    return mail.page(
        store.look.labels["contacts"], Links([Link(store.look.labels["new_contact"], "/contacts/new")]), rows
    )


def _contact_fields(each: Record) -> list[Field]:
    return [
        Field("name", "Name", value=each.get("name", ""), required=True),
        Field("email", "Email", "email", each.get("email", ""), required=True),
        Field("phone", "Phone", "tel", each.get("phone", "")),
        Field("company", "Company", value=each.get("company", "")),
    ]


def _event_fields(each: Record) -> list[Field]:
    return [
        Field("title", "Title", value=each.get("title", ""), required=True),
        Field("date", "Date", "date", each.get("date", ""), required=True),
        Field("start", "Start", "time", each.get("start", ""), required=True),
        Field("minutes", "Length", "select", each.get("minutes", ""), _LENGTHS, True),
        Field("place", current().look.labels["place"], value=each.get("place", "")),
    ]


_FIELDS: dict[str, Callable[[Record], list[Field]]] = {"contacts": _contact_fields, "events": _event_fields}


def monday_of(day: date) -> date:
    return day - timedelta(day.weekday())


def _list_of(table: str, each: Record) -> str:
    return "/contacts" if table == "contacts" else week_url(date.fromisoformat(each["date"]))


def week_url(day: date) -> str:
    return url("/calendar", {"week": monday_of(day) != TODAY and monday_of(day)})


@mail.route("/<any(contacts, events):table>/new", methods=["GET", "POST"])
@mail.route("/<any(contacts, events):table>/<int:id>", methods=["GET", "POST"])
def entry(table: str, id: int | None = None) -> Response:
    store, each = current(), {} if id is None else record(table, id)
    form = Form(request.path, store.look.labels["save"] if each else "Add", _FIELDS[table](each))
    if request.method == "POST":
        store.put(table, id or store.next_id(table), values := read(form))
        return see_other(_list_of(table, values), "Saved.")
    if id is None:
        return mail.page(store.look.labels[f"new_{table[:-1]}"], form)
    store.show(table)
    write = Links([Link("Send a message", url("/compose", {"to": each["email"]}))]) if table == "contacts" else None
    return mail.page(
        each.get("name") or each["title"], write, form, Form(f"{request.path}/delete", f"Delete {table[:-1]}")
    )


@mail.post("/<any(contacts, events):table>/<int:id>/delete")
def delete(table: str, id: int) -> Response:
    address = _list_of(table, record(table, id))
    current().remove(table, id)
    return see_other(address, "Deleted.")


@mail.get("/calendar")
def calendar() -> Response:
    store, day = current(), request.args.get("week", TODAY, date.fromisoformat)
    monday = monday_of(min(max(day, date(1900, 1, 1)), date(9000, 1, 1)))
    store.show("events", f"week of {monday}")
    week = [
        (id, each) for id, each in store["events"].items() if str(monday) <= each["date"] < str(monday + timedelta(7))
    ]
    rows: list[list[str | Link]] = [
        [
            Link(each["title"], f"/events/{id}"),
            shown_day(each["date"]),
            each["start"],
            f"{each['minutes']} minutes",
            each["place"],
        ]
        for id, each in sorted(week, key=lambda pair: (pair[1]["date"], pair[1]["start"]))
    ]
    weeks = [Link(text, week_url(monday + timedelta(days))) for text, days in (("Previous week", -7), ("Next week", 7))]
    links = Links([*weeks, Link(store.look.labels["new_event"], "/events/new")])
    return mail.page(
        f"Week of {shown_day(str(monday))}",
        links,
        Listing(["Event", "Day", "Start", "Length", store.look.labels["place"]], rows),
    )
