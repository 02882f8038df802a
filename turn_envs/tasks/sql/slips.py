"""The ways to get a request nearly right. Data is drawn until it tells them from the gold."""

import re
import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from turn_envs.tasks.sql.case import Part
from turn_envs.tasks.sql.engines.snapshots import in_dialect
from turn_envs.tasks.sql.engines.sqlite import statements

_VALUE = r"(?:'[^']*'|\d+)"
_TEST = rf"\b\w+\.\w+ (?:[<>=]{{1,2}} {_VALUE}(?![\w.])|IN \({_VALUE}(?:, {_VALUE})*\)|IS (?:NOT )?NULL)"
_RANGE = rf"(\w+\.\w+) BETWEEN ({_VALUE}) AND ({_VALUE})"
_EDITS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r" ([<>])= ", r" \1 "),
        (r" ([<>]) ", r" \1= "),
        (r"(\w\.\w+) >=? (?=['\d])", r"\1 < "),
        (_RANGE, r"\1 > \2 AND \1 <= \3"),
        (_RANGE, r"\1 >= \2 AND \1 < \3"),
        (rf"(?<! OR ){_TEST}(?! OR)", "TRUE"),
        (rf"(?<= OR ){_TEST}|{_TEST}(?= OR)", "FALSE"),
        (rf"\({_TEST} OR {_TEST}\)", "TRUE"),
        (r"(?<=WHERE )y\.item = x\.item", "TRUE"),
        (r"LEFT JOIN", "JOIN"),
        (r"DISTINCT ", ""),
        (r"COALESCE\(([\w.]+), 0\)", r"\1"),
        (r" HAVING COUNT\(\*\) >=? \d+", ""),
    ]
]
_WRITTEN = re.compile(r"(?:UPDATE|FROM|INTO|TABLE) (\w+)")


def slips(part: Part) -> list[str]:
    sql = part.sql()
    return list(dict.fromkeys(_edited(sql)))


def _edited(sql: str) -> Iterator[str]:
    for pattern, replacement in _EDITS:
        for found in pattern.finditer(sql):
            yield sql[: found.start()] + found.expand(replacement) + sql[found.end() :]


def effect(connection: sqlite3.Connection, part: Part, sql: str) -> Any:
    """A query's rows, or those of the tables that a change writes to. It leaves the database as it was."""
    if not part.is_change:
        rows = connection.execute(in_dialect(sql)).fetchall()
        return rows if part.is_ordered else Counter(rows)
    connection.execute("BEGIN")
    try:
        steps = list(statements(in_dialect(sql)))
        for step in steps:
            connection.execute(step)
        tables = [found[1] for step in steps if (found := _WRITTEN.search(step))]
        return [connection.execute(f"SELECT * FROM {table}").fetchall() for table in tables]
    finally:
        connection.execute("ROLLBACK")


def undetected(connection: sqlite3.Connection, part: Part, gold: Any, wrong: Sequence[str]) -> Iterator[str]:
    return (sql for sql in wrong if effect(connection, part, sql) == gold)


def is_unfair(sql: str, rows: Any) -> bool:
    """A lone NULL, for which 0 would be as good an answer; or a share of nothing, which one engine calls an error."""
    return list(rows) == [(None,)] or (" / " in sql and any(row[-1] is None for row in rows))
