"""The rules. A set of cells is an int, with the bit `row * width + column` for each, and walls line every edge."""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

DIRECTIONS = ("up", "down", "left", "right")


class Position(NamedTuple):
    boxes: int
    player: int  # a set of one cell


class Room:
    """What never moves. Cells beyond the outer wall are in neither `floor` nor `walls`."""

    def __init__(self, height: int, width: int, floor: int, goals: int, walls: int | None = None) -> None:
        self.height, self.width, self.floor, self.goals = height, width, floor, goals
        self.walls = ((1 << height * width) - 1) ^ floor if walls is None else walls
        self.steps = {"up": -width, "down": width, "left": -1, "right": 1}

    @cached_property
    def live(self) -> int:
        """The cells from which a box, alone in the room, can be pushed to a goal."""
        width, floor, live, before = self.width, self.floor, self.goals, 0
        while live != before:
            before = live
            live |= floor & (
                (live << 1 & floor >> 1)
                | (live >> 1 & floor << 1)
                | (live << width & floor >> width)
                | (live >> width & floor << width)
            )
        return live

    def is_dead(self, boxes: int) -> bool:
        """Whether a box that isn't on a goal can never reach one, or never move. Subtler dead ends are not seen."""
        if boxes & ~self.live:
            return True
        width, stuck, before = self.width, boxes, 0
        while stuck != before:  # take away each box that could be pushed once those taken away have gone
            before, free = stuck, self.floor & ~stuck
            stuck &= ~((free << 1 & free >> 1) | (free << width & free >> width))
        return bool(stuck & ~self.goals)

    def after(self, position: Position, direction: str) -> Position:
        """The position after a move that isn't blocked."""
        step = self.steps[direction]
        player = shifted(position.player, step)
        return Position(
            position.boxes ^ player | shifted(player, step) if position.boxes & player else position.boxes, player
        )


def shifted(cells: int, step: int) -> int:
    return cells << step if step > 0 else cells >> -step


def each_cell(cells: int) -> Iterator[int]:
    while cells:
        cell = cells & -cells
        cells ^= cell
        yield cell


def rings_around(cells: int, free: int, width: int) -> list[int]:
    """The cells within 0, 1, 2 ... steps over `free`. The last holds all that can be walked to."""
    rings = [cells]
    while (cells := cells | (cells << 1 | cells >> 1 | cells << width | cells >> width) & free) != rings[-1]:
        rings.append(cells)
    return rings


@lru_cache(maxsize=64)
def interior(height: int, width: int) -> int:
    """The cells that are not on an edge."""
    return sum(((1 << max(width - 2, 0)) - 1) << row * width + 1 for row in range(1, height - 1))
