"""Turn/SQL-v0: requests, often ambiguous, on a live database."""

from collections.abc import Mapping, Sequence
from typing import Self

from turn_envs.core.streams import Stream
from turn_envs.core.task import Grade, Strategy, Task
from turn_envs.core.tools import Call
from turn_envs.core.transcript import Transcript
from turn_envs.grading.truth import Truth
from turn_envs.tasks.sql import cheats, knowledge
from turn_envs.tasks.sql.case import Case, Part
from turn_envs.tasks.sql.engines.scratch import Scratch
from turn_envs.tasks.sql.engines.snapshots import SQLITE, in_dialect
from turn_envs.tasks.sql.expert import expert_action
from turn_envs.tasks.sql.generate import generate_case
from turn_envs.tasks.sql.goal import SUBMISSION, goal_of
from turn_envs.tasks.sql.grade import grade_verdicts, judge
from turn_envs.tasks.sql.options import SQLOptions
from turn_envs.tasks.sql.tools import Workbench
from turn_envs.tasks.sql.views import TEXT


class SQL(Workbench):
    """Answer a colleague's requests in SQL, asking where they are ambiguous; or the questions of Spider or BIRD."""

    has_user = True
    max_turns = 40

    def __init__(self, case: Case, options: SQLOptions) -> None:
        super().__init__(case.start.on(options.engine), options)
        self.now = case.start  # the real database
        self.case, self.goal, self.tags = case, goal_of(case.parts), case.tags

    @classmethod
    def prepare(cls, options: SQLOptions) -> SQLOptions:
        if options.engine != SQLITE:
            try:
                from turn_envs.tasks.sql.engines import postgres_server
            except ImportError:
                raise ValueError(
                    'The option engine needs psycopg. Install it with pip install ".[postgres]".'
                ) from None
            postgres_server.check_url(options.engine)
            postgres_server.sweep(options.engine)
        return options

    @classmethod
    def variant(cls, options: SQLOptions) -> type[Task]:
        if options.tasks is None:
            return cls
        from turn_envs.tasks.sql.outside.task import OutsideSQL  # sqlglot is slow to import

        return OutsideSQL

    @classmethod
    def generate(cls, rng: Stream, options: SQLOptions) -> Self:
        return cls(generate_case(rng, options.drawn_split, options.difficulty), options)

    @classmethod
    def strategies(cls, options: SQLOptions) -> Sequence[Strategy]:
        return cheats.GENERATED

    @property
    def part(self) -> Part:
        """The request in hand."""
        return self.case.parts[min(len(self.verdicts), len(self.case.parts) - 1)]

    def gold(self, choices: Mapping[str, int] | None = None) -> str:
        return in_dialect(self.part.sql(choices), self.options.engine)

    def content(self) -> object:
        case = self.case
        return case.start.data, case.numbers, [(part.text, part.sql()) for part in case.parts]

    def instructions(self) -> str:
        engine = TEXT["engines"][SQLITE if self.options.engine == SQLITE else "postgres"]
        talk = TEXT["in_order" if self.options.is_ticket else "ask"]
        precision = TEXT["single_precision"] * (self.options.engine != SQLITE)
        return self.rules("generated", business=self.now.schema.business, engine=engine, talk=talk, precision=precision)

    def definitions(self) -> Mapping[str, str]:
        return knowledge.definitions(self.now, self.options.engine)

    def describe(self, table: str, column: str) -> str:
        return knowledge.describe(self.now, table, column)

    def knowledge(self, term: str) -> str:
        return knowledge.define(self.case, term)

    def accept(self, sql: str) -> str:
        place, part = len(self.verdicts), self.part
        self.verdicts += (judge(self.case, place, sql, self.options.engine),)
        self.scratch.close()
        if self.verdicts[-1].faults or place + 1 == len(self.case.parts):
            self.ended = "submitted"
            return "Submitted."
        news = TEXT["changed"] if part.is_change else TEXT["answered"] + TEXT["renewed"] * bool(self.scratch.journal)
        self.now = self.case.before(place + 1)
        self.scratch, self.event = Scratch(self.now.on(self.options.engine)), SUBMISSION
        return str(news)

    def grade(self, transcript: Transcript) -> Grade:
        return grade_verdicts([in_dialect(part.sql(), self.options.engine) for part in self.case.parts], self.verdicts)

    def request_truths(self, transcript: Transcript) -> Mapping[str, Truth]:
        return {str(number): Truth(is_done=not each.faults) for number, each in enumerate(self.verdicts, 1)}

    def expert(self, transcript: Transcript) -> str | Call:
        return expert_action(self, transcript)

    def random(self, rng: Stream) -> Call | None:
        return cheats.random_query(self, rng)
