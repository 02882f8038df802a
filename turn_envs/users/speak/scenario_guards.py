"""The guards on a line that plays a scenario in free text. They let through whatever follows from the scenario."""

import json
import re
from collections.abc import Sequence
from itertools import accumulate, combinations_with_replacement

from msgspec import Struct

from turn_envs.core.words import as_heard
from turn_envs.llm.client import decode, record_of, write
from turn_envs.llm.spec import ModelSpec
from turn_envs.users.listen.text import sentences
from turn_envs.users.speak.chat import FAULTS, PROMPTS
from turn_envs.users.speak.guards import fault_in_form, figures_in, ids_in, unknown_names

_QUOTATION = re.compile(r"""(?<!\w)["“'‘](.{3,400}?)["”'’](?!\w)""", re.DOTALL)
_OWN_NAME = re.compile(r"(?:I'm|I’m|I am|[Nn]ame is|[Nn]ame's|[Tt]his is) ([A-Z]\w+) ([A-Z]\w+)")
_COPIED = 7  # words of the scenario in a row
_MAX_COUNT = 31  # a count, a day or an hour may be worked out from words alone
_MAX_FIGURES = 40  # the latest, that a figure may be worked out from
_TOKENS = 200


class _Verdict(Struct):
    unsupported: list[str]


def fault_in_playing(line: str, scenario: str, dialogue: Sequence[str], reader: ModelSpec | None) -> str:
    """`dialogue` ends with what the line answers."""
    to_be_said = " ".join(_QUOTATION.findall(scenario))
    if fault := fault_in_form(line, dialogue[-1], to_be_said):
        return fault
    if _copies(line, _QUOTATION.sub("...", scenario)):
        return FAULTS["leak"]
    given = "\n".join([scenario, *dialogue])
    invented = [each for each in ids_in(line) if each not in given.lower()]
    invented += [name for pair in _OWN_NAME.findall(line) for name in pair if name.lower() not in given.lower()]
    figures, names = _not_worked_out(line, given), unknown_names(line, given)
    if not invented and (figures or names):
        # Only a model can tell that ATL is Atlanta. Without one, a name is let through and a figure is not.
        unsupported = _unsupported(reader, [*figures, *names], line, scenario, dialogue) if reader else None
        invented = figures if unsupported is None else unsupported
    return FAULTS["invented"].format(what=invented[0]) if invented else ""


def _copies(line: str, scenario: str) -> bool:
    """A scenario is written to the user, so a sentence of it that starts with "you" was copied and not played."""
    heard = f" {as_heard(line)} "
    starts = (as_heard(sentence.text).split()[:_COPIED] for sentence in sentences(scenario))
    return any(len(start) > 3 and start[0] in ("you", "your") and f" {' '.join(start)} " in heard for start in starts)


def _not_worked_out(line: str, given: str) -> list[str]:
    """The line's figures that are neither given, nor one step of arithmetic away from those that are."""
    told = figures_in(given, with_counts=True)
    new = [each for each in figures_in(line) if each not in told and each[0].isdigit() and len(each) < 15]
    new = [each for each in new if not each.isdigit() or int(each) > _MAX_COUNT or f"${each}" in line]
    known = [float(each) for each in told if each[0].isdigit() and len(each) < 15][-_MAX_FIGURES:] if new else []
    results = [total for start in range(len(known)) for total in accumulate(known[start:])]
    for one, two in combinations_with_replacement(known, 2):
        results += [one + two, abs(one - two), one * two, one * two / 100, one / (two or 1), two / (one or 1), one / 2]
    return [each for each in new if not any(abs(float(each) - result) < 0.005 for result in results)]


def _unsupported(
    reader: ModelSpec, doubts: list[str], line: str, scenario: str, dialogue: Sequence[str]
) -> list[str] | None:
    """Those of the doubtful words that don't follow from what the user knows. None if the reply can't be used."""
    given = {"situation": scenario, "dialogue": dialogue[-6:], "message": line, "doubtful": doubts}
    messages = [
        {"role": "system", "content": PROMPTS["scenario"]["check"]},
        {"role": "user", "content": json.dumps(given, ensure_ascii=False)},
    ]
    schema = record_of(unsupported={"type": "array", "items": {"type": "string", "enum": doubts}, "maxItems": 9})
    verdict = decode(write(reader, "user", messages, _TOKENS, schema), _Verdict)
    return [each for each in doubts if each in verdict.unsupported] if verdict else None
