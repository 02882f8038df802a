"""How a domain's calls and records are to be read: who is who, what counts as the same, and what a call shows."""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, NamedTuple

from turn_envs.core.tools import Call
from turn_envs.core.transcript import Result
from turn_envs.core.words import as_heard, ids_in
from turn_envs.tasks.support.kit.case import Case
from turn_envs.tasks.support.kit.records_task import RecordsTask


class Description(NamedTuple):
    """How an agent could have described a write: its action, and any one of these names and ids, if there are any."""

    action: str
    targets: frozenset[str]


class Conventions(RecordsTask):
    # The tools whose result shows who the customer is. With none, it is enough that the customer has said their id.
    identifying: ClassVar[Sequence[str]] = ()
    ungraded_tables: ClassVar[Sequence[str]] = ()  # those that `checks` judges, where several end states are right
    public_tables: ClassVar[Sequence[str]] = ()  # those that are nobody's data, such as a catalogue

    @staticmethod
    def canonical(fields: dict[str, Any]) -> object:
        """A record or a call's arguments, with the differences that don't matter ironed out."""
        return fields

    @classmethod
    def describe(cls, case: Case, call: Call) -> Description | None:
        """What a yes must have been to, to cover this write. None if it needs no yes."""
        subject, kind_of = cls.subject(call), case.goal.vocabulary.kind_of
        jobs = [part for job in case.jobs.values() for part in job.parts or [job]]
        jobs = [job for job in jobs if job.write and cls.subject(job.write) == subject]
        jobs = [job for job in jobs if job.write == call] + jobs
        ids = {as_heard(subject[1]), *(each for each in ids_in(call.arguments) if kind_of(each))}
        targets = frozenset(ids).union(*(job.request.targets for job in jobs))
        return Description(jobs[0].request.action if jobs else call.name, targets)

    @classmethod
    def shown(cls, case: Case, result: Result) -> Iterable[str]:
        """The ids that a call counts as having looked up, for a job's `grounds`."""
        return [value for value in result.call.arguments.values() if isinstance(value, str)]

    @classmethod
    def subject(cls, call: Call) -> tuple[str, str]:
        """A tool and its first argument. Two writes with the same subject are two tries at one request."""
        return call.name, str(call.arguments.get(next(iter(cls.tools[call.name].types), "")))
