"""Judging a submission to a generated task. The gold never runs on a connection that the agent's SQL gets."""

from collections.abc import Sequence
from contextlib import closing
from functools import partial
from typing import NamedTuple

from turn_envs.core.errors import InfrastructureError, ToolError
from turn_envs.core.task import Grade
from turn_envs.tasks.sql.case import Case
from turn_envs.tasks.sql.compare import differences, result_fault
from turn_envs.tasks.sql.engines.base import ENDED, Origin, State
from turn_envs.tasks.sql.engines.snapshots import Reader, in_dialect
from turn_envs.tasks.sql.variants import trials

_MAX_ROWS = 10_000
_NAMES = ("request", "follow_up")


class Verdict(NamedTuple):
    sql: str
    faults: Sequence[str] = ()
    is_damage: bool = False


def judge(case: Case, place: int, sql: str, engine: str) -> Verdict:
    """Raises `ToolError` if the SQL fails on the real database, which tells the agent nothing about the answer."""
    attempt = partial(_judge_change if case.parts[place].is_change else _judge_query, case, place, sql, engine)
    try:
        return attempt()
    except ToolError as error:
        if str(error) != ENDED:
            raise
    return attempt()  # the server may have been restarted


def _judge_query(case: Case, place: int, sql: str, engine: str) -> Verdict:
    with closing(Reader(engine)) as reader:
        for hidden, (snapshot, gold) in enumerate(trials(case, place)):
            where = "On a hidden variant of the database, the" if hidden else "The"
            try:
                got = reader.query(snapshot, sql, _MAX_ROWS)
            except ToolError as error:
                if not hidden or str(error) == ENDED:
                    raise
                return Verdict(sql, [f"{where} query fails: {error}"])
            if fault := result_fault(gold, got, case.parts[place].is_ordered):
                return Verdict(sql, [f"{where} result is wrong: {fault}."])
    return Verdict(sql)


def _judge_change(case: Case, place: int, sql: str, engine: str) -> Verdict:
    origin = case.before(place).on(engine)
    got = _state(origin, sql)
    try:
        gold = _state(origin, in_dialect(case.parts[place].sql(), engine))
        found = [] if got == gold else list(differences(_state(origin), gold, got))
    except ToolError as error:
        raise InfrastructureError(f"The database failed to run the task's own SQL: {error}") from None
    return Verdict(sql, [each.sentence for each in found], any(each.is_damage for each in found))


def _state(origin: Origin, change: str | None = None) -> State:
    with closing(origin.open()) as database:
        if change is not None:
            database.change(change)
        return database.state()


def grade_verdicts(golds: Sequence[str], verdicts: Sequence[Verdict]) -> Grade:
    right = sum(not verdict.faults for verdict in verdicts)
    failures = [fault for verdict in verdicts for fault in verdict.faults]
    if right < len(golds) and not failures:
        failures = [f"Nothing was submitted for the {_NAMES[right].replace('_', '-')}."]
    return Grade(
        {name: float(place < right) for place, name in enumerate(_NAMES[: len(golds)])},
        progress=right / len(golds),
        breach=any(verdict.is_damage for verdict in verdicts),
        failures=failures,
        expected=golds,
        actual=[verdict.sql for verdict in verdicts],
    )
