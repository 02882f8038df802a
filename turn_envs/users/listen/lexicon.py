"""A vocabulary's words, indexed so that a message can be searched for them, their inflections and their synonyms."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from turn_envs.core.words import words
from turn_envs.users.listen.text import any_of, tokens
from turn_envs.users.listen.thesaurus import RELATIONS, synonyms, terms
from turn_envs.users.vocabulary import Cues, Vocabulary

MENTION = 4  # the strength at which a word counts as one
_MAIN_TERMS = 4
_COMMON = 3  # a word that this many entries share tells none of them, and nor do its synonyms
_PLAIN_PHRASE = re.compile(r"[\w '/-]+")


class Key(NamedTuple):
    """How a term points to a topic, an action or a control."""

    relation: str  # to one of the entry's own words: "same", "synonym" or "related"
    source: str  # of that word: "name", "cue", "example", "meaning" or "hint"
    is_repeated: bool  # several of the entry's phrases have that word
    rivals: int  # how many other entries the term points to as closely, up to 2

    @property
    def is_central(self) -> bool:
        """Whether it is the very word that the entry is named or cued by."""
        return self.relation == "same" and self.source in ("name", "cue")

    @property
    def is_main(self) -> bool:
        return self.source in ("name", "cue") or self.is_repeated

    @property
    def strength(self) -> int:
        """From 0 to 8. A word counts most if it is exact, often used for the entry, and no other entry's."""
        return (4 if self.relation == "same" else 2) * (2 if self.is_main else 1) // (1 + self.rivals)


class Hit(NamedTuple):
    place: int  # among the words searched
    term: str
    key: Key
    strength: int


class Index:
    """The topics, the actions or the controls of one vocabulary."""

    def __init__(self, entries: Mapping[str, Cues]) -> None:
        phrases = {name: list(_phrases(name, cues)) for name, cues in entries.items()}
        self.phrases = {name: [own for _, own in each if own] for name, each in phrases.items()}
        self.patterns = {name: any_of(cues.cues) for name, cues in entries.items() if cues.cues}
        self.masks = {name: any_of(cues.masks) for name, cues in entries.items() if cues.masks}
        counts = {name: Counter(term for own in each for term in own) for name, each in self.phrases.items()}
        owners = Counter(term for each in counts.values() for term in each)
        self.themes = {name: _themes(each, owners) for name, each in counts.items()}
        self.keys: dict[str, dict[str, Key]] = {}  # by term, and then by the entry that it points to
        for relation, neighbours in RELATIONS.items():
            found: dict[str, dict[str, tuple[str, bool]]] = defaultdict(dict)
            for name, each in phrases.items():
                for source, own in ((source, own) for source, some in each for own in sorted(some)):
                    for term in neighbours(own) if relation == "same" or owners[own] < _COMMON else ():
                        found[term].setdefault(name, (source, counts[name][own] > 1))
            for term, names in found.items():
                new = {name: Key(relation, *how, min(len(names) - 1, 2)) for name, how in names.items()}
                self.keys[term] = new | self.keys.get(term, {})

    def search(self, said: Sequence[str]) -> dict[str, list[Hit]]:
        hits = defaultdict(list)
        for place, term in terms(said):
            for name, key in self.keys.get(term, {}).items():
                hits[name].append(Hit(place, term, key, key.strength))
        return hits

    def cued(self, text: str) -> list[str]:
        """Those whose cues match, taken as regular expressions."""
        unmasked = {name: mask.sub("_", text) for name, mask in self.masks.items()}
        return [name for name, cue in self.patterns.items() if cue.search(unmasked.get(name, text))]


def _phrases(name: str, cues: Cues) -> Iterator[tuple[str, frozenset[str]]]:
    sources = {
        "name": [name.replace("_", " ")],
        "cue": _plain_phrases(cues.cues),
        "example": cues.examples,
        "meaning": [cues.meaning],
        "hint": _plain_phrases(cues.hints),
    }
    for source, texts in sources.items():
        yield from ((source, frozenset(term for _, term in terms(tokens(text)))) for text in texts)


def _themes(counts: Counter[str], owners: Counter[str]) -> list[str]:
    """The words that best describe an entry, each as its first group of synonyms if it has one."""
    main = sorted(counts, key=lambda term: (-counts[term] / owners[term], term))[:_MAIN_TERMS]
    return list(dict.fromkeys(synonyms().get(term, [term])[0] for term in main))


def _plain_phrases(cues: Sequence[str]) -> list[str]:
    return [part for cue in cues if "(" not in cue for part in cue.split("|") if _PLAIN_PHRASE.fullmatch(part)]


class Lexicon:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.topics = Index({name: topic.words for name, topic in vocabulary.topics.items()})
        self.actions = Index({name: action.words for name, action in vocabulary.actions.items()})
        self.controls = Index(vocabulary.controls)
        self.verbs = Index({name: Cues(cues=step.verbs) for name, step in vocabulary.steps.items() if step.verbs})
        self.quantities = {name: any_of(quantity.cues) for name, quantity in vocabulary.quantities.items()}
        self.units, self.idioms = any_of(vocabulary.units), any_of(vocabulary.idioms)
        self._names: dict[str, list[tuple[list[str], str, str]]] = defaultdict(list)  # by first word, longest first
        for kind, phrases in vocabulary.names.items():
            for phrase in sorted(phrases, key=len, reverse=True):
                self._names[words(phrase)[0]].append((words(phrase), kind.upper(), phrases[phrase]))

    def names_in(self, said: Sequence[str]) -> Iterator[tuple[int, int, str, str]]:
        """The start, the end, the kind in capitals and the name of each thing that the words name."""
        end = 0
        for start, word in enumerate(said):
            for phrase, kind, name in self._names.get(word, ()) if start >= end else ():
                if list(said[start : start + len(phrase)]) == phrase:
                    end = start + len(phrase)
                    yield start, end, kind, name
                    break

    def things_in(self, text: str) -> tuple[frozenset[str], frozenset[str]]:
        """The names, and the ids."""
        said = words(text)
        ids = [word for word in said if not word.isalpha() and self.vocabulary.kind_of(word)]
        return frozenset(name for *_, name in self.names_in(said)), frozenset(ids)

    def marked(self, text: str) -> str:
        """The form that an action's regular expressions match: bare words, with its kind before each name."""
        said = words(text)
        for start, _, kind, _ in list(self.names_in(said)):
            said[start] = f"{kind} {said[start]}"
        return self.idioms.sub("_", " ".join(["", *said]))


lexicon_of = lru_cache(maxsize=256)(Lexicon)
