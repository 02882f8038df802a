"""Say: putting a plan into words, from templates."""

from collections.abc import Sequence
from itertools import count

from turn_envs.core.files import table_beside
from turn_envs.core.streams import Split, pick_by_key, wordings_for
from turn_envs.users.goal import Fact
from turn_envs.users.plan import Move
from turn_envs.users.vocabulary import Vocabulary

PHRASES: dict[str, list[str]] = table_beside(__package__, "phrases.toml")


class Voice:
    def __init__(self, vocabulary: Vocabulary, split: Split, key: str) -> None:
        self.vocabulary, self.split, self.key = vocabulary, split, key
        self._picks = count()

    def say(self, moves: Sequence[Move]) -> str:
        # A bare value, such as an email address, gets its full stop only if more follows.
        sentences = [self._word(move, before) for before, move in zip([Move(""), *moves], moves, strict=False)]
        return " ".join([*(each if each[-1] in ".?!" else f"{each}." for each in sentences[:-1]), sentences[-1]])

    def _word(self, move: Move, before: Move) -> str:
        labels = listed([request.label for request in move.requests])
        if move.fact:
            text = self._fact(move, move.fact, before, labels if move.requests != before.requests else "")
            return f"{self._pick(PHRASES['my_mistake'])} {text}" if move.kind == "correction" else text
        if move.kind == "otherwise":
            return self._pick(self.vocabulary.topics[move.value].otherwise or PHRASES["not_known"])
        if move.kind in ("wish", "lead"):
            request = move.requests[0]
            text = self._pick(request.lead if move.kind == "lead" and request.lead else request.wish)
            return self._about(move.requests[1].label, text) if move.requests[1:] else text
        return self._pick(PHRASES[move.kind]).format(label=labels)

    def _fact(self, move: Move, fact: Fact, before: Move, label: str) -> str:
        topic = self.vocabulary.topics[fact.topic]
        if fact.given == "unknown":
            wordings = topic.unknown
        elif label:
            wordings = topic.offers
        else:
            wordings = topic.answers if move.kind == "answer" and not before.fact else fact.offers or topic.offers
        text = self._pick(wordings).format(value=move.value)
        return self._about(label, text) if label else text

    def _about(self, label: str, text: str) -> str:
        return self._pick(PHRASES["about"]).format(label=label, text=_continued(text))

    def _pick(self, wordings: Sequence[str]) -> str:
        return pick_by_key(wordings_for(self.split, wordings), f"{self.key}/{next(self._picks)}")


def listed(phrases: Sequence[str]) -> str:
    """As in "a, b and c"."""
    return f"{', '.join(phrases[:-1])} and {phrases[-1]}" if len(phrases) > 1 else "".join(phrases)


def _continued(sentence: str) -> str:
    return sentence if sentence.startswith(("I ", "I'")) else sentence[0].lower() + sentence[1:]
