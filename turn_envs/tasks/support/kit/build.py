"""From a plan to a case. Each request is judged on the records as those before it leave them."""

from collections.abc import Sequence
from itertools import permutations

from msgspec.structs import replace

from turn_envs.core.records import Records
from turn_envs.core.streams import Unfit
from turn_envs.tasks.support.kit.case import Case, Job
from turn_envs.tasks.support.kit.jobs import WORDINGS, job_of
from turn_envs.tasks.support.kit.kind import Kind, is_allowed
from turn_envs.tasks.support.kit.plan import Plan
from turn_envs.tasks.support.kit.speech import dollars
from turn_envs.users.goal import Question, Request
from turn_envs.users.vocabulary import Vocabulary


class Builder:
    def __init__(self, plan: Plan, vocabulary: Vocabulary, *, is_ticket: bool) -> None:
        self.plan, self.draft, self.vocabulary, self.is_ticket = plan, plan.draft, vocabulary, is_ticket
        self.records = self.draft.records.fork()
        self.rounds: list[list[Job]] = []

    def case(self) -> Case:
        draft, rng = self.draft, self.draft.rng
        for requests in self.plan.rounds:
            self._add_round(requests)
        self._add_price_question()
        self._add_bulks()
        self._add_total_question()
        for table in self.plan.tables:  # or their order would show which were made for a request
            draft.customer[table.name] = rng.shuffled(draft.customer.get(table.name, ()))
        owned = [(table, each) for table in self.plan.tables for each in draft.customer[table.name]]
        case = Case.of(
            self.vocabulary,
            draft.tables,
            self.rounds,
            customer_id=draft.customer_id,
            owned=[each for _, each in owned],
            facts=draft.facts,
            look_ups=draft.look_ups,
            interruptions=self._interruptions(),
            tags=draft.tags,
        )
        subjects = [(call.name, str(next(iter(call.arguments.values())))) for call in case.solution]
        if len(set(subjects)) < len(subjects):  # the grade would take the second for another try at the first
            raise Unfit
        return replace(case, listed=[table.reading(draft, each) for table, each in owned])

    def _add_round(self, requests: Sequence[Kind]) -> None:
        is_linked = len(requests) > 1 and any(each.first is not each for each in requests)
        order = max(permutations(requests), key=self._merit) if is_linked else requests
        jobs: dict[Kind, Job] = {}
        for place, request in enumerate(order):
            job = replace(job_of(request, self.records), order=place, is_linked=request.first is not request)
            if request.pivot and request.claim and not request.pivot.judge(request).holds:
                self.draft.tags.add("mistaken")
            self.draft.tags.update(
                tag for tag, is_so in (("claim", request.claim), ("pressing", job.request.insists)) if is_so
            )
            if (is_linked or job.is_linked) and not job.refusal:
                request.records = self.draft.records
                job = replace(job, after=() if is_allowed(request) else self._writes_of(request.first, jobs))
                request.records = self.records
            jobs[request] = job
            self.records = self._after(_outcome(job), self.records)
        self.rounds.append([jobs[request] for request in requests])

    def _writes_of(self, first: Kind, in_this_round: dict[Kind, Job]) -> list[Job]:
        earlier = [job for jobs in self.rounds for job in jobs] + list(in_this_round.values())
        return [job for job in earlier if job.source.first is first and job.write and not job.refusal]

    def _merit(self, order: Sequence[Kind]) -> tuple[int, float]:
        """As the policy says: the most requests done, and then the least paid."""
        records, done, paid = self.records, 0, 0.0
        for request in order:
            if job := _outcome(job_of(request, records)):
                records, done, paid = self._after(job, records), done + 1, paid + (job.price or 0)
        return done, -paid

    def _after(self, job: Job | None, records: Records) -> Records:
        records = records.fork()
        for write in (each.write for each in (job.parts or [job] if job else ()) if each.write):
            records.transact(self.draft.tools[write.name].function, write.arguments)
        return records

    def _add_price_question(self) -> None:
        """It comes after the change, so it gives no verdict away. In a ticket it would."""
        rng, actions = self.draft.rng, self.vocabulary.actions
        finals = [(place, _outcome(job)) for place, jobs in enumerate(self.rounds) for job in jobs]
        priced = [(place, job) for place, job in finals if job and job.price and job.record_id]
        priced = [
            (place, job) for place, job in priced if actions[job.request.action].money in self.vocabulary.quantities
        ]
        has_question = any(job.figure is not None for jobs in self.rounds for job in jobs)
        if not priced or has_question or self.plan.bulks or not self.draft.tricky(0.5):
            return
        place, job = rng.pick(priced)
        if self.is_ticket or any(each.hand_off for each in self.rounds[place]):
            return
        quantity, request = actions[job.request.action].money, job.source
        question = Question((quantity, "refund") if quantity != "refund" else (quantity,), job.request.targets)
        what, in_full = map(request.say, request.priced)
        self._ask(place + 1, quantity, question, what, in_full, job.price or 0)
        self.rounds[place + 1] = [replace(self.rounds[place + 1][0], record_id=job.record_id)]

    def _add_bulks(self) -> None:
        refund, named = 0.0, [request for requests in self.plan.rounds for request in requests]
        for bulk in self.plan.bulks:
            self.rounds.append([job := bulk.job(self.records, named, refund)])
            self.records, refund = self._after(job, self.records), -round(sum(x.price or 0 for x in job.parts), 2)

    def _add_total_question(self) -> None:
        """Only where it is plain which sums are refunds: not so a voucher, or a payment that was moved.

        Whether it is asked turns on no verdict, which it would give away in a ticket.
        """
        jobs, actions = [job for each in self.rounds for job in each], self.vocabulary.actions
        done = [each for job in jobs if (final := _outcome(job)) for each in final.parts or [final]]
        refunds = [job for job in done if job.price is None or job.price < 0]
        is_plain = all(job.price for job in refunds) and all(
            job.request.action and actions[job.request.action].money for job in [*jobs, *refunds] if not job.parts
        )
        is_a_sum = sum((part.price or 0) < 0 for job in jobs for part in job.parts) > 1
        if is_a_sum and is_plain and "refund" in self.vocabulary.quantities:
            self.draft.tags.add("total")
            total = round(sum(job.price or 0 for job in refunds), 2)
            self._ask(len(self.rounds), "all_refunds", Question(("refund",)), "", "", total)

    def _ask(self, place: int, kind: str, question: Question, what: str, in_full: str, price: float) -> None:
        label, report = WORDINGS[f"{kind}_words"]
        request = Request(
            "", [each.format(what=what) for each in WORDINGS[kind]], label.format(what=what), question=question
        )
        report = report.format(
            what=in_full, answer=dollars(abs(price)), way="which you pay" if price > 0 else "in your favor"
        )
        self.rounds.insert(place, [Job(request=request, figure=abs(price), report=report, needs=())])
        self.draft.tags.add("question")

    def _interruptions(self) -> frozenset[int]:
        """At most one round cuts into another. Both hold only changes that bear on nothing else."""
        pairs = {index: [*self.rounds[index - 1], *self.rounds[index]] for index in range(1, len(self.rounds))}
        firsts = [job.source.first for jobs in self.rounds for job in jobs if job.is_linked]

        def is_free(job: Job) -> bool:
            return bool(job.request.action and not (job.parts or job.source.stands_alone or job.source.first in firsts))

        possible = [index for index, both in pairs.items() if len(both) <= 3 and all(map(is_free, both))]
        if not possible or not self.draft.rng.chance(0.4):
            return frozenset()
        self.draft.tags.add("interruption")
        return frozenset({self.draft.rng.pick(possible)})


def _outcome(job: Job) -> Job | None:
    """The change that a request comes to in the end, if any."""
    final = job.otherwise or job.way_round if job.refusal else job.revised or job
    return final if final and final.write and not final.refusal else None
