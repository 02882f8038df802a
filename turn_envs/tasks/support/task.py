"""What every generated support task does the same way."""

import copy
from abc import abstractmethod
from typing import Any, ClassVar, Literal, Self

from turn_envs.core.records import Records
from turn_envs.core.task import Grade, Task
from turn_envs.core.tools import Call
from turn_envs.core.transcript import Transcript
from turn_envs.core.world import Options
from turn_envs.llm.spec import ModelSpec
from turn_envs.tasks.support.case import Case
from turn_envs.tasks.support.grade import grade_case
from turn_envs.tasks.support.ledger import TRANSFER, Ledger, Rules


class SupportOptions(Options, frozen=True, kw_only=True):
    protocol: Literal["default", "tau2"] = "default"
    judge: dict[str, Any] | None = None

    def __post_init__(self) -> None:
        if self.tasks is None and (self.judge is not None or self.protocol != "default"):
            name = "protocol" if self.judge is None else "judge"
            raise ValueError(f"The option {name} applies only with tasks=: generated tasks are graded by code alone.")
        if self.judge is not None:
            ModelSpec.read(self.judge, "judge")


class RecordsTask(Task):
    """A task whose tools act on records. A call that fails changes none of them."""

    max_turns = 80
    has_user = True
    options_type = SupportOptions
    records: Records

    def call(self, call: Call) -> object:
        return self.records.transact(self.tools[call.name].function, call.arguments)

    def fork(self) -> Self:
        fork = object.__new__(type(self))
        vars(fork).update(vars(self), records=self.records.fork())
        return fork


class SupportTask(RecordsTask):
    rules: ClassVar[Rules]

    def __init__(self, case: Case, is_ticket: bool) -> None:
        self.case, self.is_ticket = case, is_ticket
        self.goal, self.tags = case.goal, case.tags
        self.records = Records(case.tables)
        self._ledger = Ledger(case, self.rules)
        self._expected = case.final_records(self.tools)

    @staticmethod
    @abstractmethod
    def canonical(fields: dict[str, object]) -> object:
        """A record or a call's arguments, with the differences that don't matter ironed out."""

    def ledger(self, transcript: Transcript) -> Ledger:
        return self._ledger.catch_up(transcript)

    def call(self, call: Call) -> object:
        result = super().call(call)
        if call.name == TRANSFER and not self.is_ticket:  # a ticket still needs its answer
            self.ended = "transferred"
        return result

    def grade(self, transcript: Transcript) -> Grade:
        return grade_case(self.ledger(transcript), self.records, self._expected, self.canonical, not self.is_ticket)

    def fork(self) -> Self:
        fork = super().fork()
        fork._ledger = copy.copy(self._ledger)
        return fork
