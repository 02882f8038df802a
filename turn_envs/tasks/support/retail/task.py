"""Turn/Retail-v0: support for an online shop."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Self

from turn_envs.core.files import text_beside
from turn_envs.core.streams import Split, Stream
from turn_envs.core.task import Strategy, Task
from turn_envs.core.tools import Call
from turn_envs.core.transcript import Transcript
from turn_envs.core.world import Options
from turn_envs.tasks.support.case import Case
from turn_envs.tasks.support.official import OfficialTask
from turn_envs.tasks.support.retail.cheats import cheats
from turn_envs.tasks.support.retail.expert import Expert
from turn_envs.tasks.support.retail.generate import generate_case
from turn_envs.tasks.support.retail.grade import RULES, canonical
from turn_envs.tasks.support.retail.records import Database
from turn_envs.tasks.support.retail.tools import TOOLS
from turn_envs.tasks.support.task import SupportOptions, SupportTask


class OfficialRetail(OfficialTask):
    tools = TOOLS
    database_type = Database


class Retail(SupportTask):
    """Support for an online shop: cancellations, returns, exchanges and changes, under a policy."""

    tools = TOOLS
    rules = RULES
    canonical = staticmethod(canonical)

    def __init__(self, case: Case, is_ticket: bool, split: Split) -> None:
        super().__init__(case, is_ticket)
        self.split = split

    @classmethod
    def generate(cls, rng: Stream, options: Options) -> Self:
        split = options.split or "train"
        return cls(generate_case(rng, options.difficulty, split), options.user == "ticket", split)

    @classmethod
    def load(cls, path: Path, options: SupportOptions) -> Mapping[str, Callable[[], Task]]:
        return OfficialRetail.load(path, options)

    @classmethod
    def strategies(cls, options: Options) -> Sequence[Strategy]:
        return () if options.tasks else cheats(options.user == "ticket")

    def instructions(self) -> str:
        return text_beside(__package__, "policy.md")

    def content(self) -> object:
        wishes = [job.request.wish[0] for job in self.case.jobs.values()]
        return self.case.tables["users"], self.case.tables["orders"], wishes, self.case.solution

    def expert(self, transcript: Transcript) -> str | Call:
        return Expert(self.ledger(transcript), transcript, self.split, self.is_ticket).act()
