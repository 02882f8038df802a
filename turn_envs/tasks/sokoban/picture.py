"""The board as a picture."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from turn_envs.tasks.sokoban.board import Position, Room

TILE = 40
_FINE = 3  # samples a pixel each way, for smooth edges
_FLOOR, _GRID, _WALL, _WALL_EDGE = (243, 239, 230), (229, 224, 212), (74, 85, 104), (58, 67, 84)
_GOAL, _PLAYER, _WHITE = (214, 84, 70), (43, 108, 196), (255, 255, 255)
_BOX, _PLACED_BOX = ((222, 163, 78), (166, 112, 42)), ((92, 176, 120), (48, 122, 78))


def picture(room: Room, position: Position) -> NDArray[np.uint8]:
    layers = room.walls, room.floor, room.goals, position.boxes, position.player
    tiles = [_tile(*(bool(cells >> n & 1) for cells in layers)) for n in range(room.height * room.width)]
    grid = np.reshape(tiles, (room.height, room.width, TILE, TILE, 3))
    return grid.transpose(0, 2, 1, 3, 4).reshape(room.height * TILE, room.width * TILE, 3)


@cache
def _tile(is_wall: bool, is_floor: bool, has_goal: bool, has_box: bool, has_player: bool) -> NDArray[np.uint8]:
    axis = (np.arange(TILE * _FINE) + 0.5) / (TILE * _FINE) * 2 - 1
    x, y = np.meshgrid(axis, axis)
    square, rounded, circle = np.maximum(abs(x), abs(y)), (x**10 + y**10) ** 0.1, np.hypot(x, y)
    shapes: list[tuple[Any, tuple[int, int, int]]] = []
    if is_wall or is_floor:
        shapes += [(square < 1, _WALL_EDGE if is_wall else _GRID), (square < 0.95, _WALL if is_wall else _FLOOR)]
    if has_goal:
        shapes += [(abs(circle - 0.75) < 0.08 if has_player else abs(circle - 0.36) < 0.1, _GOAL)]
    if has_box:
        face, frame = _PLACED_BOX if has_goal else _BOX
        shapes += [(rounded < 0.82, frame), ((square < 0.62) & (abs(abs(x) - abs(y)) > 0.11), face)]
    if has_player:
        shapes += [(circle < 0.62, _PLAYER), (np.hypot(abs(x) - 0.21, y + 0.1) < 0.11, _WHITE)]
    fine = np.full((*x.shape, 3), _WHITE)
    for where, color in shapes:
        fine[where] = color
    return np.asarray(fine.reshape(TILE, _FINE, TILE, _FINE, 3).mean(axis=(1, 3)).round(), np.uint8)
