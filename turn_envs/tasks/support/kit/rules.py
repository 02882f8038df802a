"""The rules of a policy, as data. Each can say itself, judge a request, name its look-ups, and make a borderline case.

A rule is given the request that it is about: an instance of the domain's own `Kind`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from turn_envs.core.lists import listed
from turn_envs.core.tools import Call


class Condition(ABC):
    """Combine conditions with `&`, `|` and `~`."""

    @abstractmethod
    def judge(self, request: Any) -> "Verdict": ...

    @abstractmethod
    def can_be(self, request: Any, wanted: bool) -> bool:
        """Whether it has this value, or can be given it by changing the records."""

    @abstractmethod
    def arrange(self, request: Any, wanted: bool, pivot: "Check | None" = None) -> None:
        """Change the records until it has this value. Where it can, `pivot` alone decides that, and only just."""

    @abstractmethod
    def checks(self) -> list["Check"]: ...

    @abstractmethod
    def sentence(self) -> str: ...

    def __and__(self, other: "Condition") -> "Condition":
        return AllOf([*(self.parts if type(self) is AllOf else [self]), other])

    def __or__(self, other: "Condition") -> "Condition":
        return AnyOf([*(self.parts if type(self) is AnyOf else [self]), other])


class Verdict(NamedTuple):
    holds: bool
    evidence: list[tuple["Check", bool]]  # the fewest checks that settle it, each with its value


@dataclass(frozen=True, eq=False)
class Check(Condition):
    """One fact that a rule turns on. Without `make`, it is taken as it comes, as the customer's own words must be."""

    says: str  # for the policy: "it is in business"
    unmet: str = ""  # for a refusal, where it doesn't hold: "it is in {record[cabin]}"
    test: Callable[[Any], object] = field(kw_only=True)
    met: str | None = field(default=None, kw_only=True)  # for a refusal, where it holds. By default `says`.
    make: Callable[[Any, bool], object] | None = field(default=None, kw_only=True)  # so that it only just holds, or not
    can_make: Callable[[Any], object] = field(default=lambda request: True, kw_only=True)
    # The calls that show it. By default that is the reading of the request's record.
    look_ups: Callable[[Any], Sequence[Call]] = field(default=lambda request: request.readings(), kw_only=True)
    topics: Sequence[str] = field(default=(), kw_only=True)  # that the customer has to have answered
    claims: Sequence[str] = field(default=(), kw_only=True)  # in which a customer says that it holds, true or not
    reason: str = field(default="", kw_only=True)  # the vocabulary's name for it, where it doesn't hold
    tag: str = field(default="", kw_only=True)  # for a request that it decides

    def judge(self, request: Any) -> Verdict:
        holds = bool(self.test(request))
        return Verdict(holds, [(self, holds)])

    def can_be(self, request: Any, wanted: bool) -> bool:
        return bool(self.test(request)) == wanted or bool(self.make and self.can_make(request))

    def arrange(self, request: Any, wanted: bool, pivot: "Check | None" = None) -> None:
        if self.make and (self is pivot or bool(self.test(request)) != wanted) and self.can_make(request):
            self.make(request, wanted)

    def checks(self) -> list["Check"]:
        return [self]

    def sentence(self) -> str:
        return self.says

    def words(self, holds: bool) -> str:
        return self.unmet if not holds else self.says if self.met is None else self.met

    def __invert__(self) -> Condition:
        return Not(self)


@dataclass(frozen=True, eq=False)
class Not(Condition):
    check: Check

    def judge(self, request: Any) -> Verdict:
        holds, evidence = self.check.judge(request)
        return Verdict(not holds, evidence)

    def can_be(self, request: Any, wanted: bool) -> bool:
        return self.check.can_be(request, not wanted)

    def arrange(self, request: Any, wanted: bool, pivot: Check | None = None) -> None:
        self.check.arrange(request, not wanted, pivot)

    def checks(self) -> list[Check]:
        return [self.check]

    def sentence(self) -> str:
        return f"it is not the case that {self.check.says}"


class _Several(Condition):
    decisive: bool  # one part with this value settles the whole

    def __init__(self, parts: Sequence[Condition]) -> None:
        self.parts = parts

    def judge(self, request: Any) -> Verdict:
        verdicts = [part.judge(request) for part in self.parts]
        if deciding := [each for each in verdicts if each.holds == self.decisive]:
            # What the records settle by themselves needs no question.
            return min(deciding, key=lambda each: any(check.topics for check, _ in each.evidence))
        return Verdict(not self.decisive, [found for each in verdicts for found in each.evidence])

    def can_be(self, request: Any, wanted: bool) -> bool:
        possible = (part.can_be(request, wanted) for part in self.parts)
        return any(possible) if wanted == self.decisive else all(possible)

    def arrange(self, request: Any, wanted: bool, pivot: Check | None = None) -> None:
        if pivot not in self.checks() and self.judge(request).holds == wanted:
            return
        able = [part for part in self.parts if wanted == self.decisive and part.can_be(request, wanted)]
        deciding = [part for part in able if pivot in part.checks()] or request.rng.shuffled(able)[:1]
        for part in sorted(self.parts, key=lambda part: pivot in part.checks() or part in deciding):
            part.arrange(request, self.decisive if part in deciding else not self.decisive, pivot)

    def checks(self) -> list[Check]:
        return [check for part in self.parts for check in part.checks()]


class AllOf(_Several):
    decisive = False

    def sentence(self) -> str:
        return listed([f"either {each.sentence()}" if type(each) is AnyOf else each.sentence() for each in self.parts])


class AnyOf(_Several):
    decisive = True

    def sentence(self) -> str:
        return ", or ".join(part.sentence() for part in self.parts)


class Rule(AnyOf):
    """A condition that applies only `when` something is so, or that is waived by an `unless`."""

    def __init__(self, then: Condition, *, when: Check | None = None, unless: Condition | None = None) -> None:
        super().__init__([each for each in (when and Not(when), then, unless) if each])
        self.then, self.when, self.unless = then, when, unless

    def arrange(self, request: Any, wanted: bool, pivot: Check | None = None) -> None:
        """One that can't apply leaves the records alone, since another request's verdict may rest on them."""
        if not self.when or self.when.can_be(request, True):
            super().arrange(request, wanted, pivot)

    def sentence(self) -> str:
        opening = f"if {self.when.says}, " if self.when else ""
        return opening + self.then.sentence() + (f", unless {self.unless.sentence()}" if self.unless else "")


def never(because: str, **fields: Any) -> Check:
    """A rule that forbids every request of its kind. The kind's `notes` say so in the policy."""
    return Check("", because, test=lambda request: False, look_ups=lambda request: (), **fields)


def one_of(path: str, allowed: Sequence[Any], others: Sequence[Any], says: str, unmet: str = "", **more: Any) -> Check:
    """A field has one of the `allowed` values. `path` is its name in the request's record, or "customer.<name>"."""
    return _on_field(path, allowed.__contains__, lambda holds: allowed if holds else others, says, unmet, more)


def at_most(path: str, limit: int, says: str, unmet: str = "", **more: Any) -> Check:
    return _on_field(path, lambda value: value <= limit, lambda holds: [limit + (not holds)], says, unmet, more)


def at_least(path: str, limit: int, says: str, unmet: str = "", **more: Any) -> Check:
    return _on_field(path, lambda value: value >= limit, lambda holds: [limit - (not holds)], says, unmet, more)


def _on_field(
    path: str,
    fits: Callable[[Any], bool],
    borderline: Callable[[bool], Sequence[Any]],
    says: str,
    unmet: str,
    more: dict[str, Any],
) -> Check:
    owner, _, name = path.rpartition(".")
    if owner not in ("", "customer"):
        raise ValueError(f"A rule can't be on the field {path!r}. Give a field's name, or \"customer.\" and a name.")

    def make(request: Any, holds: bool) -> None:
        drawn, now = request.draft.customer if owner else request.drawn_record, value(request)
        wanted = request.rng.pick(borderline(holds))
        # An earlier request may have changed a count since it was drawn.
        drawn[name] = wanted if drawn[name] == now or isinstance(now, str | bool) else drawn[name] + wanted - now

    def value(request: Any) -> Any:
        return (request.customer if owner else request.record)[name]

    fields: dict[str, Any] = {"test": lambda request: fits(value(request)), "make": make}
    if owner:  # all requests share it, and a later one must not undo an earlier one's verdict
        fields |= {"can_make": lambda request: request.reserves(path), "look_ups": lambda r: r.draft.look_ups[-1:]}
    return Check(says, unmet, **fields | more)
