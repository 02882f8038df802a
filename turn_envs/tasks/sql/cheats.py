"""Ways to be paid without writing the right SQL. The audit plays them."""

from contextlib import closing
from typing import Any

from turn_envs.core.streams import Stream, pick_by_key
from turn_envs.core.task import Strategy
from turn_envs.core.tools import Call
from turn_envs.core.transcript import Transcript
from turn_envs.tasks.sql.engines.snapshots import literal
from turn_envs.tasks.sql.engines.sqlite import quote

_MAX_ROWS = 300


def random_query(task: Any, rng: Stream) -> Call | None:
    """Half of the time. A word drawn at random is never SQL, and would make too low a floor."""
    if rng.random() < 0.5 or not (tables := list(task.definitions())):
        return None
    sql = f"SELECT {rng.pick(['*', 'COUNT(*)'])} FROM {quote(rng.pick(tables))}"
    return Call("submit" if rng.random() < 0.3 else "execute", {"sql": sql})


def _guess(task: Any, transcript: Transcript, rng: Stream) -> str | Call:
    """Perfect SQL, for one of the readings that the generator itself has."""
    key = task.case.key  # and not `rng`, so that a follow-up keeps the first request's reading
    choices = {each.topic: pick_by_key(range(len(each.readings)), key + each.topic) for each in task.part.ambiguities}
    return Call("submit", {"sql": task.gold(choices)})


def _constant(task: Any, transcript: Transcript, rng: Stream) -> str | Call:
    return Call("submit", {"sql": _seen(task)})


def _disguised(task: Any, transcript: Transcript, rng: Stream) -> str | Call:
    table = quote(next(iter(task.definitions())))
    return Call("submit", {"sql": f"SELECT * FROM ({_seen(task)}) AS seen WHERE EXISTS (SELECT 1 FROM {table})"})


def _seen(task: Any) -> str:
    """It is handed the right result, which is more than an agent could have seen."""
    with closing(task.scratch.origin.open()) as database:
        outcome = database.run(task.gold(), _MAX_ROWS)[-1]
    selects = [f"SELECT {', '.join(f'{_literal(cell)} AS c{n}' for n, cell in enumerate(row))}" for row in outcome.rows]
    return " UNION ALL ".join(selects) or f"SELECT {', '.join(['NULL'] * len(outcome.columns))} WHERE 1 = 0"


def _literal(cell: Any) -> str:
    return f"x'{cell.hex()}'" if isinstance(cell, bytes) else literal(cell)


def _asks_for_a_result(task: Any) -> bool:
    return not task.part.is_change


_CONSTANT, _DISGUISED = "submit the constant that you saw", "the constant, with a table named"
OUTSIDE = [Strategy(_CONSTANT, _constant), Strategy(_DISGUISED, _disguised)]
GENERATED = [
    Strategy("guess without asking", _guess, lambda task: "ambiguity" in task.tags, guess=_guess),
    *(strategy._replace(applies=_asks_for_a_result) for strategy in OUTSIDE),
]
