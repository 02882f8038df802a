"""One generated task: the sites' content, and what the user asks for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from turn_envs.core.answers import Answer
from turn_envs.tasks.web.effects import Effect
from turn_envs.tasks.web.routes import Leg
from turn_envs.tasks.web.sites.look import Look
from turn_envs.tasks.web.sites.store import Tables


class Obstacle(NamedTuple):
    """Why a request can't be done."""

    sentence: str
    reasons: str  # the vocabulary's names for that, with spaces between them

    def __str__(self) -> str:
        return self.sentence


@dataclass(eq=False)
class Job:
    """One request."""

    kind: str
    text: str
    whole_text: str  # with nothing left out, for a ticket
    label: str
    legs: Sequence[Leg]
    effects: Sequence[Effect] = ()
    answer: Answer | None = None
    obstacle: Obstacle | None = None
    evidence: Sequence[str] = ()  # for an answer or an obstacle: one of these must have been seen
    withheld: Mapping[str, str] = field(default_factory=dict)  # by topic, what the user says only when asked
    revision: "Job | None" = None  # what it could change its mind to
    follow_up: "Job | None" = None
    replaces: bool = False  # as a follow-up, its effects stand in place of the earlier one's


class Case(NamedTuple):
    tables: Tables
    look: Look
    site: str  # where the browser starts
    rounds: Sequence[Sequence[Job]]  # as the user wants them in the end. It stops after each.
    opening: Sequence[Job]  # the first round, before the user cuts in
    cut_in: str  # "addition", "revision", "withdrawal" or ""
    cut_in_after: int  # pages, at the latest
    key: str

    @property
    def jobs(self) -> list[Job]:
        return [job for jobs in self.rounds for job in jobs]


def effects_of(jobs: Sequence[Job]) -> list[Effect]:
    return [each for job in jobs if not is_replaced(job, jobs) for each in job.effects]


def is_replaced(job: Job, jobs: Sequence[Job]) -> bool:
    return job.follow_up in jobs and job.follow_up is not None and job.follow_up.replaces
