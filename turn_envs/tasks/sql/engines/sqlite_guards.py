"""What an agent's SQLite connection may do. An authorizer and a budget of steps alone would not be enough."""

import atexit
import re
import sqlite3
import time
from contextlib import closing
from functools import cache, partial
from typing import Any, NamedTuple

from turn_envs.core.files import table_beside
from turn_envs.tasks.sql.engines.base import TOO_SLOW

_ALLOWED = {kind: frozenset(names.split()) for kind, names in table_beside(__package__, "sqlite.toml").items()}
_NOW = "2025-01-31 12:00:00"
_NO_TIME_GIVEN = re.compile(r"(?:date|time|day|epoch)\s*\(\s*(?:'[^']*'\s*)?\)")
_TAKE_A_TIME = ("date", "time", "datetime", "julianday", "unixepoch", "strftime")
_STEPS_A_CHECK = 200
_MAX_WORK = 1_000_000  # for one call of a text function, in comparisons
_READS = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_RECURSIVE, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION)


class Budget(NamedTuple):
    """Steps are repeatable, and nearly always run out first. CPU time is for queries whose every step is heavy."""

    steps: int = 3_000_000
    seconds: float = 0.5
    length: int = 10_000  # of a value or a row, in bytes


class Guards:
    """It holds no reference to its connection, which can thus be freed as soon as it is dropped."""

    def __init__(self, connection: sqlite3.Connection, budget: Budget) -> None:
        self.budget = budget
        self.refusal = ""  # in place of the engine's "not authorized" or "interrupted"
        self.has_written = False
        self._checks_left, self._deadline = 0, 0.0
        self._is_frozen = False
        connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, budget.length)
        connection.setlimit(sqlite3.SQLITE_LIMIT_LIKE_PATTERN_LENGTH, 200)
        connection.setlimit(sqlite3.SQLITE_LIMIT_COLUMN, 600)
        connection.setlimit(sqlite3.SQLITE_LIMIT_VDBE_OP, 50_000)
        for name in ("printf", "format"):
            connection.create_function(name, -1, self._printf, deterministic=True)
        for name, count in (("trim", 2), ("ltrim", 2), ("rtrim", 2), ("instr", 2), ("replace", 3)):
            connection.create_function(name, count, partial(self._search, name), deterministic=True)
        connection.set_progress_handler(self._is_spent, _STEPS_A_CHECK)
        connection.set_authorizer(self.authorize)

    def start(self, connection: sqlite3.Connection, sql: str) -> None:
        self.refusal, self.has_written = "", False
        self._checks_left, self._deadline = self.budget.steps // _STEPS_A_CHECK, 0.0
        if not self._is_frozen:
            self._is_frozen = self.has_written = freeze_clock(connection, sql)  # a fork must do the same

    def authorize(self, action: int, first: str | None, second: str | None, *_: object) -> int:
        if action == sqlite3.SQLITE_FUNCTION:
            if second not in _ALLOWED["functions"]:
                return self._deny(f"The function {second}() is not available here.")
        elif action == sqlite3.SQLITE_READ:
            if first in _ALLOWED["barred_tables"]:
                return self._deny(f"The table {first} is not available here.")
        elif action == sqlite3.SQLITE_PRAGMA:
            if str(first).lower() not in _ALLOWED["pragmas"]:
                return self._deny(
                    f"That PRAGMA is not available here. These are: {', '.join(sorted(_ALLOWED['pragmas']))}."
                )
        elif action in (sqlite3.SQLITE_ATTACH, sqlite3.SQLITE_DETACH):
            return self._deny("ATTACH, DETACH and VACUUM are not available here: there is one database, and no files.")
        elif action == sqlite3.SQLITE_CREATE_VTABLE:
            return self._deny("Virtual tables are not available here.")
        self.has_written |= action not in _READS
        return sqlite3.SQLITE_OK

    def _deny(self, why: str) -> int:
        self.refusal = why
        return sqlite3.SQLITE_DENY

    def _is_spent(self) -> bool:
        self._checks_left -= 1
        now = time.thread_time()
        self._deadline = self._deadline or now + self.budget.seconds
        if self._checks_left < 0 or now > self._deadline:
            self.refusal = TOO_SLOW
        return self.refusal == TOO_SLOW

    def _printf(self, *arguments: Any) -> Any:
        """A width or a precision is a loop that no limit stops."""
        form = " ".join(re.findall(r"%[^a-zA-Z%]*", _as_text(arguments[0]))) if arguments else ""
        if "*" in form or re.search(r"\d{4}", form):
            self._refuse("A width or precision in printf() or format() must be written out, and be below 1000.")
        return _built_in("printf", arguments)

    def _search(self, name: str, *arguments: Any) -> Any:
        """SQLite's own take time in proportion to the product of the lengths."""
        text, part, *new = map(_as_text, arguments)
        if len(text) * len(part) > max(_MAX_WORK, self.budget.length):
            self._refuse(f"The texts given to {name}() are too long.")
        if name == "replace" and part and text.count(part) * len(new[0]) > self.budget.length:
            raise OverflowError  # which SQLite reports as a string that is too big
        if part and all(type(each) is str for each in arguments) and "\0" not in text + part:
            return _IN_PYTHON[name](*arguments)
        return _built_in(name, arguments)

    def _refuse(self, why: str) -> None:
        self.refusal = why
        raise ValueError(why)


_IN_PYTHON: dict[str, Any] = {
    "trim": str.strip,
    "ltrim": str.lstrip,
    "rtrim": str.rstrip,
    "instr": lambda text, part: text.find(part) + 1,
    "replace": str.replace,
}


def freeze_clock(connection: sqlite3.Connection, sql: str) -> bool:
    """Only where `sql` may need it, since SQLite's own date functions are many times as fast."""
    text = sql.lower()
    if not ("now" in text or "current_" in text or (")" in text and _NO_TIME_GIVEN.search(text))):
        return False
    for name in _TAKE_A_TIME:
        connection.create_function(name, -1, partial(_at_fixed_time, name), deterministic=True)
    for name, value in (("date", _NOW[:10]), ("time", _NOW[11:]), ("timestamp", _NOW)):
        connection.create_function(f"current_{name}", 0, partial(str, value), deterministic=True)
    return True


def _at_fixed_time(name: str, *arguments: Any) -> Any:
    place = int(name == "strftime")
    if len(arguments) <= place or str(arguments[place]).lower() == "now":
        arguments = (*arguments[:place], _NOW, *arguments[place + 1 :])
    return _built_in(name, arguments)


def _built_in(name: str, arguments: tuple[Any, ...]) -> Any:
    with closing(_untouched().cursor()) as cursor:
        return cursor.execute(f"SELECT {name}({', '.join('?' * len(arguments))})", arguments).fetchone()[0]


@cache
def _untouched() -> sqlite3.Connection:
    """Threads share it, which is safe where they share no cached statement."""
    connection = sqlite3.connect(":memory:", check_same_thread=False, cached_statements=0)
    atexit.register(connection.close)
    return connection


def _as_text(value: object) -> str:
    return value.decode("latin-1") if isinstance(value, bytes) else str(value)
