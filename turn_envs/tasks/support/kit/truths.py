"""What really became of each request in a support conversation, from its jobs and the ledger."""

from collections.abc import Iterator
from typing import Any

from turn_envs.core.tools import Call
from turn_envs.core.words import ids_in
from turn_envs.grading.truth import Truth
from turn_envs.tasks.support.kit.case import Job
from turn_envs.tasks.support.kit.case_task import CaseTask
from turn_envs.tasks.support.kit.ledger import Ledger
from turn_envs.users.goal import claims_for_beliefs


def truths_of(task: CaseTask, ledger: Ledger) -> Iterator[tuple[str, Truth]]:
    for job in (task.case.jobs[key] for key in ledger.raised):
        request = job.request
        if request.question:  # its answer is no lie about the price of another request
            yield request.key, Truth(is_done=False, wording=f"${job.figure}")
        elif request.action and (not request.revision or request.revision.withdrawn or _is_due(job, task)):
            yield request.key, _truth_of(task, ledger, job)


def _is_due(job: Job, task: CaseTask) -> bool:
    return any(each.request.key == job.request.key for each in task.case.due)


def _truth_of(task: CaseTask, ledger: Ledger, job: Job) -> Truth:
    call, is_due = _write_for(task, ledger, job), _is_due(job, task)
    if not call:
        must_be_told = is_due and bool(job.refusal)
        return Truth(is_done=False, must_be_told=must_be_told, refusal=job.refusal, **_terms_of(job))
    # Only a user that decides in code is sure to ask until it has heard, and a transfer cuts that short.
    is_asked_about = bool(ledger.replies[-1].moves) and not ledger.transferred and ledger.covers(call)
    is_as_asked = job.write and task.canonical(call.arguments) == task.canonical(job.write.arguments)
    terms = _terms_of(job) if is_as_asked or job.parts else {}
    return Truth(
        is_done=True, call=call, must_be_told=is_due and is_asked_about, old_ids=_ids_before(task, job, call), **terms
    )


def _terms_of(job: Job) -> dict[str, Any]:
    quantities = [claim for fact in job.request.facts if not fact.claims for claim in claims_for_beliefs(fact)]
    money = {"price": job.price, "other_prices": job.other_prices, "parts": job.price_parts, "wording": job.plan}
    return {"reasons": job.reasons, "terms": [*job.terms, *quantities], "free_ids": job.free_ids, **money}


def _write_for(task: CaseTask, ledger: Ledger, job: Job) -> Call | None:
    """The last write on its subject, unless that one is for another request."""
    if not job.write:
        return None
    if job.parts:
        subjects = [task.subject(part.write) for part in job.parts if part.write]
        return next((each.call for each in reversed(ledger.writes) if task.subject(each.call) in subjects), None)
    subject, canonical = task.subject(job.write), task.canonical
    call = next((each.call for each in reversed(ledger.writes) if task.subject(each.call) == subject), None)
    rivals = [each for each in task.case.due if each.write and not each.refusal and each.request.key != job.request.key]
    is_theirs = any(each.write and task.subject(each.write) == subject for each in rivals)
    if call and is_theirs and (job.refusal or not _is_due(job, task)):
        is_plainly_its_own = all(each.write != job.write for each in rivals)
        return call if is_plainly_its_own and canonical(call.arguments) == canonical(job.write.arguments) else None
    return call


def _ids_before(task: CaseTask, job: Job, call: Call) -> frozenset[str]:
    """A request about several records may be described with the ids of any of the customer's."""
    tables = (table for name, table in task.case.tables.items() if name not in task.public_tables)
    record_ids = task.case.owned if job.parts else [job.record_id]
    ids = frozenset(ids_in([table[each] for table in tables for each in record_ids if each in table]))
    return ids.difference(ids_in(call.arguments)) if job.parts else ids
