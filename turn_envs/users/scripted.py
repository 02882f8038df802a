"""The user that listens by rules, decides in code and speaks from templates."""

import re
from typing import Any, Self

from turn_envs.core.streams import Split
from turn_envs.core.transcript import Reply
from turn_envs.users.decide import decide, decide_on_event, decide_opening
from turn_envs.users.following import carry_out
from turn_envs.users.goal import Goal
from turn_envs.users.listen import listen
from turn_envs.users.persona import PLAIN, Persona
from turn_envs.users.plan import Memory, Plan
from turn_envs.users.say import Voice, Worded, begun, joined
from turn_envs.users.simulator import Simulator


class ScriptedUser(Simulator):
    def __init__(self, goal: Goal, seed: str, split: Split, persona: Persona = PLAIN) -> None:
        self.split = split
        self.memory = Memory(goal, persona, seed)

    def open(self) -> Reply:
        plan = decide_opening(self.memory)
        return plan.reply(joined(self._word(plan)), ())

    def reply(self, speech: str) -> Reply:
        hearing = listen(self._without_echoes(speech), self.memory.goal.vocabulary)
        plan = decide(self.memory, hearing)
        carry_out(plan, self.hands)
        return plan.reply(joined(self._word(plan)), hearing.asks)

    def notice(self, event: str, shows: str = "") -> Reply | None:
        plan = decide_on_event(self.memory, event, shows)
        return plan.reply(joined(self._word(plan)), ()) if plan.moves else None

    def info(self, is_last: bool) -> dict[str, Any]:
        return {"persona": self.memory.persona.name} if is_last else {}

    def fork(self) -> Self:
        fork = object.__new__(type(self))
        vars(fork).update(vars(self), memory=self.memory.fork())
        return fork

    def _without_echoes(self, speech: str) -> str:
        """Its own wishes, read back, are not the agent's description."""
        for wish in self.memory.wishes_voiced:
            speech = speech.replace(wish, "")
            if self.memory.goal.vocabulary.whole_questions and len(speech) >= len(wish) / 2:
                speech = re.sub(r"\W+".join(re.findall(r"\w+", wish)), "", speech, flags=re.IGNORECASE)
        return speech

    def _word(self, plan: Plan) -> Worded:
        memory = plan.memory
        worded = Voice(memory.goal.vocabulary, self.split, memory.seed, memory.turn, memory.persona).word(plan.moves)
        for move, text in worded:
            if move.kind in ("wish", "lead"):
                request = move.requests[0]
                memory.note_wishes(begun(each) for each in (*request.wish, *request.lead) if each[1:] in text)
        return worded
