"""One question of an outside set. There is no user, and the database is only ever read."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from functools import cached_property, partial
from pathlib import Path

from turn_envs.core.streams import Stream
from turn_envs.core.task import Grade, Strategy, Task
from turn_envs.core.tools import Call
from turn_envs.core.transcript import Calls, Transcript
from turn_envs.tasks.sql import cheats
from turn_envs.tasks.sql.engines.sqlite import File, columns_of, quote, tables_in
from turn_envs.tasks.sql.grade import grade_verdicts
from turn_envs.tasks.sql.options import SQLOptions
from turn_envs.tasks.sql.outside.files import Question, descriptions, read_questions
from turn_envs.tasks.sql.outside.grade import check_gold, judge
from turn_envs.tasks.sql.tools import Workbench, named
from turn_envs.tasks.sql.views import TEXT, cell

_ROWS_SAMPLED, _EXAMPLES = 1_000, 5


class OutsideSQL(Workbench):
    max_turns = 20

    def __init__(self, question: Question, options: SQLOptions) -> None:
        check_gold(question)
        self.question, self.file, self.tags = question, File(question.database), question.tags
        super().__init__(self.file, options)

    @classmethod
    def load(cls, path: Path, options: SQLOptions) -> Mapping[str, Callable[[], Task]]:
        return {id: partial(cls, question, options) for id, question in read_questions(path, options.split).items()}

    @classmethod
    def strategies(cls, options: SQLOptions) -> Sequence[Strategy]:
        return cheats.OUTSIDE

    def gold(self) -> str:
        return self.question.golds[0]

    def instructions(self) -> str:
        return self.rules("outside", order=TEXT["asked_order" if self.options.grading == "bird" else "any_order"])

    def opening(self) -> str:
        question = self.question
        return f"{question.text}\n\nNote: {question.hint}" if question.hint else question.text

    def definitions(self) -> Mapping[str, str]:
        return self._definitions

    def describe(self, table: str, column: str) -> str:
        with closing(self.file.connect()) as connection:
            types = columns_of(connection, table)
        name = named(column, types, "column")
        sample = f"SELECT {quote(name)} AS value FROM {quote(table)} LIMIT {_ROWS_SAMPLED}"
        with closing(self.file.open()) as database:
            rows = database.run(f"SELECT DISTINCT value FROM ({sample})", _EXAMPLES)[0].rows
        note = descriptions(self.question.database, table).get(name.lower(), "")
        examples = f"Examples: {' | '.join(cell(value) for (value,) in rows)}" if rows else ""
        return " ".join(
            filter(None, [f"{table}.{name} ({types[name] or 'no type'}):", note, examples or "It has no values."])
        )

    def knowledge(self, term: str) -> str:
        return self.question.hint or "No terms are defined for this question."

    def accept(self, sql: str) -> str:
        self.verdicts, self.ended = (judge(self.question, sql, self.options.grading),), "submitted"
        return "Submitted."

    def grade(self, transcript: Transcript) -> Grade:
        return grade_verdicts([self.gold()], self.verdicts)

    def expert(self, transcript: Transcript) -> str | Call:
        has_looked = any(isinstance(entry, Calls) and not entry.invalid for entry in transcript)
        if has_looked or not self.can_afford("get_schema"):
            return Call("submit", {"sql": self.gold()})
        return Call("get_schema", {})

    def random(self, rng: Stream) -> Call | None:
        return cheats.random_query(self, rng)

    @cached_property
    def _definitions(self) -> dict[str, str]:
        with closing(self.file.connect()) as connection:
            return tables_in(connection)
