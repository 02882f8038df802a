"""Haggling over a price, where the buyer's limit may lie below the seller's."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from turn_envs.core.errors import ToolError
from turn_envs.core.streams import Split, Stream, held_out, wordings_for
from turn_envs.tasks.negotiation.side import TEXT, Deal, Efficiency, Floats, Parameter, Side

NO_DEAL = 0.2  # above 0, so that a deal past one's limit is worse than none
_STEPS = 40  # of the price range, for the bots' offers
# Where in the range the seller's and the buyer's limits lie, in steps.
_LIMITS = {"easy": ((4, 22), (18, 36)), "medium": ((4, 28), (12, 36)), "hard": ((6, 32), (10, 34))}


class Trader(Side, frozen=True):
    """A deal is the price, and points are the dollars by which it beats this side's limit."""

    thing: str
    low: int
    high: int
    is_buyer: bool
    limit: int

    @property
    def role(self) -> str:
        return "buyer" if self.is_buyer else "seller"

    @property
    def fallback(self) -> float:
        return NO_DEAL

    def briefing(self) -> str:
        text = f"{TEXT['price'][self.role]}\n\n{TEXT['price']['utility']}"
        ideal = self.low if self.is_buyer else self.high
        return text.format(
            thing=self.thing, low=self.low, high=self.high, limit=self.limit, ideal=ideal, no_deal=NO_DEAL
        )

    def parameters(self) -> tuple[Parameter, ...]:
        return (("price", (), TEXT["price"]["parameter"]),)

    def read(self, arguments: dict[str, Any]) -> Deal:
        if not self.low <= arguments["price"] <= self.high:
            raise ToolError(f"The price must be from ${self.low:,} to ${self.high:,}.")
        return (arguments["price"],)

    def spell(self, deal: Deal) -> dict[str, Any]:
        return {"price": deal[0]}

    def describe(self, deal: Deal) -> str:
        margin = self.points(deal)
        how = f"${abs(margin):,} {'better' if margin > 0 else 'worse'} than" if margin else "exactly"
        return f"a price of ${deal[0]:,}. That is {how} your limit."

    def topics(self) -> Sequence[str]:
        return ["price"]

    def choices(self) -> Sequence[range]:
        return [range(self.low, self.high + 1, (self.high - self.low) // _STEPS)]

    def table(self) -> Sequence[Sequence[int]]:
        return [tuple(self.points((price,)) for price in self.choices()[0])]

    def guesses(self) -> Sequence[Floats]:
        steps, limits = np.arange(_STEPS + 1), np.arange(4, 33)[:, None]  # both counted from the other's worst price
        gains = (steps - limits) / (_STEPS - limits)
        return [gains if self.is_buyer else gains[:, ::-1]]

    def points(self, deal: Deal) -> int:
        return self.limit - deal[0] if self.is_buyer else deal[0] - self.limit

    def utility(self, deal: Deal) -> float:
        return max(NO_DEAL + (1 - NO_DEAL) * self.points(deal) / self.best, 0.0)

    def can_agree(self, other: "Trader") -> bool:
        return self.points((other.limit,)) > 0

    def efficiency(self, other: "Trader", deal: Deal | None) -> Efficiency:
        """It is efficient for the thing to change hands exactly when the buyer values it more."""
        if (deal is not None) != self.can_agree(other):
            return Efficiency(False, 0.0, 0.0)
        if deal is None:
            return Efficiency(True, 1.0, 1.0)
        half = abs(self.limit - other.limit) / 2
        return Efficiency(
            True, 1.0, max(self.points(deal) * other.points(deal), 0) / (math.floor(half) * math.ceil(half))
        )


def generate(rng: Stream, difficulty: str, split: Split) -> tuple[Side, Side]:
    """The limits are at least two of the bots' steps apart, so that it is never a close call whether a deal exists."""
    while True:
        thing, step = rng.pick(wordings_for(split, TEXT["price"]["things"]))
        low = step * 5 * rng.integer(6, 16)
        floor, ceiling = (low + rng.integer(first * step, last * step) for first, last in _LIMITS[difficulty])
        if abs(ceiling - floor) >= 2 * step and held_out(f"{low} {floor} {ceiling}") == (split == "test"):
            break
    buyer = rng.integer(0, 1)
    sides, high = [], low + _STEPS * step
    for player in (0, 1):
        best, limit = (ceiling - low, ceiling) if player == buyer else (high - floor, floor)
        sides.append(Trader(player, best, thing, low, high, player == buyer, limit))
    return sides[0], sides[1]
