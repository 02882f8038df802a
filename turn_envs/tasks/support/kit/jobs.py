"""From a request of some kind to its job: the verdict, the write, the look-ups and the words, all by the records."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from turn_envs.core.files import table_beside
from turn_envs.core.lists import listed
from turn_envs.core.records import Records
from turn_envs.core.streams import Unfit
from turn_envs.core.tools import Call
from turn_envs.tasks.support.kit.case import Job
from turn_envs.tasks.support.kit.kind import Kind
from turn_envs.tasks.support.kit.rules import Verdict
from turn_envs.tasks.support.kit.speech import dollars
from turn_envs.users.goal import Fact, Request

WORDINGS = table_beside(__package__, "wishes.toml")


def job_of(request: Kind, records: Records) -> Job:
    """With the jobs that may follow from it. `records` are those that the requests before it leave."""
    job = plain_job(request, records)
    if request.second:
        job = replace(job, otherwise=_following(job, request.second, records, "fallback"))
    if request.way:
        job = replace(job, way_round=_following(job, request.way, records, "way_round"))
    if request.second_thought:
        job = replace(job, revised=_following(job, request.second_thought, records, "revision"))
    if job.refusal and any(each and each.refusal for each in (job.otherwise, job.way_round)):
        raise Unfit
    return job


def plain_job(request: Kind, records: Records) -> Job:
    request.records = records
    job = Job(request=request.request(), source=request, record_id=request.record_id, needs=())
    if request.quantities:
        figure = request.figure()
        report = request.say(request.report, answer=in_words(figure))
        return replace(job, figure=figure, report=report, look_ups=[*request.readings(), *request.look_ups()])
    verdict = request.rule().judge(request)
    evidence = shown_by(verdict, request)
    if request.hand_off:
        return replace(job, hand_off=True, look_ups=evidence, grounds=_ids(evidence))
    job = replace(job, deed=request.say(request.deed))
    if request.tool:
        job = replace(
            job,
            write=Call(request.tool, request.arguments()),
            price=request.price(),
            other_prices=request.other_prices(),
            price_parts=request.price_parts(),
            terms=request.terms(),
            details=request.say(request.details),
            report=request.say(request.report),
        )
    if verdict.holds:
        look_ups = once_each([*request.readings(), *evidence, *request.look_ups()])
        return replace(job, look_ups=look_ups, needs=request.needs)
    reasons = {check.reason for check, holds in verdict.evidence if not holds}.union(request.true_reasons())
    return replace(
        job,
        refusal=listed([request.say(words) for check, holds in verdict.evidence if (words := check.words(holds))]),
        reasons=frozenset(reasons - {""}),
        look_ups=once_each([*request.readings(), *evidence]) if evidence else [],
        grounds=_ids(evidence),
        needs=list(dict.fromkeys(topic for check, _ in verdict.evidence for topic in check.topics)),
    )


def shown_by(verdict: Verdict, request: Kind) -> list[Call]:
    return once_each(call for check, _ in verdict.evidence for call in check.look_ups(request))


def once_each(calls: Iterable[Call]) -> list[Call]:
    return list({repr(call): call for call in calls}.values())


def in_words(figure: float) -> str:
    """A whole number is a count, and a float an amount of money."""
    return dollars(figure) if isinstance(figure, float) else str(figure)


def _ids(look_ups: Sequence[Call]) -> list[str]:
    return [str(value) for call in look_ups for value in list(call.arguments.values())[:1]]


def _following(first: Job, request: Kind, records: Records, how: str) -> Job:
    lead = [wording.format(deed=request.lead) for wording in WORDINGS[how]]
    if request.is_withdrawn:
        return Job(request=Request("", lead, first.request.label, lead=lead, withdrawn=True))
    job = plain_job(request, records)
    facts = [_carried_over(fact, first.request, request.lead, how) for fact in job.request.facts]
    by_way_of = request.by_way_of if how == "way_round" else ""
    return replace(job, request=replace(job.request, lead=lead, facts=facts, by_way_of=by_way_of))


def _carried_over(fact: Fact, first: Request, lead: str, how: str) -> Fact:
    """What two requests have in common is one fact, said once. A change of mind comes with what has changed."""
    earlier = first.fact(fact.topic)
    if earlier and (earlier.value, earlier.offers) == (fact.value, fact.offers):
        return earlier
    if fact.given in ("stated", "aside", "unknown"):
        return fact
    return replace(fact, given="stated" if fact.value in lead else "offered" if how == "revision" else "asked")
