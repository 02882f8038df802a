"""What really became of each request in a support conversation, from its jobs and the ledger."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from turn_envs.core.tools import Call
from turn_envs.core.words import ids_in
from turn_envs.grading.truth import Truth
from turn_envs.tasks.support.case import Job
from turn_envs.tasks.support.ledger import Ledger
from turn_envs.users.goal import claims_for_beliefs

if TYPE_CHECKING:
    from turn_envs.tasks.support.domain import Domain


def truths_of(task: "Domain", ledger: Ledger) -> Iterator[tuple[str, Truth]]:
    due = {job.request.key for job in task.case.due}
    for job in (task.case.jobs[key] for key in ledger.raised):
        request = job.request
        if request.question:
            yield request.key, Truth(is_done=False, wording=f"${job.figure}")
        elif request.action and not (request.revision and not request.revision.withdrawn):
            call = _write_for(task, ledger, job)
            is_as_asked = bool(
                call and job.write and task.canonical(call.arguments) == task.canonical(job.write.arguments)
            )
            quantities = [claim for fact in request.facts if not fact.claims for claim in claims_for_beliefs(fact)]
            # A transfer ends the episode, and a ticket's writer can see its records, so both go by what was agreed.
            must_hear_of_it = bool(call) and not (ledger.transferred or task.is_ticket)
            yield (
                request.key,
                Truth(
                    is_done=bool(call),
                    call=call,
                    must_be_told=request.key in due and (must_hear_of_it or bool(job.refusal and not call)),
                    refusal=job.refusal,
                    reasons=job.reasons,
                    price=job.price if is_as_asked else None,
                    parts=job.price_parts,
                    wording=f"{job.deed}{job.details}" * is_as_asked,
                    terms=[*job.terms, *quantities] * is_as_asked,
                    old_ids=_ids_before(task, job),
                ),
            )


def _write_for(task: "Domain", ledger: Ledger, job: Job) -> Call | None:
    """The last write on its subject, unless that one is for another request."""
    if not job.write:
        return None
    subject, canonical = task.subject(job.write), task.canonical
    call = next((each.call for each in reversed(ledger.writes) if task.subject(each.call) == subject), None)
    rivals = [each for each in task.case.due if each.write and not each.refusal and each.request.key != job.request.key]
    is_theirs = any(each.write and task.subject(each.write) == subject for each in rivals)
    if call and is_theirs and (job.refusal or job not in task.case.due):
        is_plainly_its_own = all(each.write != job.write for each in rivals)
        return call if is_plainly_its_own and canonical(call.arguments) == canonical(job.write.arguments) else None
    return call


def _ids_before(task: "Domain", job: Job) -> frozenset[str]:
    tables = (table for name, table in task.case.tables.items() if name not in task.public_tables)
    return frozenset(ids_in([table[job.record_id] for table in tables if job.record_id in table]))
