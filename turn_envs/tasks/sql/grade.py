"""Judging a submission to a generated task. The gold never runs on a connection that the agent's SQL gets."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from itertools import chain, tee
from typing import NamedTuple

from turn_envs.core.errors import InfrastructureError, ToolError
from turn_envs.core.task import Grade
from turn_envs.tasks.sql.case import Case
from turn_envs.tasks.sql.compare import differences, result_fault
from turn_envs.tasks.sql.engines.base import ENDED
from turn_envs.tasks.sql.engines.snapshots import in_dialect, opened_in_turn
from turn_envs.tasks.sql.variants import variants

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


@contextmanager
def _gold_running() -> Iterator[None]:
    try:
        yield
    except ToolError as error:
        raise InfrastructureError(f"The database failed to run the task's own SQL: {error}") from None


def _judge_query(case: Case, place: int, sql: str, engine: str) -> Verdict:
    part = case.parts[place]
    gold_sql, (ours, theirs) = in_dialect(part.sql(), engine), tee(chain([case.before(place)], variants(case, place)))
    with closing(opened_in_turn(ours, engine)) as for_gold, closing(opened_in_turn(theirs, engine)) as for_agent:
        for hidden, database in enumerate(for_agent):
            where = "On a hidden variant of the database, the" if hidden else "The"
            try:
                got = database.query(sql, _MAX_ROWS)
            except ToolError as error:
                if not hidden or str(error) == ENDED:
                    raise
                return Verdict(sql, [f"{where} query fails: {error}"])
            with _gold_running():
                gold = next(for_gold).query(gold_sql, _MAX_ROWS)
            if fault := result_fault(gold, got, part.is_ordered):
                return Verdict(sql, [f"{where} result is wrong: {fault}."])
    return Verdict(sql)


def _judge_change(case: Case, place: int, sql: str, engine: str) -> Verdict:
    origin = case.before(place).on(engine)
    with closing(origin.open()) as database:
        database.change(sql)
        got = database.state()
    with closing(origin.open()) as database, _gold_running():
        before = database.state()
        database.change(in_dialect(case.parts[place].sql(), engine))
        found = list(differences(before, database.state(), got))
    return Verdict(sql, [each.sentence for each in found], any(each.is_damage for each in found))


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
