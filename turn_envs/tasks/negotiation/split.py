"""Dividing items with private values, as in Deal or No Deal."""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import combinations, product
from operator import add, itemgetter, mul, sub
from typing import Any

import numpy as np

from turn_envs.core.errors import ToolError
from turn_envs.core.lists import counted, listed
from turn_envs.core.streams import Split, Stream, held_out, wordings_for
from turn_envs.core.tools import to_json
from turn_envs.tasks.negotiation.side import TEXT, Deal, Floats, Parameter, Side, around

Kind = tuple[str, str]  # singular and plural

# The kinds of item, the fewest and the most items in all, and what they are worth to each player.
_SIZES = {"easy": (3, 3, 4, 10), "medium": (3, 5, 7, 10), "hard": (4, 8, 12, 20)}
_MOST_OF_A_KIND = 4
_PLURAL = itemgetter(1)


class Share(Side, frozen=True):
    """A deal is how many of each kind player_0 gets."""

    kinds: tuple[Kind, ...]
    counts: tuple[int, ...]
    values: tuple[int, ...]

    def briefing(self) -> str:
        items = "\n".join(map(_item_line, self.kinds, self.counts, self.values))
        return items.join(around("split", "{items}", total=self.best))

    def parameters(self) -> tuple[Parameter, ...]:
        return _parameters(self.kinds)

    def read(self, arguments: dict[str, Any]) -> Deal:
        deal = []
        for index, (_, many) in enumerate(self.kinds):
            kept, count = arguments[many], self.counts[index]
            if not 0 <= kept <= count:
                raise ToolError(f"{many} must be from 0 to {count}.")
            deal.append(count - kept if self.player else kept)
        return tuple(deal)

    def spell(self, deal: Deal) -> dict[str, Any]:
        return dict(zip(map(_PLURAL, self.kinds), self._own(deal), strict=True))

    def describe(self, deal: Deal) -> str:
        rest = tuple(map(sub, self.counts, deal))
        mine, theirs = (rest, deal) if self.player else (deal, rest)
        return (
            f"you get {_pile(self.kinds, mine)}; player_{1 - self.player} gets {_pile(self.kinds, theirs)}. "
            f"That is worth {sum(map(mul, mine, self.values))} of your {self.best} points."
        )

    def topics(self) -> Sequence[str]:
        return [one if count == 1 else many for (one, many), count in zip(self.kinds, self.counts, strict=True)]

    def choices(self) -> Sequence[range]:
        return _choices(self.counts)

    def table(self) -> Sequence[Sequence[int]]:
        return _table(self.player, self.counts, self.values)

    def points(self, deal: Deal) -> int:
        return sum(map(mul, self._own(deal), self.values))

    def guesses(self) -> Sequence[Floats]:
        values = np.array(_valuations(self.counts, self.best)) / self.best
        shares = _table(1 - self.player, self.counts, (1,) * len(self.counts))
        return [np.outer(column, share) for column, share in zip(values.T, shares, strict=True)]

    def _own(self, deal: Deal) -> Deal:
        return tuple(map(sub, self.counts, deal)) if self.player else deal


def sides_of(
    kinds: tuple[Kind, ...], counts: tuple[int, ...], first: tuple[int, ...], second: tuple[int, ...]
) -> tuple[Side, Side]:
    return (
        Share(0, sum(map(mul, counts, first)), kinds, counts, first),
        Share(1, sum(map(mul, counts, second)), kinds, counts, second),
    )


def generate(rng: Stream, difficulty: str, split: Split) -> tuple[Side, Side]:
    """Every kind is worth something to someone, and some kind to both, so that not both can get all they want."""
    size, fewest, most, total = _SIZES[difficulty]
    kinds = rng.pick(_kinds(size, split))
    while True:
        counts = rng.pick(_counts(size, fewest, most))
        first, second = rng.pick(valuations := _valuations(counts, total)), rng.pick(valuations)
        sums, products = tuple(map(add, first, second)), tuple(map(mul, first, second))
        if all(sums) and any(products):
            problem = sorted(zip(counts, sums, products, strict=True))  # the same with items or players swapped
            if held_out(to_json(problem)) == (split == "test"):
                return sides_of(kinds, counts, first, second)


@cache
def _kinds(size: int, split: Split) -> list[tuple[Kind, ...]]:
    themes = wordings_for(split, TEXT["split"]["themes"])
    return [kinds for theme in themes for kinds in combinations(map(_kind, theme), size)]


def _kind(entry: str) -> Kind:
    one, _, many = entry.partition("/")
    return one, many or f"{one}s"


@cache
def _counts(size: int, fewest: int, most: int) -> list[tuple[int, ...]]:
    every = product(range(1, _MOST_OF_A_KIND + 1), repeat=size)
    return [counts for counts in every if fewest <= sum(counts) <= most and min(counts) <= 2]


@lru_cache(maxsize=512)
def _valuations(counts: tuple[int, ...], total: int) -> list[tuple[int, ...]]:
    """Every way in which these items can be worth `total`."""
    *head, last = counts
    found = []
    for values in product(*(range(total // count + 1) for count in head)):
        rest = total - sum(map(mul, head, values))
        if rest >= 0 and rest % last == 0:
            found.append((*values, rest // last))
    return found


@lru_cache(maxsize=4096)
def _table(player: int, counts: tuple[int, ...], values: tuple[int, ...]) -> list[tuple[int, ...]]:
    rows = [tuple(value * taken for taken in range(count + 1)) for count, value in zip(counts, values, strict=True)]
    return [row[::-1] for row in rows] if player else rows


@cache
def _choices(counts: tuple[int, ...]) -> list[range]:
    return [range(count + 1) for count in counts]


@cache
def _parameters(kinds: tuple[Kind, ...]) -> tuple[Parameter, ...]:
    return tuple((many, (), TEXT["split"]["parameter"].format(many=many)) for _, many in kinds)


@lru_cache(maxsize=4096)
def _item_line(kind: Kind, count: int, value: int) -> str:
    worth = counted(value, "point") + " each" * (count > 1) if value else "nothing"
    return f"- {counted(count, *kind)}, worth {worth} to you"


@lru_cache(maxsize=16384)
def _pile(kinds: tuple[Kind, ...], counts: Deal) -> str:
    return listed([counted(count, *kind) for kind, count in zip(kinds, counts, strict=True) if count]) or "nothing"
