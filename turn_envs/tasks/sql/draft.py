"""A request while it is being composed."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from turn_envs.core.files import table_beside
from turn_envs.core.streams import Split, Stream, pick_if_any, wordings_for
from turn_envs.tasks.sql.schema import Column, Schema, Table

T = TypeVar("T")
WORDING: dict[str, Any] = table_beside(__package__, "wishes.toml")
_OTHER_TERM = re.compile(r"\[([^\]]+)\]")


class Ambiguity(NamedTuple):
    topic: str  # of the user's vocabulary. «topic» marks its place in the SQL.
    word: str
    readings: Sequence[str]  # in SQL. The first is what the user means.
    meaning: str  # what it says when asked


class Level(NamedTuple):
    conditions: tuple[int, int]  # the fewest and the most
    ambiguities: Mapping[int, float]  # the odds of each number
    term: float  # the chance of a business term
    reach: int  # how many joins away a condition may lie
    follow_up: float


class Wish(NamedTuple):
    """A request in words and in SQL. The other fields tell what a follow-up can build on."""

    text: str
    sql: str
    is_ordered: bool = False
    changes: Table | None = None
    subject: Table | None = None  # whose rows «more» can narrow
    ids_of: Table | None = None  # whose IDs are in its column `id`
    rows_are: str = ""  # what its rows could be counted as
    values_are: str = ""  # what its column `value` could be summed up as
    sequel: "Wish | None" = None  # a question about what it has made


class Draft:
    def __init__(self, rng: Stream, schema: Schema, terms: Mapping[str, int | str], split: Split, level: Level) -> None:
        self.rng, self.schema, self.numbers, self.split, self.level = rng, schema, terms, split, level
        self.ambiguities: list[Ambiguity] = []
        self.ambiguities_wanted = 0
        self.wants_term = False
        self.terms: list[str] = []  # used, each before those that it builds on
        self.taken: set[str] = set()  # columns that a condition is about already

    def pick(self, choices: Sequence[T]) -> T:
        return pick_if_any(self.rng, choices)

    def say(self, key: str, /, **fields: object) -> str:
        text: str = self.rng.pick(wordings_for(self.split, WORDING[key])).format(**fields)
        return text[0].upper() + text[1:]

    def table_of(self, column: Column) -> Table:
        return self.schema.tables[column.table]

    def can_blur(self, topic: str) -> bool:
        return self.ambiguities_wanted > 0 and all(each.topic != topic for each in self.ambiguities)

    def blur(self, topic: str, word: str, readings: Mapping[str, str]) -> str:
        """Leave something to be asked. `readings` are in SQL and in words; this gives the SQL's mark for them."""
        order = self.rng.shuffled(readings)
        self.ambiguities.append(Ambiguity(topic, word, order, f'By "{word}" I mean {readings[order[0]]}'))
        self.ambiguities_wanted -= 1
        return f"«{topic}»"

    def overlaps(self, term: str) -> bool:
        """Whether it is about a column that another condition has already."""
        sql = self.schema.terms[term].sql
        return any(column in sql for column in self.taken) or any(map(self.overlaps, _OTHER_TERM.findall(sql)))

    def term(self, name: str) -> str:
        self.terms.append(name)
        self.wants_term = False
        sql = self.schema.terms[name].sql.format(n=self.numbers.get(name))
        return _OTHER_TERM.sub(lambda other: self.term(other[1]), sql)
