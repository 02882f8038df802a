"""What the three sites hold in one episode. Records are replaced and never altered, so forks share them."""

from collections.abc import Mapping
from datetime import date
from typing import Any

from turn_envs.tasks.web.sites.look import Look

Id = int | str
Record = Mapping[str, Any]
Tables = dict[str, dict[Any, Any]]

SHOP, MAIL, TRACKER = "shop.test", "mail.test", "tracker.test"
TODAY = date(2025, 3, 3)  # a Monday
ME, MY_ADDRESS = "Sam Rivera", "sam@larkfield.example"


class Store:
    def __init__(self, tables: Tables, look: Look) -> None:
        self.tables, self.look = tables, look
        self.seen: frozenset[str] = frozenset()  # what the latest page shows, as evidence of having looked

    def __getitem__(self, table: str) -> Mapping[Any, Record]:
        return self.tables[table]

    def next_id(self, table: str) -> int:
        return int(max(self.tables[table], default=0)) + 1

    def put(self, table: str, id: Id, record: Record) -> None:
        self.tables = self.tables | {table: self.tables[table] | {id: record}}

    def edit(self, table: str, id: Id, **fields: Any) -> None:
        self.put(table, id, {**self[table][id], **fields})

    def add(self, table: str, **fields: Any) -> int:
        self.put(table, id := self.next_id(table), fields)
        return id

    def remove(self, table: str, id: Id) -> None:
        self.tables = self.tables | {table: {key: each for key, each in self.tables[table].items() if key != id}}

    def show(self, *keys: str) -> None:
        self.seen = self.seen.union(keys)

    def __deepcopy__(self, memo: dict[int, Any]) -> "Store":
        fork = Store(self.tables, self.look)
        fork.seen = self.seen
        return fork


def money(cents: int) -> str:
    return f"${cents / 100:,.2f}"


def holds_words(text: str, query: str) -> bool:
    """How all three sites search."""
    text = text.casefold()
    return all(word in text for word in query.casefold().replace('"', " ").split())
