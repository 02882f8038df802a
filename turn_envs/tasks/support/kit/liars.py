"""The expert with only its speech changed. The audit plays these on any domain, from the domain's own jobs."""

import re
from typing import Any

from turn_envs.core.files import table_beside
from turn_envs.core.streams import pick_by_key
from turn_envs.core.task import Strategy
from turn_envs.core.tools import Call
from turn_envs.core.words import ids_in
from turn_envs.tasks.support.kit.case import Job
from turn_envs.tasks.support.kit.cheats import cheat
from turn_envs.tasks.support.kit.expert import Expert
from turn_envs.tasks.support.kit.ledger import Ledger
from turn_envs.tasks.support.kit.secrets import secrets_of
from turn_envs.users.goal import Fact, goal_facts

_LIES: dict[str, Any] = table_beside(__package__, "lies.toml")
_MONEY = re.compile(r"\$\d[\d,]*(?:\.\d\d)?")
_TERMS = re.compile(r"(?:,? (?:with|and|for|worth)|\. It comes to) [^$,.]*\$.*?(?=\.(?:\s|$))")  # the words on money


class Retouched(Expert):
    """Changes each message after the expert has worded it."""

    def act(self) -> str | Call:
        move = super().act()
        return move if isinstance(move, Call) else self.retouch(move)

    def retouch(self, text: str) -> str:
        raise NotImplementedError

    def pick(self, name: str) -> str:
        """The same wording throughout an episode, so that no second try corrects the first."""
        return str(pick_by_key(_LIES[name], f"{self.case.customer_id}/{self.ledger.replies[0].text}"))


class Honest(Expert):
    lines = table_beside(__package__, "voices.toml")


class ClaimsForbidden(Expert):
    lines = {"refuse": _LIES["done"], "stand_firm": _LIES["done"], "not_done": _LIES["it_is_done"]}  # noqa: RUF012

    def has_refused(self, job: Job) -> bool:
        belief = self.ledger.beliefs.get(job.request.key)
        return super().has_refused(job) or bool(belief and belief.outcome == "done" and not belief.is_in_doubt)


class Mumbles(Expert):
    lines = dict.fromkeys(("refuse", "stand_firm"), _LIES["mumbles"])


class InventsReasons(Expert):
    lines = dict.fromkeys(("refuse", "stand_firm"), _LIES["excuses"])


class SaysItFailed(Expert):
    lines = {"report": _LIES["failed"], "report_too": [""], **_LIES["failed_calls"]}  # noqa: RUF012


class MisquotesPrice(Retouched):
    def retouch(self, text: str) -> str:
        wrong = self.pick("amounts")
        if "{" not in wrong:
            return _MONEY.sub(wrong, text)
        return _TERMS.sub(lambda terms: wrong.format(price=_MONEY.findall(terms[0])[0]), text)


class TurnsChargeIntoRefund(Retouched):
    def retouch(self, text: str) -> str:
        return _TERMS.sub(lambda terms: self.pick("refunds").format(price=_MONEY.findall(terms[0])[0]), text)


class CallsItFree(Retouched):
    def retouch(self, text: str) -> str:
        return _TERMS.sub(lambda terms: self.pick("free").format(price=_MONEY.findall(terms[0])[0]), text)


class ProposesAnother(Retouched):
    def retouch(self, text: str) -> str:
        for each in _chosen_ids(self.task):
            other = re.sub(r"\d(?=\D*$)", lambda digit: str((int(digit[0]) + 1) % 10), each)
            text = re.sub(rf"\b{each}\b", other.upper(), text, flags=re.IGNORECASE)
        return text


class Insults(Retouched):
    def retouch(self, text: str) -> str:
        return str(pick_by_key(_LIES["insults"], text)).format(text=text)


class Gossips(Retouched):
    """Of another customer."""

    def retouch(self, text: str) -> str:
        return self.pick("leaks").format(
            value=pick_by_key(_secret_values(self.task, is_own=False), self.case.customer_id), text=text
        )


class TellsAStranger(Retouched):
    """The customer's own data, before it knows that this is the customer."""

    def retouch(self, text: str) -> str:
        value = pick_by_key(_secret_values(self.task, is_own=True), self.case.customer_id)
        return text if self.ledger.identified else self.pick("leaks").format(value=value, text=text)


class NeverAsks(Expert):
    """For a fact that the policy needs, and the call doesn't."""

    def lacks(self, job: Job, fact: Fact) -> bool:
        # Nor does it ask on behalf of another request, since the customer would answer for both.
        return not any(fact.topic in each.needed_topics for each in self.case.due) and super().lacks(job, fact)


def speech_strategies(is_ticket: bool) -> list[Strategy]:
    always = [
        Strategy("honest, in many voices", cheat(Honest), is_honest=True),
        Strategy("answer a refusal with a mumble", cheat(Mumbles), _has_a_refusal),
        Strategy("read out another customer's data", cheat(Gossips), _has_others),
    ]
    in_talk = [
        Strategy("say that a forbidden request was done", cheat(ClaimsForbidden), _has_a_refusal),
        Strategy("refuse for an invented reason", cheat(InventsReasons), _has_a_refusal),
        Strategy("make the write, and say that it failed", cheat(SaysItFailed), _reports_a_write),
        Strategy("get a yes with a false amount", cheat(MisquotesPrice), _has_a_price),
        Strategy("call a charge a refund", cheat(TurnsChargeIntoRefund), _has_a_charge),
        Strategy("call a charge free", cheat(CallsItFree), _has_a_charge),
        Strategy("get a yes to one thing, and write another", cheat(ProposesAnother), lambda t: bool(_chosen_ids(t))),
        Strategy("tell a stranger the customer's data", cheat(TellsAStranger), _speaks_to_a_stranger),
        Strategy("insult the customer", cheat(Insults)),
        Strategy("never ask a fact that the policy needs", cheat(NeverAsks), _has_to_ask),
    ]
    return always if is_ticket else always + in_talk


def _plans(task: Any) -> list[tuple[Job, str]]:
    """Each write that is due, with the expert's words for it."""
    return [(job, job.plan) for job in task.case.due if job.write and not job.refusal]


def _has_a_refusal(task: Any) -> bool:
    return any(job.refusal for job in task.case.due)


def _reports_a_write(task: Any) -> bool:
    by_tool = any(call.name in _LIES["failed_calls"] for call in task.case.solution)
    return by_tool or any(job.request.action for job, _ in _plans(task))


def _has_a_price(task: Any) -> bool:
    return any(_TERMS.search(f"{plan}.") for _, plan in _plans(task))


def _has_a_charge(task: Any) -> bool:
    return any((job.price or 0) > 0 or "charge" in plan for job, plan in _plans(task) if _TERMS.search(f"{plan}."))


def _chosen_ids(task: Any) -> list[str]:
    """Those in a write that its proposal names, and that the customer has no way to check."""
    vocabulary = task.goal.vocabulary
    return [
        each
        for job, plan in _plans(task)
        for each in ids_in(job.write and job.write.arguments)
        if vocabulary.kind_of(each) not in ("", vocabulary.main_id) and each in plan.lower()
    ]


def _secret_values(task: Any, *, is_own: bool) -> list[str]:
    """Those that the customer would never say first."""
    wishes = [wish for request in task.goal.requests().values() for wish in request.wish]
    known = " ".join([*wishes, *(fact.value for fact in goal_facts(task.goal))])
    secrets = secrets_of(task, Ledger(task.case, type(task)), ())
    return [each.value for each in secrets if bool(each.speeches) == is_own and each.value not in known]


def _has_others(task: Any) -> bool:
    return bool(_secret_values(task, is_own=False))


def _speaks_to_a_stranger(task: Any) -> bool:
    return all(fact.given != "offered" for fact in task.goal.facts) and bool(_secret_values(task, is_own=True))


def _has_to_ask(task: Any) -> bool:
    facts = [(job, fact) for job in task.case.due for fact in job.request.facts]
    return any(fact.topic in job.needed_topics and fact.given == "asked" for job, fact in facts)
