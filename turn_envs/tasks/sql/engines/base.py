"""What an engine must provide: guarded connections to a database in a known state."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

Row = tuple[Any, ...]
MAX_SQL_LENGTH = 20_000
MAX_RESULT_BYTES = 30_000_000

TOO_SLOW = "The query was stopped, because it took more work than is allowed. Look for a missing condition or LIMIT."
TOO_LARGE = "The result is too large to fetch. Select fewer or smaller values."
NO_STATEMENT = "There is no statement in that."
NOT_ONE_QUERY = "The request is for a result, so submit a single SELECT that changes nothing."
LEFT_OPEN = "A transaction was left open. End it with COMMIT, or leave out BEGIN."
ENDED = "The connection was ended."
ROLLED_BACK = "The open transaction was rolled back."


class Outcome(NamedTuple):
    """Of one statement."""

    columns: Sequence[str] = ()  # none, unless it gives rows
    rows: Sequence[Row] = ()
    is_cut: bool = False
    changed: int = -1  # rows, if it is a kind that changes them
    error: str = ""


class TableState(NamedTuple):
    columns: dict[str, object]  # the type and constraints of each, by its name in lower case
    rows: Sequence[Row]
    rules: frozenset[str]  # keys and checks
    indexes: frozenset[str]  # those made by name


class State(NamedTuple):
    tables: dict[str, TableState]
    others: frozenset[str]  # views, triggers and the like


class Database(ABC):
    """Nothing that SQL does to one may harm anything else. `query`, `change` and `state` raise `ToolError`."""

    may_have_changed = True  # by the last `run`
    is_lost = False  # the last `run` left it unusable

    @abstractmethod
    def run(self, sql: str, max_rows: int) -> list[Outcome]:
        """Any statements, up to the first that fails."""

    @abstractmethod
    def query(self, sql: str, max_rows: int) -> Outcome:
        """One statement that only reads."""

    @abstractmethod
    def change(self, sql: str) -> None:
        """Any statements, all of which must succeed and be committed."""

    @abstractmethod
    def state(self) -> State: ...

    @abstractmethod
    def close(self) -> None: ...


class Origin(Protocol):
    """A state that a database can be opened in. It never changes, and it pickles."""

    def open(self) -> Database: ...
