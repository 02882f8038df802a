"""What one player knows of a negotiation: the public terms, and its own values. Each scenario has its kind of side."""

from collections.abc import Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from turn_envs.core.files import table_beside

TEXT = table_beside(__package__, "text.toml")

Deal = tuple[int, ...]  # a number for each issue, which is the same from both sides
Floats = NDArray[np.float64]
Parameter = tuple[str, Any, str]  # of the tool `offer`: a name, a type and a description


class Efficiency(NamedTuple):
    is_pareto_optimal: bool
    pareto: float
    nash: float


class Side(Struct, frozen=True):
    player: int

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
        """This side's points for each choice of each issue."""
        raise NotImplementedError

    def guesses(self) -> Sequence[Floats]:
        """Tables that the other side might have, with its best deal at 1: for each issue, guesses by choices."""
        raise NotImplementedError

    def points(self, deal: Deal) -> int:
        return sum([row[choice] for row, choice in zip(self.table(), deal, strict=True)])

    def best(self) -> int:
        return sum(map(max, self.table()))

    def utility(self, deal: Deal) -> float:
        return self.points(deal) / self.best()

    def can_agree(self, other: Any) -> bool:
        """Whether the scenario is one in which a deal is the right outcome."""
        return True

    def efficiency(self, other: Any, deal: Deal | None) -> Efficiency:
        if deal is None:
            return Efficiency(False, 0.0, 0.0)
        ours, theirs = of_every_deal(self.table()), of_every_deal(other.table())
        mine, yours = self.points(deal), other.points(deal)
        our_scale, their_scale = other.best(), self.best()  # whole numbers, so that equal sums compare equal
        reached = mine * our_scale + yours * their_scale
        possible = int((ours * our_scale + theirs * their_scale)[(ours >= mine) & (theirs >= yours)].max())
        product = int((ours * theirs).max())
        return Efficiency(reached == possible, reached / possible, mine * yours / product if product else 1.0)


def of_every_deal(table: Sequence[Any]) -> NDArray[Any]:
    """The sums, flat, with the last issue's choice changing fastest."""
    return np.ravel(reduce(np.add.outer, table))
