"""A generated support task: the customer's goal, and beside each request what the right handling of it is."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from turn_envs.core.records import Record, Records
from turn_envs.core.tools import Call, Toolbox
from turn_envs.users.goal import Goal, Request


class Job(Struct, frozen=True, kw_only=True):
    """The hidden side of one request."""

    request: Request
    write: Call | None = None  # the call that carries it out
    refusal: str = ""  # why the policy forbids it, in words for the customer
    record_id: str = ""  # what it concerns
    needs_look_up: bool = False  # only that record shows that it is forbidden
    figure: float | None = None  # the answer to a question
    hand_off: bool = False


class Case(Struct, frozen=True):
    goal: Goal
    tables: Mapping[str, Mapping[str, Record]]
    customer_id: str
    owned: frozenset[str]  # the ids of the customer's records
    jobs: Mapping[str, Job]  # by request
    due: Sequence[Job]  # what remains after changes of mind and refusals, in an order that works
    tags: Sequence[str]

    @property
    def solution(self) -> list[Call]:
        return [job.write for job in self.due if job.write and not job.refusal]

    def final_records(self, tools: Toolbox) -> Records:
        """What the solution leaves. A goal that the tools refuse raises here, so it is never served."""
        records = Records(self.tables)
        for call in self.solution:
            records.transact(tools[call.name].function, call.arguments)
        return records


def final_jobs(first: Request, jobs: Mapping[str, Job]) -> list[Job]:
    """What a request comes to: its revision if it has one, and its fallback as well if it is forbidden."""
    request = first.revision or first
    if request.withdrawn:
        return []
    job = jobs[request.key]
    return [job, jobs[request.fallback.key]] if job.refusal and request.fallback else [job]
