"""Telling the levels of a collection from the text around them, and finding their titles."""

import re
from collections.abc import Callable, Iterator
from itertools import groupby, takewhile
from typing import NamedTuple

_NOTES = re.compile(r"^comment:[^\n]*\n(?:(?!comment:)[^\n]*\n)*?comment[-_ ]end:?", re.IGNORECASE | re.MULTILINE)
_LOOKS_LIKE_A_ROW = re.compile(r"[-_.$@+*\d\s(]*#")
_SOUND_ROW = re.compile(r"(?:\d*[-_#.$*@+pPbB(]|[ \xa0|)])+")
_REMARK = re.compile(r"\s*#+(?: +\w.*|\d+|[A-Za-z]{3}.*)|\s*\*+ .*\w.*")
_NUMBER = re.compile(r"[;#\s]*((?:level |no\.? )?\d+)[#\s]*", re.IGNORECASE)
_TITLE = re.compile(r"[;\s]*title:\s*(.+)", re.IGNORECASE)
_PLAIN = re.compile(r"[;#\s]*([^:]+)")


class Entry(NamedTuple):
    id: str
    line: int  # of its first row
    rows: list[str]


def entries(text: str) -> list[Entry]:
    """Whatever looks like a level is one, so that a faulty level gets an error and is never passed over."""
    text = re.sub(r"\r*\n|\r", "\n", text.replace("\ufeff", "").replace("\x1a", ""))
    lines = _NOTES.sub(lambda notes: "\n" * notes[0].count("\n"), text).split("\n")
    lines = [line.partition(";")[0].rstrip() or line.strip() for line in lines]
    spans = list(_spans(lines))
    edges = [0, *(edge for span in spans for edge in span), len(lines)]
    between = [lines[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    ids = _ids(between) if spans else []
    return [Entry(id, start + 1, lines[start:end]) for id, (start, end) in zip(ids, spans, strict=True)]


def _spans(lines: list[str]) -> Iterator[tuple[int, int]]:
    def kind(index: int) -> object:
        """Rows in a run belong together, but a level on one line stands alone."""
        if not _LOOKS_LIKE_A_ROW.match(lines[index]):
            return None
        return index if lines[index].count("|") > 1 else "row"

    def is_remark(index: int) -> bool:
        return not _SOUND_ROW.fullmatch(lines[index]) and bool(_REMARK.fullmatch(lines[index]))

    for found, group in groupby(range(len(lines)), kind):
        run = list(group)
        start, end = run[0], run[-1] + 1
        while start < end and is_remark(start):
            start += 1
        while start < end and is_remark(end - 1):
            end -= 1
        rows = [lines[index] for index in range(start, end) if not is_remark(index)]
        is_banner = len(rows) < 3 and not re.search("[$@+pPb]", "".join(rows))
        if found is not None and not is_banner:
            yield start, end


def _ids(between: list[list[str]]) -> list[str]:
    """The titles by the first convention that gives each level one of its own, or else the numbers from 1."""
    before, after = between[:-1], between[1:]
    below = [list(takewhile(bool, lines)) for lines in after]
    above = [list(takewhile(bool, reversed(lines))) for lines in before]
    is_titled_below = any(below[-1])  # if the last level has text under it, a line between two may be the upper one's
    conventions: list[tuple[re.Pattern[str], list[list[str]]]] = [(_TITLE, below), (_TITLE, above), (_NUMBER, below)]
    if not any(map(_NUMBER.fullmatch, after[-1])):
        conventions += [(_NUMBER, [lines[::-1] for lines in before])]
    if not is_titled_below:
        conventions += [(_PLAIN, [lines * (len(lines) == 1) for lines in above])]
    for pattern, texts in conventions:
        titles = [_first(pattern.fullmatch, lines) for lines in texts]
        if len(set(titles) - {""}) == len(titles):
            return titles
    return [str(number) for number in range(1, len(between))]


def _first(match: Callable[[str], re.Match[str] | None], lines: list[str]) -> str:
    return next((found[1].strip() for found in map(match, lines) if found), "")
