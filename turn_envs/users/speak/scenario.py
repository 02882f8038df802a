"""A scenario in free text. A model plays it, and says in a field of its reply when the user leaves."""

import re
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from turn_envs.core.acts import Act, Close, Refuse, Unclear, asked_for
from turn_envs.core.reasoning import without_scratchpad
from turn_envs.core.streams import pick_by_key
from turn_envs.core.transcript import Reply
from turn_envs.llm.client import decode, record_of
from turn_envs.llm.server import Completion, Unanswerable, Unusable
from turn_envs.llm.spec import ModelSpec
from turn_envs.users.decide.troubleshooting import done, step_moves
from turn_envs.users.listen import builtin
from turn_envs.users.listen.hearing import MAX_MESSAGE_LENGTH, hear
from turn_envs.users.listen.protocol import Context, Exchange, Listener
from turn_envs.users.listen.served import ServedListener
from turn_envs.users.moves import Move, Show
from turn_envs.users.persona import Persona
from turn_envs.users.simulator import Simulator
from turn_envs.users.speak.chat import FAULTS, PROMPTS, Attempts, Tally, flipped, spoken
from turn_envs.users.speak.gist import SENSES, plain
from turn_envs.users.speak.points import Entries
from turn_envs.users.speak.readback import Unreadable, is_made, read_back
from turn_envs.users.speak.scenario_guards import fault_in_playing
from turn_envs.users.speak.voice import PHRASES, Voice
from turn_envs.users.vocabulary import Vocabulary

_ENGLISH = Vocabulary({})
_TEXTS: dict[str, str] = PROMPTS["scenario"]
_TOKENS = 1_000
_RECENT = 3  # exchanges, where the whole dialogue overflows the context
_PATIENCE = 6  # turns in a row that get nowhere
_STOP_MARKER = re.compile(r"\s*###[A-Z_-]+###")  # models that were trained on other simulators' prompts write these
_FLAG = {"type": "boolean"}
_SCHEMA = record_of(message={"type": "string"}, agrees=_FLAG, asks=_FLAG, leaves=_FLAG)


class Played(Struct, frozen=True):
    """One reply of the model."""

    message: str
    agrees: bool = False
    asks: bool = False
    leaves: bool = False

    @classmethod
    def read(cls, completion: Completion) -> "Played":
        """A model that writes plain text can leave only by a stop marker."""
        unwrapped = completion._replace(message={"content": without_scratchpad(completion.text)})
        played = decode(completion, cls) or decode(unwrapped, cls) or cls(completion.text)
        message = _STOP_MARKER.sub("", said := spoken(played.message)).strip()
        leaves = played.leaves or message != said
        return replace(played, message=message or _TEXTS["leaving"] * leaves, leaves=leaves)

    @property
    def awaits_the_agent(self) -> bool:
        """The agent always gets a turn to act on a yes or to answer a question, whatever the fields say."""
        text = plain(self.message)
        return self.agrees or self.asks or "?" in text or bool(SENSES["go_ahead"].search(text))


class ScenarioUser(Simulator):
    def __init__(
        self,
        scenario: str,
        seed: str,
        persona: Persona,
        spec: ModelSpec,
        listener: Listener | ModelSpec,
        reader: ModelSpec | None,
    ) -> None:
        self.scenario, self.seed, self.persona = scenario, seed, persona
        self.spec, self.listener, self.reader = spec, listener, reader
        self.turns: tuple[tuple[str, Played], ...] = ()  # each message of the agent, with its answer
        self.tally = Tally()
        self.idle = 0

    def open(self) -> Reply:
        played, refused = self._play("", "")
        self.tally = self.tally.after(refused, fell_back=played is None)
        self.turns = (("", replace(played or Played(_TEXTS["opening"]), leaves=False)),)
        return Reply(self.turns[0][1].message)

    def reply(self, speech: str) -> Reply:
        acts, tally = self._hear(speech)
        moves = done(step_moves(acts, ""), self.hands) if self.hands else []
        if Unclear(why="too_long") in acts:
            found, played = None, Played(pick_by_key(PHRASES["too_long"], self.seed))
        else:
            found, refused = self._play(speech, self._directions(speech, acts, moves))
            stand_in = self._report(moves, speech) or pick_by_key(
                PROMPTS["scenario"]["stand_ins"], f"{self.seed}/{len(self.turns)}"
            )
            played = self._corrected(found, moves, speech) if found else Played(stand_in)
            tally = tally.after(refused, fell_back=found is None, overruled=bool(found) and played != found)
        # An agent must not be able to shake off a customer who holds firm by saying goodbye.
        is_stuck = not found or any(speech == agent or played == earlier for agent, earlier in self.turns)
        is_dismissed = any(isinstance(act, Close) and not act.asks_for_more for act in acts)
        self.idle = 0 if moves or not is_stuck else self.idle + (not is_dismissed)
        end = "user_left" if played.leaves else ""
        if not end and self.idle >= round(_PATIENCE * self.persona.patience):
            end, played = "out_of_patience", Played(pick_by_key(PHRASES["out_of_patience"], self.seed))
        self.turns, self.tally = (*self.turns, (speech[:MAX_MESSAGE_LENGTH], played)), tally
        return Reply(played.message, asked_for(acts), end=end, acts=acts)

    def info(self, is_last: bool) -> dict[str, Any]:
        return self.tally.info() | ({"persona": self.persona.name} if is_last else {})

    def _hear(self, speech: str) -> tuple[tuple[Act, ...], Tally]:
        """A listening model is worth its request only where there are steps to take."""
        listener = self.listener
        if isinstance(listener, ModelSpec):
            listener = ServedListener(listener) if self.hands else builtin.listen
        dialogue = [Exchange(agent, played.message) for agent, played in self.turns[-_RECENT:]]
        acts = hear(speech, Context(self.hands.vocabulary if self.hands else _ENGLISH, dialogue), listener)
        fell_back = isinstance(listener, ServedListener) and listener.fell_back
        return acts, self.tally.after(fell_back, fell_back=fell_back)

    def _directions(self, speech: str, acts: tuple[Act, ...], moves: list[Move]) -> str:
        """Steps are taken by the same code as the scripted user's, and the model is told what came of them."""
        presses = all(self.persona.presses) and any(isinstance(act, Refuse) for act in acts)
        if not self.hands:
            return _TEXTS["press"] * presses
        entries = Entries(self.hands.vocabulary)
        listing = " ".join(entries.point(move, speech).instruction for move in moves)
        return _TEXTS["press"] * presses + (_TEXTS["acted"].format(moves=listing) if moves else _TEXTS["not_acted"])

    def _play(self, speech: str, directions: str) -> tuple[Played | None, int]:
        """A reply that passes the guards, if the model finds one; and how many were refused."""
        system = _TEXTS["system"].format(scenario=self.scenario, manner=self.persona.manner)
        said = [*(text for agent, played in self.turns for text in (agent, played.message)), directions, speech]

        def fault_in(completion: Completion) -> str:
            played = Played.read(completion)
            if played.leaves and not speech:
                return FAULTS["empty"]
            return fault_in_playing(played.message, self.scenario, said, self.reader)

        attempts = Attempts(self.spec, _TOKENS, _SCHEMA)
        for turns in (self.turns, self.turns[-_RECENT:]):
            dialogue = [Exchange(agent, msgspec.json.encode(played).decode()) for agent, played in turns]
            try:
                reply = attempts.good_reply(
                    flipped(system, dialogue, (speech or PROMPTS["opens"]) + directions), fault_in
                )
            except Unanswerable as refusal:
                if not speech:  # the agent has had no say yet
                    raise Unusable(self.spec.failure(refusal.why)) from None
            else:
                return reply and Played.read(reply), attempts.refused
        return None, attempts.refused

    def _corrected(self, played: Played, moves: list[Move], speech: str) -> Played:
        """It stays if the agent has something to do, and what a screen shows always gets through."""
        if moves and not self._has_shown(played.message, moves, speech):
            played = replace(played, message=f"{played.message} {self._report(moves, speech)}")
        return replace(played, leaves=False) if moves or played.awaits_the_agent else played

    def _has_shown(self, line: str, moves: list[Move], speech: str) -> bool:
        unquoted = [move for move in moves if isinstance(move, Show) and move.screen not in line]
        if not (unquoted and self.reader and self.hands):
            return not unquoted
        entries = Entries(self.hands.vocabulary)
        points = [entries.point(move, speech) for move in unquoted]
        try:
            reading = read_back(self.reader, line, speech, entries.texts)
        except (Unreadable, Unanswerable):
            return False
        return all(is_made(point, reading) for point in points)

    def _report(self, moves: list[Move], speech: str) -> str:
        return (
            Voice(self.hands.vocabulary, "train", self.seed, len(self.turns)).say(moves, speech) if self.hands else ""
        )
