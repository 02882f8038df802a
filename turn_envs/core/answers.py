"""Typed answers: any usual spelling of the right value passes, and a list of candidates does not."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Literal, NamedTuple

from turn_envs.core.numbers import NUMBER, in_digits

MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_MONTH = "|".join(f"{name[:3].lower()}(?:{name[3:].lower()})?" for name in MONTHS) + "|sept"
_DAY = r"(\d\d?)(?:st|nd|rd|th)?"
_MAX_LENGTH = 300
_HEDGE = r"(?:\b(?:not|but|except|more than|less than|fewer than|at least|at most|maybe|minus)|n't) +|(?<!\w)-"


def plain(text: str) -> str:
    """Case, spacing and punctuation don't count."""
    return " ".join(re.sub(r'[.,!?:"“”]', " ", text.casefold().replace("'", "").replace("’", "")).split())


class Answer(NamedTuple):
    kind: Literal["number", "date", "phone", "name", "exact"]
    value: str  # a date as YYYY-MM-DD
    rivals: Sequence[str] = ()  # other names, none of which may be given with it
    beside: Sequence[str] = ()  # figures of the question, which an answer may repeat

    def is_given_by(self, text: str) -> bool:
        text = text.lower()
        if len(text) > _MAX_LENGTH or self._is_hedged(text):
            return False
        if self.kind == "exact":
            tokens = set(re.findall(r"\w+(?:[.-]\w+)*", text))
            return {each for each in (self.value, *self.rivals) if each.lower() in tokens} == {self.value}
        if self.kind == "name":
            said, own = set(plain(text).split()), set(plain(self.value).split())
            others = {word for name in self.rivals if name != self.value for word in plain(name).split()}
            return bool(said & (own - others)) and not said & (others - own)
        read = _READERS[self.kind]
        return read(text) - (read(" ".join(self.beside)) - read(self.value)) == read(self.value)

    def _is_hedged(self, text: str) -> bool:
        """Only just before the value, since an answer may repeat the question's own "at most"."""
        after = [text[found.end() :] for found in re.finditer(_HEDGE, text)]
        if self.kind in ("name", "exact"):
            return any(word in plain(self.value).split() for each in after for word in plain(each).split()[:1])
        read = _READERS[self.kind]
        starts = [" ".join(each.split()[: 1 if self.kind == "number" else 2]) for each in after]
        return read(self.value) != read(" ".join(self.beside)) and read(self.value) in map(read, starts)


def _numbers(text: str) -> set[object]:
    text = re.sub(r"\bno (?:problem|worries|trouble|doubt)\b", "", text)
    text = re.sub(r"\b(?:no one|nobody|none|nothing|no)\b(?![,.]? *\$?\d| more| less| fewer)", "0", text)
    text = in_digits(re.sub(r"\b(?:that|this|the|each) one\b", "", text))
    return {Decimal(each.replace(",", "")) for each in re.findall(NUMBER, text)}


def _dates(text: str) -> set[object]:
    """Months and days. A year other than 2025, in which all tasks are set, makes it wrong."""

    def month(name: str) -> int:
        return [each[:3].lower() for each in MONTHS].index(name[:3]) + 1

    found: set[object] = {(int(m), int(d)) for m, d in re.findall(r"\b\d{4}[-/](\d\d?)[-/](\d\d?)\b", text)}
    found |= {(int(m), int(d)) for m, d in re.findall(r"(?<![\d/-])(\d\d?)/(\d\d?)\b", text)}
    found |= {(month(m), int(d)) for m, d in re.findall(rf"\b({_MONTH})\.? (?:the )?{_DAY}\b", text)}
    found |= {(month(m), int(d)) for d, m in re.findall(rf"\b{_DAY} (?:of )?({_MONTH})\b", text)}
    found |= {
        (0, int(d))
        for d in re.findall(rf"\d(?:st|nd|rd|th)?,? (?:or|and|to) (?:the )?{_DAY}\b(?! (?:of )?(?:{_MONTH}))", text)
    }
    return found | (set(re.findall(r"\b\d{4}\b", text)) - {"2025"})


def _phones(text: str) -> set[object]:
    return {re.sub(r"\D", "", each)[-10:] for each in re.findall(r"\d[\d ().-]{5,16}\d", text)}


_READERS: dict[str, Callable[[str], set[object]]] = {"number": _numbers, "date": _dates, "phone": _phones}
