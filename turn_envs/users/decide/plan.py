"""What the user has decided to say in one turn."""

from turn_envs.core.acts import Act, asked_for
from turn_envs.core.transcript import Consent, Reply
from turn_envs.users.decide.memory import Memory, Thread
from turn_envs.users.goal import Fact, Request
from turn_envs.users.moves import Move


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
        )
