"""The five tools, as far as they are the same for generated tasks and outside sets."""

import difflib
import re
from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Self

from msgspec.structs import replace

from turn_envs.core.errors import InvalidAction, ToolError
from turn_envs.core.task import Task
from turn_envs.core.tools import Call, tool
from turn_envs.core.transcript import Reply
from turn_envs.tasks.sql.engines.base import MAX_SQL_LENGTH, Origin
from turn_envs.tasks.sql.engines.scratch import Scratch
from turn_envs.tasks.sql.grade import Verdict
from turn_envs.tasks.sql.options import SQLOptions
from turn_envs.tasks.sql.views import MAX_ROWS, TEXT, shown

QUESTION = "question"
COSTS = {"get_schema": 1, "describe_column": 0.5, "get_knowledge": 0.5, "execute": 1, "submit": 3, QUESTION: 2}
# An atomic group, since before Python 3.11.5 a possessive one goes wrong on a lookahead.
_TAG = re.compile(r"<(sql|solution)>((?>(?:[^<]++|<(?!/?\1>))*))(?:</\1>|\Z)", re.DOTALL | re.IGNORECASE)
_FENCE = re.compile(r"\A```\w*\s|```\Z")


class Workbench(Task):
    options_type = SQLOptions
    shorthand_help = TEXT["tags"]

    def __init__(self, origin: Origin, options: SQLOptions) -> None:
        self.options, self.scratch = options, Scratch(origin)
        self.points = options.budget
        self.verdicts: tuple[Verdict, ...] = ()

    @abstractmethod
    def definitions(self) -> Mapping[str, str]:
        """The statement that made each table."""

    @abstractmethod
    def describe(self, table: str, column: str) -> str: ...

    @abstractmethod
    def knowledge(self, term: str) -> str: ...

    @abstractmethod
    def accept(self, sql: str) -> str:
        """Judge a submission and add its verdict, or raise `ToolError`."""

    @tool
    def get_schema(self, table: str = "") -> str:
        """Get the definitions of the database's tables.

        Args:
            table: One table's name. Leave it out for all of them.
        """
        tables = self.definitions()
        whole = tables[named(table, tables, "table")] if table else "\n\n".join(tables.values())
        if table or len(whole) < self.max_result_length:
            return whole
        return f"The whole schema is too long to show. Ask for one table at a time: {', '.join(tables)}."

    @tool
    def describe_column(self, table: str, column: str) -> str:
        """Learn what a column holds, with its unit or the meaning of its codes.

        Args:
            table: The table's name.
            column: The column's name.
        """
        return self.describe(named(table, self.definitions(), "table"), column)

    @tool
    def get_knowledge(self, term: str = "") -> str:
        """Look up one of the business's own definitions. It may build on others.

        Args:
            term: The term to define. Leave it out for a list of the terms.
        """
        return self.knowledge(term)

    @tool(derived=["sql"])
    def execute(self, sql: str) -> str:
        """Run SQL on your scratch copy of the database, and see the result. Nothing that you run here is graded.

        Args:
            sql: One statement, or several with semicolons between them.
        """
        outcomes = self.scratch.run(_checked(sql), MAX_ROWS)
        if outcomes[-1].error:
            raise ToolError(shown(outcomes))
        return shown(outcomes)

    @tool(writes=True, last=True, derived=["sql"])
    def submit(self, sql: str) -> str:
        """Hand in the SQL that meets the request. It runs on the real database, and is final unless it gives an error.

        Args:
            sql: One SELECT for a question, or all the statements of a change.
        """
        try:
            return self.accept(_checked(sql))
        except ToolError as error:
            raise ToolError(f"{error}\n{TEXT['not_submitted']}") from None

    @classmethod
    def shorthand(cls, text: str) -> Sequence[Call]:
        """The closing tag may be missing, since servers drop the string that they stopped at."""
        found = [(tag.lower(), _unfenced(sql.strip())) for tag, sql in _TAG.findall(text)]
        return [Call("execute" if tag == "sql" else "submit", {"sql": sql}) for tag, sql in found]

    def call(self, call: Call) -> object:
        if self.points is None:
            return super().call(call)
        if not self.can_afford(call.name):
            raise ToolError(self._too_dear(call.name))
        try:
            result = super().call(call)
        except ToolError as error:
            raise ToolError(f"{error}{self._charge(call.name)}") from None
        return f"{result}{self._charge(call.name)}"

    def converse(self, ask: Callable[[], Reply]) -> Reply:
        if not self.can_afford(QUESTION):
            raise InvalidAction(self._too_dear(QUESTION))
        reply = ask()
        return reply if self.points is None or reply.end else replace(reply, text=reply.text + self._charge(QUESTION))

    def can_afford(self, *actions: str) -> bool:
        return self.points is None or sum(COSTS[each] for each in actions if each != "submit") <= self.points

    def rules(self, key: str, **fields: str) -> str:
        text: str = TEXT[key].format(**fields)
        if self.options.budget is None:
            return text
        talk = TEXT["budget_talk"].format(**COSTS) * self.has_user
        return f"{text}\n{TEXT['budget'].format(points=self.options.budget, talk=talk, **COSTS)}"

    def fork(self) -> Self:
        fork = object.__new__(type(self))
        vars(fork).update(vars(self), scratch=self.scratch.fork())
        return fork

    def close(self) -> None:
        self.scratch.close()

    def _charge(self, action: str) -> str:
        """A request that this action has brought up comes with points of its own."""
        assert self.points is not None and self.options.budget
        self.points = max(self.points - COSTS[action], 0) + self.options.budget * bool(self.event)
        return "" if self.ended else f"\n\nPoints left: {self.points:g}"

    def _too_dear(self, action: str) -> str:
        return f"That costs {COSTS[action]:g}, and you have {self.points:g} left. You can still submit."


def named(given: str, names: Iterable[str], kind: str) -> str:
    """The one of `names` that is meant, whatever its case or quotes."""
    known = {name.lower(): name for name in names}
    wanted = given.lower() if given.lower() in known else given.strip(" \"'`[]").lower()[:100]
    if wanted in known:
        return known[wanted]
    close = difflib.get_close_matches(wanted, known, n=1)
    hint = f"Did you mean {known[close[0]]}?" if close else f"The {kind}s are: {', '.join(known.values())}."
    raise ToolError(f"There is no {kind} {given[:100]!r}. {hint}")


def _unfenced(sql: str) -> str:
    return _FENCE.sub("", sql).strip() if sql.startswith("```") else sql


def _checked(sql: str) -> str:
    if len(sql) > MAX_SQL_LENGTH:
        raise ToolError(f"That SQL has {len(sql):,} characters. Keep it within {MAX_SQL_LENGTH:,}.")
    return sql
