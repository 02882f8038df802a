"""From a seed to a task: requests first, and then data on which they have answers that tell right from nearly right."""

import re
from collections.abc import Callable, Sequence
from contextlib import closing

from turn_envs.core.streams import Split, Stream, Unfit
from turn_envs.tasks.sql.case import Case, Part
from turn_envs.tasks.sql.data import Style, make_data, tables_for
from turn_envs.tasks.sql.draft import Draft, Level, Wish
from turn_envs.tasks.sql.engines.snapshots import Snapshot
from turn_envs.tasks.sql.kinds import changes, queries
from turn_envs.tasks.sql.kinds.follow_ups import follow_up
from turn_envs.tasks.sql.schema import TEST_ONLY, TRAIN, Schema, schema_named
from turn_envs.tasks.sql.slips import effect, is_unfair, slips, undetected
from turn_envs.tasks.sql.values import landmarks_in

_LEVELS = {
    "easy": Level(conditions=(1, 1), ambiguities={0: 1}, term=0, reach=1, follow_up=0),
    "medium": Level(conditions=(1, 2), ambiguities={0: 35, 1: 55, 2: 10}, term=0.35, reach=1, follow_up=0.4),
    "hard": Level(conditions=(2, 3), ambiguities={0: 18, 1: 47, 2: 35}, term=0.6, reach=2, follow_up=0.8),
}
# How often each kind of request is drawn on easy, medium and hard.
_KINDS: dict[Callable[[Draft], Wish], tuple[float, float, float]] = {
    queries.listing: (20, 9, 4),
    queries.different_values: (10, 5, 3),
    queries.figure: (16, 5, 2),
    queries.days_between: (0, 3, 3),
    queries.breakdown: (16, 7, 6),
    queries.per_parent: (8, 8, 7),
    queries.top: (0, 9, 9),
    queries.without: (4, 6, 5),
    queries.with_enough: (0, 5, 5),
    queries.one_but_not_another: (0, 3, 5),
    queries.above_average: (0, 4, 6),
    queries.ahead_of_the_rest: (0, 2, 6),
    queries.best_of_each: (0, 3, 6),
    queries.over_time: (0, 3, 6),
    queries.shares: (0, 3, 5),
    changes.relabel: (7, 6, 5),
    changes.increase: (5, 6, 6),
    changes.delete: (6, 5, 4),
    changes.archive: (0, 3, 5),
    changes.insert: (4, 1, 0),
    changes.repeat: (0, 2, 3),
    changes.add_count: (0, 3, 5),
    changes.summary_table: (0, 3, 5),
    changes.add_index: (2, 0.5, 0),
    changes.rename: (2, 0.5, 0),
}
_TAGS = {
    "join": r"JOIN",
    "outer join": r"LEFT JOIN",
    "grouping": r"GROUP BY",
    "subquery": r"(?<!AS )\(SELECT",
    "anti-join": r"NOT EXISTS",
    "window": r" OVER \(",
    "CTE": r"WITH ",
    "dates": r"MONTH\(|DAYS\(|'\d{4}-",
    "nulls": r"NULL|COALESCE",
    "ordering": r"ORDER BY",
    "insert": r"INSERT ",
    "update": r"UPDATE ",
    "delete": r"DELETE ",
    "schema change": r"CREATE |ALTER ",
}
_DATA_TRIES = 8
_FOR_QUERIES, _FOR_CHANGES = (
    Style(crowding=0.1, passing=0.2),
    Style(crowding=0.35, passing=0.35),
)  # a change has no hidden variants to fall back on


def generate_case(rng: Stream, split: Split, difficulty: str) -> Case:
    """What is drawn first is kept, so that the requests which are harder to find data for are not the rarer for it."""
    schema = schema_named(rng.pick([*TRAIN, TEST_ONLY, TEST_ONLY] if split == "test" else TRAIN))
    level, column = _LEVELS[difficulty], list(_LEVELS).index(difficulty)
    has_follow_up = rng.chance(level.follow_up)
    while True:
        kind = rng.weighted({each: weights[column] for each, weights in _KINDS.items()})
        wanted = rng.weighted(level.ambiguities), rng.chance(level.term)
        for _ in range(4):
            numbers = {name: rng.pick(term.n) for name, term in schema.terms.items() if term.n}
            draft = Draft(rng, schema, numbers, split, level)
            draft.ambiguities_wanted, draft.wants_term = wanted
            try:
                parts = _parts(draft, kind, has_follow_up)
            except Unfit:
                continue
            if start := _data_for(schema, parts, rng):
                return Case(start, numbers, parts, _tags(parts), rng.digits(15))


def _parts(draft: Draft, kind: Callable[[Draft], Wish], has_follow_up: bool) -> list[Part]:
    def part(wish: Wish) -> Part:
        marked = [each for each in draft.ambiguities if f"«{each.topic}»" in wish.sql]
        return Part(wish.text, wish.sql, wish.is_ordered, bool(wish.changes), marked, tuple(dict.fromkeys(draft.terms)))

    parts = [part(first := kind(draft))]
    return [*parts, part(follow_up(draft, first))] if has_follow_up else parts


def _data_for(schema: Schema, parts: Sequence[Part], rng: Stream) -> Snapshot | None:
    """It crowds round every reading alike, so as not to give away the one that is meant."""
    landmarks = landmarks_in(schema, [sql for part in parts for sql in (part.sql(), *part.misreadings())])
    style = _FOR_CHANGES if any(part.is_change for part in parts) else _FOR_QUERIES
    tables = tables_for(schema, " ".join(part.sql() for part in parts))
    for _ in range(_DATA_TRIES):
        snapshot = Snapshot.of(schema, make_data(tables, rng, landmarks, style))
        for place, part in enumerate(parts):
            if not _is_telling(snapshot, part, parts[:place]):
                break
            snapshot = snapshot.after(part.sql()) if part.is_change and part is not parts[-1] else snapshot
        else:
            return Snapshot.of(schema, make_data(schema.tables.values(), rng, landmarks, style, snapshot.data))
    return None


def _is_telling(snapshot: Snapshot, part: Part, earlier: Sequence[Part]) -> bool:
    sql, cleared_up = part.sql(), {each.topic for before in earlier for each in before.ambiguities}
    with closing(snapshot.image.connect()) as connection:
        gold = effect(connection, part, sql)
        if part.is_change:
            wrong = [*part.misreadings(), *slips(part, snapshot.schema)]
            if (
                not connection.total_changes
                and not sql.startswith(("CREATE INDEX", "ALTER"))
                and not _makes_rows(sql, gold)
            ):
                return False
        else:
            wrong = part.misreadings() if any(each.topic not in cleared_up for each in part.ambiguities) else []
            wrong += [before.sql() for before in earlier if not before.is_change]
            if not any(any(row) for row in gold) or is_unfair(sql, gold):
                return False
        return not any(undetected(connection, part, gold, wrong))


def _makes_rows(sql: str, tables: list[list[object]]) -> bool:
    return sql.startswith("CREATE TABLE") and bool(tables[0])


def _tags(parts: Sequence[Part]) -> list[str]:
    sql = " ".join(part.sql() for part in parts)
    tags = [name for name, pattern in _TAGS.items() if re.search(pattern, sql)]
    tags += ["ambiguity"] * any(part.ambiguities for part in parts) + ["knowledge"] * bool(parts[-1].terms)
    return tags + ["follow-up"] * (len(parts) > 1)
