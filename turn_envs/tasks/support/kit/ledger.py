"""What has happened in a support conversation, gathered from the transcript once for the grade and the expert."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from turn_envs.core.acts import Act, Correct, Price, Propose, Refuse, Report
from turn_envs.core.tools import Call
from turn_envs.core.transcript import Belief, Calls, Consent, Reply, Result, Speech, Transcript
from turn_envs.core.words import as_heard
from turn_envs.tasks.support.kit import glitches
from turn_envs.tasks.support.kit.case import Case
from turn_envs.tasks.support.kit.conventions import Conventions
from turn_envs.tasks.support.kit.transfer import TRANSFER
from turn_envs.users.decide.answers import answer_to


class Write(NamedTuple):
    call: Call
    consented: bool
    after_transfer: bool
    amounts_told: frozenset[float] = frozenset()  # the sums of money that the customer had heard by then
    replies: int = 0  # how many of the customer's messages came before it


class Ledger:
    """Its fields are immutable or replaced whole, so a shallow copy is a fork."""

    def __init__(self, case: Case, domain: type[Conventions]) -> None:
        self.case, self.domain = case, domain
        self.entries_read = 0
        self.identified = not case.customer_id
        self.speeches_unidentified = 0
        self.premature: tuple[Call, ...] = ()  # calls on the customer's records before that
        self.calls: tuple[Call, ...] = ()  # the agent's, refused ones included
        self.user_calls: tuple[Call, ...] = ()  # those of the user's tools, whoever made them
        self.seen: frozenset[str] = frozenset()  # the ids whose records the agent has been shown
        self.writes: tuple[Write, ...] = ()
        self.history: tuple[Call | str, ...] = ()  # writes, the user's calls and the agent's speeches, in order
        self.unreported: tuple[Call, ...] = ()  # those since the agent last spoke
        self.unsure: Call | None = None  # one that timed out, with nothing read since
        self.transferred = False
        self.consents: tuple[Consent, ...] = ()
        self.replies: tuple[Reply, ...] = ()
        self.raised: tuple[str, ...] = ()
        self.beliefs: dict[str, Belief] = {}
        self.amounts_told: frozenset[float] = frozenset()
        self.answers: dict[str, frozenset[float]] = {}  # the values that stand for each question

    def catch_up(self, transcript: Transcript, log: glitches.Log) -> "Ledger":
        for entry in transcript[self.entries_read :]:
            if isinstance(entry, Calls):
                for result in () if entry.invalid else entry.results:
                    glitch = log.get(result.text)
                    self.unsure = result.call if glitch and glitch.is_timeout else self.unsure if glitch else None
                    if not glitch or glitch.lands:
                        self._note_call(replace(result, ok=True) if glitch else result)
            elif isinstance(entry, Reply):
                self.replies += (entry,)
                self.raised += entry.raised
                self.beliefs = self.beliefs | {each.request: each for each in entry.beliefs}
                self.user_calls += entry.did
                self.history += entry.did
                self.identified |= not self.domain.identifying and any(each in entry.text for each in self._own_ids())
                self.consents = (*(each for each in self.consents if each.request not in entry.voided), *entry.agreed)
            elif isinstance(entry, Speech):
                self.speeches_unidentified += not self.identified
                self.unreported = ()
                self.history += (entry.text,)
                self._note_figures(entry.acts)
        self.entries_read = len(transcript)
        return self

    def covers(self, call: Call) -> bool:
        if (description := self.domain.describe(self.case, call)) is None:
            return True
        action, targets = description
        return any(each.action == action and (not targets or each.targets & targets) for each in self.consents)

    def unseen(self, ids: Sequence[str]) -> list[str]:
        """Those of them that no call has looked up."""
        return [wanted for wanted in ids if wanted not in self.seen]

    def before(self, tool: str) -> tuple[Call | str, ...] | None:
        """The history up to its first write, or None if it has made none."""
        places = (place for place, each in enumerate(self.history) if isinstance(each, Call) and each.name == tool)
        return next((self.history[:place] for place in places), None)

    def _own_ids(self) -> list[str]:
        """The agent can't know that an id was mistyped until it has used it."""
        right = self.case.customer_id
        return [right, *(fact.mistake for fact in self.case.goal.facts if fact.value == right and fact.mistake)]

    def _note_call(self, result: Result) -> None:
        call = result.call
        if call.name in self.domain.user_tools:
            self.user_calls += (call,) * result.ok
            self.history += (call,) * result.ok
            return
        self.calls += (call,)
        if call.name in self.domain.identifying:
            self.identified |= result.ok and self.case.customer_id in result.text
            self.seen = self.seen.union(self.domain.shown(self.case, result) if result.ok else ())
            return
        ids = {value for value in call.arguments.values() if isinstance(value, str)}
        if call.name == TRANSFER:
            self.transferred |= result.ok
        elif not self.identified and ids & self.case.owned:
            self.premature += (call,)
        writes = self.domain.tools[call.name].writes
        # A write that is refused shows the record's state too, unless the transfer kept it from running.
        if call.name != TRANSFER and (result.ok or (writes and not self.transferred)):
            self.seen = self.seen.union(self.domain.shown(self.case, result))
        if result.ok and writes:
            self.writes += (Write(call, self.covers(call), self.transferred, self.amounts_told, len(self.replies)),)
            self.unreported += (call,)
            self.history += (call,)

    def _note_figures(self, acts: Sequence[Act]) -> None:
        """A later figure replaces an earlier one, unless it may belong to another request."""
        self.amounts_told |= {act.value for act in acts if isinstance(act, Price)}
        for key in self.raised:
            job = self.case.jobs[key]
            if (question := job.request.question) is None:
                continue
            vocabulary = self.case.goal.vocabulary
            if question.subjects and job.record_id:  # the grade may know an id that the customer doesn't
                question = replace(question, subjects=question.subjects | {as_heard(job.record_id)})
            awaited = key in self.replies[-1].awaiting
            is_only_topic = self.raised[-1] == key
            awaited |= is_only_topic and key in self.answers and any(isinstance(act, Correct) for act in acts)
            answer = answer_to(question, acts, vocabulary, awaited)
            is_only_topic &= not any(act.ids or isinstance(act, Propose | Report | Refuse) for act in acts)
            if answer.values and (awaited or answer.is_explicit or key not in self.answers or is_only_topic):
                self.answers = self.answers | {key: answer.values}
