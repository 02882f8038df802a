"""Tables of JSON records that are copied on write."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeVar

import msgspec

from turn_envs.core.errors import ToolError

Record = dict[str, Any]
Key = tuple[str, str]  # a table's name and a record's id
T = TypeVar("T")


class Records:
    """The tables are never altered, so any number of episodes and forks share them."""

    def __init__(self, tables: Mapping[str, Mapping[str, Record]]) -> None:
        self.tables = tables
        self._written: dict[Key, Record] = {}
        self._drafts: dict[Key, Record] = {}
        self._is_open = False

    def get(self, table: str, record_id: str) -> Record | None:
        """A record, for reading only."""
        key = (table, record_id)
        return self._drafts.get(key) or self._written.get(key) or self.tables[table].get(record_id)

    def scan(self, table: str) -> Iterator[Record]:
        for record_id, record in self.tables[table].items():
            yield self.get(table, record_id) or record
        for key, record in (self._written | self._drafts).items():
            if key[0] == table and key[1] not in self.tables[table]:
                yield record

    def add(self, table: str, record_id: str, record: Record) -> Record:
        """A new record, which is kept as an edit is."""
        self._demand_transaction()
        self._drafts[table, record_id] = record
        return record

    def edit(self, table: str, record_id: str) -> Record:
        """A record that may be altered until the `transact` around this call returns."""
        self._demand_transaction()
        key = (table, record_id)
        if key not in self._drafts:
            if self.get(table, record_id) is None:
                raise ToolError(f"There is no {record_id[:60]!r} among the {table}.")
            self._drafts[key] = msgspec.json.decode(msgspec.json.encode(self.get(table, record_id)))
        return self._drafts[key]

    def transact(self, function: Callable[..., T], arguments: Mapping[str, Any]) -> T:
        """Run `function` on these records, and keep its edits only if it does not raise."""
        self._is_open = True
        try:
            result = function(self, **arguments)
            self._written.update(self._drafts)
            return result
        finally:
            self._is_open = False
            self._drafts.clear()

    def changes(self) -> dict[Key, Record]:
        """The records that now differ from the tables'."""
        return {key: record for key, record in self._written.items() if record != self.tables[key[0]].get(key[1])}

    def fork(self) -> "Records":
        fork = Records(self.tables)
        fork._written = self._written.copy()
        return fork

    def _demand_transaction(self) -> None:
        if not self._is_open:
            raise RuntimeError("Records change only inside transact(), or the change would be lost.")


def describe_changes(records: Records) -> list[str]:
    """One sentence for each record that changed."""
    sentences = []
    for (table, record_id), record in sorted(records.changes().items()):
        old = records.tables[table].get(record_id)
        parts = (
            [f"is added as {msgspec.json.encode(record).decode()}"] if old is None else _differences("", old, record)
        )
        sentences.append(f"{table.removesuffix('s').capitalize()} {record_id}: {'; '.join(parts)}.")
    return sentences


def _differences(path: str, old: Any, new: Any) -> Iterator[str]:
    if old == new:
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from _differences(f"{path}.{key}" if path else key, old.get(key), new.get(key))
    elif isinstance(old, list) and isinstance(new, list) and len(old) <= len(new):
        for index, (before, after) in enumerate(zip(old, new, strict=False)):
            yield from _differences(f"{path}[{index}]", before, after)
        for added in new[len(old) :]:
            yield f"{path} gains {msgspec.json.encode(added).decode()}"
    else:
        yield f"{path} becomes {msgspec.json.encode(new).decode()}"
