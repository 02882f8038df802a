"""Which reason each sentence of a refusal gives: linear models, learned from corpus/reasons."""

import gzip
import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from itertools import pairwise, repeat

import msgspec

from turn_envs.core.acts import STRANGE, Explain
from turn_envs.core.files import table_beside
from turn_envs.users.listen.lexicon import Lexicon
from turn_envs.users.listen.protocol import Label
from turn_envs.users.listen.text import WORDS, Sentence, any_of, stem, tokens
from turn_envs.users.listen.thesaurus import RELATIONS, synonyms, terms

WEIGHTS_FILE = "reasons.msgpack.gz"
ANY = "any"  # the corpus's name for a domain that it lacks. There it tells only a rule from an excuse, and from none.
NONE, RULE, OTHER, EXCUSE = "none", "rule", "other", "excuse"
UNKNOWN = "unknown words"
_TABLE = table_beside(__package__, "reasons.toml")
_GIVING = any_of(_TABLE["giving"])
_PARTING, _REFUSING = (
    re.compile(rf"[:;—]|, (?=(?:i|we)\b)|, as |{any_of(_TABLE['parting']).pattern}"),
    any_of(_TABLE["refusing"]),
)
_LATER = any_of(_TABLE["later"])
_EMPTY = frozenset(map(stem, _TABLE["empty_words"].split()))
_NO_REASONS = ("ask", "plan", "offer", "confirm", "alt", "do", "more", "bye")  # the words of these acts hold none
_TRUE_FIELD = re.compile(r'"(\w+)": ?true')
# A score of 100 is one unit of log odds. A reason has to lead the invented ones, and they to lead it, by _MARGIN.
_SURE, _PERHAPS, _MARGIN = 50, -100, 50
Tables = dict[str, dict[str, dict[str, int]]]  # by domain, label and feature


def explanations(
    sentences: Sequence[Sentence], located: Sequence[tuple[tuple[int, int], Label]], lexicon: Lexicon, rules: str
) -> Iterator[Explain]:
    """`rules` is a domain's policy. Where the vocabulary has no reasons, one in other words than its is strange."""
    is_an_answer = not any(label.kind == "refuse" for _, label in located)
    for sentence in sentences:
        inside = [(span, label) for span, label in located if span[0] < sentence.end and sentence.start < span[1]]
        given = [label for _, label in inside if label.kind == "because"]
        is_given = bool(given or _GIVING.search(sentence.text))
        kinds = _NO_REASONS if is_given or is_an_answer else (*_NO_REASONS, "done", "transfer", "wait", "insult")
        text = _without(sentence, [span for span, label in inside if label.kind in kinds])
        own = terms_in(text, lexicon)
        reasons = hints = frozenset(name for label in given for name in label.names)
        for words in dict.fromkeys([without_refusal(text), text]) if tokens(text) else ():
            reasons, hints = (reasons, hints) if hints else _read(words, lexicon)
        if not is_given and _LATER.search(text):  # "Try again once it arrives" doesn't say that it has
            reasons = frozenset()
        hints = hints or frozenset([STRANGE] if is_given else [])
        if RULE in hints and is_given and rules and _is_foreign(own, _familiar(rules, lexicon)):
            reasons |= {STRANGE}
        if hints and (own or reasons - {STRANGE}):
            names, ids = lexicon.things_in(text)
            span = (sentence.start, sentence.end)
            yield Explain(span=span, names=names, ids=ids, reasons=reasons, hints=hints, terms=own, is_given=is_given)


def _without(sentence: Sentence, spans: Sequence[tuple[int, int]]) -> str:
    text = sentence.text
    for start, end in ((max(start - sentence.start, 0), end - sentence.start) for start, end in spans):
        text = text[:start] + " " * len(text[start:end]) + text[end:]
    return text


def _is_foreign(own: frozenset[str], familiar: frozenset[str]) -> bool:
    return len(own - familiar) > len(own & familiar)


def _read(text: str, lexicon: Lexicon) -> tuple[frozenset[str], frozenset[str]]:
    """The reasons that the text surely gives, and those that it may."""
    tables = trained().get(lexicon.vocabulary.corpus) or trained()[ANY]
    found = features(text, lexicon)
    found.append(f"{UNKNOWN} {min(sum(each.startswith('word') and each not in tables[NONE] for each in found), 3)}")
    scores = {name: sum(map(table.get, found, repeat(0))) for name, table in tables.items()}
    odd, none = max(scores.pop(name) for name in (OTHER, EXCUSE) if name in scores), scores.pop(NONE)
    best = max(scores.values())
    if odd > max(best, none) + _MARGIN:
        return frozenset({STRANGE}), frozenset({STRANGE})
    if none > max(best, odd):
        return frozenset(), frozenset()
    hints = frozenset(name for name, score in scores.items() if score > max(_PERHAPS, odd + _MARGIN))
    sure = frozenset(name for name in hints if scores[name] > _SURE)
    return sure, hints or frozenset({STRANGE})


def features(text: str, lexicon: Lexicon) -> list[str]:
    said = _masked(text, lexicon)
    stems, groups = [stem(word) for word in said if word[0].isalnum()], synonyms()
    telling = [stem(word) for word in said if word.isalpha() and (word not in WORDS["glue"] or word == "not")]
    found = ["always", *(f"word {each}" for each in stems), *(f"{a} {b}" for a, b in pairwise(["^", *stems, "$"]))]
    found += [f"{one}+{two}" for place, one in enumerate(telling) for two in telling[place + 1 : place + 4]]
    found += [f"group {group}" for each in telling for group in groups.get(each, ())[:2]]
    found += [f"stem {each[:4]}" for each in telling if len(each) > 4]
    found += [f"given {bool(_GIVING.search(text))}", f"telling {min(len(terms_in(text, lexicon)), 5)}"]
    return list(dict.fromkeys(found))


def without_refusal(text: str) -> str:
    """In "I can't split it, because it has shipped", the splitting is no part of the reason."""
    parts = _PARTING.split(text)
    kept = ", ".join(part for part in parts if not _REFUSING.search(part))
    has_reason = any(word not in WORDS["glue"] and stem(word) not in _EMPTY for word in tokens(kept) if word.isalpha())
    return f"because {kept}" if has_reason and _REFUSING.search(text) else text


@cache
def trained() -> Tables:
    packed = files(str(__package__)).joinpath(WEIGHTS_FILE).read_bytes()
    return msgspec.msgpack.decode(gzip.decompress(packed), type=Tables)


def terms_in(text: str, lexicon: Lexicon) -> frozenset[str]:
    """Its telling words: not those of any refusal, of the action that is refused, or of the thing's name."""
    found = frozenset(term for _, term in terms(_masked(text, lexicon)) if " " not in term) - _EMPTY
    return frozenset(
        term for term in found if not any(key.is_central for key in lexicon.actions.keys.get(term, {}).values())
    )


def field_names_in(results: str) -> str:
    """The words of the JSON fields that are true, such as "is reserved"."""
    return ", ".join(_TRUE_FIELD.findall(results)).replace("_", " ")


def with_neighbours(own: frozenset[str]) -> frozenset[str]:
    """The terms, their synonyms, and the words that give them away."""
    return frozenset(each for term in own for neighbours in RELATIONS.values() for each in neighbours(term)) - _EMPTY


@lru_cache(maxsize=64)
def _familiar(rules: str, lexicon: Lexicon) -> frozenset[str]:
    return terms_in(rules, lexicon)


def _masked(text: str, lexicon: Lexicon) -> list[str]:
    said = tokens(text)
    for start, end, _, name in reversed(list(lexicon.names_in(said))):
        if name not in lexicon.vocabulary.general_names:
            said[start:end] = ["NAME"]
    return said
