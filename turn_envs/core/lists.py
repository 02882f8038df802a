"""Things listed and counted in English."""

from collections.abc import Sequence


def listed(phrases: Sequence[str]) -> str:
    """As in "a, b and c"."""
    return f"{', '.join(phrases[:-1])} and {phrases[-1]}" if len(phrases) > 1 else "".join(phrases)


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count} {one if count == 1 else many or one + 's'}"
