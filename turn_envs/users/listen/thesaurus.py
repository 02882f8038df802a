"""Everyday synonyms and related words, by which a new domain's few examples come to cover other wordings."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from turn_envs.core.files import text_beside
from turn_envs.users.listen.text import WORDS, stem


def terms(said: Sequence[str]) -> Iterator[tuple[int, str]]:
    """The stem of each word that carries meaning, and each phrase that the lists have, with their places."""
    kept = [(place, word, stem(word)) for place, word in enumerate(said) if word not in WORDS["fillers"]]
    phrases = _phrases()
    for index, (place, word, term) in enumerate(kept):
        if word not in WORDS["glue"] and word.islower():
            yield place, term
        for _, _, following in kept[index + 1 : index + 3]:
            if (term := f"{term} {following}") in phrases:
                yield place, term


@cache
def _groups() -> dict[str, list[str]]:
    return {"/".join(entries[:2]): entries for entries in map(_entries, _lines("synonyms.txt"))}


@cache
def synonyms() -> dict[str, list[str]]:
    """For each term, the names of the groups that it belongs to."""
    found = defaultdict(list)
    for name, entries in _groups().items():
        for entry in entries:
            found[entry].append(name)
    return dict(found)


@cache
def related() -> dict[str, list[str]]:
    """For each term, the words that give it away without naming it, as "kilo" does "weight"."""
    found: dict[str, list[str]] = defaultdict(list)
    for heads, _, rest in (line.partition(":") for line in _lines("related.txt")):
        for head in _entries(heads):
            found[head] += _entries(rest)
    return dict(found)


# The terms that stand in each relation to a term, the closest relation first.
RELATIONS: dict[str, Callable[[str], list[str]]] = {
    "same": lambda term: [term],
    "synonym": lambda term: [each for name in synonyms().get(term, ()) for each in _groups()[name]],
    "related": lambda term: related().get(term, []),
}


@cache
def _phrases() -> frozenset[str]:
    return frozenset(term for each in (synonyms(), related(), *related().values()) for term in each if " " in term)


def _lines(name: str) -> list[str]:
    return [line for line in text_beside(__package__, name).splitlines() if line and not line.startswith("#")]


def _entries(listed: str) -> list[str]:
    entries = (each.replace("-", " ").split() for each in listed.split(","))
    return [" ".join(stem(word) for word in entry if word not in WORDS["fillers"]) for entry in entries]
