"""What the user remembers about the conversation and about each of its requests."""

import copy
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from turn_envs.core.transcript import Belief
from turn_envs.users.goal import Goal, Request, goal_facts
from turn_envs.users.persona import Persona


class Thread(Struct, eq=False):
    """One request that has been brought up. Its fields are immutable, so a shallow copy is a fork."""

    request: Request
    stage: Literal["open", "agreed", "settled"] = "open"
    fallback_raised: bool = False
    had_yes: bool = False
    accepted: Request | None = None  # the option that the yes was to
    is_done: bool = False
    given_up: bool = False
    withdrawn: Request | None = None  # what the user asked for, before it thought better of it
    doubted: Request | None = None  # it has asked whether this was done or not, and awaits the answer
    is_known_undone: bool = False  # so a refusal is no surprise, though it had a yes
    reason_queried_at: int | None = None
    is_price_queried: bool = False
    nudged: bool = False  # the user has asked whether it went through
    objections: int = 0
    contested_at: int | None = None  # the last turn in which the user contested a refusal, or asked why
    presses: int = 0
    way_asked_at: int | None = None  # the turn in which it asked whether there is another way
    price: Literal["unknown", "asked", "told", "waived"] = "unknown"  # it asks once, and then does without
    # What the agent has said of it so far:
    actions_named: frozenset[str] = frozenset()
    targets_named: frozenset[str] = frozenset()
    ids_learned: frozenset[str] = frozenset()  # ids that it gave beside a name which the user knows
    described: Request | None = None  # action and target in one message, with nothing wrong

    @property
    def options(self) -> tuple[Request, ...]:
        """What the user would accept, the latest first."""
        if self.fallback_raised and self.request.fallback:
            return self.request.fallback, self.request
        return (self.request,)


class Memory:
    def __init__(self, goal: Goal, persona: Persona, seed: str) -> None:
        self.goal, self.persona, self.seed = goal, persona, seed
        self.facts = goal_facts(goal)
        self.threads: list[Thread] = []
        self.rounds_raised = 0
        self.said: set[tuple[str, str]] = set()  # (request, topic) of each fact given rightly
        self.mistaken: set[tuple[str, str]] = set()  # and of each given wrongly
        self.awaiting: tuple[str, ...] = ()
        self.wishes_voiced: tuple[str, ...] = ()
        self.evaded: frozenset[str] = frozenset()  # topics on which it has been vague
        self.owed: tuple[str, ...] = ()  # those of its last turn
        self.last_steps: tuple[str, ...] = ()
        self.screens_seen: frozenset[str] = (
            frozenset()
        )  # those that it has looked at, and settings that it has worked, in lower case
        self.needless_changes = 0  # that it was asked for, and found to be so already
        self.unexplained: tuple[str, ...] = ()  # steps that it has asked to have explained
        self.terms_known: frozenset[str] = frozenset()  # a novice asks about each only once
        self.offers: frozenset[str] = frozenset()  # the actions that the agent last spoke of doing
        self.accepted_offers: frozenset[str] = frozenset()  # those with a price, in its last turn
        self.beliefs: dict[str, Belief] = {}  # by request. It is replaced whole, so forks may share it.
        self.settled_last = ""  # the key of that thread's request
        self.is_offended = False
        self.idle = 0
        self.turn = 0

    def fork(self) -> "Memory":
        fork = object.__new__(Memory)
        threads = [copy.copy(thread) for thread in self.threads]
        vars(fork).update(vars(self), threads=threads, said=self.said.copy(), mistaken=self.mistaken.copy())
        return fork

    def belief(self, key: str) -> Belief:
        return self.beliefs.get(key) or Belief(key)

    @property
    def is_contesting(self) -> bool:
        return any(thread.contested_at == self.turn - 1 for thread in self.threads)

    @property
    def wants_reason(self) -> bool:
        """Whether a refusal is the latest matter."""
        return self.is_contesting or any(t.given_up and t.request.key == self.settled_last for t in self.threads)

    def note_wishes(self, wordings: Iterable[str]) -> None:
        self.wishes_voiced = tuple(dict.fromkeys((*self.wishes_voiced, *wordings)))

    @property
    def unsettled(self) -> list[Thread]:
        return [thread for thread in self.threads if thread.stage != "settled"]
