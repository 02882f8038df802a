"""What the user remembers, and what it has decided to say in one turn."""

import copy
from collections.abc import Iterable

from msgspec import Struct

from turn_envs.core.transcript import Consent, Reply
from turn_envs.users.goal import Fact, Goal, Request
from turn_envs.users.persona import Persona
from turn_envs.users.threads import Thread


class Memory:
    def __init__(self, goal: Goal, persona: Persona, seed: str) -> None:
        self.goal, self.persona, self.seed = goal, persona, seed
        self.threads: list[Thread] = []
        self.rounds_raised = 0
        self.said: set[tuple[str, str]] = set()  # (request, topic) of each fact given rightly
        self.mistaken: set[tuple[str, str]] = set()  # and of each given wrongly
        self.awaiting: tuple[str, ...] = ()
        self.wishes_voiced: tuple[str, ...] = ()
        self.evaded: frozenset[str] = frozenset()  # topics on which it has been vague
        self.owed: tuple[str, ...] = ()  # those of its last turn
        self.last_steps: tuple[str, ...] = ()
        self.offers: frozenset[str] = frozenset()  # the actions that the agent last spoke of doing
        self.idle = 0
        self.turn = 0

    def fork(self) -> "Memory":
        fork = object.__new__(Memory)
        threads = [copy.copy(thread) for thread in self.threads]
        vars(fork).update(vars(self), threads=threads, said=self.said.copy(), mistaken=self.mistaken.copy())
        return fork

    def note_wishes(self, wordings: Iterable[str]) -> None:
        self.wishes_voiced = tuple(dict.fromkeys((*self.wishes_voiced, *wordings)))

    @property
    def unsettled(self) -> list[Thread]:
        return [thread for thread in self.threads if thread.stage != "settled"]


class Move(Struct, frozen=True, gc=False):
    """One thing to say.

    `kind` is "wish" or "lead" for a request, which a second request may place; "answer", "offer" or "correction" for a
    fact; "otherwise" for a topic on which the user has none, or "vague" for one that it evades; "step" for something
    to do, until it has been done; or a key of `phrases.toml`.
    """

    kind: str
    requests: tuple[Request, ...] = ()
    fact: Fact | None = None
    value: str = ""


class Plan:
    """Each method adds to the turn, and notes in memory what the agent has thereby been told."""

    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self.moves: list[Move] = []
        self.revealed: list[tuple[str, str]] = []
        self.raised: list[str] = []
        self.agreed: list[Consent] = []
        self.voided: list[str] = []
        self.dropped: list[str] = []
        self.made_progress = False
        self.end = ""

    def add(self, kind: str, *requests: Request) -> None:
        if (move := Move(kind, requests)) not in self.moves:
            self.moves.append(move)

    def give(
        self, fact: Fact, request: Request | None = None, labelled: bool = False, *, unasked: bool = False
    ) -> None:
        """Say a fact: its mistaken value first, if it has one. `labelled` names the request that it belongs to."""
        key = (request.key if request else "", fact.topic)
        if key in self.revealed or any(move.fact is fact for move in self.moves):
            return
        memory, value, kind = self.memory, fact.value, "offer" if unasked else "answer"
        topic = memory.goal.vocabulary.topics[fact.topic]
        is_new = key not in memory.said
        self.made_progress |= is_new
        if fact.mistake and key not in memory.mistaken:
            memory.mistaken.add(key)
            value = fact.mistake
        else:
            if key in memory.mistaken and key not in memory.said:
                kind = "correction"
            memory.said.add(key)
        if fact.given != "unknown":
            self.revealed.append(key)
        elif is_new and topic.unknown_again and any(value in wish for wish in memory.wishes_voiced):
            value = ""  # it has said so already, and says it again only if asked again
        self.moves.append(Move(kind, (request,) if request and labelled else (), fact, value))

    def bring_up(self, request: Request, after: Request | None = None, *, labelled: bool = False) -> None:
        """State a request. As a revision or a fallback it comes `after` another, and shares what was said of that."""
        if after and labelled:
            self.add("lead", request, after)
        else:
            self.add("lead" if after else "wish", request)
        self.raised.append(request.key)
        self.made_progress = True
        for fact in request.facts:
            key = (request.key, fact.topic)
            if after and after.fact(fact.topic) == fact:
                for record in (self.memory.said, self.memory.mistaken):
                    if (after.key, fact.topic) in record:
                        record.add(key)
            elif fact.given == "stated":
                self.memory.said.add(key)
                self.revealed.append(key)
            elif fact.given == "offered" and (
                self.memory.persona.volunteers or after or fact.essential or fact.mistake
            ):
                self.give(fact, request, unasked=True)

    def bring_up_round(self) -> None:
        for index, request in enumerate(self.memory.goal.rounds[self.memory.rounds_raised]):
            if index:
                self.moves.append(Move("also"))
            self.memory.threads.append(Thread(request))
            self.bring_up(request)
        self.memory.rounds_raised += 1

    def reply(self, text: str, heard: tuple[str, ...]) -> Reply:
        told = tuple(self.revealed), tuple(self.raised), self.memory.awaiting
        return Reply(text, heard, *told, tuple(self.agreed), tuple(self.voided), tuple(self.dropped), self.end)
