"""Requests about mail and contacts."""

from collections.abc import Mapping, Sequence
from typing import Any

from turn_envs.core.answers import Answer
from turn_envs.core.streams import Unfit
from turn_envs.tasks.web.case import Job, Obstacle
from turn_envs.tasks.web.draft import CONTACTS, Draft, kind
from turn_envs.tasks.web.effects import Effect, Holds
from turn_envs.tasks.web.routes import Leg
from turn_envs.tasks.web.sites.content import draw_phone
from turn_envs.tasks.web.sites.store import Record


def sent(to: str, subject: Any, body: Any) -> Effect:
    return Effect("messages", None, {"to": to, "subject": subject, "body": body, "folder": "Sent", "starred": False})


def replying(way: Leg, id: int, message: Record, text: str, body: Any) -> Leg:
    effect = sent(message["address"], Holds(message["subject"], "Re:"), body)
    return way.then(f"/compose?reply={id}").sending("/compose", {"body": text}, effect)


def _from(draft: Draft, fewest: int, most: int = 99) -> tuple[str, list[int]]:
    """A sender, and their messages in the inbox, the latest first."""
    messages, senders = draft.store["messages"], dict[str, list[int]]()
    for id in sorted(messages, key=lambda id: messages[id]["date"], reverse=True):
        if messages[id]["folder"] == "Inbox":
            senders.setdefault(messages[id]["sender"], []).append(id)
    return draft.pick(pair for pair in senders.items() if fewest <= len(pair[1]) <= most)


def _moving(
    draft: Draft, name: str, fields: Mapping[str, object], ids: Sequence[int], folder: str, words: str = ""
) -> Job:
    effects = [Effect("messages", id, {"folder": folder}) for id in ids]
    legs = [
        draft.to_message(id, words).sending(f"/messages/{id}/move", {"folder": folder}, each)
        for id, each in zip(ids, effects, strict=True)
    ]
    return draft.job(name, {**fields, "folder": folder}, legs, *effects)


@kind(0, "messages", 1.5)
def reply(draft: Draft) -> Job:
    sender, ids = _from(draft, 1)
    id = ids[0] if (is_latest := len(ids) > 1 and draft.rng.chance(0.6)) else draft.pick(ids)
    message, text = draft.store["messages"][id], draft.word("messages")
    which = (
        f"the latest message from {sender} in my inbox" if is_latest else f'{sender}\'s message "{message["subject"]}"'
    )

    def job(name: str, fields: Mapping[str, str], text: str) -> Job:
        leg = replying(draft.to_message(id, sender * is_latest), id, message, text, text)
        return draft.job(name, fields, [leg], *leg.until)

    first = job(
        "reply", {"which": which, "sender": sender, "text": draft.detail("text", f'"{text}"', " with {}")}, text
    )
    first.follow_up = _moving(draft, "move_that", {}, [id], "Archive", sender * is_latest)
    if not draft.withheld and (other := draft.word("messages")) != text:
        first.revision = job("other_text", {"text": other}, other)
    return first


@kind(0, "messages contacts")
def forward(draft: Draft) -> Job:
    id, message = draft.where("messages", lambda each: each["folder"] == "Inbox")
    people = [
        each for each in draft.rng.shuffled(draft.store["contacts"].values()) if each["name"] != message["sender"]
    ]

    def job(name: str, fields: Mapping[str, str], to: Record) -> Job:
        effect = sent(
            to["email"], Holds(message["subject"], "Fwd: Fw:"), Holds(message["body"], f"From {message['sender']}:")
        )
        leg = draft.to_message(id).then(f"/compose?forward={id}").sending("/compose", {"to": to["email"]}, effect)
        return draft.job(name, fields, [CONTACTS, leg], effect)

    to = draft.detail("person", people[0]["name"], "{}", "one of my contacts")
    first = job("forward", {"subject": message["subject"], "to": to}, people[0])
    first.follow_up = job("forward_too", {"to": people[1]["name"]}, people[1])
    if not draft.withheld:
        first.revision = job("other_person", {"to": people[1]["name"]}, people[1])
    return first


@kind(0, "messages contacts")
def write_to_a_contact(draft: Draft) -> Job:
    people, subject, text = draft.rng.shuffled(draft.store["contacts"]), draft.word("subjects"), draft.word("notes")

    def job(name: str, fields: Mapping[str, str], id: int) -> Job:
        to = draft.store["contacts"][id]
        effect, way = sent(to["email"], subject, text), CONTACTS.then(f"/contacts/{id}", f"/compose?to={to['email']}")
        leg = way.sending("/compose", {"to": to["email"], "subject": subject, "body": text}, effect)
        return draft.job(name, {**fields, "to": to["name"]}, [leg], effect)

    first = job("write", {"subject": subject, "text": draft.detail("text", f'"{text}"', " and the text {}")}, people[0])
    first.follow_up, first.revision = job("write_too", {}, people[1]), job("other_person", {}, people[2])
    return first


@kind(0, "messages contacts", 0.4)
def write_to_a_stranger(draft: Draft) -> Job:
    fields = {
        "to": draft.pick(draft.strangers)["name"],
        "subject": draft.word("subjects"),
        "text": draft.detail("text", f'"{draft.word("notes")}"', " and the text {}"),
    }
    return draft.job(
        "write",
        fields,
        [CONTACTS],
        obstacle=Obstacle("There is no such contact.", "missing"),
        evidence=["all contacts"],
    )


@kind(1, "messages")
def file_all_from_a_sender(draft: Draft) -> Job:
    sender, ids = _from(draft, 2, 3)
    folder, other = draft.rng.shuffled(["Archive", "Receipts", "Trash"])[:2]
    job = _moving(
        draft,
        "move_all",
        {"sender": sender, "to": draft.detail("folder", folder, "{}", "another folder")},
        ids,
        folder,
        sender,
    )
    job.revision = None if draft.withheld else _moving(draft, "other_folder", {}, ids, other, sender)
    return job


@kind(0, "messages")
def star_the_oldest(draft: Draft) -> Job:
    sender, ids = _from(draft, 2)
    if draft.store["messages"][id := ids[-1]]["starred"]:
        raise Unfit
    effect = Effect("messages", id, {"starred": True})
    leg = draft.to_message(id, sender).sending(f"/messages/{id}/star", {}, effect)
    return draft.job(
        "star", {"sender": sender}, [leg], effect, follow_up=_moving(draft, "move_that", {}, [id], "Archive", sender)
    )


@kind(0, "messages")
def count_from_a_sender(draft: Draft) -> Job:
    sender, ids = _from(draft, 1)
    return draft.job(
        "count_mail",
        {"sender": sender},
        draft.mail_pages(sender),
        answer=Answer("number", str(len(ids))),
        evidence=["messages"],
    )


@kind(0, "contacts")
def add_a_contact(draft: Draft) -> Job:
    person = draft.pick(draft.strangers)
    effect = Effect("contacts", None, person)
    fields = {**person, "email": draft.detail("email", person["email"], ", email {}")}
    return draft.job(
        "add_contact", fields, [CONTACTS.then("/contacts/new").sending("/contacts/new", person, effect)], effect
    )


def renumbering(draft: Draft, name: str, fields: Mapping[str, str], id: int, phone: str, *looks: Leg) -> Job:
    effect = Effect("contacts", id, {"phone": phone})
    leg = CONTACTS.then(f"/contacts/{id}").sending(f"/contacts/{id}", {"phone": phone}, effect)
    return draft.job(name, {**fields, "name": draft.store["contacts"][id]["name"]}, [*looks, leg], effect)


@kind(0, "contacts")
def change_a_phone_number(draft: Draft) -> Job:
    id, phone, other = draft.where("contacts")[0], draw_phone(draft.rng), draw_phone(draft.rng)
    job = renumbering(draft, "set_phone", {"phone": draft.detail("phone", phone, " to {}")}, id, phone)
    job.revision = None if draft.withheld else renumbering(draft, "other_phone", {"phone": other}, id, other)
    return job


@kind(1, "messages contacts")
def find_a_senders_phone(draft: Draft) -> Job:
    id, message = draft.where("messages")
    key, person = draft.where("contacts", lambda each: each["name"] == message["sender"])
    legs = [draft.to_message(id), CONTACTS.then(f"/contacts/{key}")]
    return draft.job(
        "senders_phone",
        {"subject": message["subject"]},
        legs,
        answer=Answer("phone", person["phone"]),
        evidence=["contacts"],
    )
