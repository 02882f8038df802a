"""Cutting an agent's message into plain sentences, whatever markup it came in."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import Struct

_MAX_SENTENCE_LENGTH = 600
_PLAIN = str.maketrans(
    {
        "’": "'",
        "‘": "'",
        "“": '"',
        "”": '"',
        "‑": "-",
        "–": "-",
        "−": "-",
        "—": " - ",
        "→": " to ",
        "\xa0": " ",
        "\u202f": " ",
    }
)
_MARKUP = re.compile(r"\*\*|__|`|^#+ |^> ", re.MULTILINE)
_BULLET = re.compile(r"\s*(?:[-*•|✅✔✓]|\(?(?:\d{1,2}|[a-f])[.)](?=\s))\s*")
_SENTENCE_END = re.compile(r"(?<=[.?!])(?<!e\.g\.)(?<!i\.e\.)(?<!\bno\.)(?<!\bapt\.)(?<!\bst\.)[\"')]*\s+(?!\(y)")
_WORD = re.compile(r"\d+(?:\.\d+)?|[a-z][a-z0-9_]*", re.ASCII)


class Sentence(Struct, frozen=True, gc=False):
    text: str  # in lower case
    listed: bool  # it stands in a list
    leads: bool  # it introduces what follows


def any_of(patterns: Iterable[str], *, signs: bool = False) -> re.Pattern[str]:
    """A pattern for any of these, from the start of a word or, with `signs`, of a sign. Words alone are faster."""
    start = r"(?<!\w)" if signs else r"\b(?=\w)"
    return re.compile(rf"{start}(?:{'|'.join(patterns) or '(?!)'})", re.ASCII)


def any_in_words(patterns: Iterable[str]) -> re.Pattern[str]:
    """The same for bare words with a space before each, which is faster still. A match starts with that space."""
    return re.compile(f" (?:{'|'.join(patterns) or '(?!)'})", re.ASCII)


def words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def as_heard(text: str) -> str:
    """A phrase or an id as it stands in a clause: "#W123" is "w123"."""
    return " ".join(words(text))


def sentences(message: str) -> list[Sentence]:
    if message.lstrip().startswith(("{", "```")):
        message = _unwrapped(message)
    message = _MARKUP.sub("", message.lower() if message.isascii() else message.translate(_PLAIN).lower())
    found = []
    under_lead = False
    for line in message.replace("\\n", "\n").replace(" • ", "\n• ").replace("->", " to ").splitlines():
        bullet = _BULLET.match(line)
        line = line[bullet.end() if bullet else 0 :].strip()
        for text in _SENTENCE_END.split(line) if line else ():
            listed = bullet is not None or (under_lead and len(line) < 60 and not line.endswith((".", "?")))
            for start in range(0, len(text), _MAX_SENTENCE_LENGTH):
                found.append(Sentence(text[start : start + _MAX_SENTENCE_LENGTH], listed, text.endswith(":")))
            under_lead = listed or text.endswith(":")
    return found


def _unwrapped(message: str) -> str:
    """Some models answer in JSON. Its strings are the speech; its keys label what is not a sentence."""
    try:
        return "\n".join(_lines(json.loads(message.strip().strip("`").removeprefix("json"), strict=False), "", ""))
    except (ValueError, RecursionError):
        return message


def _lines(value: Any, key: str, bullet: str) -> Iterator[str]:
    label = key.replace("_", " ")
    if isinstance(value, dict | list):
        if label:
            yield f"{bullet}{label}:"
        for inner_key, inner in value.items() if isinstance(value, dict) else (("", each) for each in value):
            yield from _lines(inner, inner_key, "- " if label else bullet)
    elif not label or str(value).count(" ") > 5 or str(value).endswith("?"):
        yield f"{bullet}{value}"
    else:
        yield f"- {label}: {value}"
