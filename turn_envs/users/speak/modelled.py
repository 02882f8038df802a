"""A served model as the voice. It words the turn's moves, and its line must pass the guards."""

from collections.abc import Sequence

from turn_envs.llm.server import Unanswerable
from turn_envs.llm.spec import ModelSpec
from turn_envs.users.listen.protocol import Exchange
from turn_envs.users.speak.chat import FAULTS, PROMPTS, Attempts, Tally, flipped, spoken
from turn_envs.users.speak.guards import fault_in_form, fault_in_yes, invented, left_out
from turn_envs.users.speak.points import Outline
from turn_envs.users.speak.readback import Unreadable, fault_in_meaning, read_back
from turn_envs.users.vocabulary import Vocabulary

_CHARACTERS_SHOWN = 2_000  # of each message of the agent
_SPARE_WORDS = 25
_TOKENS_A_WORD = 4


class Line:
    """One turn's line. The model is given the moves, the persona and the dialogue, and nothing else of the goal."""

    def __init__(self, outline: Outline, speech: str, past: Sequence[Exchange], vocabulary: Vocabulary) -> None:
        self.outline, self.speech, self.vocabulary = outline, speech[-_CHARACTERS_SHOWN:], vocabulary
        self.past = [Exchange(each.agent[-_CHARACTERS_SHOWN:], each.user) for each in past]
        self.moves = "\n".join(f"{number}. {point.instruction}" for number, point in enumerate(outline.points, 1))
        self.max_words = len(self.moves.split()) + _SPARE_WORDS * len(outline.points)

    def write(self, spec: ModelSpec, reader: ModelSpec | None, manner: str, tally: Tally) -> tuple[str, Tally]:
        """The line, or "" if the model finds none that passes."""
        system = PROMPTS["say"]["system"].format(manner=manner, **self.vocabulary.roles)
        last = PROMPTS["say"]["turn"].format(speech=self.speech or PROMPTS["opens"], moves=self.moves)
        attempts = Attempts(spec, _TOKENS_A_WORD * self.max_words)
        try:
            reply = attempts.good_reply(flipped(system, self.past, last), lambda r: self.fault(spoken(r.text), reader))
        except (Unanswerable, Unreadable):
            reply = None
        return spoken(reply.text) if reply else "", tally.after(attempts.refused, fell_back=reply is None)

    def fault(self, line: str, reader: ModelSpec | None) -> str:
        """The guards that cost nothing come first."""
        if fault := self.fault_to_the_letter(line):
            return fault
        if reader is None:
            kinds = {kind for point in self.outline.points for kind in point.reads_as}
            return fault_in_yes(
                line, is_due="agree" in kinds, gives_fact=not kinds.isdisjoint(("give", "show", "want"))
            )
        return fault_in_meaning(read_back(reader, line, self.speech, self.outline.entries), self.outline)

    def fault_to_the_letter(self, line: str) -> str:
        if len(line.split()) > self.max_words:
            return FAULTS["long"]
        if fault := fault_in_form(line, self.speech, self.moves):
            return fault
        points, own_lines = self.outline.points, "\n".join(each.user for each in self.past)
        for point in points:
            if missing := left_out(point.value, line) or left_out(point.wish, f"{line}\n{own_lines}", is_prose=True):
                return FAULTS["missing"].format(what=missing)
        # Beside a fact or a wish, a value that only the agent has named would be a guess passed off as knowledge.
        heard = [] if any(p.value or p.wish for p in points) else [self.speech, *(each.agent for each in self.past)]
        given = "\n".join([self.moves, own_lines, *self.outline.entries.values(), *heard])
        what = invented(line, given, self.vocabulary)
        return FAULTS["invented"].format(what=what) if what else ""
