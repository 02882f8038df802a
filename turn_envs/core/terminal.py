"""Showing what a model wrote to a person, so that it stays text."""

import re

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """With control characters spelled out, so that they can't drive the terminal."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def labelled(speaker: str, text: str) -> str:
    """Later lines are indented, so none can pass for another speaker's."""
    return re.sub(r"\n(?=.)", "\n" + " " * 8, f"{speaker + ':':<8}{printable(text)}")
