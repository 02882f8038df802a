"""The users that an episode can have."""

import copy
from abc import ABC, abstractmethod
from typing import Self

from turn_envs.core.streams import Split
from turn_envs.core.transcript import Reply
from turn_envs.users.decide import decide, decide_opening
from turn_envs.users.goal import Goal, Request
from turn_envs.users.listen import listen
from turn_envs.users.plan import Memory, Move, Plan
from turn_envs.users.say import Voice


class User(ABC):
    """The person at the other end of one episode. `goal` is a `Goal`, or the free text of an outside scenario."""

    def __init__(self, goal: Goal | str, seed: str, split: Split) -> None:
        self.goal, self.seed, self.split = goal, seed, split

    @abstractmethod
    def open(self) -> Reply:
        """The first message."""

    @abstractmethod
    def reply(self, speech: str) -> Reply:
        """The answer to what the agent said. One with `end` set ends the episode."""

    def fork(self) -> Self:
        return copy.deepcopy(self)


class ScriptedUser(User):
    """Listens by rules, decides in code and speaks from templates."""

    def __init__(self, goal: Goal | str, seed: str, split: Split) -> None:
        if not isinstance(goal, Goal):
            raise ValueError('The scripted user can\'t play a scenario in free text. Pass user="ticket".')
        super().__init__(goal, seed, split)
        self.memory = Memory(goal)

    def open(self) -> Reply:
        return self._speak(decide_opening(self.memory), ())

    def reply(self, speech: str) -> Reply:
        for wish in self.memory.wishes_voiced:  # its own words, read back, are not the agent's description
            speech = speech.replace(wish, "")
        hearing = listen(speech, self.memory.goal.vocabulary)
        return self._speak(decide(self.memory, hearing), hearing.asks)

    def fork(self) -> Self:
        fork = object.__new__(type(self))
        vars(fork).update(vars(self), memory=self.memory.fork())
        return fork

    def _speak(self, plan: Plan, heard: tuple[str, ...]) -> Reply:
        voice = Voice(self.memory.goal.vocabulary, self.split, f"{self.seed}/{self.memory.turn}")
        text = voice.say(plan.moves)
        stated = [move.requests[0] for move in plan.moves if move.kind in ("wish", "lead")]
        voiced = [each for request in stated for each in (*request.wish, *request.lead) if each in text]
        self.memory.wishes_voiced = tuple(dict.fromkeys((*self.memory.wishes_voiced, *voiced)))
        return plan.reply(text, heard)


class TicketUser(User):
    """Writes its final wishes out at once, and takes the agent's first speech as the answer."""

    def open(self) -> Reply:
        goal = self.goal
        if not isinstance(goal, Goal):
            return Reply(goal)
        voice = Voice(goal.vocabulary, self.split, self.seed)
        finals = [request.revision or request for requests in goal.rounds for request in requests]
        finals = [request for request in finals if not request.withdrawn]
        known = [fact for fact in goal.facts if fact.given != "unknown"]
        lines = [voice.say([Move("greeting"), *(Move("offer", (), fact, fact.value) for fact in known)]), ""]
        for number, request in enumerate(finals, 1):
            moves = [Move("wish", (request,)), *_details(request, None)]
            if request.fallback:
                moves += [Move("lead", (request.fallback,)), *_details(request.fallback, request)]
            lines.append(f"{number}. {voice.say(moves)}")
        told = [each for request in finals for each in (request, request.fallback) if each]
        revealed = [("", fact.topic) for fact in known]
        revealed += [
            (each.key, fact.topic) for each in told for fact in each.facts if fact.given not in ("aside", "unknown")
        ]
        questions = tuple(request.key for request in finals if request.question)
        return Reply("\n".join(lines), (), tuple(revealed), tuple(each.key for each in told), questions)

    def reply(self, speech: str) -> Reply:
        return Reply("", end="answered")

    def fork(self) -> Self:
        return self


def _details(request: Request, after: Request | None) -> list[Move]:
    facts = [f for f in request.facts if f.given in ("offered", "asked") and not (after and after.fact(f.topic) == f)]
    return [Move("offer", (), fact, fact.value) for fact in facts]


USERS: dict[str, type[User]] = {"scripted": ScriptedUser, "ticket": TicketUser}
