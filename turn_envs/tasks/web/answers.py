"""Typed answers: any usual spelling of the right value passes, and a list of candidates does not."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Literal, NamedTuple

from turn_envs.core.numbers import NUMBER, in_digits
from turn_envs.tasks.web.effects import plain

MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_MONTH = "|".join(f"{name[:3].lower()}(?:{name[3:].lower()})?" for name in MONTHS)
_DAY = r"(\d\d?)(?:st|nd|rd|th)?"
_MAX_LENGTH = 300
_HEDGE = re.compile(r"\b(?:not|more than|less than|fewer than|at least|at most|maybe|minus)\b|n't|(?<![\w])-\$?\d")


class Answer(NamedTuple):
    kind: Literal["number", "date", "phone", "name"]
    value: str  # a date as YYYY-MM-DD
    rivals: Sequence[str] = ()  # other names, none of which may be given with it
    beside: Sequence[str] = ()  # figures of the question, which an answer may repeat

    def is_given_by(self, text: str) -> bool:
        text = text.lower()
        if len(text) > _MAX_LENGTH or _HEDGE.search(text):
            return False
        if self.kind == "name":
            named = {name for name in (self.value, *self.rivals) if f" {plain(name.split()[0])} " in f" {plain(text)} "}
            return named == {self.value}
        read = _READERS[self.kind]
        return read(text) - (read(" ".join(self.beside)) - read(self.value)) == read(self.value)


def _numbers(text: str) -> set[object]:
    text = in_digits(re.sub(r"\b(?:none|nothing|no)\b(?![,.]? *\$?\d)", "0", text))
    return {Decimal(each.replace(",", "")) for each in re.findall(NUMBER, text)}


def _dates(text: str) -> set[object]:
    """Months and days. Another year than the sites' makes it wrong."""

    def month(name: str) -> int:
        return [each[:3].lower() for each in MONTHS].index(name[:3]) + 1

    found: set[object] = {(int(m), int(d)) for m, d in re.findall(r"\b\d{4}[-/](\d\d?)[-/](\d\d?)\b", text)}
    found |= {(int(m), int(d)) for m, d in re.findall(r"(?<![\d/-])(\d\d?)/(\d\d?)\b", text)}
    found |= {(month(m), int(d)) for m, d in re.findall(rf"\b({_MONTH})\.? (?:the )?{_DAY}\b", text)}
    found |= {(month(m), int(d)) for d, m in re.findall(rf"\b{_DAY} (?:of )?({_MONTH})\b", text)}
    found |= {(0, int(d)) for d in re.findall(rf"\b(?:or|and|to) (?:the )?{_DAY}\b(?! (?:of )?(?:{_MONTH}))", text)}
    return found | (set(re.findall(r"\b\d{4}\b", text)) - {"2025"})


def _phones(text: str) -> set[object]:
    return {re.sub(r"\D", "", each)[-10:] for each in re.findall(r"\d[\d ().-]{5,16}\d", text)}


_READERS: dict[str, Callable[[str], set[object]]] = {"number": _numbers, "date": _dates, "phone": _phones}
