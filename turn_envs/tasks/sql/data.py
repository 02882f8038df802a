"""A database's rows, from a seed. They crowd round the values that a request compares with, where slips show."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from turn_envs.core.streams import Stream
from turn_envs.tasks.sql.schema import Column, Schema, Table
from turn_envs.tasks.sql.values import DAYS, Landmarks, usual_values

Data = dict[str, list[tuple[Any, ...]]]  # each table's rows


class Style(NamedTuple):
    size: float = 1.0  # times the usual number of rows
    crowding: float = 0.2  # the share of a compared column's cells that lie on or next to a value it is compared with
    passing: float = 0.0  # the share of its other cells that are made to meet the condition
    nulls: float = 1.0  # times the usual share
    spread: float = 0.8  # the share of a table's rows that another's refer to
    events: float = 1.0  # times as many again, in the larger tables
    names: int = 40  # the most different ones, so that there are namesakes
    variety: int = 99  # the most different values in a column of numbers, dates or names


def tables_for(schema: Schema, sql: str) -> list[Table]:
    """Those that it names, and those that they refer to."""
    names = set(re.findall(r"\w+", sql))
    for table in reversed(schema.tables.values()):
        names.update(link.ref for link in table.of("ref") if table.name in names)
    return [table for table in schema.tables.values() if table.name in names]


def make_data(
    tables: Iterable[Table], rng: Stream, landmarks: Landmarks, style: Style, given: Data | None = None
) -> Data:
    data = dict(given or {})
    for table in tables:
        if table.name in data:
            continue
        count = max(
            round(table.rows * style.size * (style.events if table.rows > 25 else 1) * (0.85 + 0.3 * rng.random())), 2
        )
        if table.title and table.title.is_unique:
            count = min(count, len(table.title.names or ()))
        data[table.name] = _rows(table, count, data, rng, landmarks, style)
    return data


def _rows(table: Table, count: int, data: Data, rng: Stream, landmarks: Landmarks, style: Style) -> list[Any]:
    draw, rows = rng.random, range(count)
    cells: dict[str, list[Any]] = {}
    for name, column in table.columns.items():
        if column.is_unique:
            cells[name] = rng.shuffled(column.names or ())[:count]
            continue
        pool = _pool(column, data, rng, style)
        size = len(pool)
        values = [pool[int(draw() * size)] for _ in rows]
        if column.after:
            values = [day + later for day, later in zip(cells[column.after], values, strict=True)]
        if (marks := landmarks.get(column.sql)) and marks.edges:
            for choices, share in ((marks.passing, style.passing), (marks.edges, style.crowding)):
                if choices and share:
                    values = [choices[int(draw() * len(choices))] if draw() < share else value for value in values]
            if column.after:
                earlier, is_fixed = cells[column.after], table.columns[column.after].sql in landmarks
                cells[column.after] = (
                    list(map(min, earlier, values)) if is_fixed else [day - rng.pick(pool) for day in values]
                )
        cells[name] = values
    for name, column in table.columns.items():
        if column.kind == "date":
            cells[name] = [DAYS[day] for day in cells[name]]
        is_wanted = column.sql in landmarks and landmarks[column.sql].wants_null
        if share := min(column.null * style.nulls, 0.5) + is_wanted * style.passing / 3:
            cells[name] = [None if draw() < share else value for value in cells[name]]
    return list(zip(range(1, count + 1), *cells.values(), strict=True))


def _pool(column: Column, data: Data, rng: Stream, style: Style) -> Any:
    if column.ref:
        ids = rng.shuffled(range(1, len(data[column.ref]) + 1))
        return ids[: max(round(len(ids) * style.spread), 1)]
    pool = usual_values(column)
    variety = min(style.variety, style.names) if column.names else style.variety
    return [rng.pick(pool) for _ in range(variety)] if variety < 99 and column.kind != "choice" else pool
