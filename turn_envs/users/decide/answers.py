"""Which of a message's figures it gives for the quantity that the user asked about.

The right answer plays no part in the reading, so however many numbers a message holds, it gets one guess.
"""

from collections.abc import Sequence
from typing import NamedTuple

from turn_envs.core.acts import Act, Correct, Tell
from turn_envs.users.goal import Question
from turn_envs.users.vocabulary import Vocabulary


class Answer(NamedTuple):
    values: frozenset[float] = frozenset()  # more than one are rivals
    is_explicit: bool = False  # it names the subject or corrects an earlier figure


def answer_to(question: Question, acts: Sequence[Act], vocabulary: Vocabulary, awaited: bool) -> Answer:
    """`awaited`: the user has just asked this and nothing else, so a figure needs no label to count."""
    quantity = vocabulary.quantities[question.quantities[0]]
    figures = [
        act
        for act in acts
        if isinstance(act, Tell)
        and act.is_count == quantity.is_count
        and not _is_elsewhere(act, question, vocabulary)
        and not (quantity.changes and "past" in act.roles)
    ]
    chosen = _candidates(figures, question.quantities, awaited, quantity.is_count)
    if not chosen:
        return Answer()
    chosen = [figure for figure in chosen if figure.corrections == chosen[-1].corrections]
    if quantity.changes:
        chosen = [figure for figure in chosen if "future" not in figure.roles] or chosen
    chosen = _without_parts([figure for figure in chosen if not _is_rounding(figure, chosen)] or chosen)
    is_unique = not question.subjects and chosen[0].quantities[:1] == (question.quantities[0],)
    is_retraction = any(isinstance(act, Correct) and act.retracts for act in acts)
    is_explicit = bool(is_retraction or chosen[0].subjects & question.subjects or is_unique)
    return Answer(frozenset(figure.value for figure in chosen), is_explicit)


def _candidates(figures: list[Tell], quantities: Sequence[str], awaited: bool, is_count: bool) -> list[Tell]:
    """The figures that the best evidence ties to the quantity, and any that stand bare beside them."""
    wanted = frozenset(quantities)
    unlabelled = [figure for figure in figures if not figure.quantities]
    named = [figure for figure in figures if wanted.intersection(figure.quantities[:1])]
    named = [figure for figure in named if figure.quantities[0] == quantities[0]] or named
    implied = [f for f in unlabelled if wanted.intersection(f.inherited) or (awaited and not f.inherited)]
    totals = [f for f in unlabelled if "total" in f.roles and (awaited or f in implied) and not (is_count and named)]
    loosely_named = [figure for figure in figures if wanted.intersection(figure.quantities)]
    present = [figure for figure in figures if awaited and "present" in figure.roles]
    chosen = named + totals or present or loosely_named or implied or (unlabelled if awaited else [])
    groups = {figure.group for figure in chosen}
    return [f for f in figures if f.group in groups or (chosen and not f.quantities and "bare" in f.roles)]


def _without_parts(figures: list[Tell]) -> list[Tell]:
    """A breakdown's parts are no rivals of its whole."""
    if len({figure.value for figure in figures}) == 1:
        return figures
    groups = [figure.group for figure in figures]
    if len(set(groups)) < len(groups):  # "$20 or $30" is no breakdown, whatever stands around it
        return figures
    figures = [figure for figure in figures if "part" not in figure.roles] or figures
    totals = [figure for figure in figures if "total" in figure.roles]
    parts = [figure for figure in figures if figure.things and "total" not in figure.roles]
    wholes = [figure for figure in figures if not figure.things or "total" in figure.roles]
    if wholes and len({part.things for part in parts}) == len(parts) and (len(parts) > 1 or totals):
        figures = wholes
    others = [figure.value for figure in figures if "total" not in figure.roles]
    return totals if totals and len(others) > 1 and abs(sum(others) - totals[0].value) < 0.005 else figures


def _is_rounding(figure: Tell, figures: list[Tell]) -> bool:
    is_rough = figure.value.is_integer() and "rough" in figure.roles
    return is_rough and any(0 < abs(other.value - figure.value) < 1 for other in figures)


def _is_elsewhere(figure: Tell, question: Question, vocabulary: Vocabulary) -> bool:
    """Whether it is about other things than the question's. An id of a kind that the question lacks tells nothing."""
    if not question.subjects or figure.subjects & question.subjects:
        return False
    kinds = {vocabulary.kind_of(subject) for subject in question.subjects}
    return any(vocabulary.kind_of(subject) in kinds for subject in figure.subjects - vocabulary.general_names)
