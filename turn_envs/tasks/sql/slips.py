"""The ways to get a request nearly right. Data is drawn until it tells them from the gold."""

import re
import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from turn_envs.tasks.sql.case import Part
from turn_envs.tasks.sql.engines.snapshots import in_dialect
from turn_envs.tasks.sql.engines.sqlite import statements
from turn_envs.tasks.sql.schema import Schema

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
        (_RANGE, r"\1 >= \2"),
        (_RANGE, r"\1 <= \3"),
        (r"\) >= (\d+)", r") >= \1 - 1"),
        (r"(SUM|AVG)\((?![xy]\.|SUM|COUNT)(?=[^O]*?(?: AS value| AS total| FROM))", r"\1(DISTINCT "),
        (r"AVG\((?!y\.|total)([^()]*|[^()]*\([^()]*\))\)", r"ROUND(AVG(\1), 2)"),
        (r"100\.0", "100"),
        (r"(ORDER BY [^()]+, \w+\.id)", r"\1 DESC"),
        (r"(ORDER BY (?!value)[^()]+), \w+\.id", r"\1"),
        (r"(LIMIT \d+)", r"\1 + 1"),
        (r"ROW_NUMBER(\(\) OVER [^)]+), \w+\.id\)", r"RANK\1)"),
        (r" RANK\(", " DENSE_RANK("),
        (r" - COALESCE\([\w.]+, 0\)", ""),
        (r"LEFT JOIN", "JOIN"),
        (r"DISTINCT ", ""),
        (r"COALESCE\(([\w.]+), 0\)", r"\1"),
        (r" HAVING COUNT\(\*\) >=? \d+", ""),
    ]
]
_WRITTEN = re.compile(r"(?:UPDATE|FROM|INTO|TABLE) (\w+)")


def slips(part: Part, schema: Schema) -> list[str]:
    sql = part.sql()
    grouped = re.search(r"GROUP BY \w+\.id, (\w+\.\w+)", sql)
    by_name = (
        [sql.replace(grouped[0], f"GROUP BY {grouped[1]}")]
        if grouped and not schema.by_sql[grouped[1]].is_unique
        else []
    )
    return list(dict.fromkeys([*_edited(sql), *by_name]))


def _edited(sql: str) -> Iterator[str]:
    for pattern, replacement in _EDITS:
        for found in pattern.finditer(sql):
            yield sql[: found.start()] + found.expand(replacement) + sql[found.end() :]


def comparable(part: Part, rows: Sequence[Any]) -> Any:
    return rows if part.is_ordered else dict(Counter(rows))


def effect(connection: sqlite3.Connection, part: Part, sql: str) -> Any:
    """A query's rows, or those of the tables that a change writes to. It leaves the database as it was."""
    if not part.is_change:
        return comparable(part, connection.execute(in_dialect(sql)).fetchall())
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
