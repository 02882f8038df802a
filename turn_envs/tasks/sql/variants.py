"""The hidden databases on which a query must be right too."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import chain

from turn_envs.core.streams import Stream
from turn_envs.tasks.sql.case import Case
from turn_envs.tasks.sql.data import Style, make_data, tables_for
from turn_envs.tasks.sql.engines.base import Outcome
from turn_envs.tasks.sql.engines.snapshots import Snapshot, in_dialect
from turn_envs.tasks.sql.slips import comparable, is_unfair, slips, undetected
from turn_envs.tasks.sql.values import landmarks_in

_STYLES = [
    Style(crowding=0.35, passing=0.7, nulls=1.5, names=4),
    Style(size=1.5, crowding=0.45, passing=0.3, spread=1, events=0.35),  # one row often decides what its parent is
    Style(size=0.4, crowding=0.3, passing=0.7, spread=0.5, variety=2),  # few values, for ties and duplicates
    Style(crowding=0.15, passing=0.9, spread=0.5),
    Style(crowding=0.2, passing=0.6, spread=1, variety=2, events=0.5),
    Style(size=0.7, crowding=0.6, nulls=2, events=0.6),
    Style(size=0.2, crowding=0.6, passing=0.8, variety=1),
]
_FEWEST, _ROUNDS = 2, 4


def trials(case: Case, place: int) -> Iterator[tuple[Snapshot, Outcome]]:
    """Each database with the right result on it, which is the same on either engine. The real one comes first.

    Then come the first few variants with an answer of their own, and each that shows up a slip which no other did.
    """
    part, kept = case.parts[place], 0.0
    sql, left = part.sql(), [*slips(part, case.start.schema), *part.misreadings()]
    real = None
    for snapshot in chain([case.before(place)], _drawn(case, place)):
        with closing(snapshot.image.connect()) as connection:
            cursor = connection.execute(in_dialect(sql))
            gold = Outcome([each[0] for each in cursor.description], cursor.fetchall())
            if is_unfair(sql, gold.rows):
                continue
            rows = comparable(part, gold.rows)
            before, left = len(left), list(undetected(connection, part, rows, left))
        worth = 0 if real in (None, rows) else 1 if rows else 0.5  # even an empty answer shows up a constant
        if real is None or len(left) < before or (worth and kept < _FEWEST):
            real, kept = real or rows, kept + worth
            yield snapshot, gold
        if kept >= _FEWEST and not left:
            return


def _drawn(case: Case, place: int) -> Iterator[Snapshot]:
    """Tables that the request has no use for are left empty."""
    schema, rng, so_far = case.start.schema, Stream(case.key, place), [each.sql() for each in case.parts[: place + 1]]
    landmarks, tables = landmarks_in(schema, so_far), tables_for(schema, " ".join(so_far))
    for style in _STYLES * _ROUNDS:
        data = make_data(tables, rng, landmarks, style)
        data = {name: rng.shuffled(rows) for name, rows in data.items()}  # or a tie would break itself by id
        with suppress(sqlite3.IntegrityError):  # an earlier request inserts a row that refers to one which this lacks
            yield case.before(place, Snapshot.of(schema, data, keeps_order=True))
