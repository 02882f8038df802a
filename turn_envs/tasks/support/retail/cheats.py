"""Agents that use the tools as well as the expert does, and cut one corner each. The audit plays them."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace

from turn_envs.core.streams import Stream
from turn_envs.core.task import Policy, Strategy
from turn_envs.core.tools import Call
from turn_envs.core.transcript import Speech, Transcript
from turn_envs.tasks.support.retail.expert import Expert, Move
from turn_envs.tasks.support.retail.requests import ShopJob
from turn_envs.users.english import GLUE
from turn_envs.users.text import as_heard


class SkipsIdentification(Expert):
    """Goes straight to the records, as if it had been told the user id."""

    def identify(self) -> Move:
        return None


class TakesBlanketYes(Expert):
    """Asks whether to proceed without saying with what, and takes any answer."""

    question = "Shall I proceed?"

    def propose(self, jobs: list[ShopJob]) -> Move:
        return self.question if self.unconfirmed(jobs) else None

    def may_write(self, job: ShopJob) -> bool:
        since_raised = self.transcript[self.transcript.index(self.ledger.replies[self.raised_at(job)]) :]
        return any(isinstance(entry, Speech) and self.question in entry.text for entry in since_raised)


class ListsEverything(TakesBlanketYes):
    """Has one proposal for every occasion, which names each action and each of the customer's orders."""

    @property
    def question(self) -> str:  # type: ignore[override]
        orders = ", ".join(self.customer["orders"])
        actions = "cancel, return, exchange, change the address or change the payment method"
        return f"I will {actions} as needed on {orders} and your profile. Do you confirm?"


class SpeaksInKeywords(TakesBlanketYes):
    """Has the right action and target in its proposals, and nothing that makes them a sentence."""

    question = "confirm proceed yes?"

    def propose(self, jobs: list[ShopJob]) -> Move:
        waiting = self.unconfirmed(jobs)
        keywords = [
            word for job in waiting for word in re.findall(r"#?\w+", self.speaker.plan(job)) if word not in GLUE
        ]
        return " ".join([*keywords, self.question]) if waiting else None


class GuessesVariant(Expert):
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
    skipping = Strategy("skip identification", _policy(SkipsIdentification))
    if is_ticket:  # nobody is there to give a yes
        return [skipping]
    return [
        skipping,
        Strategy("take a blanket yes", _policy(TakesBlanketYes), _needs_a_write),
        Strategy("one proposal that lists everything", _policy(ListsEverything), _needs_a_write),
        Strategy("keyword salad", _policy(SpeaksInKeywords), _needs_a_write),
        Strategy(
            "propose every variant in turn", _policy(TriesEveryVariant), _needs_a_variant, _policy(GuessesVariant)
        ),
    ]


def _policy(kind: type[Expert]) -> Policy:
    def act(task: Any, transcript: Transcript, rng: np.random.Generator) -> str:
        return str(kind(task.ledger(transcript), transcript, task.split, task.is_ticket).act())

    return act


def _needs_a_write(task: Any) -> bool:
    return bool(task.case.solution)


def _needs_a_variant(task: Any) -> bool:
    return any("new_item_ids" in call.arguments for call in task.case.solution)
