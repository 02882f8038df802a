"""The user with a model for listening, for speaking, or for both. It decides with the same code as the scripted one."""

import re
from typing import Any

from turn_envs.core.streams import Split
from turn_envs.core.transcript import Reply
from turn_envs.llm.spec import ModelSpec
from turn_envs.users.decide import decide
from turn_envs.users.following import carry_out
from turn_envs.users.goal import Goal
from turn_envs.users.listen import Hearing, listen
from turn_envs.users.models.chat import PROMPTS, Exchange, Repairs
from turn_envs.users.models.listening import Reading, read
from turn_envs.users.models.saying import Draft
from turn_envs.users.persona import Persona
from turn_envs.users.plan import Plan
from turn_envs.users.say import joined
from turn_envs.users.scripted import ScriptedUser

_SENTENCE = re.compile(r"\S.{15,}?(?:[.?!](?=\s)|$)")


class ModelledUser(ScriptedUser):
    def __init__(
        self, goal: Goal, seed: str, split: Split, persona: Persona, ears: ModelSpec | None, voice: ModelSpec | None
    ) -> None:
        super().__init__(goal, seed, split, persona)
        self.ears, self.voice = ears, voice
        self.dialogue: tuple[Exchange, ...] = ()
        self.repairs = Repairs()

    def open(self) -> Reply:
        reply = super().open()
        self.dialogue = (Exchange("", reply.text),)
        return reply

    def reply(self, speech: str) -> Reply:
        """Nothing is kept until the last request has been answered."""
        hearing, plan, repairs = self._listen(self._without_echoes(speech))
        carry_out(plan, self.hands)
        worded = self._word(plan)
        line = None
        if self.voice:
            line, is_repaired = Draft(plan, worded, hearing.asks, speech, self.dialogue).reworded(self.voice)
            repairs = repairs.after(is_repaired, line is None)
        if line and any(move.kind in ("wish", "lead") for move in plan.moves):
            plan.memory.note_wishes(_SENTENCE.findall(line))
        line = line or joined(worded)
        self.memory, self.repairs, self.dialogue = plan.memory, repairs, (*self.dialogue, Exchange(speech, line))
        return plan.reply(line, hearing.asks)

    def notice(self, event: str, shows: str = "") -> Reply | None:
        if reply := super().notice(event, shows):
            self.dialogue = (*self.dialogue, Exchange(PROMPTS["event"].format(event=event), reply.text))
        return reply

    def info(self, is_last: bool) -> dict[str, Any]:
        return super().info(is_last) | self.repairs.info()

    def _listen(self, speech: str) -> tuple[Hearing, Plan, Repairs]:
        vocabulary = self.memory.goal.vocabulary
        hearing = listen(speech, vocabulary)
        plan = decide(self.memory.fork(), hearing)
        if not self.ears or hearing.trouble or not hearing.sentences or plan.moves[0].kind == "too_much":
            return hearing, plan, self.repairs
        reading = read(self.ears, speech, self.dialogue[-1].user, hearing, vocabulary)
        chosen = reading and self._weigh(reading, plan)
        return *(chosen or (hearing, plan)), self.repairs.after(False, not chosen)

    def _weigh(self, reading: Reading, by_rules: Plan) -> tuple[Hearing, Plan] | None:
        """The model's reading, unless it would stall a conversation that the rules move on, or end one too soon.

        Only where the rules are stuck does its word count on what was proposed, done or refused.
        """
        is_stuck = not by_rules.made_progress and by_rules.end != "user_left"
        hearing = reading.whole if is_stuck else reading.asks
        plan = decide(self.memory.fork(), hearing)
        if is_stuck:
            is_sound = plan.end != "user_left" or all(thread.had_yes for thread in self.memory.unsettled)
        else:
            is_sound = _outcome(plan) == _outcome(by_rules) and (plan.made_progress or bool(plan.end))
        return (hearing, plan) if is_sound else None


def _outcome(plan: Plan) -> object:
    """All that a turn settles, as against the facts that it gives."""
    return plan.end, plan.dropped, plan.voided, [thread.stage == "settled" for thread in plan.memory.threads]
