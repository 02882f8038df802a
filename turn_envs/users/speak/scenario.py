"""A scenario in free text, for which a model finds the words. Code decides when the conversation ends."""

import re
from typing import Any

from turn_envs.core.acts import Act, Ask, Close, Confirm, Instruct, Propose, Refuse, Unclear, Wait, asked_for
from turn_envs.core.streams import pick_by_key
from turn_envs.core.transcript import Reply
from turn_envs.core.words import as_heard
from turn_envs.llm.server import Unanswerable, Unusable
from turn_envs.llm.spec import ModelSpec
from turn_envs.users.decide.troubleshooting import done, step_moves
from turn_envs.users.listen import builtin
from turn_envs.users.listen.hearing import MAX_MESSAGE_LENGTH, hear
from turn_envs.users.listen.protocol import Context, Exchange, Listener
from turn_envs.users.listen.served import ServedListener
from turn_envs.users.listen.text import sentences
from turn_envs.users.persona import Persona
from turn_envs.users.simulator import Simulator
from turn_envs.users.speak.chat import FAULTS, PROMPTS, Repairs, flipped, good_line
from turn_envs.users.speak.gist import SENSES, plain
from turn_envs.users.speak.guards import fault_in_form, fault_in_values
from turn_envs.users.speak.voice import PHRASES, Voice, joined
from turn_envs.users.vocabulary import Vocabulary

_ENGLISH = Vocabulary({})
_TEXTS = PROMPTS["scenario"]
_TOKENS = 300
_RECENT = 3  # exchanges, where the whole dialogue overflows the context
_MAX_WORDS = 120
_PATIENCE = 6  # turns in a row that get nowhere
_QUOTED = 7  # words of the scenario in a row, with a "you" among them
_MAX_COUNT = 12  # "all 3 items" may be worked out, and is no invention
_STOP_MARKER = re.compile(r"\s*###[A-Z_-]+###")  # models that were trained on other simulators' prompts write these


class ScenarioUser(Simulator):
    def __init__(
        self, scenario: str, seed: str, persona: Persona, spec: ModelSpec, listener: Listener | ModelSpec
    ) -> None:
        self.scenario, self.seed, self.persona, self.spec, self.listener = scenario, seed, persona, spec, listener
        self.dialogue: tuple[Exchange, ...] = ()
        self.repairs = Repairs()
        self.idle = 0
        self.closings = 0  # turns in a row in which one side took its leave

    def open(self) -> Reply:
        line, is_repaired = self._line("", "")
        self.repairs = self.repairs.after(is_repaired, line is None)
        self.dialogue = (Exchange("", _STOP_MARKER.sub("", line or "") or _TEXTS["opening"]),)
        return Reply(self.dialogue[0].user)

    def reply(self, speech: str) -> Reply:
        acts, fell_back = self._hear(speech)
        found: str | None
        report, is_too_long = self._act(speech, acts), Unclear(why="too_long") in acts
        if is_too_long:
            found, is_repaired = pick_by_key(PHRASES["too_long"], self.seed), False
        else:
            is_refused = self.persona.pushes and any(isinstance(act, Refuse) for act in acts)
            note = _TEXTS["acted"].format(report=report) if report else _TEXTS["not_acted"] * bool(self.hands)
            found, is_repaired = self._line(speech, _TEXTS["push"] * is_refused + note, report)
        self.repairs = self.repairs.after(False, fell_back).after(is_repaired, found is None)
        marked = found or report or pick_by_key(_TEXTS["stand_ins"], f"{self.seed}/{len(self.dialogue)}")
        line = _STOP_MARKER.sub("", marked).strip() or _TEXTS["leaving"]
        if any(screen not in line for screen in re.findall('"(.*?)"', report)):
            line = f"{line} {report}"
        is_repeated = any(speech == each.agent or (line == each.user and len(line) > 20) for each in self.dialogue)
        self.idle = self.idle + 1 if not (found or report) or is_repeated or is_too_long else 0
        end = "" if report else self._end(acts, line, line != marked)
        if end == "out_of_patience":
            line = pick_by_key(PHRASES["out_of_patience"], self.seed)
        self.dialogue += (Exchange(speech[:MAX_MESSAGE_LENGTH], line),)
        return Reply(line, asked_for(acts), end=end, acts=acts)

    def info(self, is_last: bool) -> dict[str, Any]:
        return self.repairs.info() | ({"persona": self.persona.name} if is_last else {})

    def _hear(self, speech: str) -> tuple[tuple[Act, ...], bool]:
        """The acts, and whether a model's reading could not be used. It is worth a request only if there are steps."""
        listener = self.listener
        if isinstance(listener, ModelSpec):
            listener = ServedListener(listener) if self.hands else builtin.listen
        acts = hear(
            speech, Context(self.hands.vocabulary if self.hands else _ENGLISH, self.dialogue[-_RECENT:]), listener
        )
        return acts, isinstance(listener, ServedListener) and listener.fell_back

    def _act(self, speech: str, acts: tuple[Act, ...]) -> str:
        """Take any steps, by the same code as the scripted user, and say what the screen shows."""
        if not (self.hands and (moves := done(step_moves(acts, ""), self.hands))):
            return ""
        return joined(Voice(self.hands.vocabulary, "train", self.seed, len(self.dialogue)).word(moves, speech))

    def _line(self, speech: str, direction: str, report: str = "") -> tuple[str | None, bool]:
        system = _TEXTS["system"].format(scenario=self.scenario, manner=self.persona.manner)
        for dialogue in (self.dialogue, self.dialogue[-_RECENT:]):
            messages = flipped(system, dialogue, (speech or PROMPTS["opens"]) + direction)
            try:
                return good_line(self.spec, messages, _TOKENS, lambda line: self._fault_in(line, speech, report))
            except Unanswerable as refusal:
                if not speech:  # the agent has had no say yet
                    raise Unusable(self.spec.failure(refusal.why)) from None
        return None, True

    def _fault_in(self, marked: str, speech: str, report: str) -> str:
        line = _STOP_MARKER.sub("", marked)
        if speech and marked and not line:
            return ""
        if len(line.split()) > _MAX_WORDS:
            return FAULTS["long"]
        given = "\n".join([self.scenario, speech, report, *(text for exchange in self.dialogue for text in exchange)])
        fault = fault_in_form(line, speech, report) or fault_in_values(line, given, may_count_to=_MAX_COUNT)
        return fault or FAULTS["leak"] * _quotes(line, self.scenario)

    def _end(self, acts: tuple[Act, ...], line: str, is_marked: bool) -> str:
        """The agent always gets a turn to act on a yes, a fact or a question, and to finish what it has promised."""
        text = plain(line)
        is_leaving = is_marked or bool(SENSES["farewell"].search(text))
        kinds = {type(act) for act in acts}
        closes = [act for act in acts if isinstance(act, Close)]
        wants_yes = any(isinstance(act, Propose) and act.wants_yes for act in acts)
        awaits_answer = wants_yes or not kinds.isdisjoint((Ask, Confirm, Instruct))
        is_working = not closes and not kinds.isdisjoint((Wait, Propose))
        is_offered = Propose in kinds and not any(close.asks_for_more for close in closes)
        agrees = bool(SENSES["consent"].search(text) or SENSES["yes" if is_offered else "plain_yes"].search(text))
        gives_work = agrees or bool(SENSES["work"].search(text))
        is_dismissed = any(not close.asks_for_more for close in closes) and not awaits_answer
        self.closings = self.closings + 1 if (is_leaving and not gives_work) or is_dismissed else 0
        if is_leaving and not (gives_work or awaits_answer or is_working):
            return "user_left"
        if not agrees and self.closings >= (3 if gives_work or awaits_answer else 2):
            return "user_left"
        return "out_of_patience" if self.idle >= round(_PATIENCE * self.persona.patience) else ""


def _quotes(line: str, scenario: str) -> bool:
    """A scenario is written to the user, so a stretch of it with "you" in it was copied and not played."""
    heard = f" {as_heard(line)} "
    for sentence in sentences(scenario):
        tokens = as_heard(sentence.text).split()
        size = min(_QUOTED, max(len(tokens), 4))
        stretches = (tokens[start : start + size] for start in range(len(tokens) - size + 1))
        if any(stretch[0] in ("you", "your") and f" {' '.join(stretch)} " in heard for stretch in stretches):
            return True
    return False
