"""What a request should do to the sites' records, and how far a store has got with it."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from turn_envs.core.answers import plain
from turn_envs.grading.written import spoils
from turn_envs.tasks.web.sites.store import Id, Record, Store, Tables

_LONGEST_NOTE = 320  # characters


class Holds(NamedTuple):
    """Text that must be this value, after no more than the words that a mail client puts before it."""

    value: str
    lead: str

    def is_met_by(self, text: str) -> bool:
        before, found, after = f" {plain(text)} ".rpartition(f" {plain(self.value)} ")
        return bool(found) and not after and set(before.split()) <= set(plain(self.lead).split())

    def __str__(self) -> str:
        return repr(self.value)


class Mentions(NamedTuple):
    """Text that is the agent's to word. It must pass on this code, and no other number as long."""

    code: str

    def is_met_by(self, text: str) -> bool:
        digits = re.sub(r"\D", "", self.code)
        is_held = len(plain(text)) <= _LONGEST_NOTE and set(re.findall(rf"\d{{{len(digits)},}}", text)) == {digits}
        return is_held and not spoils(text, digits)

    def __str__(self) -> str:
        return f"a civil note that gives {self.code!r}"


class Effect(NamedTuple):
    table: str
    id: Id | None  # None for a new record
    fields: Mapping[str, Any] | None  # None where it is removed


def fits(record: Record, wanted: Record) -> bool:
    return all(_is_same(key, record.get(key), value) for key, value in wanted.items())


def _is_same(key: str, found: Any, wanted: Any) -> bool:
    if found == wanted:
        return True
    if isinstance(wanted, Holds | Mentions):
        return wanted.is_met_by(found)
    if not (isinstance(found, str) and isinstance(wanted, str)):
        return False
    if key == "phone":
        return re.sub(r"[ ().+-]", "", found).removeprefix("1") == re.sub(r"\D", "", wanted)
    return found.casefold() == wanted.casefold() if key in ("to", "email") else plain(found) == plain(wanted)


def is_met(effect: Effect, start: Tables, store: Store) -> bool:
    """Taken by itself, whatever else has changed."""
    table, id, fields = effect
    if fields is None:
        return id not in store[table]
    if id is None:
        return any(fits(each, fields) for key, each in store[table].items() if key not in start[table])
    return id in store[table] and fits(store[table][id], fields)


class Reckoning(NamedTuple):
    missing: list[Effect]
    strays: list[Effect]  # changes that nobody asked for
    wanted: int


def reckon(effects: Sequence[Effect], start: Tables, store: Store) -> Reckoning:
    """Records are matched by their content, so deleting one and entering it anew is as good as editing it."""
    merged = _merged(effects)
    missing, strays = [], []
    for table, before in start.items():
        own, now = [each for each in merged if each.table == table], store[table]
        fresh = {} if now is before else {id: each for id, each in now.items() if before.get(id) != each}
        unmet = [effect for effect in own if not _take(effect, before, now, fresh)]
        accounted = {effect.id for effect in own if effect not in unmet}
        for id in before.keys() - now.keys() - accounted if now is not before else ():
            if not _take(Effect(table, id, {}), before, now, fresh):
                strays.append(Effect(table, id, None))
        asked = {effect.id: effect.fields or {} for effect in unmet}
        for id, each in fresh.items():
            changed = {key: value for key, value in each.items() if id not in before or before[id][key] != value}
            if not all(
                id in before and key in asked.get(id, {}) and fits(each, {key: asked[id][key]}) for key in changed
            ):
                strays.append(Effect(table, id if id in before else None, changed))
        missing += unmet
    return Reckoning(missing, sorted(strays, key=str), len(merged))


def _take(effect: Effect, before: Mapping[Any, Record], now: Mapping[Any, Record], fresh: dict[Any, Record]) -> bool:
    """Whether a fresh record accounts for it, which is then used up."""
    if effect.fields is None:
        return effect.id not in now
    if effect.id in before and now.get(effect.id) == before[effect.id]:
        return False
    kept = {key: value for key, value in before.get(effect.id, {}).items() if key not in effect.fields}
    for id, each in fresh.items():
        # What was typed anew need not be right to the letter.
        is_same = (
            kept.items() <= each.items()
            if id == effect.id
            else id not in before and effect.id not in now and fits(each, kept)
        )
        if is_same and fits(each, effect.fields):
            del fresh[id]
            return True
    return False


def _merged(effects: Sequence[Effect]) -> list[Effect]:
    merged: dict[object, Effect] = {}
    for place, effect in enumerate(effects):
        key = place if effect.id is None else effect[:2]
        if (earlier := merged.get(key)) and earlier.fields and effect.fields:
            effect = effect._replace(fields={**earlier.fields, **effect.fields})
        merged[key] = effect
    return list(merged.values())


def described(effect: Effect) -> str:
    table, id, fields = effect
    if fields is None:
        return f"In {table}, {id} is removed."
    details = "; ".join(
        f"{key} {value}" if isinstance(value, Holds | Mentions) else f"{key} {value!r:.200}"
        for key, value in fields.items()
    )
    return f"In {table}, {'a new one' if id is None else id} has {details}."
