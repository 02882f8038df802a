"""What one player knows of a negotiation: the public terms, and its own values. Each scenario has its kind of side."""

from collections.abc import Iterable, Sequence
from functools import lru_cache, reduce
from operator import getitem
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from turn_envs.core.files import table_beside

TEXT = table_beside(__package__, "text.toml")

_FEW = 8

Deal = tuple[int, ...]  # a number for each issue, which is the same from both sides
Floats = NDArray[np.float64]
Parameter = tuple[str, tuple[str, ...], str]  # of `offer`: a name, its choices or none for a number, and a description


class Efficiency(Struct, frozen=True, gc=False):
    is_pareto_optimal: bool
    pareto: float
    nash: float


class Side(Struct, frozen=True, gc=False):
    player: int
    best: int  # the most points that it can get

    @property
    def role(self) -> str:
        return ("first", "second")[self.player]

    @property
    def fallback(self) -> float:
        """The utility of no deal."""
        return 0.0

    def briefing(self) -> str:
        raise NotImplementedError

    def parameters(self) -> tuple[Parameter, ...]:
        raise NotImplementedError

    def read(self, arguments: dict[str, Any]) -> Deal:
        """The deal that this side means by an offer's arguments, or `ToolError`."""
        raise NotImplementedError

    def spell(self, deal: Deal) -> dict[str, Any]:
        raise NotImplementedError

    def describe(self, deal: Deal) -> str:
        """Its terms and what they are worth, addressed to this side."""
        raise NotImplementedError

    def topics(self) -> Sequence[str]:
        """The issues' names."""
        raise NotImplementedError

    def choices(self) -> Sequence[range]:
        """For each issue, the numbers that bots choose among."""
        raise NotImplementedError

    def table(self) -> Sequence[Sequence[int]]:
        """This side's points for each choice of each issue, a tuple for each."""
        raise NotImplementedError

    def guesses(self) -> Sequence[Floats]:
        """Tables that the other side might have, with its best deal at 1: for each issue, guesses by choices."""
        raise NotImplementedError

    def points(self, deal: Deal) -> int:
        return sum(map(getitem, self.table(), deal))

    def utility(self, deal: Deal) -> float:
        return self.points(deal) / self.best

    def can_agree(self, other: Any) -> bool:
        """Whether the scenario is one in which a deal is the right outcome."""
        return True

    def efficiency(self, other: Any, deal: Deal | None) -> Efficiency:
        if deal is None:
            return Efficiency(False, 0.0, 0.0)
        mine, yours = self.points(deal), other.points(deal)
        our_scale, their_scale = other.best, self.best  # whole numbers, so that equal sums compare equal
        reached = possible = mine * our_scale + yours * their_scale
        product = 0
        for ours, theirs in _frontier(self.table(), other.table()):
            if ours * theirs > product:
                product = ours * theirs
            if ours >= mine and theirs >= yours:
                possible = max(possible, ours * our_scale + theirs * their_scale)
        return Efficiency(reached == possible, reached / possible, mine * yours / product if product else 1.0)


def _frontier(first: Sequence[Sequence[int]], second: Sequence[Sequence[int]]) -> list[tuple[int, int]]:
    """The points of the deals that no other betters, among a few that one does. Built issue by issue."""
    sums = [(0, 0)]
    for ours, theirs in zip(first, second, strict=True):
        if len(sums) > _FEW:
            sums = _unbettered(sums)
        choices = _worth_trying(ours, theirs)
        sums = [(mine + more, yours + extra) for more, extra in choices for mine, yours in sums]
    return sums


@lru_cache(maxsize=16384)
def _worth_trying(ours: Sequence[int], theirs: Sequence[int]) -> list[tuple[int, int]]:
    return _unbettered(zip(ours, theirs, strict=True))


def _unbettered(pairs: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    kept, most = [], -1
    for pair in sorted(pairs, reverse=True):
        if pair[1] > most:
            kept.append(pair)
            most = pair[1]
    return kept


@lru_cache(maxsize=256)
def around(scenario: str, gap: str, total: int, **fields: str) -> list[str]:
    """The briefing's text before and after the gap. Formatting it anew would cost as much as a turn."""
    return [part.format(total=total, **fields) for part in TEXT[scenario]["briefing"].split(gap)]


def of_every_deal(table: Sequence[Any]) -> NDArray[Any]:
    """The sums, flat, with the last issue's choice changing fastest."""
    return np.ravel(reduce(np.add.outer, table))
