"""Rules for what an act's words name: the things that it is done to, the values that it gives, and amounts of money."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from turn_envs.core.numbers import NUMBER, in_digits
from turn_envs.core.words import as_heard
from turn_envs.users.goal import Claim
from turn_envs.users.listen.lexicon import Lexicon
from turn_envs.users.listen.text import CUES, ENGLISH

_PAUSE = re.compile(r"[,;:.!?](?!\d)|[()\n—]| - ")
_STATEMENT = re.compile(r"\([^()]*\)|[^(;\n]+?(?:[.!?] |$|(?=[(;\n]))")
_MONEY = re.compile(
    rf"(?:\$|\busd) ?({NUMBER})|(?<![\d.,])({NUMBER}) ?(?:dollars?|usd|bucks|\$)"
    r"|(?<![\w.,])(\d+\.\d\d)(?!\w|\.\d| [gm]b| [ap]m)"
)
_RESPELLINGS = [(re.compile(pattern), plainly) for pattern, plainly in ENGLISH["respellings"]]
_GREATER_UNITS = {"days": (7, "weeks"), "mb": (1000, "gb")}
_IN_LESSER_UNITS = re.compile(r"(?<![\d.-])(\d{1,5}) ?(days|mb)\b")
_REACH = 50  # characters before a value, in which a word can deny it


def amounts_in(text: str) -> tuple[float, ...]:
    return tuple(float("".join(forms).replace(",", "")) for forms in _MONEY.findall(in_digits(text)))


def details_in(text: str, claims: Sequence[Claim]) -> tuple[frozenset[str], frozenset[str]]:
    """Of the values that the claims know, those that the text gives and those that it rules out."""
    if not claims:
        return frozenset(), frozenset()
    spellings = "\n".join(dict.fromkeys([text, _respelled(text)]))
    pieces = [f" {heard}" for piece in _PAUSE.split(spellings) if (heard := as_heard(piece))]
    heard, starts = "".join(pieces) + " ", [0, *accumulate(map(len, pieces))]
    given, denied = set(), set()
    shaped = (found.span() for claim in claims if claim.shape for found in claim.shape.finditer(heard))
    mentioned = (span for claim in claims for span in _outermost(_mentions(heard, claim)))
    for start, end in {*mentioned, *shaped}:
        before = heard[max(starts[bisect_right(starts, start) - 1], start - _REACH) : start].rstrip() + " "
        is_left_behind = CUES["starting_from"].search(before) and CUES["going_to"].search(heard, end, end + _REACH)
        if CUES["denying"].search(before):
            denied.add(heard[start:end].strip())
        elif not (is_left_behind or CUES["unavailable"].match(heard, end) or CUES["passing"].search(before)):
            given.add(heard[start:end].strip())
    return frozenset(given), frozenset(denied - given)


def _respelled(text: str) -> str:
    """With quantities and dates as claims have them: "a 4-week extension" and "Weeks: four" both hold "4 weeks"."""
    text = in_digits(text)
    for pattern, plainly in _RESPELLINGS:
        text = pattern.sub(plainly, text)
    return _IN_LESSER_UNITS.sub(_in_greater_units, text)


def _in_greater_units(found: re.Match[str]) -> str:
    size, unit = _GREATER_UNITS[found[2]]
    return f"{found[0]}, {int(found[1]) / size:g} {unit}"


def _mentions(heard: str, claim: Claim) -> Iterator[tuple[int, int]]:
    for phrase in (*claim.fits, *claim.rivals):
        start = -1
        while (start := heard.find(f" {phrase} ", start + 1)) >= 0:
            yield start, start + len(phrase) + 2


def _outermost(spans: Iterator[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """Leaves out the "economy" of "basic economy"."""
    reach = 0
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if end > reach:
            yield start, (reach := end)


def objects_in(text: str, lexicon: Lexicon) -> frozenset[str]:
    """The names that a change is made to: not the kettle in "return the lamp and keep the kettle"."""
    objects: frozenset[str] = frozenset()
    is_under_aside = False  # as the entries under "You keep:" are
    for statement in _STATEMENT.findall(text):
        aside = CUES["aside"].search(statement)
        if statement.rstrip().endswith(":"):
            is_under_aside = bool(aside or CUES["left_alone"].search(statement))
        elif is_under_aside:
            continue
        for piece in statement[: aside.start() if aside else None].split(","):
            if not CUES["left_alone"].search(piece):
                objects |= lexicon.things_in(piece)[0]
    return objects
