"""What a request should do to the sites' records, and how far a store has got with it."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from turn_envs.tasks.web.sites.store import Id, Record, Store, Tables


class Holds(NamedTuple):
    """Text that is the agent's to word. It must hold this value and, given a `shape`, no other of that shape."""

    value: str = ""
    shape: str = ""

    def __str__(self) -> str:
        return f"anything with {self.value!r} in it" if self.value else "anything"


ANYTHING = Holds()


class Effect(NamedTuple):
    table: str
    id: Id | None  # None for a new record
    fields: Mapping[str, Any] | None  # None where it is removed


def plain(text: str) -> str:
    """Case, spacing and punctuation don't count."""
    return " ".join(re.findall(r"[^\W_]+|@", text.casefold().replace("'", "").replace("’", "")))


def fits(record: Record, wanted: Record) -> bool:
    return all(_is_same(key, record.get(key), value) for key, value in wanted.items())


def _is_same(key: str, found: Any, wanted: Any) -> bool:
    if found == wanted:
        return True
    if isinstance(wanted, Holds):
        others = set(re.findall(wanted.shape, found.upper())) - {wanted.value} if wanted.shape else ()
        return not wanted.value or (f" {plain(wanted.value)} " in f" {plain(found)} " and not others)
    if not (isinstance(found, str) and isinstance(wanted, str)):
        return False
    if key == "phone":
        return re.sub(r"\D", "", found).removeprefix("1") == re.sub(r"\D", "", wanted)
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
            changed = {
                key: value for key, value in each.items() if id not in before or not fits(each, {key: before[id][key]})
            }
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
    wanted = {**before.get(effect.id, {}), **effect.fields}
    for id in sorted(fresh, key=lambda id: id != effect.id):
        if (
            (id == effect.id or id not in before)
            and (id == effect.id or effect.id not in now)
            and fits(fresh[id], wanted)
        ):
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
    shown = {key: str(value) if isinstance(value, Holds) else f"{value!r:.200}" for key, value in fields.items()}
    details = "; ".join(f"{key} {text}" for key, text in shown.items() if text != "anything")
    return f"In {table}, {'a new one' if id is None else id} has {details}."
