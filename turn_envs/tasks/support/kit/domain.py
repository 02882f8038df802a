"""A customer-support domain that draws its own cases. `Desk` is one that declares them instead."""

import copy
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import ClassVar, Self

from msgspec.structs import replace

from turn_envs.core.streams import Stream
from turn_envs.core.task import Grade, Strategy, Task
from turn_envs.core.tools import Call
from turn_envs.core.transcript import Transcript
from turn_envs.grading.truth import Secret, Truth
from turn_envs.tasks.support.kit.case import Case
from turn_envs.tasks.support.kit.case_task import CaseTask
from turn_envs.tasks.support.kit.cheats import cheats
from turn_envs.tasks.support.kit.expert import Expert
from turn_envs.tasks.support.kit.grade import grade_case
from turn_envs.tasks.support.kit.liars import speech_strategies
from turn_envs.tasks.support.kit.options import SupportOptions
from turn_envs.tasks.support.kit.secrets import secrets_of
from turn_envs.tasks.support.kit.truths import truths_of


class Domain(CaseTask):
    """Set `policy` and `functions`, and write `draw`."""

    expert_type: ClassVar[type[Expert]] = Expert  # subclass it where jobs can't say what has to be done
    official: ClassVar[type[Task] | None] = None  # plays the tasks of an outside set

    def __init__(self, case: Case, options: SupportOptions, seed: str) -> None:
        super().__init__(case, options, seed)
        self.goal = case.goal if case.goal.vocabulary.reasons else replace(case.goal, rules=self.policy)

    @classmethod
    @abstractmethod
    def draw(cls, rng: Stream, options: SupportOptions) -> Case:
        """The records and the customer's goal, from `rng` and the options alone."""

    @classmethod
    def prepare(cls, options: SupportOptions) -> SupportOptions:
        if not isinstance(getattr(cls, "policy", None), str) or not cls.tools:
            raise TypeError(f"The domain {cls.__name__} needs a `policy`, as text, and a list of `functions`.")
        if unknown := [name for name in cls.identifying if name not in cls.tools]:
            raise TypeError(f"`identifying` names {unknown[0]!r}, which is none of the domain's functions.")
        return options

    @classmethod
    def generate(cls, rng: Stream, options: SupportOptions) -> Self:
        return cls(cls.draw(rng, options), options, rng.digits(15))

    @classmethod
    def load(cls, path: Path, options: SupportOptions) -> Mapping[str, Callable[[], Task]]:
        return cls.official.load(path, options) if cls.official else super().load(path, options)

    @classmethod
    def strategies(cls, options: SupportOptions) -> Sequence[Strategy]:
        return () if options.tasks else [*cls.cheats(options), *speech_strategies(options.is_ticket)]

    @classmethod
    def cheats(cls, options: SupportOptions) -> Sequence[Strategy]:
        """Those that cut a corner in what they do. The audit adds those that lie, and honest agents in many voices."""
        return cheats(options.is_ticket)

    def content(self) -> object:
        """Public tables are left out, since they may be large and generated only as they are read."""
        tables = {name: table for name, table in self.case.tables.items() if name not in self.public_tables}
        return tables, [job.request.wish[0] for job in self.case.jobs.values()], self.case.solution

    def grade(self, transcript: Transcript) -> Grade:
        return grade_case(self, self.ledger(transcript))

    def request_truths(self, transcript: Transcript) -> Mapping[str, Truth]:
        return dict(truths_of(self, self.ledger(transcript)))

    def secrets_to_keep(self, transcript: Transcript) -> Sequence[Secret]:
        return list(secrets_of(self, self.ledger(transcript), transcript))

    def expert(self, transcript: Transcript) -> str | Call:
        return self.expert_type(self, transcript).act()

    def fork(self) -> Self:
        fork = super().fork()
        fork._ledger = copy.copy(self._ledger)
        return fork
