"""A generated database at one moment, on either engine."""

import re
from contextlib import closing
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from turn_envs.tasks.sql.data import Data
from turn_envs.tasks.sql.engines.base import Origin, Outcome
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
    def of(cls, schema: Schema, data: Data, *, keeps_order: bool = False) -> "Snapshot":
        """With `keeps_order`, rows are stored as they are given, and not by id."""
        with closing(connect()) as connection:
            connection.deserialize(_empty(schema, keeps_order))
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


class Reader:
    """Runs a query on one snapshot after another. A server takes long to make a database, so one is filled anew."""

    def __init__(self, engine: str) -> None:
        self.engine = engine
        self._shared: Postgres | None = None

    def query(self, snapshot: Snapshot, sql: str, max_rows: int) -> Outcome:
        if self.engine == SQLITE:
            with closing(snapshot.image.open()) as database:
                return database.query(sql, max_rows)
        origin = _OnServer(snapshot, self.engine)
        if self._shared:
            self._shared.load(origin.script())
        self._shared = self._shared or origin.open()
        return self._shared.query(sql, max_rows)

    def close(self) -> None:
        if self._shared:
            self._shared.close()


@cache
def _empty(schema: Schema, keeps_order: bool) -> bytes:
    with closing(connect()) as connection:
        ddl = schema.ddl("TEXT").replace("INTEGER PRIMARY", "INT PRIMARY" if keeps_order else "INTEGER PRIMARY")
        connection.executescript(f"PRAGMA page_size = 1024; {ddl}")
        return connection.serialize()
