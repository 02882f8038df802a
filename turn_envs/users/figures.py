"""Which values a message gives for the quantity that the user asked about.

The right answer plays no part in the reading, so however many numbers a message holds, it gets one guess.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from turn_envs.core.numbers import NUMBER, in_digits
from turn_envs.users.english import CUES
from turn_envs.users.goal import Question
from turn_envs.users.listen import Hearing
from turn_envs.users.text import words
from turn_envs.users.vocabulary import Vocabulary

_NUMBER = re.compile(rf"(\$ ?|\busd ?)?(?<![\w#.])({NUMBER})( ?(?:dollars?|usd|bucks)\b|\$)?(?![\w%])")
_UNSPACED_CURRENCY = re.compile(r"(?<=\busd)(?=\d)|(?<=\d)(?=usd\b)")
_BOUNDARY = re.compile(r"[,;(+=|]| (?:and|or|plus|minus|but|so|while) ")


class _Figure(NamedTuple):
    value: float
    labels: tuple[str, ...]  # the quantities that its own words name, the nearest first
    inherited: tuple[str, ...]  # those of the figure before it, or of its list's lead-in
    subjects: frozenset[str]  # the names and ids in its own words
    context: frozenset[str]  # or else the latest before it
    before: str
    after: str
    corrections: int  # how many times the agent had corrected itself, earlier in the message


class Answer(NamedTuple):
    values: frozenset[float] = frozenset()  # more than one are rivals
    is_explicit: bool = False  # it names the subject or corrects an earlier figure


def answer_to(question: Question, hearing: Hearing, vocabulary: Vocabulary, awaited: bool) -> Answer:
    """`awaited`: the user has just asked this and nothing else, so a figure needs no label to count."""
    quantity = vocabulary.quantities[question.quantities[0]]
    figures = [
        figure
        for figure in _figures(hearing, vocabulary, quantity.is_count)
        if not _is_elsewhere(figure, question, vocabulary)
        and not (quantity.changes and CUES["figure_past"].search(figure.before))
    ]
    chosen = _candidates(figures, frozenset(question.quantities), awaited)
    if not chosen:
        return Answer()
    chosen = [figure for figure in chosen if figure.corrections == chosen[-1].corrections]
    if quantity.changes:
        chosen = [
            figure for figure in chosen if not CUES["figure_future"].search(figure.before + figure.after)
        ] or chosen
    chosen = _without_parts(chosen)
    is_explicit = bool(chosen[0].corrections or chosen[0].context & question.subjects or not question.subjects)
    return Answer(frozenset(figure.value for figure in chosen), is_explicit)


def _candidates(figures: list[_Figure], wanted: frozenset[str], awaited: bool) -> list[_Figure]:
    """The figures that the best evidence ties to the quantity, and any that stand bare beside them."""
    unlabelled = [figure for figure in figures if not figure.labels]
    implied = [f for f in unlabelled if wanted.intersection(f.inherited) or (awaited and not f.inherited)]
    totals = [f for f in unlabelled if _is_total(f) and (awaited or f in implied)]
    named = [figure for figure in figures if wanted.intersection(figure.labels[:1])]
    loosely = [figure for figure in figures if wanted.intersection(figure.labels)]
    last_resort = [f for f in figures if awaited and (not f.labels or re.search(r"\bnow\b|\bit(?: is|'s) $", f.before))]
    chosen = named + totals or loosely or implied or last_resort
    rivals = [f for f in unlabelled if chosen and _is_bare(f)]
    return [figure for figure in figures if figure in chosen or figure in rivals]


def _without_parts(figures: list[_Figure]) -> list[_Figure]:
    """A breakdown's parts are no rivals of its whole."""
    if len({figure.value for figure in figures}) == 1:
        return figures
    wholes = [figure for figure in figures if not _is_operand(figure)] or figures
    parts = [figure for figure in wholes if figure.subjects and not _is_total(figure)]
    rest = [figure for figure in wholes if figure not in parts]
    if rest and len({part.subjects for part in parts}) == len(parts) and (len(parts) > 1 or any(map(_is_total, rest))):
        wholes = rest
    totals = [figure for figure in wholes if _is_total(figure)]
    others = [figure.value for figure in wholes if figure not in totals]
    return totals if totals and len(others) > 1 and abs(sum(others) - totals[0].value) < 0.005 else wholes


def _is_total(figure: _Figure) -> bool:
    return bool(CUES["figure_total"].search(f"{figure.before} # {figure.after}"))


def _is_operand(figure: _Figure) -> bool:
    return bool(CUES["figure_part"].search(f"{figure.before} # {figure.after}"))


def _is_bare(figure: _Figure) -> bool:
    """As the second figure is in "$20, or maybe $30"."""
    return not _is_operand(figure) and not words(CUES["figure_filler"].sub("", f"{figure.before} {figure.after}"))


def _is_elsewhere(figure: _Figure, question: Question, vocabulary: Vocabulary) -> bool:
    """Whether it is about other things than the question's. An id of a kind that the question lacks tells nothing."""
    if not question.subjects or figure.context & question.subjects:
        return False
    kinds = {vocabulary.kind_of(subject) for subject in question.subjects}
    return any(vocabulary.kind_of(subject) in kinds for subject in figure.context - vocabulary.general_names)


def _figures(hearing: Hearing, vocabulary: Vocabulary, is_count: bool) -> Iterator[_Figure]:
    context: frozenset[str] = frozenset()
    heading: tuple[str, ...] = ()
    corrections = 0
    for sentence in hearing.sentences:
        text = _UNSPACED_CURRENCY.sub(" ", CUES["figure_noise"].sub(" ", in_digits(sentence.text)))
        text = CUES["figure_retracted"].sub(" ", text)
        numbers = [m for m in _NUMBER.finditer(text) if _is_figure(m, text, is_count, sentence.listed, vocabulary)]
        inherited = heading if sentence.listed else ()
        edges = [0, *(edge for number in numbers for edge in number.span()), len(text)]
        gaps = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
        for index, number in enumerate(numbers):
            before = _split(gaps[index])[1] if index else gaps[0]
            after = gaps[-1] if index == len(numbers) - 1 else _split(gaps[index + 1])[0]
            corrections += bool(CUES["correction"].search(gaps[index]))
            labels = _labels(before, after, is_count, vocabulary)
            subjects = _subjects(f"{before} {_BOUNDARY.split(after)[0]}", vocabulary)
            figure = _Figure(
                float(number[2].replace(",", "")),
                labels,
                inherited,
                subjects,
                subjects or context,
                before,
                after,
                corrections,
            )
            yield figure
            inherited, context = labels or inherited, figure.context
        corrections += bool(not numbers and CUES["correction"].search(text))
        context = _subjects(gaps[-1], vocabulary) or context
        if sentence.leads or not sentence.listed:
            heading = _labels(text, "", is_count, vocabulary) if sentence.leads else ()


def _is_figure(number: re.Match[str], text: str, is_count: bool, listed: bool, vocabulary: Vocabulary) -> bool:
    is_money = bool(number[1] or number[3] or re.search(r"\.\d\d$", number[2]))
    after = text[number.end() :]
    if vocabulary.kind_of(number[2]) or len(number[2]) > 15:
        return False
    stands_alone = not re.match(r" ?-?(?!or\b|and\b|in\b|back\b|to\b|on\b|for\b|will\b|is\b|left\b)[a-z]", after)
    if is_count:
        is_listed_variant = listed and ("$" in text or "," in text)
        return (
            not is_money
            and not is_listed_variant
            and (stands_alone or bool(CUES["figure_counted"].match(after.lstrip())))
        )
    return is_money or (
        stands_alone and bool(CUES["figure_link"].search(f"_ {text[: number.start()]}"[-30:]) or not number.start())
    )


def _split(gap: str) -> tuple[str, str]:
    """The words between two figures, divided into the first's and the second's."""
    boundary = _BOUNDARY.search(gap)
    if boundary is None:
        return "", gap
    return gap[: boundary.end() if boundary[0] in ("+", " plus ", " minus ", "=") else boundary.start()], gap[
        boundary.start() :
    ]


def _labels(before: str, after: str, is_count: bool, vocabulary: Vocabulary) -> tuple[str, ...]:
    """A word straight after the figure ("$20 will be refunded") is nearest, then those before it, from the last."""
    ranked = []
    filler = CUES["figure_bridge"].match(after.lstrip())
    for name, quantity in vocabulary.quantities.items():
        if quantity.is_count == is_count:
            if cue := quantity.cue.search(after.lstrip()):
                if is_count or cue.start() <= (filler.end() if filler else 0):
                    ranked.append((-1000 + cue.start(), name))
            if cues := list(quantity.cue.finditer(before)):
                ranked.append((len(before) - cues[-1].end(), name))
    return tuple(dict.fromkeys(name for _, name in sorted(ranked)))


def _subjects(text: str, vocabulary: Vocabulary) -> frozenset[str]:
    _, names, ids = vocabulary.mark(words(text))
    return names | ids
