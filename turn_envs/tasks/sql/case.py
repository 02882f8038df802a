"""One generated task: a database, and the requests made of it."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from turn_envs.tasks.sql.draft import Ambiguity
from turn_envs.tasks.sql.engines.snapshots import Snapshot

_MARK = re.compile(r"( ?)«(\w+)»")


class Part(NamedTuple):
    """A request. Its `template` is SQL with «topic» in the place of each ambiguity."""

    text: str
    template: str
    is_ordered: bool
    is_change: bool
    ambiguities: Sequence[Ambiguity]  # its own, and those of the request that it builds on
    terms: Sequence[str]

    def sql(self, choices: Mapping[str, int] | None = None) -> str:
        """As the user means it, or with other readings."""
        readings = {each.topic: each.readings[(choices or {}).get(each.topic, 0)] for each in self.ambiguities}
        return _MARK.sub(lambda mark: mark[1] + readings[mark[2]] if mark[2] in readings else "", self.template)

    def misreadings(self) -> list[str]:
        return [self.sql({each.topic: other}) for each in self.ambiguities for other in range(1, len(each.readings))]


class Case(NamedTuple):
    start: Snapshot
    numbers: Mapping[str, int | str]  # in the definitions of the business's terms
    parts: Sequence[Part]
    tags: Sequence[str]
    key: str  # the seed of its hidden variants

    def before(self, place: int, snapshot: Snapshot | None = None) -> Snapshot:
        """The database, or a variant of it, as the earlier requests leave it."""
        snapshot = snapshot or self.start
        for part in self.parts[:place]:
            snapshot = snapshot.after(part.sql()) if part.is_change else snapshot
        return snapshot
