"""A puzzle, and its text in XSB symbols."""

from typing import NamedTuple

from turn_envs.tasks.sokoban.board import Position, Room, each_cell

XSB = {"wall": "#", "floor": "-", "goal": ".", "box": "$", "box_on_goal": "*", "player": "@", "player_on_goal": "+"}
_CELLS = bytes.maketrans(b"01", b"-#")


class Level(NamedTuple):
    room: Room
    start: Position
    optimum: int | None = None  # the fewest moves, where making the level showed it
    pushes: tuple[tuple[int, str], ...] = ()  # a known solution: where to stand for each push, and its direction


def painted(room: Room, position: Position) -> bytearray:
    """The rows, each with its line break, so that the bit `n` is the byte `n + n // width`."""
    size, width = room.height * room.width, room.width
    cells = bytearray(f"{room.walls:0{size}b}"[::-1].encode().translate(_CELLS))
    for pieces, off_goal, on_goal in ((room.goals, 0, b"."[0]), (position.boxes, *b"$*"), (position.player, *b"@+")):
        for cell in each_cell(pieces):
            cells[cell.bit_length() - 1] = on_goal if cell & room.goals else off_goal
    return bytearray(b"\n").join([*(cells[start : start + width] for start in range(0, size, width)), b""])
