"""The expert's words, and how sums and payment methods are put into words."""

from collections.abc import Mapping, Sequence

from turn_envs.core.files import table_beside
from turn_envs.core.lists import listed
from turn_envs.core.records import Record
from turn_envs.core.streams import Split, pick_by_key, wordings_for
from turn_envs.core.words import capitalised
from turn_envs.tasks.support.kit.case import Case, Job

_LINES: Mapping[str, Sequence[str]] = table_beside(__package__, "lines.toml")
_METHODS = {"paypal": "PayPal account", "gift_card": "gift card", "certificate": "certificate"}


class Speaker:
    def __init__(self, case: Case, split: Split, turn: int, lines: Mapping[str, Sequence[str]]) -> None:
        self.topics, self.split, self.key = case.goal.vocabulary.topics, split, f"{case.customer_id}/{turn}"
        self.lines = {**_LINES, **lines}

    def line(self, kind: str, **slots: str) -> str:
        return self._pick(self.lines[kind], kind).format_map(slots)

    def ask(self, topics: Sequence[str], kind: str) -> str:
        """With a topic's examples, if it has any."""
        examples = {topic: self.topics[topic].words.examples for topic in topics}
        things = [
            self._pick(self.topics[topic].called or [f"the {topic.replace('_', ' ')}"], topic)
            for topic in topics
            if not examples[topic]
        ]
        questions = [pick_by_key(each, self.key) for each in examples.values() if each]
        return " ".join([self.line(kind, things=listed(things)), *questions] if things else questions)

    def propose(self, jobs: Sequence[Job]) -> str:
        if len(jobs) == 1:
            return f"{self.line('propose_one', deed=jobs[0].plan)} {self.line('confirm')}"
        steps = "\n".join(f"{number}. {capitalised(job.plan)}." for number, job in enumerate(jobs, 1))
        return f"{self.line('propose_several')}\n{steps}\n{self.line('confirm')}"

    def report(self, jobs: Sequence[Job]) -> str:
        first, *others = (job.report or f"taken care of {job.request.label}" for job in jobs)
        return " ".join([self.line("report", done=first), *(self.line("report_too", done=each) for each in others)])

    def refuse(self, job: Job, kind: str = "refuse") -> str:
        request, second = job.request, job.request.fallback
        is_a_detail = second and (second.action, second.targets) == (request.action, request.targets)
        return self.line(kind, deed=f"{job.deed} that way" if is_a_detail else job.deed, reason=job.refusal)

    def _pick(self, wordings: Sequence[str], kind: str) -> str:
        return pick_by_key(wordings_for(self.split, wordings), f"{self.key}/{kind}")


def dollars(amount: float) -> str:
    return f"${amount:,}" if isinstance(amount, int) else f"${amount:,.2f}"


def method_in_words(method: Record) -> str:
    return _METHODS.get(method["source"]) or f"{method['brand'].capitalize()} ending in {method['last_four']}"
