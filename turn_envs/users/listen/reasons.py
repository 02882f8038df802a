"""Rules for what a message gives as the reason why something can't be done."""

import re
from collections.abc import Iterator, Sequence

from turn_envs.core.acts import Explain
from turn_envs.core.files import table_beside
from turn_envs.users.listen.lexicon import Lexicon
from turn_envs.users.listen.protocol import Label
from turn_envs.users.listen.text import Sentence, any_of, stem, tokens
from turn_envs.users.listen.thesaurus import RELATIONS, terms

_TABLE = table_beside(__package__, "reasons.toml")
_CUES = {name: any_of(patterns) for name, patterns in _TABLE["cues"].items()}
_EXCUSES = {name: any_of(patterns) for name, patterns in _TABLE["excuses"].items()}
_EMPTY = frozenset(map(stem, _TABLE["empty_words"].split()))
_BESIDE = ("refuse", "because", "failed", "notfound", "tell")  # the words of any other act are no reason
_TRUE_FIELD = re.compile(r'"(\w+)": ?true')
_PAUSE = re.compile(r"[;:—]|, (?:and|but|so) | (?:because|since|but) ")


def explanations(
    sentences: Sequence[Sentence], located: Sequence[tuple[tuple[int, int], Label]], lexicon: Lexicon
) -> Iterator[Explain]:
    for sentence in sentences:
        inside = [(span, label.kind) for span, label in located if span[0] < sentence.end and sentence.start < span[1]]
        kinds, text = {kind for _, kind in inside}, list(sentence.text)
        for (start, end), kind in inside:
            for place in range(max(start, sentence.start), min(end, sentence.end)) if kind not in _BESIDE else ():
                text[place - sentence.start] = " "
        own = "".join(text)
        is_given = "because" in kinds or bool(_CUES["giving"].search(own))
        is_courtesy = not (is_given or kinds) and _CUES["courtesy"].search(own)
        reasons, hints = reasons_in(own, lexicon)
        found = frozenset() if is_courtesy else terms_in(own, lexicon)
        if hints or found:
            names, ids = lexicon.things_in(own)
            fields = {"span": (sentence.start, sentence.end), "names": names, "ids": ids}
            yield Explain(**fields, reasons=reasons, hints=hints, terms=found, is_given_as_reason=is_given)  # type: ignore[arg-type]


def reasons_in(text: str, lexicon: Lexicon) -> tuple[frozenset[str], frozenset[str]]:
    """The vocabulary's reasons that lower-case text asserts, and those that it has any word of."""
    cues = {name: cue for name, (cue, _) in lexicon.reasons.items()}
    cues = _EXCUSES | cues if cues else {}
    found = [(name, each.start()) for name, cue in cues.items() for each in cue.finditer(text)]
    asserted = {name for name, start in found if not _CUES["supposing"].search(_PAUSE.split(text[:start])[-1])}
    hinted = {name for name, (_, hint) in lexicon.reasons.items() if hint.search(text)}
    return frozenset(asserted), frozenset(hinted.union(name for name, _ in found))


def terms_in(text: str, lexicon: Lexicon) -> frozenset[str]:
    """Its telling words: not those of any refusal, of the action that is refused, or of the thing's name."""
    said = tokens(text)
    for start, end, *_ in reversed(list(lexicon.names_in(said))):
        said[start:end] = ["NAME"]
    actions = {term for term, keys in lexicon.actions.keys.items() if any(key.is_main for key in keys.values())}
    return frozenset(term for _, term in terms(said) if " " not in term) - _EMPTY - actions


def field_names_in(results: str) -> str:
    """The words of the JSON fields that are true, such as "is reserved"."""
    return ", ".join(_TRUE_FIELD.findall(results)).replace("_", " ")


def with_neighbours(own: frozenset[str]) -> frozenset[str]:
    """The terms, their synonyms, and the words that give them away."""
    return frozenset(each for term in own for neighbours in RELATIONS.values() for each in neighbours(term)) - _EMPTY
