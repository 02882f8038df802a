"""Training the built-in listener: a conditional random field tags clauses, and logistic regression links acts."""

import random
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pycrfsuite

from corpus.aligning import Aligned, align
from corpus.composing import composites
from corpus.reading import Example
from corpus.regression import Choices
from turn_envs.users.listen import linking, tagging
from turn_envs.users.listen.builtin import NO_ACT, SCALE, Weights
from turn_envs.users.listen.protocol import WITH_AN_ACTION

_CRF = {"c1": 0.01, "c2": 0.3, "max_iterations": 100, "feature.possible_transitions": True}
_PENALTY = 0.25
_NEGLIGIBLE = 6  # a feature with no weight above this is left out, to keep the file small
_REPEATS = 3  # of the wordings that were once misheard, so that the rest don't outvote them
_OTHER_WISHES = 0.2  # the share of messages that are also shown as if the user had asked for something else


def train(examples: Sequence[Example]) -> Weights:
    known_faults = [example for example in examples if example.file == "regressions"]
    everything = [*examples, *composites(examples), *known_faults * _REPEATS]
    with ProcessPoolExecutor(1) as pool:  # the two models don't depend on each other
        tables = pool.submit(train_linker, everything)
        return Weights(*train_tagger(everything), tables.result())


def _aligned(examples: Sequence[Example]) -> list[Aligned]:
    return [each for each in map(align, examples) if each.parsed]


def train_tagger(examples: Sequence[Example]) -> tuple[list[str], list[list[int]], list[str], bytes]:
    messages = _aligned(examples)
    counts = Counter(name for each in messages for clause in _features(each) for name in clause)
    names = ["", *(name for name, count in counts.items() if count > 1)]  # the listener takes row 0 for "unknown"
    rows = {name: row for row, name in enumerate(names)}
    crf, starts = pycrfsuite.Trainer(params=_CRF, verbose=False), Choices()
    for message in messages:
        clauses, kinds = [[rows[name] for name in each if name in rows] for each in _features(message)], message.kinds
        crf.append([list(map(str, clause)) for clause in clauses], kinds)
        for place in range(1, len(kinds)):
            if kinds[place] == kinds[place - 1] != NO_ACT:
                starts.add([(clauses[place], message.owners[place] != message.owners[place - 1])])
    with tempfile.NamedTemporaryFile() as file:
        crf.train(file.name)
        tagger = pycrfsuite.Tagger()
        tagger.open(file.name)
        learned = tagger.info()
    kinds = sorted(learned.labels)
    emissions = np.zeros((len(names), len(kinds) + 1))
    emissions[:, -1] = starts.fit(len(names), _PENALTY)
    for (row, kind), weight in learned.state_features.items():
        emissions[int(row), kinds.index(kind)] = weight
    scaled = np.rint(emissions * SCALE).astype("<i2")
    scaled[abs(scaled) <= _NEGLIGIBLE // 2] = 0
    kept = [0, *np.flatnonzero(abs(scaled).max(axis=1) > _NEGLIGIBLE)]
    transitions = [[round(SCALE * learned.transitions.get((one, two), 0)) for two in kinds] for one in kinds]
    return kinds, transitions, [names[row] for row in kept], scaled[kept].tobytes()


def _features(message: Aligned) -> Iterator[dict[str, None]]:
    return map(dict.fromkeys, tagging.features(message.parsed, message.context))


def train_linker(examples: Sequence[Example]) -> dict[str, dict[str, int]]:
    tables: dict[str, dict[str, int]] = {}
    rng = random.Random(0)
    spans = [each for message in _aligned(examples) for each in spans_of(message, rng)]
    for sort in ("topic", "action", "step"):
        tables |= _fit_tables([(span, names) for span, names in spans if span.sort == sort])
    return tables


def spans_of(message: Aligned, rng: random.Random) -> Iterator[tuple[linking.Span, Sequence[str]]]:
    """Each act that is linked to something, with the right names."""
    for owner, label in enumerate(message.labels):
        places = [place for place, each in enumerate(message.owners) if each == owner]
        if places and label.kind in ("ask", "do", *WITH_AN_ACTION):
            contexts, actions = [message.context], list(message.context.vocabulary.actions)
            # What the user wants may settle a doubt, but must never outweigh what the agent says.
            if actions and label.kind != "do" and rng.random() < _OTHER_WISHES:
                contexts.append(message.context._replace(actions=[rng.choice(actions)]))
            clauses, earlier = message.parsed[places[0] : places[-1] + 1], message.parsed[: places[0]]
            yield from ((linking.Span(label.kind, clauses, earlier, each), label.names or [""]) for each in contexts)


def _fit_tables(spans: Sequence[tuple[linking.Span, Sequence[str]]]) -> dict[str, dict[str, int]]:
    """A table gets a weight only for the features that it has had with a right candidate."""
    columns: dict[str, dict[str, int]] = defaultdict(dict)
    width, choices = 0, Choices()
    candidates = [linking.candidates(span) for span, _ in spans]
    for (span, names), each in zip(spans, candidates, strict=True):
        for candidate in each:
            for table, features in linking.look_ups(candidate, span):
                if candidate.name in names or features is candidate.evidence:
                    for feature in features:
                        if feature not in columns[table]:
                            columns[table][feature], width = width, width + 1
    for (span, names), each in zip(spans, candidates, strict=True):
        choices.add((_columns_of(candidate, span, columns), candidate.name in names) for candidate in each)
    weights = np.rint(choices.fit(width, _PENALTY) * SCALE).astype(int).tolist()
    return {
        table: {feature: weights[column] for feature, column in each.items() if abs(weights[column]) > _NEGLIGIBLE}
        for table, each in columns.items()
    }


def _columns_of(candidate: linking.Candidate, span: linking.Span, columns: dict[str, dict[str, int]]) -> list[int]:
    found = (map(columns[table].get, features) for table, features in linking.look_ups(candidate, span))
    return [column for each in found for column in each if column is not None]
