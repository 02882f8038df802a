"""PostgreSQL. An agent's SQL goes through libpq itself, so that no setting it changes can upset the client."""

import contextlib
import os
import selectors
import time
import weakref
from collections.abc import Callable, Iterator
from typing import Any

import psycopg
from psycopg.pq import DiagnosticField, ExecStatus, TransactionStatus
from psycopg.pq.abc import PGresult

from turn_envs.core.errors import InfrastructureError, ToolError
from turn_envs.core.files import table_beside
from turn_envs.tasks.sql.engines import base, postgres_server
from turn_envs.tasks.sql.engines.base import Database, Outcome, Row, State, TableState

_CATALOGUE = table_beside(__package__, "postgres.toml")
_TO_TRY, _TO_JUDGE, _TO_CANCEL = 0.7, 5.0, 0.2  # seconds. A busy server should not fail a right answer.
_MAX_STATE_ROWS = 10_000
_READ_ONLY, _SYNTAX = "25006", "42601"


def _number(text: str) -> int | float:
    return int(text) if len(text) < 100 and text.lstrip("-").isdigit() else float(text)


_TYPES: dict[int, Callable[[str], Any]] = {16: lambda text: int(text == "t")}  # by oid, as SQLite would give them
_TYPES |= dict.fromkeys((20, 21, 23, 700, 701, 1700), _number)


class Postgres(Database):
    def __init__(self, url: str) -> None:
        self.url = url
        self.name, self.connection = postgres_server.create(url)
        self._finalizer = weakref.finalize(self, postgres_server.drop, url, self.name, self.connection, os.getpid())
        self._code = ""  # of the last error

    def load(self, script: str) -> None:
        """Put it in the state that a script of ours builds."""
        with postgres_server.outages(self.url):
            self.connection.execute(f"DROP SCHEMA IF EXISTS data CASCADE; CREATE SCHEMA data; {script}".encode())

    def run(self, sql: str, max_rows: int) -> list[Outcome]:
        return self._run(sql, max_rows, _TO_TRY)

    def query(self, sql: str, max_rows: int) -> Outcome:
        self._read("BEGIN READ ONLY; SELECT 1")  # after its first query, it can't be made to write
        outcome = self._run(sql, max_rows, _TO_JUDGE, is_one=True)[-1]
        is_several = self._code == _SYNTAX and "multiple commands" in outcome.error
        if is_several or self._code == _READ_ONLY or not (outcome.error or outcome.columns):
            outcome = Outcome(error=base.NOT_ONE_QUERY)
        if error := (self._run("ROLLBACK", 0, _TO_JUDGE)[-1].error if not self.is_lost else "") or outcome.error:
            raise ToolError(error)
        return outcome

    def change(self, sql: str) -> None:
        error = self._run(sql, _MAX_STATE_ROWS, _TO_JUDGE)[-1].error
        if error or self.connection.pgconn.transaction_status != TransactionStatus.IDLE:
            raise ToolError(error or base.LEFT_OPEN)

    def state(self) -> State:
        self._read("DISCARD ALL")
        columns, rules, indexes, others = (
            self._read(_CATALOGUE[name]) for name in ("columns", "rules", "indexes", "others")
        )
        tables = {}
        for table, quoted in dict.fromkeys(row[:2] for row in columns):
            shapes: dict[str, object] = {row[2].lower(): row[3:] for row in columns if row[0] == table}
            own = (frozenset(text for owner, text in listed if owner == table) for listed in (rules, indexes))
            tables[table.lower()] = TableState(shapes, self._read(f"SELECT * FROM {quoted}"), *own)
        return State(tables, frozenset(name for (name,) in others))

    def close(self) -> None:
        self._finalizer()

    def _read(self, sql: str) -> list[Row]:
        outcome = self._run(sql, _MAX_STATE_ROWS, _TO_JUDGE)[-1]
        if outcome.error or outcome.is_cut:
            raise ToolError(outcome.error or base.TOO_LARGE)
        return list(outcome.rows)

    def _run(self, sql: str, max_rows: int, seconds: float, *, is_one: bool = False) -> list[Outcome]:
        if "\0" in sql:
            return [Outcome(error="The statement holds a null character.")]
        link, self._code = self.connection.pgconn, ""
        try:
            link.send_query_params(sql.encode(), None) if is_one else link.send_query(sql.encode())
            link.set_single_row_mode()
            outcomes = list(self._outcomes(max_rows, seconds))
        except TimeoutError as error:
            return self._lose(str(error))
        except psycopg.OperationalError:
            return self._lose(base.ENDED)
        return outcomes or [Outcome(error=base.NO_STATEMENT)]

    def _outcomes(self, max_rows: int, seconds: float) -> Iterator[Outcome]:
        """Raises `TimeoutError` where the connection has to be given up."""
        rows: list[Row] = []
        room, is_cut = base.MAX_RESULT_BYTES, False
        for result in self._results(seconds):
            status = result.status
            if status == ExecStatus.SINGLE_TUPLE and len(rows) == max_rows:
                is_cut = True
            elif status == ExecStatus.SINGLE_TUPLE:
                cells = [result.get_value(0, place) for place in range(result.nfields)]
                if (room := room - sum(len(cell or b"") for cell in cells)) < 0:
                    raise TimeoutError(base.TOO_LARGE)
                rows.append(tuple(_value(cell, result.ftype(place)) for place, cell in enumerate(cells)))
            elif status in (ExecStatus.TUPLES_OK, ExecStatus.COMMAND_OK):
                names = [_text(result.fname(place)) for place in range(result.nfields)]
                yield Outcome(names, rows, is_cut, -1 if result.command_tuples is None else result.command_tuples)
                rows, is_cut = [], False
            elif status == ExecStatus.FATAL_ERROR:
                yield Outcome(error=self._error(result))
            elif status != ExecStatus.EMPTY_QUERY:
                raise TimeoutError("COPY is not available here.")

    def _results(self, seconds: float) -> Iterator[PGresult]:
        """The client cancels, since a role can turn off the server's timeout."""
        link, deadline, is_cancelled = self.connection.pgconn, time.monotonic() + seconds, False
        with selectors.DefaultSelector() as selector:
            selector.register(link.socket, selectors.EVENT_READ)
            while True:
                link.flush()
                is_late = time.monotonic() > deadline
                if is_late and is_cancelled:
                    raise TimeoutError(base.TOO_SLOW)
                if is_late:
                    with contextlib.suppress(psycopg.Error):
                        self.connection.cancel_safe(timeout=10)
                    deadline, is_cancelled = time.monotonic() + _TO_CANCEL, True
                if link.is_busy():
                    selector.select(min(max(deadline - time.monotonic(), 0), 0.05))
                    link.consume_input()
                elif result := link.get_result():
                    yield result
                else:
                    return

    def _error(self, result: PGresult) -> str:
        fields = DiagnosticField.SQLSTATE, DiagnosticField.MESSAGE_PRIMARY, DiagnosticField.MESSAGE_HINT
        self._code, message, hint = (_text(result.error_field(field)) for field in fields)
        if _text(result.error_field(DiagnosticField.SEVERITY_NONLOCALIZED)) != "ERROR":
            raise psycopg.OperationalError(message or _text(result.error_message))
        return base.TOO_SLOW if self._code == "57014" else f"{message}\nHint: {hint}" if hint else message

    def _lose(self, why: str) -> list[Outcome]:
        """An agent can end its own connection, but it can neither stop the server nor drop its database."""
        self.is_lost = True
        if not postgres_server.is_there(self.url, self.name):
            raise InfrastructureError("The episode's PostgreSQL database was dropped from outside.")
        return [Outcome(error=why)]


def _text(raw: bytes | None) -> str:
    return (raw or b"").decode(errors="replace")


def _value(raw: bytes | None, kind: int) -> Any:
    return None if raw is None else _TYPES.get(kind, str)(_text(raw))
