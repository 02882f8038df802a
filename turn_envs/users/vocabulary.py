"""A task's words: how agents ask for each topic and name each action, and how its user answers."""

import re
from collections.abc import Mapping, Sequence
from itertools import filterfalse
from typing import Any, NamedTuple

from turn_envs.users.controls import Controls
from turn_envs.users.english import GLUE, KEYWORDS, UNTELLING
from turn_envs.users.text import any_in_words, any_of, words

_OFFERS = ("It's {value}.",)


class Topic(NamedTuple):
    meaning: str  # for a model that listens
    cue: re.Pattern[str]  # in the part of a sentence that asks for something
    masks: re.Pattern[str]  # phrases that hold the cue but don't ask for it
    hint: re.Pattern[str]  # asks for it indirectly, in a message that asks for nothing else
    part_of: str  # listed after this other topic, it is only a part of it
    spared_by: str  # needless where this other topic is given
    answers: Sequence[str]
    offers: Sequence[str]  # wordings that make sense with no question before them
    brief: Sequence[str]  # the same, for a user of few words
    unknown: Sequence[str]
    unknown_again: Sequence[str]  # for when its wish has already held what it can say instead
    otherwise: Sequence[str]  # when the user has no such fact
    vague: Sequence[str]  # answers that plainly call for another question
    examples: Sequence[str]  # questions that ask for it
    goes_with: frozenset[str]  # offers that the user accepts only on this fact's terms


class Deed(NamedTuple):
    cue: re.Pattern[str]  # names the action beyond doubt
    hint: re.Pattern[str]  # may name it, where no other is named
    involves: frozenset[str]  # actions that a description of this one may mention in passing


class Quantity(NamedTuple):
    cue: re.Pattern[str]
    is_count: bool
    changes: bool  # it has past and future values, which are no rivals of the present one


class Vocabulary:
    """Built from a table, usually a TOML file; `docs/user.md` describes its keys.

    `names` gives, for each kind of thing, the phrases that agents use and the name that each stands for.
    """

    def __init__(self, table: Mapping[str, Any], names: Mapping[str, Mapping[str, str]] | None = None) -> None:
        topics = table.get("topics", {})
        self.topics = {
            name: Topic(
                entry.get("meaning", ""),
                any_of([*entry.get("cues", ()), *_cues_from_examples(name, topics)]),
                any_of(entry.get("masks", ())),
                any_of(entry.get("hints", ())),
                entry.get("part_of", ""),
                entry.get("spared_by", ""),
                [*entry.get("answers", ()), *entry.get("offers", _OFFERS)],
                entry.get("offers", _OFFERS),
                entry.get("brief", ()),
                entry.get("unknown", ["I don't know."]),
                entry.get("unknown_again", ()),
                entry.get("otherwise", ()),
                entry.get("vague", ()),
                entry.get("examples", ()),
                frozenset(entry.get("goes_with", ())),
            )
            for name, entry in topics.items()
        }
        self.actions = {
            name: Deed(
                any_in_words(entry["cues"]), any_in_words(entry.get("hints", ())), frozenset(entry.get("involves", ()))
            )
            for name, entry in table.get("actions", {}).items()
        }
        self.quantities = {
            name: Quantity(any_of(entry["cues"]), entry.get("count", False), entry.get("changes", False))
            for name, entry in table.get("quantities", {}).items()
        }
        self.units = any_of(table.get("units", ()))
        self.controls = Controls(table.get("controls", {}))
        self.roles = {"user": "a customer", "agent": "a support agent", **table.get("roles", {})}
        self.phrases: Mapping[str, Sequence[str]] = table.get("phrases", {})  # in place of those in phrases.toml
        self.whole_questions: bool = table.get("whole_questions", False)
        ids = table.get("ids", {})
        self._id = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in ids.items()))
        self.main_id = next(iter(ids), None)  # the kind of record that actions are done to
        self.verb = any_of(table.get("verbs", ()))
        self.idiom = any_in_words(table.get("idioms", ()))
        self.keywords = KEYWORDS.union(table.get("keywords", ()))
        # These say what sort of record is meant, and not which one, so they contradict no other name.
        self.general_names = frozenset(name for kind in table.get("names", {}).values() for name in kind.values())
        self._phrases: dict[str, list[tuple[list[str], str, str]]] = {}
        for kind, phrases in {**table.get("names", {}), **(names or {})}.items():
            for phrase, name in phrases.items():
                tokens = words(phrase)
                self._phrases.setdefault(tokens[0], []).append((tokens, kind.upper(), name))
        for candidates in self._phrases.values():
            candidates.sort(key=lambda candidate: -len(candidate[0]))

    def mark(self, tokens: list[str]) -> tuple[str, frozenset[str], frozenset[str]]:
        """The text with each name's kind in capitals before it, its names, and its ids."""
        marked, names, skip_to = tokens.copy(), set(), 0
        for index in [index for index, token in enumerate(tokens) if token in self._phrases]:
            for phrase, kind, name in self._phrases[tokens[index]] if index >= skip_to else ():
                if tokens[index : index + len(phrase)] == phrase:
                    marked[index] = f"{kind} {tokens[index]}"
                    names.add(name)
                    skip_to = index + len(phrase)
                    break
        ids = filter(self._id.fullmatch, filterfalse(str.isalpha, tokens))
        return " ".join(["", *marked]), frozenset(names), frozenset(ids)

    def kind_of(self, token: str) -> str:
        """The kind of id that `token` is, or ""."""
        match = self._id.fullmatch(token)
        return (match and match.lastgroup) or ""

    def __deepcopy__(self, memo: dict[int, Any]) -> "Vocabulary":
        return self


def _cues_from_examples(name: str, topics: Mapping[str, Any]) -> list[str]:
    """The words of each example that no other topic's examples have."""
    others = {
        word for other in topics if other != name for each in topics[other].get("examples", ()) for word in words(each)
    }
    cues = []
    for example in topics[name].get("examples", ()):
        if not (own := [word for word in words(example) if len(word) > 1 and word not in GLUE | UNTELLING | others]):
            raise ValueError(f"No word of the example {example!r} tells the topic {name} from the others.")
        cues += [rf"{re.escape(word)}s?\b" for word in own]
    return cues
