"""A generated database at one moment, on either engine."""

import re
from collections.abc import Generator, Iterable
from contextlib import closing
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from turn_envs.tasks.sql.data import Data
from turn_envs.tasks.sql.engines.base import Database, Origin
from turn_envs.tasks.sql.engines.sqlite import Image, connect
from turn_envs.tasks.sql.schema import Schema

if TYPE_CHECKING:
    from turn_envs.tasks.sql.engines.postgres import Postgres

SQLITE = "sqlite"
_MONTH, _DAYS = re.compile(r"MONTH\(([\w.]+)\)"), re.compile(r"DAYS\(([\w.]+), ([\w.]+)\)")


def in_dialect(sql: str, engine: str = SQLITE) -> str:
    """Our own queries are the same on both engines, but for two functions of dates."""
    if engine == SQLITE:
        return _DAYS.sub(r"julianday(\1) - julianday(\2)", _MONTH.sub(r"strftime('%Y-%m', \1)", sql))
    return _DAYS.sub(r"\1 - \2", _MONTH.sub(r"to_char(\1, 'YYYY-MM')", sql))


def literal(value: str | int | None) -> str:
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    return "NULL" if value is None else str(value)


class Snapshot(NamedTuple):
    schema: Schema
    data: Data
    changes: tuple[str, ...]  # made since
    image: Image

    @classmethod
    def of(cls, schema: Schema, data: Data) -> "Snapshot":
        with closing(connect()) as connection:
            connection.deserialize(_empty(schema))
            connection.execute("BEGIN")
            for name, rows in data.items():
                connection.executemany(f"INSERT INTO {name} VALUES ({', '.join('?' * len(rows[0]))})", rows)
            connection.execute("COMMIT")
            return cls(schema, data, (), Image(connection.serialize()))

    def after(self, change: str) -> "Snapshot":
        with closing(self.image.connect()) as connection:
            connection.executescript(in_dialect(change))
            return self._replace(changes=(*self.changes, change), image=Image(connection.serialize()))

    def on(self, engine: str) -> Origin:
        return self.image if engine == SQLITE else _OnServer(self, engine)


class _OnServer(NamedTuple):
    snapshot: Snapshot
    url: str

    def open(self) -> "Postgres":
        from turn_envs.tasks.sql.engines.postgres import Postgres

        database = Postgres(self.url)
        database.load(self.script())
        return database

    def script(self) -> str:
        schema, data, changes, _ = self.snapshot
        values = {name: "), (".join(", ".join(map(literal, row)) for row in rows) for name, rows in data.items()}
        inserts = [f"INSERT INTO {name} VALUES ({rows})" for name, rows in values.items()]
        return ";\n".join([schema.ddl("DATE"), *inserts, *(in_dialect(change, self.url) for change in changes)])


def opened_in_turn(snapshots: Iterable[Snapshot], engine: str) -> Generator[Database, None, None]:
    """For reading only. A server takes long to make a database, so one is filled again and again."""
    if engine == SQLITE:
        for snapshot in snapshots:
            with closing(snapshot.image.open()) as database:
                yield database
        return
    from turn_envs.tasks.sql.engines.postgres import Postgres

    with closing(Postgres(engine)) as shared:
        for snapshot in snapshots:
            shared.load(_OnServer(snapshot, engine).script())
            yield shared


@cache
def _empty(schema: Schema) -> bytes:
    with closing(connect()) as connection:
        connection.executescript(f"PRAGMA page_size = 1024; {schema.ddl('TEXT')}")
        return connection.serialize()
