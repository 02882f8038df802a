"""Judging a query against an outside set's gold, on its one database."""

import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing

from turn_envs.core.errors import InfrastructureError
from turn_envs.tasks.sql.compare import Stretch, fits, result_fault
from turn_envs.tasks.sql.engines.base import Outcome, Row
from turn_envs.tasks.sql.engines.sqlite import File, columns_of, first_word, size_of, statements, tables_in
from turn_envs.tasks.sql.engines.sqlite_guards import freeze_clock
from turn_envs.tasks.sql.grade import Verdict
from turn_envs.tasks.sql.outside.files import Question
from turn_envs.tasks.sql.outside.structure import Sorted, constant_signs, sorting_of

_MAX_TIE = 200_000  # rows past a LIMIT that are looked at
_MAX_REPEATS = 1_000_000  # rows beyond the gold's, where duplicates don't count
_LEEWAY = 10  # times the gold's work, which a query may always do
_STEPS_A_COUNT = 10_000


def check_gold(question: Question) -> None:
    """So that a broken question is found at reset, and not after an agent has spent an episode on it."""
    with closing(File(question.database).connect()) as connection:
        for sql in question.golds:
            if first_word(sql) not in ("select", "with", "values"):
                raise InfrastructureError(f"The set's gold is no query, and its database is read-only: {sql}")
            _gold(connection, sql, "EXPLAIN QUERY PLAN ")


def judge(question: Question, sql: str, grading: str) -> Verdict:
    """Raises `ToolError` if the SQL fails."""
    file = File(question.database)
    with closing(file.connect()) as connection:
        counts: list[None] = []
        connection.set_progress_handler(lambda: counts.append(None), _STEPS_A_COUNT)
        golds = {each: _gold(connection, each) for each in question.golds[: 1 if grading == "bird" else None]}
        most = max(len(gold.rows) for gold in golds.values())
        with closing(File(file.path, _LEEWAY * _STEPS_A_COUNT * len(counts)).open()) as database:
            database.room += 2 * sum(size_of(row) for gold in golds.values() for row in gold.rows)
            got = database.query(sql, most + (_MAX_REPEATS if grading == "bird" else 1))
        if grading == "bird":
            is_same = not got.is_cut and set(got.rows) == set(golds[question.golds[0]].rows)
            return Verdict(sql, [] if is_same else ["The result is another set of rows than the gold's."])
        columns = {column.lower() for table in tables_in(connection) for column in columns_of(connection, table)}
        signs = constant_signs(sql, columns)
        faults = [
            _fault(connection, text, gold, got, signs and signs - constant_signs(text, columns))
            for text, gold in golds.items()
        ]
    return Verdict(sql, faults[:1] if all(faults) else [])


def _gold(connection: sqlite3.Connection, sql: str, prefix: str = "") -> Outcome:
    freeze_clock(connection, sql)
    try:
        cursor = connection.execute(prefix + next(statements(sql), ""))
        return Outcome([each[0] for each in cursor.description or ()], cursor.fetchall())
    except sqlite3.Error as error:
        raise InfrastructureError(f'The set\'s gold query fails with "{error}": {sql}') from None


def _fault(connection: sqlite3.Connection, sql: str, gold: Outcome, got: Outcome, signs: set[str]) -> str:
    if signs:
        return f"The query {min(signs)}, so it does not compute its answer."
    sorting = sorting_of(sql)
    fault = result_fault(gold, got, bool(sorting))
    is_same_shape = (len(got.columns), len(got.rows)) == (len(gold.columns), len(gold.rows))
    if fault and sorting and is_same_shape and fits(got.rows, list(_ties(connection, sorting, gold))):
        return ""
    return fault and f"The result is wrong: {fault}."


def _ties(connection: sqlite3.Connection, sorting: Sorted, gold: Outcome) -> Iterator[Stretch]:
    """The gold runs twice more, breaking ties in opposite ways. A tie ends where both have given the same rows."""
    first = max(int(_gold(connection, f"SELECT {sorting.offset}").rows[0][0]), 0)
    end, places = first + len(gold.rows), range(1, len(gold.columns) + 1)
    rising, falling = (
        _gold(connection, f"{sorting.unlimited}{''.join(f', {n} {way}' for n in places)} LIMIT {end + _MAX_TIE}").rows
        for way in ("ASC", "DESC")
    )
    start = 0
    for stop in _ends(rising, falling):
        if (length := min(stop, end) - max(start, first)) > 0:
            yield Stretch(length, list((Counter(rising[start:stop]) | Counter(falling[start:stop])).elements()))
        if (start := stop) >= end:
            return


def _ends(rising: Sequence[Row], falling: Sequence[Row]) -> Iterator[int]:
    owed: Counter[Row] = Counter()
    for place, pair in enumerate(zip(rising, falling, strict=False), 1):
        for row, step in zip(pair, (1, -1), strict=True):
            owed[row] += step
            if not owed[row]:
                del owed[row]
        if not owed or place == len(rising):
            yield place
