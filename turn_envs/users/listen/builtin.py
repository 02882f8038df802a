"""The built-in listener: linear models, learned from the corpus by `python -m corpus train`.

Its weights are integers, so a message gets the same labels on every machine.
"""

import gzip
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from itertools import repeat

import msgspec
import numpy as np

from turn_envs.users.listen import linking, tagging
from turn_envs.users.listen.lexicon import lexicon_of
from turn_envs.users.listen.linking import Candidate, Span
from turn_envs.users.listen.protocol import GOAL, OTHER, WITH_AN_ACTION, Context, Label
from turn_envs.users.listen.salad import is_word_salad
from turn_envs.users.listen.text import CUES, plain, sentences

WEIGHTS_FILE = "weights.msgpack.gz"
NO_ACT = "none"
SCALE = 100  # a weight of 100 is one unit of log odds
_EAGERNESS = 40  # against finding no act, since most errors are acts that were missed
_PLAINLY = 500  # for a kind that a rule has found
_SURE, _LIKELY, _PERHAPS = 0, -100, -200
_CLOSE = 250  # a topic this far behind the best one may still be what was meant
_LISTING = frozenset(["and", "ID", ",", "?", "."])
Table = dict[str, int]


class Weights(msgspec.Struct):
    kinds: list[str]
    transitions: list[list[int]]  # from the kind of one clause to the kind of the next
    features: list[str]
    emissions: bytes  # of each feature for each kind, and last for starting a new act; as little-endian int16
    tables: dict[str, Table]  # for linking


class Model:
    def __init__(self, weights: Weights) -> None:
        self.kinds, self.tables = weights.kinds, weights.tables
        self.transitions = np.array(weights.transitions)
        self.rows = {feature: row for row, feature in enumerate(weights.features)}
        self.emissions = np.frombuffer(weights.emissions, "<i2").reshape(len(self.rows), -1)

    def __call__(self, message: str, context: Context) -> list[Label]:
        lexicon = lexicon_of(context.vocabulary)
        parsed = tagging.parse(sentences(message), lexicon)
        if is_word_salad(parsed):
            return [Label("garbled", message)]
        labels, hints = [], []
        for kind, start, end in self._spans(parsed, context):
            quote = message[parsed[start].clause.start : parsed[end - 1].clause.end].rstrip()
            if kind in ("ask", "do", *WITH_AN_ACTION):
                span = Span(kind, _without_warnings(kind, parsed[start:end]), parsed[:start], context)
                labels.append(self._link(span, quote))
                hints += labels[-1:] if kind == "ask" and linking.is_only_a_hint(labels[-1].names, span) else []
            elif kind != NO_ACT:
                labels.append(Label(kind, quote))
        labels += _missed_failures(message, labels)
        # "I need to verify you" is a question by itself, and only a lead-in beside a plainer one.
        has_question = any(label.kind == "ask" and label not in hints for label in labels)
        return [label for label in labels if not (has_question and label in hints)]

    def _spans(self, parsed: Sequence[tagging.Parsed], context: Context) -> Iterator[tuple[str, int, int]]:
        """The kind of each run of clauses that make one act, and where it starts and ends."""
        rows = ([*filter(None, map(self.rows.get, dict.fromkeys(each)))] for each in tagging.features(parsed, context))
        scores = np.array([self.emissions[each].sum(axis=0, dtype=np.int64) for each in rows])
        if not context.vocabulary.steps:
            scores[:, self.kinds.index("do")] = -(2**31)
        scores[:, self.kinds.index(NO_ACT)] -= _EAGERNESS
        scores[list(tagging.failed_clauses(parsed)), self.kinds.index("done")] -= 2 * _PLAINLY
        for place, kind in tagging.plain_kinds(parsed):
            scores[place, self.kinds.index(kind)] += _PLAINLY

        def has_words(place: int) -> bool:
            """As "and 4481439765" has not. It goes on with a list, and is no act of its own."""
            return parsed[place].clause is parsed[place].sentence.clauses[0] or not _LISTING.issuperset(
                parsed[place].words
            )

        path, start = _best_path(scores[:, :-1], self.transitions), 0
        for end in range(1, len(path) + 1):
            if end == len(path) or path[end] != path[start] or (scores[end, -1] > -_EAGERNESS and has_words(end)):
                yield self.kinds[path[start]], start, end
                start = end

    def _link(self, span: Span, quote: str) -> Label:
        scores = {each.name: self._score(each, span) for each in linking.candidates(span)}
        scores = dict(sorted(scores.items(), key=lambda each: -each[1]))
        cued = linking.cued(span, plain(quote))
        if span.kind == "ask":
            return Label("ask", quote, *_topics(scores, cued, span))
        return Label(span.kind, quote, _steps(scores, span) if span.kind == "do" else _actions(scores, cued, span))

    def _score(self, candidate: Candidate, span: Span) -> int:
        return sum(
            sum(map(self.tables[name].get, features, repeat(0)))
            for name, features in linking.look_ups(candidate, span)
            if name in self.tables
        )


def _missed_failures(message: str, labels: Sequence[Label]) -> list[Label]:
    """Where the tagger has found no outcome, plain words of failure still count."""
    if any(label.kind in WITH_AN_ACTION for label in labels):
        return []
    found = (each for each in sentences(message) if CUES["plain_failure"].search(each.text) and "?" not in each.text)
    return [Label("failed", message[each.start : each.end]) for each in found]


def _without_warnings(kind: str, clauses: Sequence[tagging.Parsed]) -> Sequence[tagging.Parsed]:
    """A plan is not about the action in "After this, it can't be cancelled"."""
    if kind not in ("plan", "offer", "done"):
        return clauses
    first = clauses[0].sentence
    return [each for each in clauses if each.sentence is first or not CUES["warning"].search(each.sentence.text)]


def _topics(scores: dict[str, int], cued: list[str], span: Span) -> tuple[list[str], list[str]]:
    """Those that a question asks for, and those that it may. Here and below, `scores` has the best first."""
    best, top = next(iter(scores.items()))
    chosen = [name for name, score in scores.items() if name in cued or score > _SURE or _is_likely(name, score, span)]
    chosen = chosen or [best if top > _PERHAPS else OTHER]
    if chosen == [OTHER]:
        chosen = linking.asked_by_name(span) or chosen
    if chosen == [OTHER] and CUES["referring_back"].search(" ".join(span.words)):
        chosen = linking.mentioned(span) or chosen
    topics = [name for name in span.index.phrases if name in chosen] or chosen[:1]
    topics = [name for name in topics if not linking.is_beside_the_point(name, span)] or topics
    # A question about nothing in particular must not draw out a fact, unless it has one of the topic's words.
    possible = linking.mentioned(span) if topics[0] in (GOAL, OTHER) else list(span.index.phrases)
    floor = max(_PERHAPS, top - _CLOSE)
    return topics, [name for name, score in scores.items() if score > floor and name in possible and name not in topics]


def _actions(scores: dict[str, int], cued: list[str], span: Span) -> list[str]:
    """In a close call it takes what the user wants, and it hears a second such action where that is named outright."""
    best, top = next(iter(scores.items()))
    if not cued and not span.corpus and linking.names_another_deed(span):
        return []
    wanted = {name: score for name, score in scores.items() if name in span.context.actions and name in span.hits}
    close = [name for name, score in wanted.items() if best and score > top + _LIKELY]
    named = [name for name, score in wanted.items() if _is_likely(name, score, span)]
    return [name for name in dict.fromkeys([[*cued, *close, best][0], *named]) if name]


def _steps(scores: dict[str, int], span: Span) -> list[str]:
    """It takes more to change a setting than to look at one, since it is better to ask than to change the wrong one."""
    best, top = next(iter(scores.items()))
    chosen = [name for name, score in scores.items() if score > _SURE]
    chosen = chosen or [best] * (top > (_LIKELY if "." in best else _PERHAPS))
    if CUES["searching"].search(text := " ".join(span.words)) and not CUES["changing"].search(text):
        looks = dict.fromkeys(step.partition(".")[0] for step in chosen)  # it only tells where a setting is
        chosen = [step for step in looks if step in scores]
    steps = linking.in_order([step for step in chosen if "." not in step or linking.is_in_view(step, span)], span)
    switches = [name for name in span.hits if f"{name}.over" in scores and linking.is_named(name, span)]
    if len(switches) == 1 and CUES["off_and_on"].search(" ".join(span.words).replace(" ,", ",")):
        rest = [step for step in steps if step.partition(".")[0] not in (*switches, "phone")]
        return [f"{switches[0]}.off", f"{switches[0]}.on", *rest]
    return steps


def _is_likely(name: str, score: int, span: Span) -> bool:
    hits = (hit for hit in span.hits.get(name, ()) if hit.place not in span.asides)
    return score > _LIKELY and any(hit.key.is_central for hit in hits)


def _best_path(scores: np.ndarray, transitions: np.ndarray) -> list[int]:
    """Viterbi's algorithm."""
    best, steps = scores[0], []
    for row in scores[1:]:
        options = best[:, None] + transitions
        steps.append(options.argmax(axis=0))
        best = options.max(axis=0) + row
    path = [int(best.argmax())]
    for step in reversed(steps):
        path.append(int(step[path[-1]]))
    return path[::-1]


@cache
def trained() -> Model:
    packed = files(str(__package__)).joinpath(WEIGHTS_FILE).read_bytes()
    return Model(msgspec.msgpack.decode(gzip.decompress(packed), type=Weights))


def listen(message: str, context: Context) -> list[Label]:
    """The built-in listener."""
    return trained()(message, context)
