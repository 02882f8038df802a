"""What the user has decided to say in one turn."""

from typing import Any

from msgspec.structs import replace

from turn_envs.core.acts import Act, asked_for
from turn_envs.core.transcript import Belief, Consent, Reply
from turn_envs.users.decide.memory import Memory, Thread
from turn_envs.users.goal import Fact, Request
from turn_envs.users.moves import Give, Leave, Move, Say, Want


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
        self.beliefs: dict[str, Belief] = {}  # those that this turn changes
        self.made_progress = False
        self.end = ""
        self._open_before = memory.unsettled
        self.focus: Thread | None = None  # where the agent has just spoken of one request alone

    @property
    def in_play(self) -> list[Request]:
        """The requests that the agent could take "it" to mean: those open before or after this turn, or named in it."""
        named = {request.key: request for move in self.moves for request in move.requests}
        named |= {move.replaces.key: move.replaces for move in self.moves if isinstance(move, Want) and move.replaces}
        threads = [t for t in self.memory.threads if t in self._open_before or t.stage != "settled"]
        others = [thread.options[0] for thread in ([self.focus] if self.focus else threads)]
        return list((named | {request.key: request for request in others}).values())

    def add(self, move: Move) -> None:
        if move not in self.moves:
            self.moves.append(move)

    def say(self, kind: str, *requests: Request) -> None:
        self.add(Say(kind, requests))

    def leave(self, kind: str) -> None:
        self.add(Leave(kind))
        self.end = kind if kind in ("out_of_patience", "insulted") else "user_left"

    def believe(self, key: str, **changes: Any) -> None:
        old = self.memory.belief(key)
        if (new := replace(old, **changes)) != old:
            self.beliefs[key], self.memory.beliefs = new, self.memory.beliefs | {key: new}

    def give(
        self, fact: Fact, request: Request | None = None, labelled: bool = False, *, unasked: bool = False
    ) -> None:
        """Say a fact: its mistaken value first, if it has one. `labelled` names the request that it belongs to."""
        key = (request.key if request else "", fact.topic)
        if key in self.revealed or any(isinstance(move, Give) and move.fact is fact for move in self.moves):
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
        elif is_new and topic.unknown_again and self._is_told(value, request):
            value = ""  # it has said so already, and says it again only if asked again
        self._add_fact(Give(kind, (request,) if request and labelled else (), fact=fact, value=value, owner=key[0]))

    def _is_told(self, value: str, request: Request | None) -> bool:
        """Whether "the kettle order" would add nothing to a wish."""
        thing = request.thing.partition(" ")[2] if request else ""
        return bool(thing and thing in value) or any(value in wish for wish in self.memory.wishes_voiced)

    def _add_fact(self, new: Give) -> None:
        """The same answer for two requests is given once."""
        for place, old in enumerate(self.moves):
            is_alike = isinstance(old, Give) and (old.fact.topic, old.value) == (new.fact.topic, new.value)
            if is_alike and old.kind == new.kind and old.requests and new.requests:
                self.moves[place] = replace(old, requests=(*old.requests, *new.requests), owner="")
                return
        self.moves.append(new)

    def bring_up(self, request: Request, after: Request | None = None, *, labelled: bool = False) -> None:
        """State a request. As a revision or a fallback it comes `after` another, and shares what was said of that."""
        self.add(Want("lead" if after else "wish", (request,), replaces=after if labelled else None))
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
                self.moves.append(Say("also"))
            priced = (thread.request for thread in self.memory.threads if thread.price == "told")
            if request.question and any(each.targets & request.question.subjects for each in priced):
                self.say("remind_me")
            self.memory.threads.append(Thread(request))
            self.bring_up(request)
        self.memory.rounds_raised += 1

    def reply(self, text: str, acts: tuple[Act, ...] | None = None) -> Reply:
        """`acts` are those of the message that it answers, if it answers one."""
        return Reply(
            text,
            heard=() if acts is None else asked_for(acts),
            revealed=tuple(self.revealed),
            raised=tuple(self.raised),
            awaiting=self.memory.awaiting,
            agreed=tuple(self.agreed),
            voided=tuple(self.voided),
            dropped=tuple(self.dropped),
            end=self.end,
            acts=acts or (),
            beliefs=tuple(self.beliefs.values()),
            moves=tuple(move.kind for move in self.moves),
        )
