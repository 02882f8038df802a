"""What code can tell of a user's line from its words alone: a yes, and the requests and facts that it names."""

import re
from collections.abc import Iterable
from functools import lru_cache

from turn_envs.core.files import table_beside
from turn_envs.core.words import as_heard, words
from turn_envs.users.goal import Fact
from turn_envs.users.listen.lexicon import lexicon_of
from turn_envs.users.listen.text import any_of, sentences, tokens
from turn_envs.users.vocabulary import Vocabulary

_TABLE = table_beside(__package__, "gist.toml")
_GLUE = frozenset(_TABLE["glue"].split())
_PADDING = _GLUE.union(_TABLE["padding"].split())
_NEGATIVE = re.compile(r"(?:\bca|\bwo)?n't\b|\b(?:cannot|no|never)\b")
_NO_WORD = " ,.!-\"'("
_ENDING = re.compile(r"(?<=...)(?:ing|ed|es|s|e)$")

SENSES = {name: any_of(patterns) for name, patterns in _TABLE["senses"].items()}


def plain(line: str) -> str:
    """In lower case, without markup, and with straight quotes."""
    return " ".join(" ".join(sentence.text for sentence in sentences(line)).split())


def says_yes(sentence: str) -> bool:
    """Whether a plain sentence begins by agreeing, and holds nothing back."""
    rest = sentence.lstrip(_NO_WORD)
    while not (SENSES["yes"].match(rest) or SENSES["consent"].match(rest)):
        if not (preamble := SENSES["preamble"].match(rest)):
            return False
        rest = rest[preamble.end() :].lstrip(_NO_WORD)
    return not (sentence.endswith("?") and " " not in rest) and not has_reservation(sentence)


def has_reservation(text: str) -> bool:
    return bool(SENSES["reservation"].search(text) or SENSES["hesitation"].search(text))


def key_words(text: str, *, padded: bool = False) -> dict[str, str]:
    """Each word that matters, by its stem. Every negative is "not". `padded`: the text is a wish, with its manners."""
    return dict(stemmed(text, _PADDING if padded else _GLUE))


def stemmed(text: str, dropped: frozenset[str] = _GLUE) -> list[tuple[str, str]]:
    kept = [word for word in words(_NEGATIVE.sub(" not", plain(text))) if word not in dropped]
    return [(_ENDING.sub("", word)[:5] if word.isalpha() else word, word) for word in kept]


def overlap(wording: str, line: str) -> float:
    """The share of the wording's key words that the line has."""
    wanted = _stems(wording, padded=True)
    return len(wanted & _stems(line, padded=False)) / len(wanted) if wanted else 0.0


@lru_cache(maxsize=8192)  # each line is held against every wording of the goal
def _stems(text: str, *, padded: bool) -> frozenset[str]:
    return frozenset(key_words(text, padded=padded))


def things_in(text: str, vocabulary: Vocabulary) -> list[str]:
    """The names and ids, in the order of their first mention."""
    said = words(text)
    found = [(start, name) for start, _, _, name in lexicon_of(vocabulary).names_in(said)]
    found += [(place, word) for place, word in enumerate(said) if not word.isalpha() and vocabulary.kind_of(word)]
    return list(dict.fromkeys(thing for _, thing in sorted(found)))


def actions_in(text: str, vocabulary: Vocabulary, *, loosely: bool = False) -> frozenset[str]:
    """The actions whose own words the text has. `loosely`: a synonym or a hint is enough."""
    lexicon = lexicon_of(vocabulary)
    hits = lexicon.actions.search(tokens(text)).items()
    named = [name for name, each in hits if loosely or any(hit.key.is_central for hit in each)]
    return frozenset([*named, *lexicon.actions.cued(lexicon.marked(text))])


def holds_any(text: str, phrases: Iterable[str]) -> bool:
    heard = f" {as_heard(text)} "
    return any(f" {phrase} " in heard for phrase in phrases)


def fits(fact: Fact, line: str) -> bool:
    """Whether the line gives the fact in one of the other ways that its claims allow."""
    return bool(fact.claims) and all(holds_any(line, claim.fits) for claim in fact.claims)
