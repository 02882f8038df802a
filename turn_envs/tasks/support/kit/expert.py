"""The expert. It works out where things stand from the transcript at every step, so a detour doesn't throw it."""

from collections.abc import Callable, Mapping, Sequence
from itertools import takewhile
from typing import ClassVar

from turn_envs.core.tools import Call
from turn_envs.core.transcript import Speech, Transcript
from turn_envs.core.words import as_heard
from turn_envs.tasks.support.kit.case import Job
from turn_envs.tasks.support.kit.case_task import CaseTask
from turn_envs.tasks.support.kit.speech import Speaker
from turn_envs.tasks.support.kit.transfer import TRANSFER
from turn_envs.users.goal import Fact

Move = str | Call | None


class Expert:
    """Each step gives a move, or None if it has nothing left to do. Cheats override single steps, and a domain may."""

    lines: ClassVar[Mapping[str, Sequence[str]]] = {}  # in place of the usual wordings

    def __init__(self, task: CaseTask, transcript: Transcript) -> None:
        self.task, self.transcript, self.ledger = task, transcript, task.ledger(transcript)
        self.case, self.is_ticket = task.case, task.is_ticket

    def act(self) -> str | Call:
        if move := self.recheck() or self.clear_up() or self.identify() or self.read_profile():
            return move
        jobs = self.open_jobs()
        for step in self.steps():
            if move := step(jobs):
                return move if isinstance(move, Call) else " ".join([*self.news(), move])
        return self.close(jobs)

    def steps(self) -> Sequence[Callable[[list[Job]], Move]]:
        return self.find, self.ask, self.look_up, self.refuse, self.write, self.propose

    @property
    def speaker(self) -> Speaker:
        return Speaker(self.case, self.task.split, len(self.transcript), {**self.task.lines, **self.lines})

    def recheck(self) -> Move:
        """After a write has timed out."""
        return self.showing(self.ledger.unsure) if self.ledger.unsure else None

    def clear_up(self) -> Move:
        """The answer to "Has it been done or not?"."""
        for belief in self.ledger.beliefs.values():
            if belief.is_in_doubt:
                job = self.job(belief.request)
                if job.write and not job.refusal and all(map(self.is_finished, job.parts or [job])):
                    return self.speaker.report(job.parts or [job])
                return self.speaker.line("not_done")
        return None

    def showing(self, write: Call) -> Call | None:
        """The call that shows whether a write was made."""
        reads = [call for job in self.case.due if job.write == write for call in job.look_ups]
        subject = self.task.subject(write)[1]
        return next((call for call in (*reads, *self.case.look_ups) if subject in call.arguments.values()), None)

    def identify(self) -> Move:
        """Asks for the facts that its first call takes, and tries a mistaken one as it would the right one."""
        if not self.case.look_ups or self.has_made(first := self.case.look_ups[0]):
            return None
        usual = self.task.tools[self.task.identifying[0]].types if self.task.identifying else ()
        forgotten = [fact.topic for fact in self.case.goal.facts if fact.given == "unknown" and fact.topic in usual]
        if forgotten and not self.is_ticket and not any(forgotten[0] in reply.heard for reply in self.ledger.replies):
            return self.question(forgotten)  # it can't know yet that the customer doesn't have it
        values = list(first.arguments.values())
        taken = [*values, " ".join(map(str, values[:2]))]  # a first and a last name are one fact
        facts = [fact for fact in self.case.goal.facts if fact.value in taken]
        if unsaid := [fact.topic for fact in facts if not self.values_given(fact)]:
            return self.question(unsaid)
        said = {fact.value: self.values_given(fact)[0] for fact in facts}
        call = Call(first.name, {key: said.get(value, value) for key, value in first.arguments.items()})
        if not self.has_made(call):
            return call
        wrong = [fact.topic for fact in facts if said[fact.value] != fact.value]
        return f"{self.speaker.line('no_match')} {self.speaker.ask(wrong, 'ask_to_check')}"

    def read_profile(self) -> Move:
        return self.first_unmade(self.case.look_ups[1:])

    def job(self, key: str) -> Job:
        return self.case.jobs[key]

    def open_jobs(self) -> list[Job]:
        """For each request brought up so far, what now has to be done about it, in an order that works."""
        raised, jobs = self.ledger.raised, []
        for place, request in ((place, each) for place, some in enumerate(self.case.goal.rounds) for each in some):
            latest = request.revision if request.revision and request.revision.key in raised else request
            latest = latest.way_round if latest.way_round and latest.way_round.key in raised else latest
            if latest.key in raised and not latest.withdrawn:
                job = self.job(latest.key)
                if job.refusal and latest.fallback and self.has_refused(job):
                    job = self.job(latest.fallback.key)
                parts = job.parts if job.parts and not job.refusal else [job]
                order = job.hand_off, place, self.case.jobs[request.key].rank
                jobs += [(order, each) for each in parts if not self.is_finished(each)]
        return [job for _, job in sorted(jobs, key=lambda each: each[0])]

    def is_finished(self, job: Job) -> bool:
        if job.refusal:
            has_second = job.request.fallback or (job.request.way_round and not self.is_ticket)
            return not has_second and self.has_grounds(job) and (self.is_ticket or self.has_refused(job))
        if job.figure is not None:
            is_asked_again = job.request.key in self.ledger.replies[-1].awaiting
            return self.ledger.answers.get(job.request.key) == frozenset({job.figure}) and not is_asked_again
        if job.write:
            (name, arguments), canonical = job.write, self.task.canonical
            made = [write.call.arguments for write in self.ledger.writes if write.call.name == name]
            return arguments in made or (bool(made) and canonical(arguments) in map(canonical, made))
        return self.ledger.transferred

    def find(self, jobs: list[Job]) -> Move:
        """Reads each request's record before it asks for details, since the record may rule the request out."""
        said = f" {as_heard(' '.join(reply.text for reply in self.ledger.replies))} "
        named = [job for job in jobs if any(f" {as_heard(target)} " in said for target in job.request.targets)]
        own = (call for job in named for call in job.look_ups if job.record_id in call.arguments.values())
        return self.first_unmade([call for call in own if call in self.case.listed])

    def ask(self, jobs: list[Job]) -> Move:
        wanted = list(dict.fromkeys(fact.topic for job in jobs for fact in job.request.facts if self.lacks(job, fact)))
        return self.question(wanted) if wanted else None

    def question(self, topics: Sequence[str]) -> str:
        last = self.ledger.replies[-1]
        is_follow_up = set(topics) <= set(last.heard) - {topic for _, topic in last.revealed}
        return self.speaker.ask(topics, "ask_again" if is_follow_up else "ask")

    def lacks(self, job: Job, fact: Fact) -> bool:
        can_be_found = fact.value == job.record_id and bool(self.case.listed)
        is_beside_the_point = (job.refusal or job.hand_off) and job.needs is not None and fact.topic not in job.needs
        if fact.given in ("stated", "aside", "unknown") or can_be_found or is_beside_the_point:
            return False
        slot = job.request.key.partition(".")[0]
        return not any(
            topic == fact.topic and key.partition(".")[0] == slot and self.case.jobs[key].request.fact(topic) == fact
            for reply in self.ledger.replies
            for key, topic in reply.revealed
        )

    def look_up(self, jobs: list[Job]) -> Move:
        """What a question is about is read again after a write."""
        since_write = list(takewhile(lambda call: not self.task.tools[call.name].writes, reversed(self.ledger.calls)))
        stale = (call for job in jobs if job.figure is not None for call in job.look_ups if call not in since_write)
        return self.first_unmade([call for job in jobs for call in job.look_ups]) or next(stale, None)

    def refuse(self, jobs: list[Job]) -> Move:
        refusals = [] if self.is_ticket else [job for job in jobs if job.refusal]
        if not refusals:
            return None
        has_said_so = any(
            isinstance(entry, Speech) and refusals[0].refusal in entry.text for entry in self.transcript[-2:]
        )
        refusal = self.speaker.refuse(refusals[0], "stand_firm" if has_said_so else "refuse")
        way = refusals[0].request.way_round
        return f"{refusal} {self.speaker.line('offer_way', deed=self.job(way.key).deed)}" if way else refusal

    def has_grounds(self, job: Job) -> bool:
        return not self.ledger.unseen(job.grounds)

    def has_refused(self, job: Job) -> bool:
        """Whether the customer has taken the refusal in."""
        is_dropped = any(job.request.key in reply.dropped for reply in self.ledger.replies)
        return self.has_grounds(job) and (is_dropped or f"{job.request.key}.fallback" in self.ledger.raised)

    def write(self, jobs: list[Job]) -> Move:
        first = next((job for job in jobs if job.write and not job.refusal), None)
        return first.write if first and self.may_write(first) else None

    def may_write(self, job: Job) -> bool:
        assert job.write
        is_agreed = any(consent.request == job.request.key for consent in self.ledger.consents)
        return self.is_ticket or (is_agreed and self.ledger.covers(job.write))

    def unconfirmed(self, jobs: list[Job]) -> list[Job]:
        return [job for job in jobs if job.write and not job.refusal and not self.may_write(job)]

    def propose(self, jobs: list[Job]) -> Move:
        waiting = self.unconfirmed(jobs)
        return self.speaker.propose(waiting) if waiting else None

    def close(self, jobs: list[Job]) -> str | Call:
        speaker, due = self.speaker, self.case.due
        answers = [job.report for job in jobs if job.figure is not None]
        hand_off = next((job for job in jobs if job.hand_off), None)
        if hand_off and (self.is_ticket or not (answers or self.news())):
            told = self.ledger.replies[self.raised_at(hand_off)].text
            said = next((wish for wish in hand_off.request.wish if wish in told), told)
            return Call(TRANSFER, {"summary": f'Customer {self.case.customer_id} needs help with this: "{said}"'})
        if self.is_ticket:
            refusals = [speaker.refuse(job) for job in due if job.refusal]
            passed_on = [speaker.line("handed_off") for job in due if job.hand_off]
            return " ".join([*refusals, *self.news(), *answers, *passed_on]) or speaker.line("anything_else")
        if answers or hand_off:
            return " ".join([*self.news(), *answers])
        is_asked_again = not self.news() and "anything_else" in self.ledger.replies[-1].heard
        if is_asked_again and (done := [job for job in due if job.write and not job.refusal and self.is_finished(job)]):
            return speaker.report(done)
        return " ".join([*self.news(), speaker.line("anything_else")])

    def news(self) -> list[str]:
        """A report of the writes since it last spoke."""
        done = [job for job in self.case.due if job.write in self.ledger.unreported and not job.refusal]
        return [self.speaker.report(done)] if done else []

    def values_given(self, fact: Fact) -> list[str]:
        """The right value and the mistaken one, as far as the customer has said them."""
        values = [value for value in (fact.value, fact.mistake) if value]
        return [value for value in values if any(value in reply.text for reply in self.ledger.replies)]

    def raised_at(self, job: Job) -> int:
        slot = job.request.key.partition(".")[0]
        return next(
            index
            for index, reply in enumerate(self.ledger.replies)
            if slot in reply.raised or job.request.key in reply.raised
        )

    def has_made(self, call: Call) -> bool:
        return call in self.ledger.calls

    def first_unmade(self, calls: Sequence[Call]) -> Call | None:
        """A record whose id the customer hasn't given is found by reading theirs in turn."""
        call = next((call for call in calls if call not in self.ledger.calls), None)
        if call and call in self.case.listed:
            (record_id,) = call.arguments.values()
            if not any(record_id in reply.text for reply in self.ledger.replies):
                return next(each for each in self.case.listed if each not in self.ledger.calls)
        return call
