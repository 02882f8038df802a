"""Counting tokens, by whose they are."""

import contextlib
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Literal, get_args

Role = Literal["agent", "user", "judge", "opponent"]
Tokens = dict[str, int]

_TOKENS: ContextVar[Tokens | None] = ContextVar("tokens", default=None)


def no_tokens() -> Tokens:
    return {f"{role}_{side}": 0 for role in get_args(Role) for side in ("input", "output")}


@contextlib.contextmanager
def counting() -> Iterator[Tokens]:
    """The tokens that servers report for this thread's requests."""
    tokens = no_tokens()
    previous = _TOKENS.set(tokens)
    try:
        yield tokens
    finally:
        _TOKENS.reset(previous)


def count(role: Role, read: int, written: int) -> None:
    if (tokens := _TOKENS.get()) is not None:
        tokens[f"{role}_input"] += read
        tokens[f"{role}_output"] += written
