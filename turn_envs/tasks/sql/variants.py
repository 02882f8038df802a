"""The hidden databases on which a query must be right too."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing

from turn_envs.core.streams import Stream
from turn_envs.tasks.sql.case import Case
from turn_envs.tasks.sql.data import Style, make_data
from turn_envs.tasks.sql.engines.snapshots import Snapshot
from turn_envs.tasks.sql.slips import effect, is_unfair, slips, undetected
from turn_envs.tasks.sql.values import landmarks_in

_STYLES = [
    Style(crowding=0.35, passing=0.7, nulls=1.5),
    Style(size=1.5, crowding=0.45, passing=0.3, spread=1, events=0.35),  # one row often decides what its parent is
    Style(size=0.4, crowding=0.3, passing=0.7, spread=0.5, variety=2),  # few values, for ties and duplicates
    Style(crowding=0.15, passing=0.9, spread=0.5),
    Style(size=0.7, crowding=0.6, nulls=2, events=0.6),
    Style(size=0.2, crowding=0.6, passing=0.8, variety=1),
]
_FEWEST, _MOST_TRIES = 2, 30


def variants(case: Case, place: int) -> Iterator[Snapshot]:
    """The first few with an answer of their own, and then each that shows up a slip which none before it did."""
    part, schema, rng = case.parts[place], case.start.schema, Stream(case.key, place)
    sql, kept = part.sql(), 0.0
    landmarks = landmarks_in(schema, [each.sql() for each in case.parts[: place + 1]])
    with closing(case.before(place).image.connect()) as connection:
        real = effect(connection, part, sql)
        left = list(undetected(connection, part, real, [*slips(part), *part.misreadings()]))
    for attempt in range(_MOST_TRIES):
        try:
            snapshot = case.before(
                place, Snapshot.of(schema, make_data(schema, rng, landmarks, _STYLES[attempt % len(_STYLES)]))
            )
        except sqlite3.IntegrityError:  # an earlier request inserts a row that refers to one which this lacks
            continue
        with closing(snapshot.image.connect()) as connection:
            gold = effect(connection, part, sql)
            if is_unfair(sql, gold):
                continue
            before, left = len(left), list(undetected(connection, part, gold, left))
        worth = 0 if gold == real else 1 if gold else 0.5  # even an empty answer shows up a constant
        if len(left) < before or (worth and kept < _FEWEST):
            kept += worth
            yield snapshot
        if kept >= _FEWEST and not left:
            return
