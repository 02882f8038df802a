"""Results as the agent sees them."""

import json
import re
from collections.abc import Sequence
from typing import Any

from turn_envs.core.files import table_beside
from turn_envs.core.lists import counted
from turn_envs.tasks.sql.engines.base import Outcome

TEXT: dict[str, Any] = table_beside(__package__, "text.toml")
MAX_ROWS = 100
_MAX_CELL, _MAX_TABLE = 200, 8_000  # characters
_PLAIN = re.compile(r"""(?!(?:NULL|[-+]?[\d.]+)\Z)[^\s"|\x00-\x1f][^|\x00-\x1f]*+(?<!\s)""")


def shown(outcomes: Sequence[Outcome]) -> str:
    """An error comes first, whatever went before it."""
    *earlier, last = outcomes
    if last.error:
        return TEXT["later_error"].format(error=last.error, place=len(outcomes)) if earlier else last.error
    return "\n\n".join([_one(outcome) for outcome in outcomes])


def _one(outcome: Outcome) -> str:
    if not outcome.columns:
        return "Done." if outcome.changed < 0 else f"Done: {counted(outcome.changed, 'row')} changed."
    lines, room = [" | ".join(outcome.columns)], _MAX_TABLE
    for row in outcome.rows:
        if room < 0:
            break
        lines.append(" | ".join(map(cell, row)))
        room -= len(lines[-1]) + 1
    count = counted(len(lines) - 1, "row")
    is_cut = outcome.is_cut or len(lines) <= len(outcome.rows)
    return "\n".join([*lines, f"(Cut after {count}: there are more.)" if is_cut else f"({count})"])


def cell(value: object) -> str:
    """Text is quoted only where it could be taken for something else."""
    if isinstance(value, str):
        if len(value) > _MAX_CELL:
            return f"{cell(value[:_MAX_CELL])}... ({len(value):,} characters)"
        return value if _PLAIN.fullmatch(value) else json.dumps(value, ensure_ascii=False)
    if isinstance(value, bytes):
        return f"(a blob of {counted(len(value), 'byte')})"
    return "NULL" if value is None else str(value)
