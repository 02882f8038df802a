"""Shortest solutions, by breadth-first search from both ends.

A layer maps each layout of boxes to all the cells that the player can be on, as one int, so a walk costs a few shifts.
"""

from typing import NamedTuple

from turn_envs.tasks.sokoban.board import DIRECTIONS, Position, Room, shifted

SEARCH_LIMIT = 2_000_000  # layouts, counted once for each layer that they are in

Layer = dict[int, int]


class Outcome(NamedTuple):
    moves: tuple[str, ...] | None  # None if there is no solution, or the search gave up
    gave_up: bool
    effort: int


class Sweep:
    """The positions that are exactly 0, 1, 2 ... moves from a start or, going backwards, from being solved."""

    def __init__(self, room: Room, start: Position | None = None) -> None:
        self.room, self.is_backwards = room, start is None
        self.layers: list[Layer] = [{start.boxes: start.player} if start else {room.goals: room.floor ^ room.goals}]
        self._unseen = {boxes: room.floor ^ boxes ^ cells for boxes, cells in self.layers[0].items()}

    def advance(self) -> Layer:
        self.layers.append(self._pull() if self.is_backwards else self._push())
        return self.layers[-1]

    def _push(self) -> Layer:
        room, unseen = self.room, self._unseen
        width, floor, live = room.width, room.floor, room.live
        layer: Layer = {}
        for boxes, cells in self.layers[-1].items():
            west, east, north, south = cells >> 1, cells << 1, cells >> width, cells << width
            near = west | east | north | south
            if new := near & unseen[boxes]:
                unseen[boxes] ^= new
                layer[boxes] = layer.get(boxes, 0) | new
            near &= boxes
            while near:
                box = near & -near
                near ^= box
                for came, to in ((west, box >> 1), (east, box << 1), (north, box >> width), (south, box << width)):
                    if came & box and to & live and not to & boxes:
                        after = boxes ^ box | to
                        if (left := unseen.get(after)) is None:
                            left = unseen[after] = 0 if room.is_dead(after) else floor ^ after
                        if left & box:
                            unseen[after] = left ^ box
                            layer[after] = layer.get(after, 0) | box
        return layer

    def _pull(self) -> Layer:
        width, floor, unseen = self.room.width, self.room.floor, self._unseen
        layer: Layer = {}
        for boxes, cells in self.layers[-1].items():
            if new := (cells >> 1 | cells << 1 | cells >> width | cells << width) & unseen[boxes]:
                unseen[boxes] ^= new
                layer[boxes] = layer.get(boxes, 0) | new
            free = floor ^ boxes
            for step in (1, width):
                pulling = cells & ((boxes << step & free >> step) | (boxes >> step & free << step))
                while pulling:
                    cell = pulling & -pulling
                    pulling ^= cell
                    box, to = cell << step, cell >> step
                    if to & boxes:
                        box, to = to, box
                    after = boxes ^ box | cell
                    if (left := unseen.get(after, floor ^ after)) & to:
                        unseen[after] = left ^ to
                        layer[after] = layer.get(after, 0) | to
        return layer

    def moves_through(self, position: Position) -> list[str]:
        """From the start to a position of the last layer or, going backwards, from there to the end."""
        moves = []
        for layer in reversed(self.layers[:-1]):
            direction, position = next(
                (direction, other)
                for direction in DIRECTIONS
                for other in self._neighbors(position, direction)
                if layer.get(other.boxes, 0) & other.player
            )
            moves.append(direction)
        return moves if self.is_backwards else moves[::-1]

    def _neighbors(self, position: Position, direction: str) -> list[Position]:
        """Candidates only: one that the rules forbid is in no layer."""
        if self.is_backwards:
            return [self.room.after(position, direction)]
        step, (boxes, player) = self.room.steps[direction], position
        behind, ahead = shifted(player, -step), shifted(player, step)
        pushed = [Position(boxes ^ ahead | player, behind)] if ahead & boxes else []
        return [Position(boxes, behind), *pushed]


def solve(room: Room, start: Position, limit: int = SEARCH_LIMIT, longest: int | None = None) -> Outcome:
    """A solution in the fewest moves. With `longest`, one of more moves than that counts as none."""
    if room.is_dead(start.boxes):
        return Outcome(None, False, 0)
    forwards, backwards, effort, length = Sweep(room, start), Sweep(room), 0, 0
    while True:
        few, many = forwards.layers[-1], backwards.layers[-1]
        if shared := [boxes for boxes in few.keys() & many.keys() if few[boxes] & many[boxes]]:
            cells = few[min(shared)] & many[min(shared)]
            middle = Position(min(shared), cells & -cells)
            return Outcome((*forwards.moves_through(middle), *backwards.moves_through(middle)), False, effort)
        is_exhausted = not few or not many or length == longest
        if is_exhausted or effort > limit:
            return Outcome(None, not is_exhausted, effort)
        effort += len((forwards if len(few) <= len(many) else backwards).advance())
        length += 1
