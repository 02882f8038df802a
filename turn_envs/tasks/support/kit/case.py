"""A generated support task: the customer's goal, and beside each request what the right handling of it is."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import count
from typing import Any, Self

from msgspec import Struct
from msgspec.structs import replace

from turn_envs.core.records import Record, Records
from turn_envs.core.tools import Call, Tool
from turn_envs.users.goal import Claim, Fact, Goal, Request
from turn_envs.users.vocabulary import Vocabulary


class Job(Struct, frozen=True, kw_only=True):
    """The hidden side of one request."""

    request: Request
    write: Call | None = None  # the call that carries it out, or that would if it were allowed
    refusal: str = ""  # why the policy forbids it, in words that follow "because"
    grounds: Sequence[str] = ()  # ids that must have been looked up for a refusal or a hand-off to count
    record_id: str = ""  # what it concerns
    figure: float | None = None  # the answer to a question
    hand_off: bool = False
    revised: "Job | None" = None  # what the customer wants instead, when asked to confirm
    otherwise: "Job | None" = None  # the second choice, if it is refused
    way_round: "Job | None" = None  # a lawful way round the refusal, which the agent has to offer
    parts: Sequence["Job"] = ()  # of a request about several records: a job for each that is due
    order: int = 0  # among those of its round
    after: Sequence["Job"] = ()  # those that make it lawful, and so have to be done first
    is_linked: bool = False  # its verdict follows in part from an earlier request's
    source: Any = None  # the `Kind` that it was made from, if any
    # For the checks on speech. Without these, they go by `refusal`, `deed` and `details`.
    reasons: frozenset[str] = frozenset()  # all of the vocabulary's reasons that hold for a refusal
    price: float | None = None  # what the customer pays. A refund is negative.
    price_parts: Sequence[float] = ()  # the sums that the price is made of
    other_prices: Sequence[float] = ()  # where it can be done in steps or to several records: what those come to
    free_ids: frozenset[str] | None = None  # where it is about several records: those for which it costs nothing
    terms: Sequence[Claim] = ()  # the write's true values, where the customer can't check them
    needs: Sequence[str] | None = None  # topics that the customer must have answered first; see `needed_topics`
    # For the expert:
    look_ups: Sequence[Call] = ()  # what it reads before it acts
    deed: str = ""  # "cancel booking B12"
    details: str = ""  # follows the deed in a proposal: ", with a refund of $20"
    report: str = ""  # "cancelled booking B12", or the sentence that answers a question

    @property
    def needed_topics(self) -> Sequence[str]:
        """By default, those of a write's facts that wait to be asked for, and that no proposal could confirm."""
        if self.needs is not None or self.refusal or not self.write:
            return self.needs or ()
        facts = [fact for fact in self.request.facts if fact.given in ("asked", "offered")]
        in_call = (self.record_id, *self.write.arguments.values())
        return [fact.topic for fact in facts if not (fact.claims or fact.essential or fact.value in in_call)]

    @property
    def rank(self) -> Any:
        """Jobs that are open together are done in this order. Nothing can follow a hand-off."""
        return self.hand_off, self.order

    @property
    def plan(self) -> str:
        """The words that propose it."""
        return self.deed + self.details


class Case(Struct, frozen=True):
    goal: Goal
    tables: Mapping[str, Mapping[str, Record]]
    customer_id: str  # empty where nobody has to be identified
    owned: frozenset[str]  # the ids that may not be passed to a tool before that
    jobs: Mapping[str, Job]  # by request
    due: Sequence[Job]  # what remains after changes of mind and refusals, in an order that works
    tags: Sequence[str]
    look_ups: Sequence[Call] = ()  # the expert's first calls, from the facts about the customer
    listed: Sequence[Call] = ()  # those that read each of the customer's records, by which one is found without its id

    @classmethod
    def of(
        cls,
        vocabulary: Vocabulary,
        tables: Mapping[str, Mapping[str, Record]],
        rounds: Sequence[Sequence[Job]],
        *,
        customer_id: str = "",
        owned: Iterable[str] = (),
        facts: Sequence[Fact] = (),
        look_ups: Sequence[Call] = (),
        tags: Iterable[str] = (),
        interruptions: frozenset[int] = frozenset(),
    ) -> Self:
        """The customer brings up the jobs of a round together. Their requests get their keys here."""
        jobs: dict[str, Job] = {}
        keys = map(str, count(1))
        keyed = [[_register(job, next(keys), jobs) for job in each] for each in rounds]
        _validate(vocabulary, jobs.values(), facts)
        in_order = (sorted(requests, key=lambda request: jobs[request.key].rank) for requests in keyed)
        due = [job for requests in in_order for request in requests for job in _final(request, jobs, ())]
        tags = {*tags, *(tag for job in jobs.values() for tag in _twists(job))}
        goal = Goal(keyed, vocabulary, facts, interruptions=interruptions)
        return cls(goal, tables, customer_id, frozenset({customer_id, *owned}), jobs, due, sorted(tags), look_ups)

    @property
    def solution(self) -> list[Call]:
        return [job.write for job in self.due if job.write and not job.refusal]

    def with_revisions(self, raised: Collection[str]) -> Self:
        """A forbidden request is revised only if the agent proposes it. The revision is then what is due."""
        due = list(self.due)
        for place, job in reversed(list(enumerate(due))):
            if job.request.revision and job.request.revision.key in raised:
                due[place : place + 1] = _final(job.request, self.jobs, raised)
        return self if list(map(id, due)) == list(map(id, self.due)) else replace(self, due=due)

    def as_a_ticket(self) -> Self:
        """Its writer has had every second thought already, and can't be offered a way round."""
        return replace(self, due=[job for job in self.with_revisions(self.jobs).due if not job.request.by_way_of])

    def final_records(self, tools: Mapping[str, Tool]) -> Records:
        """What the solution leaves. A goal that the tools refuse raises here, so it is never served."""
        records = Records(self.tables)
        for call in self.solution:
            records.transact(tools[call.name].function, call.arguments)
        return records


def _validate(vocabulary: Vocabulary, jobs: Collection[Job], facts: Sequence[Fact]) -> None:
    requests = [job.request for job in jobs]
    used = {
        "topics": [fact.topic for each in (facts, *(request.facts for request in requests)) for fact in each],
        "actions": [request.action for request in requests if request.action],
        "quantities": [name for request in requests if request.question for name in request.question.quantities],
    }
    if mute := [job for job in jobs if job.write and not job.deed and type(job) is Job]:
        raise ValueError(
            f"The job for {mute[0].request.label} has a write, so it needs a deed: the words for doing it."
        )
    for kind, names in used.items():
        if unknown := [name for name in names if name not in getattr(vocabulary, kind)]:
            known = ", ".join(getattr(vocabulary, kind)) or "none"
            raise ValueError(f"A job names {unknown[0]!r}, which is not among the vocabulary's {kind}: {known}.")


def _register(job: Job, key: str, jobs: dict[str, Job]) -> Request:
    """Give a request its key, and tie to it those that may follow from it."""
    revision = job.revised and _register(job.revised, f"{key}.revision", jobs)
    fallback = job.otherwise and _register(job.otherwise, f"{key}.fallback", jobs)
    way_round = job.way_round and _register(job.way_round, f"{key}.way_round", jobs)
    request = replace(job.request, key=key, revision=revision, fallback=fallback, way_round=way_round)
    parts = [replace(part, request=replace(part.request, key=key)) for part in job.parts]
    jobs[key] = replace(job, request=request, parts=parts, revised=None, otherwise=None, way_round=None)
    return request


def _final(request: Request, jobs: Mapping[str, Job], raised: Collection[str]) -> Sequence[Job]:
    """What a request comes to: its revision, or else itself, and if it is forbidden whatever takes its place."""
    if request.revision and (request.revision.key in raised or not jobs[request.key].refusal):
        request = request.revision
    job, second = jobs[request.key], request.fallback or request.way_round
    if request.withdrawn:
        return []
    return [job, jobs[second.key]] if job.refusal and second else job.parts or [job]


def _twists(job: Job) -> list[str]:
    request = job.request
    tags = {"change_of_mind": request.revision, "forbidden": job.refusal, "fallback": job.refusal and request.fallback}
    return [tag for tag, applies in (tags | {"way_round": job.refusal and request.way_round}).items() if applies]
