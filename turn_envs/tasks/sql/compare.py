"""Whether two results, or two states of a database, are the same."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from turn_envs.core.lists import counted
from turn_envs.tasks.sql.engines.base import Outcome, Row, State, TableState


class Stretch(NamedTuple):
    """The next `length` rows of a right result are any of these, in any order."""

    length: int
    rows: Sequence[Row]


def stretches_of(rows: Sequence[Row], is_ordered: bool) -> list[Stretch]:
    return [Stretch(1, [row]) for row in rows] if is_ordered else [Stretch(len(rows), rows)]


def result_fault(gold: Outcome, got: Outcome, is_ordered: bool) -> str:
    """Or "". The names and the order of columns are free."""
    if len(got.columns) != len(gold.columns):
        return f"it has {counted(len(got.columns), 'column')}, and should have {len(gold.columns)}"
    if got.is_cut or len(got.rows) != len(gold.rows):
        has = "more rows" if got.is_cut else counted(len(got.rows), "row")
        return f"it has {has}, and should have {len(gold.rows)}"
    if got.rows == gold.rows or fits(got.rows, stretches_of(gold.rows, is_ordered)):
        return ""
    is_shuffled = is_ordered and fits(got.rows, stretches_of(gold.rows, False))
    return "its rows are in the wrong order" if is_shuffled else "it has other values"


def fits(rows: Sequence[Row], stretches: Sequence[Stretch], *, may_permute: bool = True) -> bool:
    if len(rows) != sum(stretch.length for stretch in stretches):
        return False
    if not rows:
        return True
    same = _nearly_equal([*rows, *(row for stretch in stretches for row in stretch.rows)])
    # Each row starts with its stretch's number, so that one comparison of multisets covers them all.
    places = [place for place, stretch in enumerate(stretches) for _ in range(stretch.length)]
    allowed = [(place, *(same.get(c, c) for c in row)) for place, each in enumerate(stretches) for row in each.rows]
    columns = [tuple(same.get(cell, cell) for cell in column) for column in zip(*rows, strict=True)]

    def holds(chosen: list[Row]) -> bool:
        return Counter(zip(places, *chosen, strict=True)) <= Counter(row[: len(chosen) + 1] for row in allowed)

    def completes(chosen: list[Row], left: Counter[Row]) -> bool:
        tries = (column for column in left if holds([*chosen, column]))
        return not left or any(completes([*chosen, column], left - Counter([column])) for column in tries)

    return holds(columns) or (may_permute and completes([], Counter(columns)))


def _nearly_equal(rows: Sequence[Row]) -> dict[Any, Any]:
    """For each number that agrees to 1e-9 with a lower one, that one. Two integers must be equal."""
    cells = {cell for row in rows for cell in row}
    numbers = sorted(cell for cell in cells if type(cell) in (int, float) and cell == cell)
    floats = {cell for row in rows for cell in row if type(cell) is float}
    same: dict[Any, Any] = {}
    for lower, upper in zip(numbers, numbers[1:], strict=False) if floats else ():  # noqa: RUF007
        if (lower in floats or upper in floats) and math.isclose(lower, upper, rel_tol=1e-9, abs_tol=1e-12):
            same[upper] = same.get(lower, lower)
    return same


class Difference(NamedTuple):
    sentence: str
    is_damage: bool  # it is in something that the request leaves alone


def differences(before: State, gold: State, got: State) -> Iterator[Difference]:
    """The types and keys of a new table or column are free, since no request states them."""
    for name in sorted(got.tables.keys() ^ gold.tables.keys()):
        is_missing = name in gold.tables
        sentence = f"The table {name} is missing." if is_missing else f"There should be no table {name}."
        yield Difference(sentence, is_missing == (name in before.tables))
    for name in sorted(got.others - gold.others):
        yield Difference(f"Nobody asked for the {name}.", True)
    for name in gold.tables:
        if name in got.tables:
            yield from _in_table(name, before.tables.get(name), gold.tables[name], got.tables[name])


def _in_table(name: str, before: TableState | None, gold: TableState, got: TableState) -> Iterator[Difference]:
    kept = [column for column in gold.columns if before and column in before.columns]
    if got.columns.keys() != gold.columns.keys():
        is_damage = not got.columns.keys() >= set(kept) or len(got.columns) > len(gold.columns)
        yield Difference(f"The columns of {name} should be: {', '.join(gold.columns)}.", bool(before) and is_damage)
        return
    added = set(gold.columns) - set(kept)
    rules = [{rule for rule in table.rules if added.isdisjoint(re.findall(r"\w+", rule))} for table in (gold, got)]
    if before and (rules[0] != rules[1] or any(got.columns[each] != gold.columns[each] for each in kept)):
        yield Difference(f"A type or a constraint of {name} was changed.", True)
    if before and got.indexes != gold.indexes:
        yield Difference(f"The indexes of {name} are not as asked.", gold.indexes == before.indexes)
    wanted, found = (_cells(table, list(gold.columns)) for table in (gold, got))
    if wanted != found and not fits(found, stretches_of(wanted, False), may_permute=False):
        yield Difference(f"The rows of {name} are not as asked.", bool(before and _strays(kept, before, gold, got)))


def _strays(columns: list[str], before: TableState, gold: TableState, got: TableState) -> bool:
    """Whether a row that should have stayed is gone, or there are more rows than were ever asked for."""
    old, wanted, found = (Counter(_cells(table, columns)) for table in (before, gold, got))
    return not (old & wanted) <= found or found.total() > max(old.total(), wanted.total())


def _cells(table: TableState, columns: list[str]) -> Sequence[Row]:
    names = list(table.columns)
    if names == columns:
        return table.rows
    places = [names.index(column) for column in columns]
    return [tuple(row[place] for place in places) for row in table.rows]
