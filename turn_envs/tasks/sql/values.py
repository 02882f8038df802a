"""The values that a column usually holds, and those that matter to a request. A date is a place in `DAYS`."""

import operator
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date, timedelta
from functools import cache
from typing import Any

from msgspec import Struct

from turn_envs.core.files import table_beside
from turn_envs.tasks.sql.schema import Column, Schema

DAYS = [(date(2015, 1, 1) + timedelta(offset)).isoformat() for offset in range(11 * 366)]
_PLACE = {day: place for place, day in enumerate(DAYS)}
_MOST_DAYS_LATER = 20
_SAMPLE = 24  # of a column's usual values
_VALUE = r"'[^']*'|\d+"
_COMPARISON = re.compile(rf"(\w+\.\w+) ([<>=]{{1,2}}|IN|NOT IN|BETWEEN) \(?((?:{_VALUE})(?:(?:, | AND )(?:{_VALUE}))*)")
_LESS_ANY = re.compile(r"\((\w+\.\w+) - COALESCE\([\w.]+, 0\)\)")  # its first column, where the second is NULL
_TESTS: dict[str, Callable[..., bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "BETWEEN": lambda value, low, high: low <= value <= high,
    **dict.fromkeys(("=", "IN"), lambda value, *others: value in others),
    **dict.fromkeys(("<>", "NOT IN"), lambda value, *others: value not in others),
}


class Marks(Struct):
    edges: list[Any] = []  # each value that the column is compared with and, for a number or a date, its neighbours
    passing: list[Any] = []
    wants_null: bool = False


Landmarks = Mapping[str, Marks]  # by a column's SQL name


def landmarks_in(schema: Schema, statements: Iterable[str]) -> Landmarks:
    found: dict[str, Marks] = defaultdict(Marks)
    text = _LESS_ANY.sub(r"\1", " ".join(statements))
    for name in re.findall(r"(\w+\.\w+) IS NULL(?!\))", text):
        found[name].wants_null = True
    for name, sign, literals in dict.fromkeys(_COMPARISON.findall(text)):
        column = schema.by_sql.get(name)
        if column is None or column.kind == "ref":
            continue
        values: list[Any] = [each[1:-1] if each[0] == "'" else int(each) for each in re.findall(_VALUE, literals)]
        if column.kind == "date":
            values = [_PLACE[value] for value in values]
        edges = (
            values if column.kind == "choice" else [max(each + step, 0) for each in values for step in (-1, 0, 0, 1)]
        )
        usual = usual_values(schema.tables[column.table].columns[column.after] if column.after else column)
        found[name].edges += edges
        found[name].passing += [each for each in usual[:: len(usual) // _SAMPLE + 1] if _TESTS[sign](each, *values)]
    return dict(found)


@cache
def usual_values(column: Column) -> Sequence[Any]:
    """For a date that follows another, the days between them."""
    if column.names == "people":
        names = table_beside(__package__, "text.toml")["people"]
        return [f"{first} {last}" for first in names["first"] for last in names["last"]]
    if column.dates:
        return range(_PLACE[f"{column.dates[0]}-01-01"], _PLACE[f"{column.dates[1]}-12-31"] + 1)
    return range(_MOST_DAYS_LATER + 1) if column.after else column.names or list(column.words) or column.amounts
