"""Words and ids in the one form in which they are compared."""

import re

_WORD = re.compile(r"\d+(?:\.\d+)?|[a-z][a-z0-9_]*", re.ASCII)


def words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def as_heard(text: str) -> str:
    """A phrase or an id as it stands in an act: "#W123" is "w123"."""
    return " ".join(words(text))


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, this leaves the case of the other letters alone."""
    return text[0].upper() + text[1:]
