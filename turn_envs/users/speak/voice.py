"""The built-in voice: a wording for each move, composed into one message."""

import re
from collections.abc import Sequence

from turn_envs.core.files import table_beside
from turn_envs.core.lists import listed
from turn_envs.core.streams import Split, pick_by_key, wordings_for
from turn_envs.core.words import capitalised
from turn_envs.users.goal import Request
from turn_envs.users.moves import Agree, Give, Move, Say, Show, Want, Withhold
from turn_envs.users.persona import PLAIN, Persona
from turn_envs.users.speak.composing import composed, continued, with_typo
from turn_envs.users.speak.referring import References
from turn_envs.users.vocabulary import Vocabulary

PHRASES: dict[str, list[str]] = table_beside(__package__, "phrases.toml")
_POLITE = re.compile("[Pp]lease|[Tt]hank")
_PROSE = re.compile(r"[^ (]* ")  # as against an id or a line of code, whose case must stay
_PLAIN_WORD = re.compile(r"(?<![\w@#.'’-])[A-Za-z][A-Za-z'’-]{0,19}(?![\w@'’-])")
_WORDS_QUOTED = 9
_FRAGMENTS = 0.6  # the share of a brief user's requests that are no whole sentence
_FEW_WORDS = 5  # a bare answer of up to this many needs no full stop


class Voice:
    """The wordings of one turn. `in_play` are the requests that a word such as "it" could be taken for.

    It avoids the wordings that the user has `used` lately.
    """

    def __init__(
        self,
        vocabulary: Vocabulary,
        split: Split,
        seed: str,
        turn: int = 0,
        persona: Persona = PLAIN,
        in_play: Sequence[Request] = (),
        used: Sequence[str] = (),
    ) -> None:
        self.vocabulary, self.split, self.seed, self.turn, self.persona = vocabulary, split, seed, turn, persona
        self.references = References(in_play)
        self.wishes: list[str] = []  # the wordings in which it has voiced requests
        self.used = list(used)
        self._is_one_fact = self._is_one_step = False
        self._has_typo_to_make = self._chance(persona.typos, "typo")

    def say(self, moves: Sequence[Move], speech: str = "") -> str:
        """`speech` is the message that they answer."""
        self._is_one_fact = sum(isinstance(move, Give | Withhold) for move in moves) == 1
        self._is_one_step = [move.kind for move in moves if move.kind != "works_now"] == ["acted"]
        pairs = zip([Move(""), *moves], moves, strict=False)
        worded = [(move, text) for before, move in pairs if (text := self._word(move, before, speech))]
        return composed(worded, f"{self.seed}/{self.turn}")

    def _word(self, move: Move, before: Move, speech: str) -> str:
        match move:
            case Give():
                text = self._fact(move, before)
                return f"{self._phrase('my_mistake')} {text}" if move.kind == "correction" else text
            case Withhold():
                topic = self.vocabulary.topics[move.topic]
                return self._pick(topic.vague if move.kind == "vague" else topic.otherwise or PHRASES["not_known"])
            case Want():
                if old := move.replaces:
                    wording = self._phrase("changing" if old.revision in move.requests else "giving_way", is_named=True)
                    return f"{wording.format(label=self.references.deeds([old]))} {self._wish(move)}"
                return self._wish(move)
            case Agree(kind="agreed"):
                return self._draw(self._suited(self.vocabulary.actions[move.action].agreed or PHRASES["yes"]))
            case Show():
                return self._screen(move)
            case Say(kind="small_talk"):  # a story told twice would give the machine away
                stories = [
                    each for each in wordings_for(self.split, self._stock("small_talk")) if each not in self.used
                ]
                return self._draw(stories) if stories else ""
        slots = {"quote": quoted(speech[slice(*move.span)]), "term": move.term} if isinstance(move, Say) else {}
        if isinstance(move, Say) and move.action:
            slots["term"] = self.vocabulary.actions[move.action].deed
        is_clear = move.kind not in ("yes_to", "done_or_not") and self.references.needs_no_name(move.requests)
        wording = self._phrase(move.kind, is_named=bool(move.requests) and not is_clear and move.kind != "yes")
        return wording.format(label=self.references.deeds(move.requests), value="", **slots)

    def _wish(self, move: Want) -> str:
        (request,) = move.requests
        wordings = request.lead if move.kind == "lead" and request.lead else request.wish
        is_fragment = self.persona.is_brief and self._chance(_FRAGMENTS, request.key)
        suited = [each for each in wordings if each[0].islower() == is_fragment]
        self.wishes.append(capitalised(self._draw(self._suited(suited or wordings))))
        return self.wishes[-1]

    def _fact(self, move: Give, before: Move) -> str:
        fact, topic = move.fact, self.vocabulary.topics[move.fact.topic]
        is_new_subject = bool(move.requests) and move.requests != before.requests
        is_alone = move.kind == "answer" and not (move.requests or isinstance(before, Give | Withhold))
        if fact.given == "unknown":
            wordings = topic.unknown if move.value else topic.unknown_again or topic.unknown
        elif is_alone and before.kind not in ("thats_right", "thats_wrong"):
            if self._is_one_fact and self._chance(self.persona.bare_answers, fact.topic):
                text = capitalised(move.value) if _PROSE.match(move.value) else move.value
                return f"{text}." if text.count(" ") >= _FEW_WORDS and text[-1].isalnum() else text
            wordings = topic.answers
        elif topic.brief and (is_new_subject or (self.persona.is_brief and not fact.offers)):
            wordings = topic.brief
        else:
            wordings = topic.offers if is_new_subject else fact.offers or topic.offers
        text = self._pick(wordings).format(value=move.value)
        if is_new_subject:
            name = self.references.things(move.requests)
            wording = self._phrase("about", is_named=True) if len(move.requests) == 1 else self._phrase("about_all")
            return wording.format(label=name, text=continued(text))
        return capitalised(text) if _PROSE.match(move.value) and text.startswith(move.value) else text

    def _screen(self, move: Show) -> str:
        did = self.vocabulary.steps[move.step].did if move.step else ""
        in_words = not self.persona.quotes_screens and move.kind != "still_wrong" and self.described(move.screen)
        is_evident = self._is_one_step and move.step.endswith((".on", ".off", ".set"))  # from the screen
        kind = "acted_alone" if is_evident else f"{move.kind}_in_words"
        return capitalised(self._phrase(kind if in_words else move.kind).format(value=in_words or move.screen, did=did))

    def described(self, screen: str) -> str:
        """Each thing on the screen that the vocabulary has words for, in order."""
        seen = [(found, words) for shown, words in self.vocabulary.screens.items() if (found := shown.search(screen))]
        seen.sort(key=lambda each: each[0].start())
        return listed([found.expand(words[-1 if self.persona.is_novice else 0]) for found, words in seen])

    def _phrase(self, kind: str, *, is_named: bool = False) -> str:
        """A task's own wordings come before a persona's, unless the persona says no such thing at all."""
        own = self.persona.phrases.get(kind)
        wordings = self._stock(kind) if own is None or (own and kind in self.vocabulary.phrases) else own
        fitting = [each for each in wordings if ("{label}" in each) == is_named]
        if not wordings:
            return ""
        return self._draw(self._suited(fitting or wordings)) if "yes" in kind else self._pick(fitting or wordings)

    def _stock(self, kind: str) -> Sequence[str]:
        return self.vocabulary.phrases.get(kind) or PHRASES[kind]

    def _pick(self, wordings: Sequence[str]) -> str:
        """A typo goes into the wording before any value does."""
        wording = self._draw(self._suited(wordings))
        if self._has_typo_to_make and (mistyped := with_typo(wording, self.seed)) != wording:
            self._has_typo_to_make = False
            return mistyped
        return wording

    def _suited(self, wordings: Sequence[str]) -> Sequence[str]:
        wordings = wordings_for(self.split, wordings)
        if not self.persona.is_polite:
            wordings = [each for each in wordings if not _POLITE.search(each)] or wordings
        return sorted(wordings, key=len)[: max(len(wordings) * 2 // 3, 2)] if self.persona.is_brief else wordings

    def _draw(self, wordings: Sequence[str]) -> str:
        fresh = [each for each in wordings if each not in self.used]
        self.used.append(pick_by_key(fresh or wordings, f"{self.seed}/{self.turn}/{len(self.used)}"))
        return self.used[-1]

    def _chance(self, share: float, of: str) -> bool:
        return bool(share) and pick_by_key(range(100), f"{self.seed}/{self.turn}/{of}") < 100 * share


def quoted(words: str) -> str:
    """The start of some words of the agent's. Only plain words are repeated, so no id or figure gets into its mouth."""
    plain = _PLAIN_WORD.findall(words)
    return " ".join(plain[:_WORDS_QUOTED]) + "..." * (len(plain) > _WORDS_QUOTED)
