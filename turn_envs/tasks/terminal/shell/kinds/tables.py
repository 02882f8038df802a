"""Chores about CSV and JSON. Some fields hold commas and quotes, so splitting on commas goes wrong."""

import csv
import io
import json
import shlex
from collections.abc import Sequence
from typing import Any

from turn_envs.core.answers import Answer
from turn_envs.tasks.terminal.shell.draft import Chore, Draft, Output, kind

_HEADER = ["id", "customer", "region", "amount"]


def _rows(draft: Draft) -> list[list[str]]:
    rng, count = draft.rng, draft.rng.integer(25, 60)
    pairs = zip(rng.shuffled(range(100, 999))[:count], rng.shuffled(range(5, 2_000)), strict=False)
    return [[str(id), draft.word("customers"), draft.word("regions"), str(amount)] for id, amount in pairs]


def _table(draft: Draft, name: str, rows: Sequence[Sequence[str]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return draft.put(f"{draft.folder}/{name}", text.getvalue())


def _python(*lines: str) -> str:
    return "python3 -c " + shlex.quote("\n".join(["import csv, json", *lines]))


def _reading(path: str) -> str:
    return f'header, *rows = csv.reader(open("{path}"))'


def _writing(path: str, rows: str) -> str:
    return f'csv.writer(open("{path}", "w"), lineterminator="\\n").writerows({rows})'


@kind(0)
def add_up_a_region(draft: Draft) -> Chore:
    path = _table(draft, "sales.csv", [_HEADER, *(rows := _rows(draft))])
    region = draft.rng.pick(rows)[2]
    answer = Answer("number", str(sum(int(row[3]) for row in rows if row[2] == region)))
    command = _python(_reading(path), f'print(sum(int(row[3]) for row in rows if row[2] == "{region}"))')
    return draft.chore(command, answer, f"head -5 {path}", region=region)


@kind(0)
def sort_a_table(draft: Draft) -> Chore:
    path, out = _table(draft, "sales.csv", [_HEADER, *(rows := _rows(draft))]), draft.output(".csv")
    command = _python(_reading(path), _writing(out, "[header, *sorted(rows, key=lambda row: -int(row[3]))]"))
    return draft.chore(
        command, {out: Output("csv", [_HEADER, *sorted(rows, key=lambda row: int(row[3]))[::-1]])}, f"head -5 {path}"
    )


@kind(1)
def drop_repeated_rows(draft: Draft) -> Chore:
    rows = _rows(draft)
    repeats = [[row[0], *draft.rng.pick(rows)[1:]] for row in draft.rng.shuffled(rows)[:6]]
    mixed = draft.rng.shuffled(rows + repeats)
    path = _table(draft, "sales.csv", [_HEADER, *mixed])
    firsts = [row for place, row in enumerate(mixed) if all(other[0] != row[0] for other in mixed[:place])]
    command = f"awk -F, '!seen[$1]++' {path} > /tmp/kept && cat /tmp/kept > {path}"
    return draft.chore(command, {path: Output("csv", [_HEADER, *firsts])}, f"head -5 {path}")


@kind(1)
def turn_csv_into_json(draft: Draft) -> Chore:
    path, out = _table(draft, "sales.csv", [_HEADER, *(rows := _rows(draft))]), draft.output(".json")
    records = [
        {"id": int(id), "customer": name, "region": region, "amount": int(amount)} for id, name, region, amount in rows
    ]
    reshaped = 'dict(row, id=int(row["id"]), amount=int(row["amount"]))'
    command = _python(f'json.dump([{reshaped} for row in csv.DictReader(open("{path}"))], open("{out}", "w"))')
    return draft.chore(command, {out: Output("json", records)}, f"head -5 {path}")


@kind(1)
def turn_json_into_csv(draft: Draft) -> Chore:
    rows, out = _rows(draft), draft.output(".csv")
    paid = [place % 3 > 0 for place in draft.rng.shuffled(range(len(rows)))]
    orders = [
        {"id": int(row[0]), "buyer": {"name": row[1], "region": row[2]}, "paid": is_paid}
        for row, is_paid in zip(rows, paid, strict=True)
    ]
    path = draft.put(f"{draft.folder}/orders.json", json.dumps({"orders": orders}, indent=1))
    unpaid = (
        f'[[each["id"], each["buyer"]["name"]] for each in json.load(open("{path}"))["orders"] if not each["paid"]]'
    )
    wanted = [["id", "name"], *(row[:2] for row, is_paid in zip(rows, paid, strict=True) if not is_paid)]
    return draft.chore(
        _python(_writing(out, f'[["id", "name"], *{unpaid}]')), {out: Output("csv", wanted)}, f"head -12 {path}"
    )


@kind(2)
def join_two_tables(draft: Draft) -> Chore:
    path, out = _table(draft, "sales.csv", [_HEADER, *(rows := _rows(draft))]), draft.output(".csv")
    managers = {region: draft.word("users") for region in draft.rng.shuffled(sorted({row[2] for row in rows}))[1:]}
    other = _table(draft, "regions.csv", [["region", "manager"], *managers.items()])
    joined = '[[*header, "manager"], *([*row, managers.get(row[2], "")] for row in rows)]'
    command = _python(_reading(path), f'managers = dict(csv.reader(open("{other}")))', _writing(out, joined))
    wanted = [[*_HEADER, "manager"], *([*row, managers.get(row[2], "")] for row in rows)]
    return draft.chore(command, {out: Output("csv", wanted)}, f"head -4 {path} {other}")


@kind(0)
def change_a_setting(draft: Draft) -> Chore:
    rng, keys = draft.rng, ("port", "timeout", "workers")
    settings: dict[str, Any] = {
        name: {key: rng.integer(10, 99) for key in keys} for name in ("api", "cache", "database")
    }
    path = draft.put(f"{draft.folder}/settings.json", json.dumps(settings, indent=2) + "\n")
    section, key, value = rng.pick(list(settings)), rng.pick(keys), rng.integer(100, 9_000)
    settings[section][key] = value
    draft.detail("value", value, " to {}", "")
    edit = f'settings = json.load(open("{path}"))', f'settings["{section}"]["{key}"] = {value}'
    command = _python(*edit, f'json.dump(settings, open("{path}", "w"), indent=2)')
    return draft.chore(command, {path: Output("json", settings)}, f"cat {path}", section=section, key=key)
