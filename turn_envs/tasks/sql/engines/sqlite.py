"""SQLite in the process: an image in memory, or an outside file that is only ever read."""

import re
import sqlite3
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from turn_envs.core.errors import InfrastructureError, ToolError
from turn_envs.tasks.sql.engines import base
from turn_envs.tasks.sql.engines.base import Database, Outcome, Row, State, TableState
from turn_envs.tasks.sql.engines.sqlite_guards import Budget, Guards
from turn_envs.tasks.sql.engines.sqlite_trial import explodes, may_explode

_TOO_COMPLEX = "The statement is too complex to compile."
_MAX_PAGES = 4_000  # of a copy in memory, and of temporary tables
_MAX_SIZE = 300_000_000  # bytes of a file, past which its budget grows no further
_OBJECTS = "SELECT type, name, sql FROM main.sqlite_master WHERE name NOT LIKE 'sqlite!_%' ESCAPE '!'"
_QUOTED = r"""'[^']*(?:'|\Z)|"[^"]*(?:"|\Z)|`[^`]*(?:`|\Z)|\[[^\]]*(?:\]|\Z)"""
_COMMENT = r"--[^\n]*|/\*.*?(?:\*/|\Z)"
_SEMICOLON = re.compile(f"{_QUOTED}|{_COMMENT}|(;)", re.DOTALL)
_FIRST_WORD = re.compile(rf"(?:[\s;]|{_COMMENT})*+(\w+|.|)", re.DOTALL)


def connect(target: str = ":memory:") -> sqlite3.Connection:
    """A cached statement would skip the authorizer."""
    return sqlite3.connect(target, uri=True, isolation_level=None, check_same_thread=False, cached_statements=0)


class Image(NamedTuple):
    content: bytes

    def connect(self) -> sqlite3.Connection:
        connection = connect()
        connection.deserialize(self.content)
        connection.execute("PRAGMA foreign_keys = ON")
        return connection

    def open(self) -> "SQLite":
        connection = self.connect()
        connection.execute(f"PRAGMA max_page_count = {_MAX_PAGES}")
        return SQLite(connection, Budget())


class File(NamedTuple):
    path: Path
    least_steps: int = 0

    def connect(self) -> sqlite3.Connection:
        """Without `immutable`, a database in WAL mode would get files beside it."""
        connection = None
        try:
            connection = connect(f"{self.path.as_uri()}?mode=ro&immutable=1")
            connection.execute("SELECT 1 FROM sqlite_master LIMIT 0")
        except sqlite3.Error as error:
            if connection:
                connection.close()
            raise InfrastructureError(f"The database {self.path} can't be read: {error}.") from None
        connection.text_factory = lambda raw: raw.decode(errors="replace")
        return connection

    def open(self) -> "SQLite":
        connection, usual = self.connect(), Budget()
        size = min(self.path.stat().st_size, _MAX_SIZE)
        steps = max(usual.steps + 3 * size, self.least_steps)
        seconds = usual.seconds + (steps - usual.steps) / 15e6
        return SQLite(connection, Budget(steps, seconds, max(100_000, size // 10)))


class SQLite(Database):
    def __init__(self, connection: sqlite3.Connection, budget: Budget) -> None:
        # A big sort then spills into a file that has no name, and not into memory.
        connection.executescript(f"PRAGMA temp_store = FILE; PRAGMA temp.max_page_count = {_MAX_PAGES}")
        connection.text_factory = lambda raw: raw.decode(errors="replace")
        self.connection, self.guards = connection, Guards(connection, budget)
        self._stored = ""  # the views and triggers that a statement could draw in
        self.room = base.MAX_RESULT_BYTES  # for the rows of one call

    def run(self, sql: str, max_rows: int) -> list[Outcome]:
        self.guards.start(self.connection, sql)
        outcomes, room = [], self.room
        for statement in statements(sql):
            outcome, room = self._one(statement, max_rows, room)
            outcomes.append(outcome)
            if outcome.error:
                break
        self.may_have_changed = self.guards.has_written
        return outcomes or [Outcome(error=base.NO_STATEMENT)]

    def query(self, sql: str, max_rows: int) -> Outcome:
        words = [first_word(each) for each in statements(sql)]
        if words not in ([], ["select"], ["with"], ["values"]) and (len(words) > 1 or self._compiles(sql)):
            raise ToolError(base.NOT_ONE_QUERY)
        self._trusted("PRAGMA query_only = ON")
        (outcome,) = self.run(sql, max_rows)
        if outcome.error:
            raise ToolError(base.NOT_ONE_QUERY if "readonly" in outcome.error else outcome.error)
        return outcome

    def change(self, sql: str) -> None:
        if error := self.run(sql, 0)[-1].error or base.LEFT_OPEN * self.connection.in_transaction:
            raise ToolError(error)

    def state(self) -> State:
        """Each name is qualified, since a temporary table would hide the real one."""
        self.connection.set_progress_handler(None, 0)
        objects = self._trusted(_OBJECTS)
        tables = {name.lower(): self._table(name, sql) for kind, name, sql in objects if kind == "table"}
        return State(tables, frozenset(f"{kind} {name}" for kind, name, _ in objects if kind in ("view", "trigger")))

    def close(self) -> None:
        self.connection.close()

    def _one(self, statement: str, max_rows: int, room: int) -> tuple[Outcome, int]:
        if may_explode(self._stored + statement) and explodes(self._definitions(), statement):
            return Outcome(error=_TOO_COMPLEX), room
        if first_word(statement) == "create":
            self._stored += statement
        cursor, was_in_transaction = self.connection.cursor(), self.connection.in_transaction
        rows: list[Row] = []
        try:
            for row in cursor.execute(statement):
                if len(rows) == max_rows:
                    return Outcome([each[0] for each in cursor.description], rows, True), room
                rows.append(row)
                room -= size_of(row)
                if room < 0:
                    return Outcome(error=base.TOO_LARGE), room
            return Outcome([each[0] for each in cursor.description or ()], rows, changed=cursor.rowcount), room
        except (sqlite3.Error, ValueError, MemoryError) as error:  # a program that is too long counts as out of memory
            is_undone = was_in_transaction and not self.connection.in_transaction
            self.guards.has_written |= is_undone
            text = self.guards.refusal or str(error) or _TOO_COMPLEX
            return Outcome(error=f"{text.rstrip('.')}. {base.ROLLED_BACK}" if is_undone else text), room
        finally:
            cursor.close()

    def _definitions(self) -> list[str]:
        return [
            sql
            for (sql,) in self._trusted("SELECT sql FROM sqlite_master UNION ALL SELECT sql FROM sqlite_temp_master")
            if sql
        ]

    def _compiles(self, sql: str) -> bool:
        """So that a misspelt SELECT gets the engine's own error."""
        return "syntax error" not in self.run(f"EXPLAIN {sql}", 0)[-1].error

    def _table(self, name: str, definition: str) -> TableState:
        quoted = quote(name)
        columns = self._trusted(f"PRAGMA main.table_xinfo({quoted})")
        links = self._trusted(f"PRAGMA main.foreign_key_list({quoted})")
        rules = {f"{each[3]} refers to {each[2]}, {each[5:7]}".lower() for each in links}
        rules.update(re.findall(r"\bcheck\s*\([^)]*", definition.lower()))
        indexes: set[str] = set()
        for _, index, is_unique, origin, is_partial in self._trusted(f"PRAGMA main.index_list({quoted})"):
            keys = ", ".join(str(each[2]) for each in self._trusted(f"PRAGMA main.index_info({quote(index)})"))
            kind = "unique " * is_unique + "partial " * is_partial
            (indexes if origin == "c" else rules).add(f"{kind}{index if origin == 'c' else 'key'} ({keys})".lower())
        shapes: dict[str, object] = {each[1].lower(): (each[2].lower(), *each[3:]) for each in columns}
        return TableState(shapes, self._trusted(f"SELECT * FROM main.{quoted}"), frozenset(rules), frozenset(indexes))

    def _trusted(self, sql: str) -> list[Row]:
        self.connection.set_authorizer(None)
        try:
            return self.connection.execute(sql).fetchall()
        except sqlite3.Error as error:  # a generated column is computed as it is read
            raise ToolError(str(error)) from None
        finally:
            self.connection.set_authorizer(self.guards.authorize)


def size_of(row: Row) -> int:
    """In memory."""
    return sum(map(sys.getsizeof, row))


def tables_in(connection: sqlite3.Connection) -> dict[str, str]:
    """The statement that made each table or view."""
    return {name: f"{sql};" for kind, name, sql in connection.execute(_OBJECTS) if kind in ("table", "view")}


def columns_of(connection: sqlite3.Connection, table: str) -> dict[str, str]:
    """The type of each."""
    try:
        return {row[1]: row[2] for row in connection.execute(f"PRAGMA table_xinfo({quote(table)})")}
    except sqlite3.OperationalError:  # a view of a table that is gone
        return {}


def statements(sql: str) -> Iterator[str]:
    """As they were written. One with nothing but comments in it is none."""
    start = 0
    for found in _SEMICOLON.finditer(sql) if ";" in sql else ():
        if found[1] and sqlite3.complete_statement(statement := sql[start : found.end()].replace("\0", " ")):
            if first_word(statement):
                yield sql[start : found.end()]
            start = found.end()
    if first_word(sql[start:]):
        yield sql[start:]


def first_word(sql: str) -> str:
    found = _FIRST_WORD.match(sql)
    return found[1].lower() if found else ""


def quote(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
