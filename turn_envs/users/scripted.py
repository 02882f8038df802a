"""The user that has a goal. It listens, decides in code and speaks, and a served model may listen or speak for it."""

from typing import Any, NamedTuple, Self

from turn_envs.core.acts import asked_for
from turn_envs.core.streams import Split
from turn_envs.core.transcript import Reply
from turn_envs.core.words import capitalised
from turn_envs.llm.spec import ModelSpec
from turn_envs.users.decide.memory import Memory
from turn_envs.users.decide.plan import Plan
from turn_envs.users.decide.policy import decide, decide_on_event, decide_opening
from turn_envs.users.decide.troubleshooting import carry_out
from turn_envs.users.goal import Goal
from turn_envs.users.listen import builtin
from turn_envs.users.listen.hearing import MAX_MESSAGE_LENGTH, hear
from turn_envs.users.listen.protocol import Context, Exchange, Listener
from turn_envs.users.listen.served import ServedListener
from turn_envs.users.listen.text import sentences
from turn_envs.users.persona import PLAIN, Persona
from turn_envs.users.simulator import Simulator
from turn_envs.users.speak.chat import PROMPTS, Repairs
from turn_envs.users.speak.rewording import Draft
from turn_envs.users.speak.voice import Voice, Worded, joined

_TURNS_KEPT = 6
_TURNS_HEARD = 3  # by a listener


class Parts(NamedTuple):
    """Who listens, and who speaks. With no `voice`, the user speaks from templates."""

    listener: Listener | ModelSpec = builtin.listen
    voice: ModelSpec | None = None

    @property
    def has_model(self) -> bool:
        return bool(self.voice) or isinstance(self.listener, ModelSpec)

    def new_listener(self) -> Listener:
        return ServedListener(self.listener) if isinstance(self.listener, ModelSpec) else self.listener


BUILT_IN = Parts()


class ScriptedUser(Simulator):
    def __init__(self, goal: Goal, seed: str, split: Split, persona: Persona = PLAIN, parts: Parts = BUILT_IN) -> None:
        self.split, self.parts = split, parts
        self.memory = Memory(goal, persona, seed)
        self.dialogue: tuple[Exchange, ...] = ()
        self.repairs = Repairs()

    def open(self) -> Reply:
        plan = decide_opening(self.memory)
        return plan.reply(self._said("", joined(self._word(plan))))

    def reply(self, speech: str) -> Reply:
        """Nothing is kept until the last request to a model has been answered."""
        memory, voice, listener = self.memory, self.parts.voice, self.parts.new_listener()
        actions = [request.action for thread in memory.unsettled for request in thread.options if request.action]
        context = Context(memory.goal.vocabulary, self.dialogue[-_TURNS_HEARD:], memory.wishes_voiced, actions)
        acts = hear(speech, context, listener, memory.facts)
        repairs = self.repairs.after(False, isinstance(listener, ServedListener) and listener.fell_back)
        plan = decide(memory.fork() if voice else memory, acts)
        carry_out(plan, self.hands)
        worded, line = self._word(plan, speech), None
        if voice:
            line, is_repaired = Draft(plan, worded, asked_for(acts), speech, self.dialogue).reworded(voice)
            repairs = repairs.after(is_repaired, line is None)
        if line and any(move.kind in ("wish", "lead") for move in plan.moves):
            plan.memory.note_wishes(line[each.start : each.end] for each in sentences(line))
        self.memory, self.repairs = plan.memory, repairs
        return plan.reply(self._said(speech, line or joined(worded)), acts)

    def notice(self, event: str, shows: str = "") -> Reply | None:
        plan = decide_on_event(self.memory, event, shows)
        happening = PROMPTS["event"].format(event=event)
        return plan.reply(self._said(happening, joined(self._word(plan)))) if plan.moves else None

    def info(self, is_last: bool) -> dict[str, Any]:
        repairs = self.repairs.info() if self.parts.has_model else {}
        return ({"persona": self.memory.persona.name} if is_last else {}) | repairs

    def fork(self) -> Self:
        fork = object.__new__(type(self))
        vars(fork).update(vars(self), memory=self.memory.fork())
        return fork

    def _said(self, speech: str, line: str) -> str:
        self.dialogue = (*self.dialogue, Exchange(speech[:MAX_MESSAGE_LENGTH], line))[-_TURNS_KEPT:]
        return line

    def _word(self, plan: Plan, speech: str = "") -> Worded:
        memory = plan.memory
        voice = Voice(memory.goal.vocabulary, self.split, memory.seed, memory.turn, memory.persona)
        worded = voice.word(plan.moves, speech)
        for move, text in worded:
            if move.kind in ("wish", "lead"):
                request = move.requests[0]
                memory.note_wishes(capitalised(each) for each in (*request.wish, *request.lead) if each[1:] in text)
        return worded
