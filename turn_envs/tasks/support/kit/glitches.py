"""Calls that fail for a moment, under `tool_failures`."""

from collections.abc import Mapping
from typing import NamedTuple

from turn_envs.core.files import table_beside
from turn_envs.core.streams import pick_by_key

TEXT: dict[str, str] = table_beside(__package__, "glitches.toml")
_MOST_IN_A_ROW = 3


class Glitch(NamedTuple):
    message: str  # with a reference of its own, by which the ledger knows it
    is_timeout: bool  # the agent can't tell whether the write was made
    lands: bool


Log = Mapping[str, Glitch]  # by the result that the agent saw


class Weather(NamedTuple):
    """Which calls fail depends on the seed and on their number, so the rollouts of a group meet the same luck."""

    seed: str
    rate: float
    calls: int = 0
    in_a_row: int = 0

    def next(self, writes: bool) -> tuple["Weather", Glitch | None]:
        roll, kind = divmod(pick_by_key(range(3_000_000), f"{self.seed}/{self.calls}"), 3)
        if roll >= self.rate * 1_000_000 or self.in_a_row == _MOST_IN_A_ROW:
            return self._replace(calls=self.calls + 1, in_a_row=0), None
        is_timeout = writes and kind > 0
        message = TEXT["timeout" if is_timeout else "unavailable"].format(reference=1001 + self.calls)
        glitch = Glitch(message, is_timeout, is_timeout and kind == 2)
        return self._replace(calls=self.calls + 1, in_a_row=self.in_a_row + 1), glitch
