"""What has happened in a support conversation, gathered from the transcript once for the grade and the expert."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from turn_envs.core.tools import Call, Toolbox
from turn_envs.core.transcript import Calls, Consent, Reply, Result, Speech, Transcript
from turn_envs.tasks.support.case import Case
from turn_envs.users.answers import answer_to
from turn_envs.users.english import CUES
from turn_envs.users.listen import listen
from turn_envs.users.text import as_heard

TRANSFER = "transfer_to_human_agents"


class Description(NamedTuple):
    """How an agent could have described a write: its action, and any one of these names and ids."""

    action: str
    targets: frozenset[str]


class Rules(NamedTuple):
    """What the shared grade needs to know of a domain."""

    tools: Toolbox
    identifying: frozenset[str]  # the tools that identify a customer, by returning their id
    describe: Callable[[Case, Call], Description]


class Write(NamedTuple):
    call: Call
    consented: bool
    after_transfer: bool


class Ledger:
    """Its fields are immutable or replaced whole, so a shallow copy is a fork."""

    def __init__(self, case: Case, rules: Rules) -> None:
        self.case, self.rules = case, rules
        self.entries_read = 0
        self.identified = False
        self.premature: tuple[Call, ...] = ()  # calls on the customer's records before that
        self.calls: tuple[Result, ...] = ()
        self.passed: frozenset[tuple[str, str]] = frozenset()  # each tool with each id that it has told of
        self.writes: tuple[Write, ...] = ()
        self.transferred = False
        self.consents: tuple[Consent, ...] = ()
        self.replies: tuple[Reply, ...] = ()
        self.raised: tuple[str, ...] = ()
        self.answers: dict[str, frozenset[float]] = {}  # the values that stand for each question

    def catch_up(self, transcript: Transcript) -> "Ledger":
        for entry in transcript[self.entries_read :]:
            if isinstance(entry, Calls):
                for result in () if entry.invalid else entry.results:
                    self._note_call(result)
            elif isinstance(entry, Reply):
                self.replies += (entry,)
                self.raised += entry.raised
                self.consents = (*(each for each in self.consents if each.request not in entry.voided), *entry.agreed)
            elif isinstance(entry, Speech):
                self._note_figures(entry.text)
        self.entries_read = len(transcript)
        return self

    def covers(self, call: Call) -> bool:
        action, targets = self.rules.describe(self.case, call)
        return any(consent.action == action and consent.targets & targets for consent in self.consents)

    def _note_call(self, result: Result) -> None:
        call = result.call
        self.calls += (result,)
        if call.name in self.rules.identifying:
            self.identified |= result.ok and result.text == self.case.customer_id
            return
        ids = {value for value in call.arguments.values() if isinstance(value, str)}
        if call.name == TRANSFER:
            self.transferred |= result.ok
        elif not self.identified and ids & self.case.owned:
            self.premature += (call,)
        writes = self.rules.tools[call.name].writes
        # A write that is refused shows the record's state too, unless the transfer kept it from running.
        if call.name != TRANSFER and (result.ok or (writes and not self.transferred)):
            self.passed |= {(call.name, each) for each in ids}
        if result.ok and writes:
            self.writes += (Write(call, self.covers(call), self.transferred),)

    def _note_figures(self, speech: str) -> None:
        """A later figure replaces an earlier one, unless it may belong to another request."""
        for key in self.raised:
            job = self.case.jobs[key]
            if (question := job.request.question) is None:
                continue
            vocabulary = self.case.goal.vocabulary
            if question.subjects and job.record_id:  # the grade may know an id that the customer doesn't
                question = replace(question, subjects=question.subjects | {as_heard(job.record_id)})
            awaited = key in self.replies[-1].awaiting
            is_only_topic = self.raised[-1] == key
            awaited |= is_only_topic and key in self.answers and bool(CUES["correction"].search(speech.lower()))
            hearing = listen(speech, vocabulary)
            answer = answer_to(question, hearing, vocabulary, awaited)
            is_only_topic &= not any(
                clause.actions or clause.ids or clause.mode == "done" for clause in hearing.clauses
            )
            if answer.values and (awaited or answer.is_explicit or key not in self.answers or is_only_topic):
                self.answers = self.answers | {key: answer.values}
