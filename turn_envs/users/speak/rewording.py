"""Speaking with a model: it rewords the scripted line, and the result must still mean the same."""

import re
from collections import Counter
from collections.abc import Sequence

from turn_envs.llm.server import Unanswerable
from turn_envs.llm.spec import ModelSpec
from turn_envs.users.decide.plan import Plan
from turn_envs.users.listen.protocol import Exchange
from turn_envs.users.listen.text import sentences
from turn_envs.users.moves import SCREEN_REPORTS, Move
from turn_envs.users.speak.chat import FAULTS, PROMPTS, flipped, good_line
from turn_envs.users.speak.gist import (
    SENSES,
    actions_in,
    fits,
    has_reservation,
    holds_any,
    key_words,
    plain,
    says_yes,
    stemmed,
    things_in,
)
from turn_envs.users.speak.guards import fault_in_form, fault_in_values
from turn_envs.users.speak.voice import Worded, joined

_CHARACTERS_SHOWN = 2_000  # of each message of the agent
_SPARE_WORDS = 20
_SPARE_KEY_WORDS = 6
_KEPT_CLOSELY = ("wish", "lead", "vague", "otherwise", "as_asked", "name_it", "hand_it_in", "not_seen_working")
# What a line must sound like to make each kind of move. The other kinds may be dropped.
_SENSE_OF = {
    kind: sense
    for sense, kinds in {
        "yes": "yes yes_to agreed",
        "content": "works_now",
        "no": "no thats_wrong",
        "hesitation": "second_thoughts",
        "farewell": "goodbye",
        "giving_up": "out_of_patience",
        "condition": "drop pass_on_or_drop",
        "not_yet": "ask_again still_open agree_to_what tell_me_first",
        "asking": "is_it_done one_figure can_you",
        "puzzled": "unsure garbled not_followed step_not_followed",
        "shorter": "too_long",
        "slower": "too_much too_many_steps",
        "deferring": "your_call as_wished",
        "more": "more_to_come",
        "no_more": "nothing_else nothing_more",
        "waiting": "waiting",
        "insisting": "push",
        "unasked": "never_agreed",
        "all_of_it": "all_of_it",
    }.items()
    for kind in kinds.split()
}


class Draft:
    """One turn's scripted line, and the test of any other wording of it."""

    def __init__(self, plan: Plan, worded: Worded, heard: Sequence[str], speech: str, past: Sequence[Exchange]) -> None:
        self.plan, self.worded, self.heard, self.speech = plan, worded, heard, speech[-_CHARACTERS_SHOWN:]
        self.past = [Exchange(each.agent[-_CHARACTERS_SHOWN:], each.user) for each in past]
        self.text, self.vocabulary = joined(worded), plan.memory.goal.vocabulary
        self.kinds = {move.kind for move, _ in worded}
        self.informs = any(move.fact or move.kind in _KEPT_CLOSELY for move, _ in worded)

    def reworded(self, spec: ModelSpec) -> tuple[str | None, bool]:
        """The model sees this line and the dialogue, and nothing else of the goal."""
        prompts, length = PROMPTS["say"], len(self.text.split())
        kept = ", ".join(dict.fromkeys(word for pair in self.worded for word in self._key_words(*pair).values()))
        keep = prompts["keep"].format(words=kept) if kept else ""
        last = prompts["turn"].format(speech=self.speech, draft=self.text, length=length, keep=keep)
        system = prompts["system"].format(manner=self.plan.memory.persona.manner, **self.vocabulary.roles)
        messages = flipped(system, self.past, last)
        try:
            return good_line(spec, messages, 60 + 5 * length, self.fault_in)
        except Unanswerable:
            return None, True

    def fault_in(self, line: str) -> str:
        stretch = 1 if self.plan.memory.persona.is_brief else 2
        length = len(self.text.split())
        added = key_words(line, padded=True).keys() - key_words(f"{self.text} {self.speech}").keys()
        if len(line.split()) > stretch * length + _SPARE_WORDS or len(added) > _SPARE_KEY_WORDS + length // 3:
            return FAULTS["long"]
        return (
            fault_in_form(line, self.speech, self.text)
            or self._invention(line)
            or next(filter(None, (self._omission(move, text, line) for move, text in self.worded)), "")
            or self._disorder(line)
            or self._addition(line)
        )

    def _invention(self, line: str) -> str:
        """Beside a fact or a wish, even a value from the dialogue would be a guess passed off as knowledge."""
        said = [] if self.informs else [self.speech, *(text for exchange in self.past for text in exchange)]
        given = "\n".join([self.text, *said])
        if fault := fault_in_values(line, given):
            return fault
        facts, told = self.plan.memory.facts, [move for move, _ in self.worded if move.fact]
        details = {phrase for fact in facts for claim in fact.claims for phrase in (*claim.fits, *claim.rivals)}
        same = {fit for move in told if move.fact and self._is_free(move) for c in move.fact.claims for fit in c.fits}
        invented = [each for each in details - same if holds_any(line, [each]) and not holds_any(given, [each])]
        invented += set(things_in(line, self.vocabulary)) - set(things_in(given, self.vocabulary))
        return FAULTS["invented"].format(what=min(invented)) if invented else ""

    def _omission(self, move: Move, text: str, line: str) -> str:
        if (move.kind in SCREEN_REPORTS or (move.fact and _is_code(move.value))) and move.value not in line:
            return FAULTS["missing"].format(what=move.value)
        figures = iter(re.findall(r"\d+", line))
        if not all(figure in figures for figure in re.findall(r"\d+", move.value)):
            return FAULTS["missing"].format(what=move.value)
        has = Counter(stem for stem, _ in stemmed(line))
        needs = Counter(stem for each, _ in self.worded if each.fact for stem in key_words(each.value))
        needs.update({stem for pair in self.worded if pair[0].kind == "lead" for stem in self._key_words(*pair)})
        missing = [word for stem, word in self._key_words(move, text).items() if has[stem] < max(needs[stem], 1)]
        missing += [code for code in re.findall(r"#\w+", text) if code not in line]
        actions = actions_in(line, self.vocabulary)  # one word for an action is as good as another
        missing = [word for word in missing if not actions_in(word, self.vocabulary) & actions]
        if missing and not (move.fact and self._is_free(move) and fits(move.fact, line)):
            return FAULTS["missing"].format(what=missing[0])
        sense = self._sense(move, text)
        is_kept = not sense or _sounds(sense, line) or (move.kind == "goodbye" and _sounds("done", line))
        if sense == "yes":
            is_kept = any(says_yes(sentence.text) for sentence in sentences(line))
        return "" if is_kept else FAULTS["meaning"].format(what=text)

    def _key_words(self, move: Move, text: str) -> dict[str, str]:
        if move.kind in _KEPT_CLOSELY:
            return key_words(text, padded=True)
        did = self.vocabulary.steps[move.step].did if move.step else ""
        labels = [request.label for request in move.requests if request.label in text]
        return key_words(". ".join([*labels, "" if move.kind == "agreed" else move.value, did]))

    def _is_free(self, move: Move) -> bool:
        """Whether a fact is a choice that other words can name, as a reason is, and the only one of its kind here."""
        topics = [each.fact.topic for each, _ in self.worded if each.fact]
        if move.fact is None or topics.count(move.fact.topic) > 1:
            return False
        return not re.search(r"\d", move.value) and not things_in(move.value, self.vocabulary)

    def _sense(self, move: Move, text: str) -> str:
        if move.fact:
            return "not_knowing" if move.fact.given == "unknown" else ""
        if move.kind == "wish" and move.requests[0].question:
            return "asking"
        return "content" if self.kinds == {"thanks"} else _SENSE_OF.get(move.kind, "")

    def _disorder(self, line: str) -> str:
        """With several requests in one turn, only the order tells which detail belongs to which."""
        about = {request.key for move, _ in self.worded for request in move.requests}
        if len(about) < 2 and "lead" not in self.kinds:
            return ""
        wanted = things_in(self.text, self.vocabulary)
        found = [thing for thing in things_in(line, self.vocabulary) if thing in wanted]
        return "" if found == wanted else FAULTS["order"]

    def _addition(self, line: str) -> str:
        """An agent must be able to rely on a yes, a no and a goodbye."""
        agrees = not self.kinds.isdisjoint(("yes", "yes_to", "agreed"))
        senses = {_SENSE_OF.get(kind) for kind in self.kinds}
        is_idle = senses <= {None, "waiting", "farewell", "condition"} and not self.informs  # "OK" agrees to nothing
        may_be_taken_for_yes = "confirmation" in self.heard or not (self.informs or is_idle)
        may_deny = _sounds("not_knowing", self.text) or not senses.isdisjoint(("puzzled", "no_more", "farewell"))
        may_ask = _sounds("asking", self.text) or "not_yet" in senses or not self.kinds.isdisjoint(("wish", "lead"))
        barred = {
            "a yes": not agrees and self._adds("yes" if may_be_taken_for_yes else "consent", line),
            "a no": not may_deny and self._adds("no", line if agrees else SENSES["harmless"].sub("", plain(line))),
            "a change of mind": agrees and has_reservation(plain(line)) and not has_reservation(plain(self.text)),
            "a twist": self._adds("twist", line),
            "a goodbye": not self.plan.end and self._adds("farewell", line),
            "a question": "?" in line and not may_ask,
        }
        wanted = {option.action for thread in self.plan.memory.threads for option in thread.options}
        barred["a request"] = bool(actions_in(line, self.vocabulary) - actions_in(self.text, self.vocabulary) - wanted)
        return next((FAULTS["added"].format(what=what) for what, is_added in barred.items() if is_added), "")

    def _adds(self, sense: str, line: str) -> bool:
        return _sounds(sense, line) and not _sounds(sense, self.text)


def _sounds(sense: str, line: str) -> bool:
    text = plain(line)
    return bool(SENSES[sense].search(text) or (sense == "yes" and SENSES["consent"].search(text)))


def _is_code(value: str) -> bool:
    """An id, an email or a name, which has to be right to the letter."""
    return (" " not in value and not value.isalpha() and bool(value)) or value.istitle()
