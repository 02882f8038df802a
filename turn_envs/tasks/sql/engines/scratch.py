"""The database that an agent tries things on. It is opened on first use, and a fork replays what changed it."""

from typing import Any

from turn_envs.tasks.sql.engines.base import ENDED, Database, Origin, Outcome

_LOST = "The connection had to be made anew, so that call changed nothing."


class Scratch:
    def __init__(self, origin: Origin, journal: tuple[tuple[str, int], ...] = ()) -> None:
        self.origin, self.journal = origin, journal
        self._database: Database | None = None

    def run(self, sql: str, max_rows: int) -> list[Outcome]:
        if self._database and self._database.is_lost:  # in an outage
            self.close()
        database = self._database or self._open()
        outcomes = database.run(sql, max_rows)
        if database.is_lost and outcomes[-1].error == ENDED:  # only a second time shows that the SQL is the cause
            self.close()
            outcomes = (database := self._open()).run(sql, max_rows)
        if database.is_lost:
            self.close()
            return [Outcome(error=f"{outcomes[-1].error} {_LOST}")]
        if database.may_have_changed:
            self.journal += ((sql, max_rows),)
        return outcomes

    def fork(self) -> "Scratch":
        return Scratch(self.origin, self.journal)

    def close(self) -> None:
        if self._database:
            database, self._database = self._database, None
            database.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return Scratch, (self.origin, self.journal)

    def _open(self) -> Database:
        database = self.origin.open()
        for call in self.journal:
            database.run(*call)
        self._database = database
        return database
