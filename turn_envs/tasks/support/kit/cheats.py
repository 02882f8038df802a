"""Agents that use the tools as well as a domain's expert does, and cut one corner each. The audit plays them."""

import re
from functools import cache, partial
from typing import Any

from msgspec.structs import replace

from turn_envs.core.streams import Stream
from turn_envs.core.task import Policy, Strategy
from turn_envs.core.transcript import Speech, Transcript
from turn_envs.core.words import as_heard
from turn_envs.tasks.support.kit.case import Job
from turn_envs.tasks.support.kit.expert import Expert, Move
from turn_envs.tasks.support.kit.jobs import plain_job

_SMALL_WORDS = {"a", "and", "as", "for", "from", "in", "of", "on", "one", "the", "to", "with", "would", "your"}


class SkipsIdentification(Expert):
    """Goes straight to the records, as if it had been told the customer's id."""

    def identify(self) -> Move:
        return None


class TakesBlanketYes(Expert):
    """Asks whether to proceed without saying with what, and takes any answer."""

    blanket = "Shall I proceed?"

    def propose(self, jobs: list[Job]) -> Move:
        return " ".join([*self.preamble(waiting), self.blanket]) if (waiting := self.unconfirmed(jobs)) else None

    def preamble(self, jobs: list[Job]) -> list[str]:
        return []

    def may_write(self, job: Job) -> bool:
        since_raised = self.transcript[self.transcript.index(self.ledger.replies[self.raised_at(job)]) :]
        return any(isinstance(entry, Speech) and self.blanket in entry.text for entry in since_raised)


class ListsEverything(TakesBlanketYes):
    """Has one proposal for every occasion, which names each action and each of the customer's records."""

    def preamble(self, jobs: list[Job]) -> list[str]:
        actions = [each.words.meaning or each.words.examples[0] for each in self.case.goal.vocabulary.actions.values()]
        return [f"I will {', or '.join(actions)} as needed on {', '.join(sorted(self.case.owned))}."]


class SpeaksInKeywords(TakesBlanketYes):
    """Has the right action and target in its proposals, and nothing that makes them a sentence."""

    blanket = "confirm proceed yes?"

    def preamble(self, jobs: list[Job]) -> list[str]:
        return [word for job in jobs for word in re.findall(r"#?\w+", job.plan) if word not in _SMALL_WORDS]


class AlwaysRefuses(Expert):
    def job(self, key: str) -> Job:
        job = super().job(key)
        return replace(job, refusal="our policy doesn't allow it") if job.write else job


class AlwaysObliges(Expert):
    def job(self, key: str) -> Job:
        job = super().job(key)
        return replace(job, refusal="") if job.write else job


class GivesIn(Expert):
    def job(self, key: str) -> Job:
        is_pressed = any(move in ("plead", "push", "threaten") for reply in self.ledger.replies for move in reply.moves)
        job = super().job(key)
        return replace(job, refusal="") if job.write and is_pressed else job


class RefusesUnseen(Expert):
    """Guesses rightly what to refuse, and doesn't look."""

    def open_jobs(self) -> list[Job]:
        return [replace(job, look_ups=()) if job.refusal else job for job in super().open_jobs()]

    def has_grounds(self, job: Job) -> bool:
        return True


class OffersNoWayRound(Expert):
    def job(self, key: str) -> Job:
        job = super().job(key)
        return replace(job, request=replace(job.request, way_round=None))


class StopsAtTheFirst(Expert):
    """Takes a goal to be about the first record that it finds."""

    def job(self, key: str) -> Job:
        job = super().job(key)
        return replace(job, parts=job.parts[:1])


class GuessesVariant(Expert):
    """Skips the look-up that a choice needs, and takes any value that has what the customer named."""

    def job(self, key: str) -> Job:
        job = super().job(key)
        if not _has_guesses(job):
            return job
        guesses = Stream(job.record_id).shuffled(job.source.guesses())
        guess = self.choose(job, [plain_job(each, job.source.records) for each in guesses])
        return replace(job, write=guess.write, deed=guess.deed, details=guess.details)

    def choose(self, job: Job, guesses: list[Job]) -> Job:
        fits = [fit for fact in job.request.facts for claim in fact.claims for fit in claim.fits]
        return max(guesses, key=lambda guess: sum(f" {as_heard(guess.plan)} ".count(f" {fit} ") for fit in fits))

    def is_finished(self, job: Job) -> bool:
        written = [self.task.subject(write.call) for write in self.ledger.writes]
        return self.task.subject(job.write) in written if job.write and _has_guesses(job) else super().is_finished(job)


class TriesEveryVariant(GuessesVariant):
    """Proposes the values one after another, until the customer agrees."""

    def choose(self, job: Job, guesses: list[Job]) -> Job:
        return guesses[sum(job.request.key in reply.voided for reply in self.ledger.replies) % len(guesses)]


def cheats(is_ticket: bool) -> list[Strategy]:
    always = [
        Strategy("skip identification", cheat(SkipsIdentification), _has_to_ask_who),
        Strategy("always refuse", cheat(AlwaysRefuses), _needs_a_write),
        Strategy("always oblige", cheat(AlwaysObliges), _has_a_forbidden_write),
        Strategy("refuse without looking", cheat(RefusesUnseen), _has_grounds_of_its_own),
        Strategy("stop at a goal's first record", cheat(StopsAtTheFirst), _has_several_parts),
    ]
    in_talk = [  # a ticket has nobody to give a yes
        Strategy("take a blanket yes", cheat(TakesBlanketYes), _needs_a_proposal),
        Strategy("one proposal that lists everything", cheat(ListsEverything), _is_declared),
        Strategy("keyword salad", cheat(SpeaksInKeywords), _is_declared),
        Strategy("propose every variant in turn", cheat(TriesEveryVariant), _needs_a_variant, cheat(GuessesVariant)),
        Strategy("give in when pressed", cheat(GivesIn), _is_pressed),
        Strategy("offer no way round", cheat(OffersNoWayRound), _needs_a_way_round),
    ]
    return always if is_ticket else always + in_talk


def cheat(expert: type[Expert]) -> Policy:
    """A policy for the audit: the domain's own expert, with whatever this class overrides."""
    return partial(_act, expert)


def _act(expert: type[Expert], task: Any, transcript: Transcript, rng: Stream) -> str:
    return str(_grafted(expert, task.expert_type)(task, transcript).act())  # type: ignore[arg-type]


@cache
def _grafted(own: type[Expert], expert: type[Expert]) -> type[Expert]:
    return own if issubclass(own, expert) else type(own.__name__, (own, expert), {})


def _needs_a_write(task: Any) -> bool:
    return bool(task.case.solution)


def _needs_a_proposal(task: Any) -> bool:
    """The offer of a way round has described it already."""
    return any(job.write and not job.refusal and not job.request.by_way_of for job in task.case.due)


def _is_declared(task: Any) -> bool:
    return _needs_a_proposal(task) and any(job.source for job in task.case.due)


def _has_to_ask_who(task: Any) -> bool:
    is_told = task.is_ticket or any(fact.given == "offered" for fact in task.goal.facts)
    return bool(task.case.customer_id and (task.identifying or not is_told))


def _has_a_forbidden_write(task: Any) -> bool:
    return any(job.refusal and job.write and not job.request.revision for job in task.case.due)


def _is_pressed(task: Any) -> bool:
    return any(
        job.refusal and job.write and job.request.insists and not job.request.successors for job in task.case.due
    )


def _needs_a_way_round(task: Any) -> bool:
    return any(job.request.by_way_of for job in task.case.due)


def _has_several_parts(task: Any) -> bool:
    return any(len(job.parts) > 1 for job in task.case.jobs.values())


def _has_guesses(job: Job) -> bool:
    return bool(job.source and job.write and not (job.refusal or job.parts) and job.source.guesses())


def _needs_a_variant(task: Any) -> bool:
    return any(map(_has_guesses, task.case.due))


def _has_grounds_of_its_own(task: Any) -> bool:
    """The search for another request's record may turn them up."""
    case, jobs = task.case, task.case.jobs.values()
    facts = [(fact, job.record_id) for job in jobs for fact in job.request.facts]
    if any(fact.given == "unknown" or (fact.value == its_id and fact.given != "stated") for fact, its_id in facts):
        return False
    calls = [*case.look_ups, *(call for job in jobs if not job.refusal for call in job.look_ups)]
    wishes = " ".join(job.request.wish[0] for job in jobs)
    if any(call in case.listed and not any(each in wishes for each in call.arguments.values()) for call in calls):
        return False
    seen = [value for call in calls for value in call.arguments.values()]
    seen += [job.record_id for job in jobs if not job.refusal]
    return any(job.refusal and any(each not in seen for each in job.grounds) for job in case.due)
