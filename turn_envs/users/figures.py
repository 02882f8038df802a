"""The figures in a message, each with the words around it that say what it is."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from turn_envs.core.numbers import NUMBER, in_digits
from turn_envs.users.english import CUES
from turn_envs.users.listen import Hearing
from turn_envs.users.text import words
from turn_envs.users.vocabulary import Vocabulary

_NUMBER = re.compile(rf"(\$ ?|\busd ?)?(?<![\w#.])({NUMBER})( ?(?:dollars?|usd|bucks)\b|\$)?(?![\w%])")
_UNSPACED_CURRENCY = re.compile(r"(?<=\busd)(?=\d)|(?<=\d)(?=usd\b)")
_SUM = rf"\$?(?:{NUMBER})(?: ?[-+] ?\$?(?:{NUMBER})){{1,20}}"
_WORKING = re.compile(rf"(?<![\d.,$]){_SUM} ?=|\({_SUM}\)")
_BOUNDARY = re.compile(r"[,;(+=|]| (?:and|or|plus|minus|but|so|while) ")
_UNIT = re.compile(r" ?-?(?!(?:or|and|in|back|to|on|for|will|is|left)\b)[a-z]")
_DIGIT = re.compile(r"\d")
_MAX_DIGITS = 15


class Figure(NamedTuple):
    value: float
    labels: tuple[str, ...]  # the quantities that its own words name, the nearest first
    inherited: tuple[str, ...]  # those of the figure before it, or of its list's lead-in
    subjects: frozenset[str]  # the names and ids in its own words
    context: frozenset[str]  # or else the latest before it
    before: str
    after: str
    group: int  # shared by figures with nothing but "or", "to" and the like between them
    corrections: int  # how many times the agent had corrected itself, earlier in the message

    def has(self, cue: str) -> bool:
        return bool(CUES[cue].search(f"{self.before} # {self.after}"))


def read_figures(hearing: Hearing, vocabulary: Vocabulary, is_count: bool) -> Iterator[Figure]:
    """The message's counts, or else its amounts of money."""
    context: frozenset[str] = frozenset()
    heading: tuple[str, ...] = ()
    corrections = group = 0
    texts = [_without_noise(sentence.text) for sentence in hearing.sentences]
    for sentence, text in zip(hearing.sentences, texts, strict=True) if any(map(_DIGIT.search, texts)) else ():
        numbers = [each for each in _NUMBER.finditer(text) if _is_figure(each, is_count, sentence.listed, vocabulary)]
        inherited = heading if sentence.listed else ()
        edges = [0, *(edge for number in numbers for edge in number.span()), len(text)]
        gaps = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
        for index, number in enumerate(numbers):
            before = _divide(gaps[index], is_count)[1] if index else gaps[0]
            after = gaps[-1] if index == len(numbers) - 1 else _divide(gaps[index + 1], is_count)[0]
            corrections += bool(CUES["correction"].search(gaps[index]))
            group += not (index and CUES["figure_alternative"].match(gaps[index]))
            labels = _labels(before, after, is_count, vocabulary)
            subjects = _subjects(f"{before} {_BOUNDARY.split(after)[0]}", vocabulary)
            context = _carried(context, subjects, vocabulary)
            value = float(number[2].replace(",", ""))
            yield Figure(value, labels, inherited, subjects, context, before, after, group, corrections)
            inherited = labels or inherited
        corrections += bool(not numbers and CUES["correction"].search(text))
        context = _carried(context, _subjects(gaps[-1], vocabulary), vocabulary)
        if sentence.leads or not sentence.listed:
            heading = _labels(text, "", is_count, vocabulary) if sentence.leads else ()


def _without_noise(text: str) -> str:
    """Without card endings, figures that are taken back, and the working of a sum."""
    text = in_digits(text)
    if not _DIGIT.search(text):
        return text
    text = _UNSPACED_CURRENCY.sub(" ", CUES["figure_noise"].sub(" ", text))
    return _WORKING.sub(lambda working: " total " * working[0].endswith("="), CUES["figure_retracted"].sub(" ", text))


def _is_figure(number: re.Match[str], is_count: bool, listed: bool, vocabulary: Vocabulary) -> bool:
    if vocabulary.kind_of(number[2]) or len(number[2]) > _MAX_DIGITS:
        return False
    text = number.string
    before, after = text[: number.start()], text[number.end() :]
    is_money = bool(number[1] or number[3] or re.search(r"\.\d\d$", number[2]))
    has_unit = _UNIT.match(after)
    if is_count:
        is_listed_thing = listed and ("$" in text or "," in text)
        is_counted = CUES["figure_counted"].match(after.lstrip()) or vocabulary.units.match(after.lstrip())
        return not is_money and not is_listed_thing and bool(not has_unit or is_counted)
    is_led_up_to = CUES["figure_link"].search(f"_ {before}"[-30:]) or not re.search("[a-z]", before)
    return is_money or bool(is_led_up_to and not has_unit)


def _divide(gap: str, is_count: bool) -> tuple[str, str]:
    """The words between two figures: the first's, and the second's. An operator belongs to both."""
    boundary = _BOUNDARY.search(gap)
    if boundary is None:
        return gap * is_count, gap  # what is counted follows its count
    is_operator = boundary[0].strip() in ("+", "=", "plus", "minus")
    return gap[: boundary.end() if is_operator else boundary.start()], gap[boundary.start() :]


def _labels(before: str, after: str, is_count: bool, vocabulary: Vocabulary) -> tuple[str, ...]:
    """A word straight after the figure ("$20 will be refunded") is nearest, then those before it, from the last."""
    after = after.lstrip().partition(": ")[0]
    bridge = CUES["figure_bridge"].match(after)
    reach = len(after) if is_count else bridge.end() if bridge else 0
    ranked = []
    for name, quantity in vocabulary.quantities.items():
        if quantity.is_count == is_count:
            if (cue := quantity.cue.search(after)) and cue.start() <= reach:
                ranked.append((0, cue.start(), name))
            if cues := list(quantity.cue.finditer(before)):
                ranked.append((1, -cues[-1].end(), name))
    return tuple(dict.fromkeys(name for *_, name in sorted(ranked)))


def _carried(context: frozenset[str], subjects: frozenset[str], vocabulary: Vocabulary) -> frozenset[str]:
    """A name or a record's id changes the subject. A lesser id, such as an item's, only adds to it."""
    is_new = any(vocabulary.kind_of(subject) in ("", vocabulary.main_id) for subject in subjects)
    return subjects if is_new else context | subjects


def _subjects(text: str, vocabulary: Vocabulary) -> frozenset[str]:
    _, names, ids = vocabulary.mark(words(text))
    return names | ids
