"""Training the models that tell which reason a sentence gives, from the lines `labels | sentence` in reasons/."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from corpus.reading import ROOT, vocabulary_of
from corpus.regression import Choices
from turn_envs.users.listen.builtin import SCALE
from turn_envs.users.listen.lexicon import lexicon_of
from turn_envs.users.listen.reasons import ANY, EXCUSE, NONE, RULE, UNKNOWN, Tables, features, without_refusal
from turn_envs.users.listen.text import plain
from turn_envs.users.vocabulary import Vocabulary

_PENALTY = 0.15
_NEGLIGIBLE = 12  # a weight this small is left out, to keep the file small
Line = tuple[frozenset[str], str]


def train() -> Tables:
    """An excuse is one anywhere, so each domain learns from the others' too."""
    lines: dict[str, list[Line]] = defaultdict(list)
    for file in sorted((ROOT / "reasons").glob("*.txt")):
        for labels, _, text in (line.partition(" | ") for line in file.read_text(encoding="utf-8").splitlines()):
            lines[file.stem.partition("-")[0]].append((frozenset(labels.replace(" ", "").split(",")), plain(text)))
    everything = [line for each in lines.values() for line in each]
    tables = {}
    for domain, own in lines.items():
        if domain == ANY:
            pooled = [(labels if labels & {EXCUSE, NONE} else frozenset({RULE}), text) for labels, text in everything]
            tables[ANY] = _fit(pooled, Vocabulary({}))
        else:
            borrowed = [line for other in lines.values() if other is not own for line in other if EXCUSE in line[0]]
            tables[domain] = _fit([*own, *borrowed], vocabulary_of(domain))
    return tables


def _fit(lines: Sequence[Line], vocabulary: Vocabulary) -> dict[str, dict[str, int]]:
    found = [features(without_refusal(text), lexicon_of(vocabulary)) for _, text in lines]
    counts = Counter(name for each in found for name in each)
    for each in found:  # a word that no other line has stands for those that the corpus lacks
        each.append(f"{UNKNOWN} {min(sum(name.startswith('word') and counts[name] == 1 for name in each), 3)}")
    names = list(dict.fromkeys(name for each in found for name in each if counts[name] != 1))
    columns, labels = {name: place for place, name in enumerate(names)}, sorted({x for each, _ in lines for x in each})
    choices = Choices()
    for (right, _), each in zip(lines, found, strict=True):
        own = [columns[name] for name in each if name in columns]
        choices.add(
            ([place * len(names) + column for column in own], label in right) for place, label in enumerate(labels)
        )
    weights = np.rint(choices.fit(len(labels) * len(names), _PENALTY) * SCALE).astype(int).reshape(len(labels), -1)
    return {
        label: {
            name: weight
            for name, weight in zip(names, row.tolist(), strict=True)
            if abs(weight) > _NEGLIGIBLE or (label == NONE and name.startswith("word"))  # it lists the known words
        }
        for label, row in zip(labels, weights, strict=True)
    }
