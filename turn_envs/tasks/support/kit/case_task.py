"""A task with a generated case, and the books that are kept on it. The grade and the expert both read this."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from turn_envs.core.records import Records
from turn_envs.core.streams import Split
from turn_envs.core.transcript import Transcript
from turn_envs.tasks.support.kit.case import Case
from turn_envs.tasks.support.kit.conventions import Conventions
from turn_envs.tasks.support.kit.ledger import Ledger
from turn_envs.tasks.support.kit.options import SupportOptions


class CaseTask(Conventions):
    breaches: ClassVar[Sequence[str]] = ()  # those of `checks` whose failure forfeits the reward for progress
    lines: ClassVar[Mapping[str, Sequence[str]]] = {}  # wordings for an expert of the domain's own

    def __init__(self, case: Case, options: SupportOptions, seed: str) -> None:
        super().__init__(Records(case.tables), options, seed)
        self.case, self.tags = case.as_a_ticket() if options.is_ticket else case, case.tags
        self.split: Split = options.drawn_split
        self.expected = self._final_records()
        self._ledger = Ledger(self.case, type(self))

    def checks(self, ledger: Ledger) -> Mapping[str, Sequence[str]]:
        """Checks beside the shared ones: for each name, a sentence for each fault found."""
        return {}

    def ledger(self, transcript: Transcript) -> Ledger:
        ledger = self._ledger.catch_up(transcript, self.glitches)
        if (case := self.case.with_revisions(ledger.raised)) is not self.case:
            self.case = ledger.case = case
            self.expected = self._final_records()
        return ledger

    def _final_records(self) -> Records:
        return self.case.final_records(self.tools | self.user_tools if self.user_tools else self.tools)
