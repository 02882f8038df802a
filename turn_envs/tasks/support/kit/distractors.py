"""Plausible tools that no task needs. They change nothing."""

from functools import cache, partial
from itertools import zip_longest

from turn_envs.core.files import table_beside
from turn_envs.core.tools import Tool, Toolbox


@cache
def distractors(count: int, package: str | None, taken: frozenset[str]) -> Toolbox:
    """A domain's own, from its package, in turn with those that fit any domain."""
    own = table_beside(package, "distractors.toml").items() if package else ()
    pairs = zip_longest(own, table_beside(__package__, "distractors.toml").items())
    entries = [entry for pair in pairs for entry in pair if entry and entry[0] not in taken]
    if count > len(entries):
        raise ValueError(f"The option distractors can't be {count}. This task has {len(entries)}.")
    return Toolbox((name, _tool(name, *entry)) for name, entry in entries[:count])


def _tool(name: str, description: str, notes: dict[str, str], answer: str) -> Tool:
    bare = Tool(name, partial(_answer, answer), description, {}, {}, False, False, frozenset())
    return bare.taking(dict.fromkeys(notes, str), notes, list(notes))


def _answer(answer: str, _: object, /, **arguments: str) -> str:
    return answer
