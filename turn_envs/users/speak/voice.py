"""Putting moves into words, from templates."""

import re
from collections.abc import Sequence

from turn_envs.core.files import table_beside
from turn_envs.core.lists import listed
from turn_envs.core.streams import Split, pick_by_key, wordings_for
from turn_envs.core.words import capitalised
from turn_envs.users.goal import Fact
from turn_envs.users.moves import Move
from turn_envs.users.persona import PLAIN, Persona
from turn_envs.users.vocabulary import Vocabulary

PHRASES: dict[str, list[str]] = table_beside(__package__, "phrases.toml")
_POLITE = re.compile("[Pp]lease|[Tt]hank")
_PROSE = re.compile(r"[^ (]* ")  # as against an id or a line of code, whose case must stay
_SENTENCE = re.compile(r"(?:\S+ ){6,}\S*[a-z\d]")
_PLAIN_WORD = re.compile(r"(?<![\w@#.'’-])[A-Za-z][A-Za-z'’-]{0,19}(?![\w@'’-])")
_WORDS_QUOTED = 9
_SHORTEST = 2  # how many wordings a brief user picks among

Worded = list[tuple[Move, str]]


class Voice:
    """The wordings of one turn."""

    def __init__(
        self, vocabulary: Vocabulary, split: Split, seed: str, turn: int = 0, persona: Persona = PLAIN
    ) -> None:
        self.vocabulary, self.split, self.seed, self.turn, self.persona = vocabulary, split, seed, turn, persona
        self._drawn: list[str] = []

    def say(self, moves: Sequence[Move]) -> str:
        return joined(self.word(moves))

    def word(self, moves: Sequence[Move], speech: str = "") -> Worded:
        """`speech` is the message that they answer."""
        pairs = zip([Move(""), *moves], moves, strict=False)
        return [(move, text) for before, move in pairs if (text := self._word(move, before, speech))]

    def _word(self, move: Move, before: Move, speech: str) -> str:
        labels = listed([request.label for request in move.requests])
        if move.fact:
            text = self._fact(move, move.fact, before, labels if move.requests != before.requests else "")
            text = _continued(text) if before.kind == "thats_wrong" else text
            return f"{self._phrase('my_mistake')} {text}" if move.kind == "correction" else text
        if move.kind == "otherwise":
            return self._pick(self.vocabulary.topics[move.value].otherwise or PHRASES["not_known"])
        if move.kind == "vague":
            return self._pick(self.vocabulary.topics[move.value].vague)
        if move.kind == "small_talk":  # in rotation, since a story told twice would give the machine away
            stories = wordings_for(self.split, self._stock("small_talk"))
            return stories[(pick_by_key(range(len(stories)), self.seed) + self.turn) % len(stories)]
        if move.kind in ("wish", "lead"):
            request = move.requests[0]
            text = self._wish(request.lead if move.kind == "lead" and request.lead else request.wish)
            return self._about(move.requests[1].label, text) if move.requests[1:] else text
        if move.kind == "agreed":
            return self._pick(self.vocabulary.actions[move.value].agreed or PHRASES["yes"])
        did = self.vocabulary.steps[move.step].did if move.step else ""
        quote = _quoted(speech[slice(*move.span)])
        return self._phrase(move.kind).format(label=labels, value=move.value, did=did, quote=quote)

    def _wish(self, wordings: Sequence[str]) -> str:
        suited = [each for each in wordings if each[0].islower() == self.persona.is_brief]
        return capitalised(self._pick(suited or wordings))

    def _fact(self, move: Move, fact: Fact, before: Move, label: str) -> str:
        topic = self.vocabulary.topics[fact.topic]
        if fact.given == "unknown":
            wordings = topic.unknown if move.value else topic.unknown_again or topic.unknown
        elif self.persona.is_brief and topic.brief and (label or before.fact or move.kind != "answer"):
            wordings = topic.brief
        elif label:
            wordings = topic.offers
        elif move.kind == "answer" and not before.fact and before.kind not in ("vague", "thats_right", "thats_wrong"):
            if self.persona.is_brief:
                text = capitalised(move.value) if _PROSE.match(move.value) else move.value
                return f"{text}." if _SENTENCE.fullmatch(text) else text
            wordings = topic.answers
        else:
            wordings = fact.offers or topic.offers
        text = self._pick(wordings).format(value=move.value)
        return self._about(label, text) if label else text

    def _about(self, label: str, text: str) -> str:
        return self._phrase("about").format(label=label, text=_continued(text))

    def _phrase(self, kind: str) -> str:
        """A task's own wordings come before a persona's, unless the persona says no such thing at all."""
        own = self.persona.phrases.get(kind)
        if own is None or (own and kind in self.vocabulary.phrases):
            return self._pick(self._stock(kind))
        return self._draw(wordings_for(self.split, own)) if own else ""

    def _stock(self, kind: str) -> Sequence[str]:
        return self.vocabulary.phrases.get(kind) or PHRASES[kind]

    def _pick(self, wordings: Sequence[str]) -> str:
        wordings = wordings_for(self.split, wordings)
        if not self.persona.is_polite:
            wordings = [each for each in wordings if not _POLITE.search(each)] or wordings
        return self._draw(sorted(wordings, key=len)[:_SHORTEST] if self.persona.is_brief else wordings)

    def _draw(self, wordings: Sequence[str]) -> str:
        fresh = [each for each in wordings if each not in self._drawn] if self._drawn else wordings
        self._drawn.append(pick_by_key(fresh or wordings, f"{self.seed}/{self.turn}/{len(self._drawn)}"))
        return self._drawn[-1]


def joined(worded: Worded) -> str:
    """A bare value, such as an email address, gets its full stop only if more follows."""
    *firsts, last = [text for _, text in worded]
    return " ".join([*(each if each[-1] in ".?!:," else f"{each}." for each in firsts), last])


def _quoted(words: str) -> str:
    """The start of some words of the agent's. Only plain words are repeated, so no id or figure gets into its mouth."""
    plain = _PLAIN_WORD.findall(words)
    return " ".join(plain[:_WORDS_QUOTED]) + "..." * (len(plain) > _WORDS_QUOTED)


def _continued(sentence: str) -> str:
    return sentence if sentence.startswith(("I ", "I'")) else sentence[0].lower() + sentence[1:]
