"""The expert's words."""

from collections.abc import Mapping, Sequence
from typing import Any

from turn_envs.core.files import table_beside
from turn_envs.core.lists import listed
from turn_envs.core.streams import Split, pick_by_key, wordings_for
from turn_envs.core.words import capitalised
from turn_envs.tasks.support.case import Case


class Speaker:
    lines: Mapping[str, Sequence[str]] = table_beside(__package__, "lines.toml")

    def __init__(self, case: Case, split: Split, turn: int) -> None:
        self.case, self.split = case, split
        self.key = f"{case.customer_id}/{turn}"

    def line(self, kind: str, **slots: str) -> str:
        return pick_by_key(wordings_for(self.split, self.lines[kind]), f"{self.key}/{kind}").format_map(slots)

    def ask(self, topics: Sequence[str], kind: str) -> str:
        """With a topic's examples, if it has any."""
        known = self.case.goal.vocabulary.topics
        things = [self.line(topic) for topic in topics if not known[topic].words.examples]
        questions = [
            pick_by_key(known[topic].words.examples, self.key) for topic in topics if known[topic].words.examples
        ]
        return " ".join([self.line(kind, things=listed(things))] * bool(things) + questions)

    def propose(self, jobs: Sequence[Any]) -> str:
        deeds = [self.plan(job) for job in jobs]
        if len(deeds) == 1:
            return f"{self.line('propose_one', deed=deeds[0])} {self.line('confirm')}"
        steps = "\n".join(f"{number}. {capitalised(deed)}." for number, deed in enumerate(deeds, 1))
        return f"{self.line('propose_several')}\n{steps}\n{self.line('confirm')}"

    def plan(self, job: Any) -> str:
        return str(job.deed + job.details)

    def report(self, jobs: Sequence[Any]) -> str:
        return self.line("report", done=listed([job.report or f"taken care of {job.request.label}" for job in jobs]))

    def refuse(self, job: Any, kind: str = "refuse") -> str:
        return self.line(kind, deed=job.deed, reason=job.refusal)

    def answer(self, job: Any) -> str:
        return str(job.report)


def dollars(amount: float) -> str:
    return f"${amount:,.2f}"
