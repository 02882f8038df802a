"""Which of a message's figures it gives for the quantity that the user asked about.

The right answer plays no part in the reading, so however many numbers a message holds, it gets one guess.
"""

from collections.abc import Sequence
from typing import NamedTuple

from turn_envs.users.english import CUES
from turn_envs.users.figures import Figure, read_figures
from turn_envs.users.goal import Question
from turn_envs.users.listen import Hearing
from turn_envs.users.text import words
from turn_envs.users.vocabulary import Vocabulary


class Answer(NamedTuple):
    values: frozenset[float] = frozenset()  # more than one are rivals
    is_explicit: bool = False  # it names the subject or corrects an earlier figure


def answer_to(question: Question, hearing: Hearing, vocabulary: Vocabulary, awaited: bool) -> Answer:
    """`awaited`: the user has just asked this and nothing else, so a figure needs no label to count."""
    quantity = vocabulary.quantities[question.quantities[0]]
    figures = [
        figure
        for figure in read_figures(hearing, vocabulary, quantity.is_count)
        if not _is_elsewhere(figure, question, vocabulary)
        and not (quantity.changes and CUES["figure_past"].search(figure.before))
    ]
    chosen = _candidates(figures, question.quantities, awaited, quantity.is_count)
    if not chosen:
        return Answer()
    chosen = [figure for figure in chosen if figure.corrections == chosen[-1].corrections]
    if quantity.changes:
        chosen = [figure for figure in chosen if not figure.has("figure_future")] or chosen
    chosen = _without_parts([figure for figure in chosen if not _is_rounding(figure, chosen)] or chosen)
    is_unique = not question.subjects and chosen[0].labels[:1] == (question.quantities[0],)
    is_retraction = hearing.has("retraction")
    is_explicit = bool(is_retraction or chosen[0].context & question.subjects or is_unique)
    return Answer(frozenset(figure.value for figure in chosen), is_explicit)


def _candidates(figures: list[Figure], quantities: Sequence[str], awaited: bool, is_count: bool) -> list[Figure]:
    """The figures that the best evidence ties to the quantity, and any that stand bare beside them."""
    wanted = frozenset(quantities)
    unlabelled = [figure for figure in figures if not figure.labels]
    named = [figure for figure in figures if wanted.intersection(figure.labels[:1])]
    named = [figure for figure in named if figure.labels[0] == quantities[0]] or named
    implied = [f for f in unlabelled if wanted.intersection(f.inherited) or (awaited and not f.inherited)]
    totals = [f for f in unlabelled if f.has("figure_total") and (awaited or f in implied) and not (is_count and named)]
    loosely_named = [figure for figure in figures if wanted.intersection(figure.labels)]
    present = [figure for figure in figures if awaited and figure.has("figure_present")]
    chosen = named + totals or present or loosely_named or implied or unlabelled * awaited
    groups = {figure.group for figure in chosen}
    return [
        figure for figure in figures if figure.group in groups or (chosen and not figure.labels and _is_bare(figure))
    ]


def _without_parts(figures: list[Figure]) -> list[Figure]:
    """A breakdown's parts are no rivals of its whole."""
    if len({figure.value for figure in figures}) == 1:
        return figures
    groups = [figure.group for figure in figures]
    if len(set(groups)) < len(groups):  # "$20 or $30" is no breakdown, whatever stands around it
        return figures
    figures = [figure for figure in figures if not figure.has("figure_part")] or figures
    totals = [figure for figure in figures if figure.has("figure_total")]
    parts = [figure for figure in figures if figure.subjects and not figure.has("figure_total")]
    wholes = [figure for figure in figures if not figure.subjects or figure.has("figure_total")]
    if wholes and len({part.subjects for part in parts}) == len(parts) and (len(parts) > 1 or totals):
        figures = wholes
    others = [figure.value for figure in figures if not figure.has("figure_total")]
    return totals if totals and len(others) > 1 and abs(sum(others) - totals[0].value) < 0.005 else figures


def _is_rounding(figure: Figure, figures: list[Figure]) -> bool:
    is_rough = figure.value.is_integer() and figure.has("figure_rough")
    return is_rough and any(0 < abs(other.value - figure.value) < 1 for other in figures)


def _is_bare(figure: Figure) -> bool:
    """As the second figure is in "$20, or maybe $30"."""
    return not figure.has("figure_part") and not words(CUES["figure_filler"].sub("", f"{figure.before} {figure.after}"))


def _is_elsewhere(figure: Figure, question: Question, vocabulary: Vocabulary) -> bool:
    """Whether it is about other things than the question's. An id of a kind that the question lacks tells nothing."""
    if not question.subjects or figure.context & question.subjects:
        return False
    kinds = {vocabulary.kind_of(subject) for subject in question.subjects}
    return any(vocabulary.kind_of(subject) in kinds for subject in figure.context - vocabulary.general_names)
