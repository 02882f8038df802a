"""Listen: what is the agent asking, proposing or reporting?"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from turn_envs.users.asks import (
    ANYTHING_ELSE,
    CONFIRMATION,
    HOW_CAN_I_HELP,
    NOTHING,
    Asks,
    read_asks,
    topics_in,
    topics_of_fragment,
)
from turn_envs.users.clauses import Clause, read_clauses
from turn_envs.users.english import CUES, GLUE, spelled_out
from turn_envs.users.instructions import read_steps
from turn_envs.users.text import Sentence, sentences
from turn_envs.users.vocabulary import Vocabulary

MAX_MESSAGE_LENGTH = 8_000
_FRAGMENT = 8  # a closing phrase of no more words than this may ask for something without a verb
_CHARACTERS_A_SLIP = 400
_HEAP = 5  # this many keywords in a row, with nothing between them, are not a sentence


class Hearing(Struct, frozen=True, gc=False):
    asks: tuple[str, ...]  # topics and the general labels; `nothing` stands alone
    clauses: tuple[Clause, ...] = ()
    sentences: tuple[Sentence, ...] = ()
    trouble: Literal["", "garbled", "too_long"] = ""
    steps: tuple[str, ...] = ()  # what the user is told to do with its own tools

    def has(self, cue: str) -> bool:
        """Whether any sentence holds this cue of `english.toml`."""
        return _holds(self.sentences, cue)


class _Reading(Struct, frozen=True, gc=False):
    asks: Asks
    clauses: tuple[Clause, ...]
    is_heap: bool
    length: int
    has_glue: bool


@lru_cache(maxsize=256)  # the grade reads each message too
def listen(message: str, vocabulary: Vocabulary) -> Hearing:
    if len(message) > MAX_MESSAGE_LENGTH:
        return Hearing((NOTHING,), trouble="too_long")
    parts = [Sentence(spelled_out(part.text), part.listed, part.leads) for part in sentences(message)]
    readings = [_read(part.text, vocabulary) for part in parts]
    steps = read_steps(parts, vocabulary.controls) if vocabulary.controls.steps else ()
    is_one_errand = len(steps) == 1 or sum("." in step for step in steps) == 1  # as a path through the settings is
    is_shapeless = (
        sum(r.length for r in readings) >= _HEAP and not any(r.has_glue for r in readings) and not is_one_errand
    )
    if any(reading.is_heap for reading in readings) or (is_shapeless and not any(map(_makes_sense, readings))):
        return Hearing((NOTHING,), trouble="garbled")
    clauses = _clauses(parts, readings)
    if _is_scrambled(clauses):
        return Hearing((NOTHING,), trouble="garbled")
    asks = _asks(parts, readings, vocabulary)
    if vocabulary.whole_questions and (topics := _touched_on(parts, readings, vocabulary)):
        asks = tuple(dict.fromkeys(label for label in (*topics, *asks) if label != NOTHING))
    return Hearing(asks, clauses, tuple(parts), "", steps)


@lru_cache(maxsize=4096)  # agents repeat themselves, within a group of rollouts most of all
def _read(text: str, vocabulary: Vocabulary) -> _Reading:
    asks = read_asks(text, vocabulary)
    clauses = read_clauses(text, asks.is_request or bool(asks.labels), vocabulary)
    worded = [*filter(str.isalpha, "".join([clause.text for clause in clauses]).split())]
    is_heap = sum(map(vocabulary.keywords.__contains__, worded)) >= _HEAP - 1 and _is_heap(text.split(), vocabulary)
    return _Reading(asks, clauses, is_heap, len(worded), ":" in text or "|" in text or not GLUE.isdisjoint(worded))


def _is_scrambled(clauses: Sequence[Clause]) -> bool:
    """Words in no order. A long message is allowed a slip or two, and one word a line is read as one run."""
    is_column = sum(clause.text.count(" ") == 2 for clause in clauses) > max(_HEAP, len(clauses) / 2)
    text = "".join([clause.text[1:] if is_column else f"{clause.text}." for clause in clauses])
    return len(CUES["scrambled"].findall(text)) > len(text) // _CHARACTERS_A_SLIP


def _makes_sense(reading: _Reading) -> bool:
    return bool(reading.asks.labels) or any(clause.mode == "done" for clause in reading.clauses)


def _holds(parts: Sequence[Sentence], cue: str) -> bool:
    return any(CUES[cue].search(part.text) for part in parts)


def _is_heap(tokens: list[str], vocabulary: Vocabulary) -> bool:
    def is_keyword(token: str) -> bool:
        token = token.rstrip("?.!")
        return token in vocabulary.keywords

    worded = [token for token in tokens if token[0] != "#"]
    if any(keyword and len(list(run)) >= _HEAP for keyword, run in groupby(worded, is_keyword)):
        return True
    is_unbroken = not any(token[-1] in ",:;+)" for token in tokens)
    return is_unbroken and GLUE.isdisjoint(tokens) and sum(map(is_keyword, tokens)) >= _HEAP - 1


def _asks(parts: list[Sentence], readings: list[_Reading], vocabulary: Vocabulary) -> tuple[str, ...]:
    labels: list[str] = []
    in_requested_list = False
    for index, part in enumerate(parts):
        asks = readings[index].asks
        labels += asks.labels
        if asks.points_back and index and not part.leads:
            labels += topics_in(parts[index - 1].text, vocabulary)
        if part.listed and in_requested_list:
            entry = () if asks.is_request else topics_of_fragment(part.text, vocabulary)
            labels += [topic for topic in entry if vocabulary.topics[topic].part_of not in labels[-3:]]
        elif not part.listed or part.leads:
            in_requested_list = part.leads and asks.is_request
    if ANYTHING_ELSE in labels and not any("?" in part.text for part in parts) and _holds(parts, "farewell"):
        labels = [label for label in labels if label != ANYTHING_ELSE]
    if HOW_CAN_I_HELP in labels and CONFIRMATION in labels:
        labels.remove(HOW_CAN_I_HELP)
    if (
        not labels
        and parts
        and readings[-1].length <= _FRAGMENT
        and not (_holds(parts, "wait") or _holds(parts, "farewell"))
    ):
        labels += topics_of_fragment(parts[-1].text.rpartition(", ")[2], vocabulary)
    if not labels:
        asking = " ".join(part.text for part, reading in zip(parts, readings, strict=True) if reading.asks.is_request)
        labels = [name for name, topic in vocabulary.topics.items() if asking and topic.hint.search(asking)]
    return tuple(dict.fromkeys(labels)) or (NOTHING,)


def _touched_on(parts: list[Sentence], readings: list[_Reading], vocabulary: Vocabulary) -> list[str]:
    """The topics anywhere in a question or its list. "What does that mean?" is about the sentences before it."""
    topics: list[str] = []
    in_list = False
    for index, (part, reading) in enumerate(zip(parts, readings, strict=True)):
        wonders = CUES["wondering"].search(part.text)
        is_asking = bool(wonders or reading.asks.is_request or reading.asks.labels or (in_list and part.listed))
        in_list = (in_list and part.listed) or (is_asking and part.leads)
        if is_asking:
            topics += topics_in(part.text, vocabulary)
        for before in parts[max(index - 2, 0) : index] if wonders else ():
            topics += topics_in(before.text, vocabulary)
    return topics


def _clauses(parts: list[Sentence], readings: list[_Reading]) -> tuple[Clause, ...]:
    """The entries of a list take over the mode of its lead-in, and its action where they are bare names."""
    clauses: list[Clause] = []
    lead: Clause | None = None
    if not any(part.leads for part in parts):
        return tuple([clause for reading in readings for clause in reading.clauses])
    for part, reading in zip(parts, readings, strict=True):
        for clause in reading.clauses:
            if lead and part.listed and not part.leads and clause.mode == "plain":
                inherits = lead.mode == "plain" and not clause.actions and (clause.names or clause.ids)
                clause = replace(
                    clause,
                    mode="done" if lead.mode == "done" else "plain",
                    actions=lead.actions if inherits else clause.actions,
                    objects=clause.objects if clause.actions or ":" not in part.text.partition("(")[0] else frozenset(),
                    committed=clause.committed
                    or (lead.committed and bool(clause.actions or clause.objects or clause.ids)),
                )
            clauses.append(clause)
        if part.leads or not part.listed:
            lead = reading.clauses[-1] if part.leads else None
    return tuple(clauses)
