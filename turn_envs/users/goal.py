"""What a simulated user wants and knows. It is all that the user ever sees of a task."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal

from msgspec import Struct

from turn_envs.core.words import as_heard
from turn_envs.users.vocabulary import Vocabulary

_QUANTITY = re.compile(r"[\d.]+ [A-Za-z]+")


class Claim(Struct, frozen=True):
    """How to tell that a proposal contradicts a fact: it holds a rival, or something of the shape, and no fit."""

    fits: Sequence[str]
    rivals: Sequence[str] = ()
    shape: re.Pattern[str] | None = None


class Fact(Struct, frozen=True):
    """Something that the user can tell, on one of the vocabulary's topics."""

    topic: str
    value: str  # fills the topic's wordings; for an unknown fact, whatever the user can say instead
    # "stated": the wish itself says it. "offered": it follows the wish unasked. "asked": only when asked.
    # "aside": the same, and the task doesn't depend on it, so a ticket leaves it out.
    given: Literal["stated", "offered", "asked", "aside", "unknown"] = "asked"
    mistake: str = ""  # said in place of the value the first time
    claims: Sequence[Claim] = ()
    essential: bool = False  # the user agrees to nothing without saying it
    offers: Sequence[str] = ()  # wordings in place of the topic's, where those would be ambiguous
    noted: Sequence[Claim] = ()  # values that the user remembers being told, though it can't tell which is right


class Question(Struct, frozen=True):
    """A figure that the user wants to be told. The user doesn't know the answer."""

    quantities: Sequence[str]  # the vocabulary's names for it
    subjects: frozenset[str] = frozenset()  # names and ids of what it is about


class Request(Struct, frozen=True):
    """One thing that the user wants. With no `action`, `question` or `until`, it is a problem that it reports."""

    key: str
    wish: Sequence[str]  # wordings that stand alone. Those in lower case are fragments, for a user of few words.
    label: str  # how to refer back to it: "the return of the kettle"
    action: str = ""
    facts: Sequence[Fact] = ()
    targets: frozenset[str] = frozenset()  # the names and ids by which the user knows what it is about
    unchecked: Sequence[str] = ()  # kinds of id that could denote the target, but that the user doesn't know
    parts: frozenset[str] = frozenset()  # names that a complete proposal has all of
    excluded: frozenset[str] = frozenset()  # names that it must leave alone
    borrows: bool = False  # it refers to a second thing, so a proposal may hold one more id
    question: Question | None = None
    revision: "Request | None" = None  # takes its place when the user is first asked to confirm it
    fallback: "Request | None" = None  # becomes acceptable too, once the agent has refused it
    lead: Sequence[str] = ()  # as a revision or a fallback, the wordings that bring it up
    withdrawn: bool = False  # as a revision: the user no longer wants anything done
    until: str = ""  # the task's event that settles it, where nothing that the agent says can
    test: str = ""  # of a fault that the user is talked through: the control by which it tries whether that is mended
    mended: re.Pattern[str] | None = None  # what any screen then shows
    # Shorter than the label, for where no other open request could be meant:
    noun: str = ""  # "the return"
    thing: str = ""  # "the kettle"
    way_round: "Request | None" = None  # takes its place if the agent refuses it and offers this
    by_way_of: str = ""  # as a way round: the action that makes it possible, and whose offer brings it up
    is_plural: bool = False  # it is about any number of its targets, and the user doesn't know which
    insists: bool = False  # whatever its persona, the user contests a refusal in every way that it knows

    @property
    def successors(self) -> list["Request"]:
        """The requests that may follow from it."""
        return [each for each in (self.revision, self.fallback, self.way_round) if each]

    def fact(self, topic: str) -> Fact | None:
        for fact in self.facts:
            if fact.topic == topic:
                return fact
        return None


class Goal(Struct, frozen=True):
    """Requests come in rounds: the user brings up those of one round together, once the last round's are settled."""

    rounds: Sequence[Sequence[Request]]
    vocabulary: Vocabulary
    facts: Sequence[Fact] = ()  # about the user, whatever the request
    patience: int = 6  # turns in a row without progress, after which the user leaves
    interruptions: frozenset[int] = frozenset()  # rounds that it brings up part-way through the one before
    cuts_in_at: str = ""  # the task's event at which it interrupts and revises. By default the dialogue decides.
    rules: str = ""  # the policy. The user knows only its words, and asks back about a reason that has none of them.

    def requests(self) -> Mapping[str, Request]:
        """Every request by its key, with those that may follow from it."""
        firsts = [request for requests in self.rounds for request in requests]
        return {each.key: each for first in firsts for each in (first, *first.successors)}


def claims_for_assumptions(fact: Fact) -> Sequence[Claim]:
    """Its own claims, or else one that its value fits, and that the same value with other digits contradicts."""
    if fact.claims or fact.given == "unknown" or not (value := as_heard(fact.value)):
        return fact.claims
    shape = r"\d" * len(value) if value.isdigit() else re.sub(r"[\d.]+", r"[\\d.]+", value)
    return [Claim([value], shape=re.compile(f" {shape} ") if shape != value else None)]


def claims_for_beliefs(fact: Fact) -> Sequence[Claim]:
    """Its own claims, or else for a quantity such as "3 weeks", one that any other number of them contradicts."""
    return claims_for_assumptions(fact) if _QUANTITY.fullmatch(fact.value) else fact.claims


def goal_facts(goal: Goal) -> list[Fact]:
    """Every fact that the user knows, about itself or about any request."""
    return [*goal.facts, *(fact for request in goal.requests().values() for fact in request.facts)]
