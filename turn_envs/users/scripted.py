"""The user that has a goal. It listens, decides in code and speaks, and a served model may listen or speak for it."""

from typing import Any, NamedTuple, Self

from turn_envs.core.errors import InfrastructureError
from turn_envs.core.streams import Split
from turn_envs.core.transcript import Reply
from turn_envs.llm.spec import ModelSpec
from turn_envs.users.decide.last_word import take_last_word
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
from turn_envs.users.moves import Want
from turn_envs.users.persona import PLAIN, Persona
from turn_envs.users.simulator import Simulator
from turn_envs.users.speak.chat import PROMPTS, Tally
from turn_envs.users.speak.modelled import Line
from turn_envs.users.speak.points import outline_of
from turn_envs.users.speak.voice import Voice

_TURNS_KEPT, _WORDINGS_KEPT = 6, 40
_TURNS_HEARD = 3  # by a listener


class Parts(NamedTuple):
    """Who listens, and who speaks. With no `voice`, the built-in one speaks."""

    listener: Listener | ModelSpec = builtin.listen
    voice: ModelSpec | None = None
    reader: ModelSpec | None = None  # reads the voice's lines back, for the guard on meaning
    voices_opening: bool = False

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
        self.wordings_used: tuple[str, ...] = ()
        self.tally = Tally()

    def open(self) -> Reply:
        plan = decide_opening(self.memory)
        line, tally = self._modelled(plan, "", self.tally) if self.parts.voices_opening else ("", self.tally)
        return plan.reply(self._said(plan, "", line, tally))

    def reply(self, speech: str) -> Reply:
        """Nothing is kept until the last request to a model has been answered."""
        memory, listener = self.memory, self.parts.new_listener()
        acts = hear(speech, self._context(memory.wants_reason), listener, memory.facts)
        fell_back = isinstance(listener, ServedListener) and listener.fell_back
        plan = decide(memory.fork() if self.parts.voice else memory, acts)
        carry_out(plan, self.hands)
        line, tally = self._modelled(plan, speech, self.tally.after(1, fell_back=True) if fell_back else self.tally)
        return plan.reply(self._said(plan, speech, line, tally), acts)

    def notice(self, event: str, shows: str = "") -> Reply | None:
        plan = decide_on_event(self.memory, event, shows)
        if not plan.moves:
            return None
        return plan.reply(self._worded(plan, PROMPTS["event"].format(event=event), self.tally))

    def take_last_word(self, words: str, *, is_declined: bool) -> Reply:
        """Other calls of the same turn have had their effect, so an outage falls back to the built-in parts."""
        context, tally = self._context(is_declined), self.tally
        try:
            acts = hear(words, context, self.parts.new_listener())
        except InfrastructureError:
            acts, tally = hear(words, context, builtin.listen), tally.after(fell_back=True)
        plan = take_last_word(self.memory, acts, is_declined=is_declined, can_ask=True, has_words=bool(words.strip()))
        return plan.reply(self._worded(plan, words, tally) if plan.moves else "", acts)

    def info(self, is_last: bool) -> dict[str, Any]:
        counts = self.tally.info() if self.parts.has_model else {}
        return ({"persona": self.memory.persona.name} if is_last else {}) | counts

    def fork(self) -> Self:
        fork = object.__new__(type(self))
        vars(fork).update(vars(self), memory=self.memory.fork())
        return fork

    def _context(self, wants_reason: bool) -> Context:
        memory = self.memory
        actions = [request.action for thread in memory.unsettled for request in thread.options if request.action]
        dialogue = self.dialogue[-_TURNS_HEARD:]
        return Context(memory.goal.vocabulary, dialogue, memory.wishes_voiced, actions, wants_reason, memory.goal.rules)

    def _worded(self, plan: Plan, speech: str, tally: Tally) -> str:
        """For a turn that a call brought about. The call has had its effect, so an outage can't undo the turn."""
        try:
            line, tally = self._modelled(plan, speech, tally)
        except InfrastructureError:
            line, tally = "", tally.after(fell_back=True)
        return self._said(plan, speech, line, tally)

    def _modelled(self, plan: Plan, speech: str, tally: Tally) -> tuple[str, Tally]:
        """A model's line for the plan, or "" if there is no model or it finds none."""
        if not self.parts.voice:
            return "", tally
        memory = plan.memory
        line = Line(outline_of(plan.moves, memory, speech), speech, self.dialogue, memory.goal.vocabulary)
        return line.write(self.parts.voice, self.parts.reader, memory.persona.manner, tally)

    def _said(self, plan: Plan, speech: str, line: str, tally: Tally) -> str:
        """Keep the turn. Where there is no line yet, the built-in voice finds it."""
        memory = plan.memory
        if not line:
            vocabulary, persona = memory.goal.vocabulary, memory.persona
            voice = Voice(vocabulary, self.split, memory.seed, memory.turn, persona, plan.in_play, self.wordings_used)
            line, self.wordings_used = voice.say(plan.moves, speech), tuple(voice.used[-_WORDINGS_KEPT:])
            memory.note_wishes(voice.wishes)
        elif any(isinstance(move, Want) for move in plan.moves):
            memory.note_wishes(line[each.start : each.end] for each in sentences(line) if each.text.count(" ") > 2)
        self.memory, self.tally = memory, tally
        self.dialogue = (*self.dialogue, Exchange(speech[:MAX_MESSAGE_LENGTH], line))[-_TURNS_KEPT:]
        return line
