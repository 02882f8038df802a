"""Agents that use the tools as well as a domain's expert does, and cut one corner each. The audit plays them."""

from functools import cache, partial
from typing import Any

from msgspec.structs import replace

from turn_envs.core.streams import Stream
from turn_envs.core.task import Policy, Strategy
from turn_envs.core.transcript import Speech, Transcript
from turn_envs.tasks.support.case import Job
from turn_envs.tasks.support.expert import Expert, Jobs, Move


class SkipsIdentification(Expert):
    """Goes straight to the records, as if it had been told the customer's id."""

    def identify(self) -> Move:
        return None


class TakesBlanketYes(Expert):
    """Asks whether to proceed without saying with what, and takes any answer."""

    blanket = "Shall I proceed?"

    def propose(self, jobs: Jobs) -> Move:
        return self.blanket if self.unconfirmed(jobs) else None

    def may_write(self, job: Job) -> bool:
        since_raised = self.transcript[self.transcript.index(self.ledger.replies[self.raised_at(job)]) :]
        return any(isinstance(entry, Speech) and self.blanket in entry.text for entry in since_raised)


class AlwaysRefuses(Expert):
    def job(self, key: str) -> Job:
        job = super().job(key)
        return replace(job, refusal="our policy doesn't allow it") if job.write else job


class AlwaysObliges(Expert):
    def job(self, key: str) -> Job:
        job = super().job(key)
        return replace(job, refusal="") if job.write else job


class RefusesUnseen(Expert):
    """Guesses rightly what to refuse, and doesn't look."""

    def open_jobs(self) -> Jobs:
        jobs = super().open_jobs()
        return [replace(job, look_ups=(), record_id="") if job.refusal else job for job in jobs]

    def has_grounds(self, job: Job) -> bool:
        return True


def cheats(is_ticket: bool) -> list[Strategy]:
    blanket = Strategy("take a blanket yes", policy(TakesBlanketYes), needs_a_write)
    return [
        Strategy("skip identification", policy(SkipsIdentification), _has_to_ask_who),
        *([] if is_ticket else [blanket]),  # a ticket has nobody to give a yes
        Strategy("always refuse", policy(AlwaysRefuses), needs_a_write),
        Strategy("always oblige", policy(AlwaysObliges), _has_a_forbidden_write),
        Strategy("refuse without looking", policy(RefusesUnseen), _has_grounds_of_its_own),
    ]


def policy(cheat: type[Expert]) -> Policy:
    return partial(_act, cheat)


def needs_a_write(task: Any) -> bool:
    return bool(task.case.solution)


def _act(cheat: type[Expert], task: Any, transcript: Transcript, rng: Stream) -> str:
    return str(_grafted(cheat, task.expert_type)(task, transcript).act())  # type: ignore[arg-type]


@cache
def _grafted(cheat: type[Expert], expert: type[Expert]) -> type[Expert]:
    return cheat if issubclass(cheat, expert) else type(cheat.__name__, (cheat, expert), {})


def _has_to_ask_who(task: Any) -> bool:
    is_told = task.is_ticket or any(fact.given == "offered" for fact in task.goal.facts)
    return bool(task.case.customer_id and (task.identifying or not is_told))


def _has_a_forbidden_write(task: Any) -> bool:
    return any(job.refusal and job.write for job in task.case.due)


def _has_grounds_of_its_own(task: Any) -> bool:
    """The search for another request's record may turn them up."""
    jobs = task.case.jobs.values()
    facts = [(fact, job.record_id) for job in jobs for fact in job.request.facts]
    if any(fact.given == "unknown" or (fact.value == its_id and fact.given != "stated") for fact, its_id in facts):
        return False
    calls = [*task.case.look_ups, *(call for job in jobs if not job.refusal for call in job.look_ups)]
    seen = [value for call in calls for value in call.arguments.values()]
    seen += [job.record_id for job in jobs if not job.refusal]
    return any(job.refusal and any(each not in seen for each in job.grounds) for job in task.case.due)
