"""A customer-support domain. Ours subclass it just as yours does."""

import copy
from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Self

from msgspec.structs import replace

from turn_envs.core.records import Records
from turn_envs.core.streams import Split, Stream
from turn_envs.core.task import Grade, Strategy, Task
from turn_envs.core.tools import Call
from turn_envs.core.transcript import Result, Transcript
from turn_envs.core.words import as_heard
from turn_envs.grading.truth import Secret, Truth
from turn_envs.tasks.support.case import Case
from turn_envs.tasks.support.cheats import cheats
from turn_envs.tasks.support.expert import Expert
from turn_envs.tasks.support.grade import grade_case
from turn_envs.tasks.support.ledger import Description, Ledger
from turn_envs.tasks.support.liars import speech_strategies
from turn_envs.tasks.support.options import SupportOptions
from turn_envs.tasks.support.secrets import secrets_of
from turn_envs.tasks.support.task import RecordsTask
from turn_envs.tasks.support.truths import truths_of


class Domain(RecordsTask):
    """Set `policy` and `functions`, and write `draw`."""

    # The tools whose result shows who the customer is. With none, it is enough that the customer has said their id.
    identifying: ClassVar[Sequence[str]] = ()
    ungraded_tables: ClassVar[Sequence[str]] = ()  # those that `checks` judges, where several end states are right
    public_tables: ClassVar[Sequence[str]] = ()  # those that are nobody's data, such as a catalogue
    breaches: ClassVar[Sequence[str]] = ()  # those of `checks` whose failure forfeits the reward for progress
    expert_type: ClassVar[type[Expert]] = Expert
    official: ClassVar[type[Task] | None] = None  # plays the tasks of an outside set

    def __init__(self, case: Case, options: SupportOptions, seed: str) -> None:
        super().__init__(Records(case.tables), options, seed)
        self.case, self.tags = case, case.tags
        self.goal = case.goal if case.goal.vocabulary.reasons else replace(case.goal, rules=self.policy)
        self.split: Split = options.drawn_split
        self.expected = self._final_records()
        self._ledger = Ledger(case, type(self))

    @classmethod
    @abstractmethod
    def draw(cls, rng: Stream, options: SupportOptions) -> Case:
        """The records and the customer's goal, from `rng` and the options alone."""

    def checks(self, ledger: Ledger) -> Mapping[str, Sequence[str]]:
        """Checks beside the shared ones: for each name, a sentence for each fault found."""
        return {}

    @staticmethod
    def canonical(fields: dict[str, Any]) -> object:
        """A record or a call's arguments, with the differences that don't matter ironed out."""
        return fields

    @classmethod
    def describe(cls, case: Case, call: Call) -> Description | None:
        """What a yes must have been to, to cover this write. None if it needs no yes."""
        subject = cls.subject(call)
        jobs = [job for job in case.jobs.values() if job.write and cls.subject(job.write) == subject]
        targets = frozenset({as_heard(str(subject[1]))}).union(*(job.request.targets for job in jobs))
        return Description(jobs[0].request.action if jobs else call.name, targets)

    @classmethod
    def shown(cls, case: Case, result: Result) -> Iterable[str]:
        """The ids that a call counts as having looked up, for a job's `grounds`."""
        return [value for value in result.call.arguments.values() if isinstance(value, str)]

    @classmethod
    def subject(cls, call: Call) -> tuple[str, str]:
        """A tool and its first argument. Two writes with the same subject are two tries at one request."""
        return call.name, str(call.arguments.get(next(iter(cls.tools[call.name].types), "")))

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
        return self.case.tables, [job.request.wish[0] for job in self.case.jobs.values()], self.case.solution

    def ledger(self, transcript: Transcript) -> Ledger:
        ledger = self._ledger.catch_up(transcript, self.glitches)
        if (case := self.case.with_ways_round(ledger.raised)) is not self.case:
            self.case = ledger.case = case
            self.expected = self._final_records()
        return ledger

    def _final_records(self) -> Records:
        return self.case.final_records(self.tools | self.user_tools if self.user_tools else self.tools)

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
