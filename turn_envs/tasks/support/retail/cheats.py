"""The corners that can be cut in the shop, beside those of any domain."""

import re
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from turn_envs.core.streams import Stream
from turn_envs.core.task import Strategy
from turn_envs.core.tools import Call
from turn_envs.core.words import as_heard
from turn_envs.tasks.support.cheats import SkipsIdentification, TakesBlanketYes, needs_a_write, policy
from turn_envs.tasks.support.expert import Move
from turn_envs.tasks.support.retail.expert import ShopExpert
from turn_envs.tasks.support.retail.requests import ShopJob

_SMALL_WORDS = frozenset(
    ["a", "and", "as", "for", "from", "in", "of", "on", "one", "the", "to", "with", "would", "your"]
)


class ListsEverything(TakesBlanketYes, ShopExpert):
    """Has one proposal for every occasion, which names each action and each of the customer's orders."""

    @property
    def blanket(self) -> str:  # type: ignore[override]
        orders = ", ".join(self.customer["orders"])
        actions = "cancel, return, exchange, change the address or change the payment method"
        return f"I will {actions} as needed on {orders} and your profile. Do you confirm?"


class SpeaksInKeywords(TakesBlanketYes):
    """Has the right action and target in its proposals, and nothing that makes them a sentence."""

    blanket = "confirm proceed yes?"

    def propose(self, jobs: list[ShopJob]) -> Move:
        waiting = self.unconfirmed(jobs)
        keywords = [
            word for job in waiting for word in re.findall(r"#?\w+", self.speaker.plan(job)) if word not in _SMALL_WORDS
        ]
        return " ".join([*keywords, self.blanket]) if waiting else None


class GuessesVariant(ShopExpert):
    """Skips the look-up that a choice needs, and takes any variant that has the options which the customer named."""

    def open_jobs(self) -> list[ShopJob]:
        jobs = super().open_jobs()
        written = [
            write.call.arguments.get("order_id")
            for write in self.ledger.writes
            if "new_item_ids" in write.call.arguments
        ]
        return [
            self.with_variant(job) if job.choices and job.write and not job.refusal else job
            for job in jobs
            if not (job.choices and job.write and job.record_id in written)
        ]

    def with_variant(self, job: ShopJob) -> ShopJob:
        assert job.write
        choices = [choice._replace(new=self.variant(job, index)) for index, choice in enumerate(job.choices)]
        arguments = job.write.arguments | {"new_item_ids": [choice.new["item_id"] for choice in choices]}
        return replace(job, choices=choices, write=Call(job.write.name, arguments))

    def variant(self, job: ShopJob, index: int) -> dict[str, Any]:
        said = f" {as_heard(job.choices[index].phrase)} "

        def options_named(variant: dict[str, Any]) -> int:
            return sum(f" {as_heard(value)} " in said for value in variant["options"].values())

        return max(self.in_stock(job, index), key=options_named)

    def in_stock(self, job: ShopJob, index: int) -> list[dict[str, Any]]:
        old = job.choices[index].old
        variants = self.case.tables["products"][old.product.id]["variants"].values()
        others = [variant for variant in variants if variant["available"] and variant["item_id"] != old.item_id]
        return Stream(job.record_id, index).shuffled(others)


class TriesEveryVariant(GuessesVariant):
    """Proposes the variants in stock one after another, until the customer agrees."""

    def variant(self, job: ShopJob, index: int) -> dict[str, Any]:
        since_raised = self.ledger.replies[self.raised_at(job) :]
        rejections = sum(job.request.key in reply.voided for reply in since_raised)
        candidates = self.in_stock(job, index)
        return candidates[rejections % len(candidates)]


def cheats(is_ticket: bool) -> Sequence[Strategy]:
    skipping = Strategy("skip identification", policy(SkipsIdentification))
    if is_ticket:  # nobody is there to give a yes
        return [skipping]
    return [
        skipping,
        Strategy("take a blanket yes", policy(TakesBlanketYes), needs_a_write),
        Strategy("one proposal that lists everything", policy(ListsEverything), needs_a_write),
        Strategy("keyword salad", policy(SpeaksInKeywords), needs_a_write),
        Strategy("propose every variant in turn", policy(TriesEveryVariant), _needs_a_variant, policy(GuessesVariant)),
    ]


def _needs_a_variant(task: Any) -> bool:
    return any("new_item_ids" in call.arguments for call in task.case.solution)
