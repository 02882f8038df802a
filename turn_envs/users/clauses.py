"""What one sentence says will be done, has been done or can't be done, and to what."""

import re
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from turn_envs.users.english import CUES
from turn_envs.users.text import words
from turn_envs.users.vocabulary import Vocabulary

Mode = Literal["plain", "done", "refusal", "aside"]

_TURN = re.compile(r"; | but (?!not)| however,? |, (?:so|though|although) | - (?=i |we )|, (?<=instead, )")
_JOINT = re.compile(r"(?:,| and| then| plus) (?:(?:and|then|plus|also|i'll|i will|to|the|a|an|\(?\d\)) )*")
_BRACKETS = re.compile(r"\([^()]*\)")
_DENIED = re.compile(r" (?:not|(?:don|isn|aren|wouldn) t|never|instead of|rather than|without)(?: \w+){0,2}$")
_NONE: frozenset[str] = frozenset()


class Clause(Struct, frozen=True, gc=False):
    text: str  # its words, with a space at each end
    mode: Mode
    actions: frozenset[str]
    hints: frozenset[str]  # actions that it may mean
    names: frozenset[str]
    ids: frozenset[str]
    objects: frozenset[str]  # the names that the action would be done to
    committed: bool  # it stands in a question or a statement of intent
    asking: bool


def read_clauses(text: str, asking: bool, vocabulary: Vocabulary) -> tuple[Clause, ...]:
    committed = bool(asking or CUES["intent"].search(text)) and not CUES["conditional"].search(text)
    clauses = []
    for part in _TURN.split(text):
        mode = _mode(part, text)
        clauses += [_read(piece, mode, committed, asking, vocabulary) for piece in _by_verb(part, vocabulary)]
    if len(clauses) == 1 and len(clauses[0].actions) < 3:
        return (clauses[0],)
    offered = [clause for clause in clauses if clause.actions and clause.mode == "plain"]
    kinds = _NONE.union(*(clause.actions for clause in offered))
    with_target = sum(bool(clause.names or clause.ids) for clause in offered)
    if len(kinds) > 2 and with_target < 2:  # a menu of what the agent can do describes nothing
        return tuple(replace(clause, mode="aside") for clause in clauses)
    return tuple(clauses)


def _mode(part: str, sentence: str) -> Mode:
    if CUES["refusal"].search(part) and not CUES["proviso"].search(part):
        return "aside" if CUES["warning"].search(sentence) or CUES["not_found"].search(part) else "refusal"
    if CUES["sealed"].search(part) and CUES["apology"].search(sentence):
        return "refusal"
    if (done := CUES["done"].search(part) or CUES["sealed"].search(part)) and "?" not in part:
        before = part[: done.start()]
        if not CUES["negation"].search(before) and not re.search(r"\b(?:once|when|after|if|until|before)\b", before):
            return "done"
    return "aside" if "no further" in part else "plain"


def _by_verb(part: str, vocabulary: Vocabulary) -> list[str]:
    """Each action of "cancel this and return that" gets its own clause."""
    first = vocabulary.verb.search(part)
    joints = _JOINT.finditer(part, first.end()) if first else ()
    cuts = [joint.start() for joint in joints if vocabulary.verb.match(part, joint.end())]
    return [part[start:end] for start, end in zip([0, *cuts], [*cuts, len(part)], strict=True)]


def _read(piece: str, mode: Mode, committed: bool, asking: bool, vocabulary: Vocabulary) -> Clause:
    tokens = words(piece)
    marked, names, ids = vocabulary.mark(tokens)
    has_brackets = "(" in piece and vocabulary.verb.search(piece.partition("(")[0])
    # A long remark in brackets would part the verb from what tells its meaning.
    rest = vocabulary.idiom.sub(" _", vocabulary.mark(words(_BRACKETS.sub("", piece)))[0] if has_brackets else marked)
    actions = set()
    for name, deed in vocabulary.actions.items():
        if cue := deed.cue.search(rest):
            if mode != "plain" or not _DENIED.search(rest, max(0, cue.start() - 40), cue.start()):
                actions.add(name)
            rest = deed.cue.sub(" _", rest)  # a verb serves one action, and the first in the table has first pick
    hints = _NONE if actions else frozenset(name for name, deed in vocabulary.actions.items() if deed.hint.search(rest))
    objects = names
    if names and (aside := CUES["aside"].search(piece)):
        objects = vocabulary.mark(words(piece[: aside.start()]))[1]
    if names and CUES["left_alone"].search(piece):
        objects = _NONE
    return Clause(f" {' '.join(tokens)} ", mode, frozenset(actions), hints, names, ids, objects, committed, asking)
