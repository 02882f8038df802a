"""Words and ids in the one form in which they are compared."""

import re
from collections.abc import Iterator, Mapping

_WORD = re.compile(r"\d+(?:\.\d+)?|[a-z][a-z0-9_]*", re.ASCII)


def words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def as_heard(text: str) -> str:
    """A phrase or an id as it stands in an act: "#W123" is "w123"."""
    return " ".join(words(text))


def ids_in(data: object) -> Iterator[str]:
    """Each string anywhere in a record or a call's arguments, as it would stand in an act."""
    if isinstance(data, str):
        yield as_heard(data)
    elif isinstance(data, Mapping | list | tuple):
        for each in data.values() if isinstance(data, Mapping) else data:
            yield from ids_in(each)


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, this leaves the case of the other letters alone."""
    return text[0].upper() + text[1:]
