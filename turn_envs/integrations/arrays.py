"""Sokoban for libraries without text, such as Stable-Baselines3."""

from typing import Any, SupportsFloat, cast

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

from turn_envs.envs.single import TaskEnv
from turn_envs.tasks.sokoban.board import DIRECTIONS
from turn_envs.tasks.sokoban.task import Sokoban

Planes = NDArray[np.int8]


class SokobanArrays(gym.Wrapper[Any, Any, Any, Any], gym.utils.RecordConstructorArgs):
    """Actions are 0 to 3, for up, down, left and right. An observation is four planes: walls, goals, boxes, the player.

    Args:
        centered: Keep the player in the middle, on planes twice as large. A policy without convolutions learns far
            faster from these. Otherwise the board is at the top left. Either way, what lies beyond it is wall.
    """

    def __init__(self, env: gym.Env[str, Any], *, centered: bool = False) -> None:
        gym.utils.RecordConstructorArgs.__init__(self, centered=centered)
        super().__init__(env)
        self._text = cast(TaskEnv, env.unwrapped)
        if not issubclass(getattr(self._text, "task_type", object), Sokoban):
            raise TypeError("SokobanArrays wraps only Turn/Sokoban-v0.")
        self.centered = centered
        height, width = Sokoban.largest_board(cast(Any, self._text.options))
        self._shape = (4, 2 * height - 3, 2 * width - 3) if centered else (4, height, width)
        self.observation_space = gym.spaces.MultiBinary(self._shape)
        self.action_space = gym.spaces.Discrete(len(DIRECTIONS))

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Planes, dict[str, Any]]:
        _, info = self.env.reset(seed=seed, options=options)
        return self._planes(), info

    def step(self, action: int) -> tuple[Planes, SupportsFloat, bool, bool, dict[str, Any]]:
        if not 0 <= action < len(DIRECTIONS):
            raise ValueError(f"An action is 0, 1, 2 or 3, not {action!r}.")
        _, reward, terminated, truncated, info = self.env.step(DIRECTIONS[action])
        return self._planes(), reward, terminated, truncated, info

    def _planes(self) -> Planes:
        game = cast(Sokoban, self._text.task).game
        room, size = game.level.room, game.level.room.height * game.level.room.width
        layers = ((1 << size) - 1) ^ room.floor, room.goals, *game.position
        packed = sum(cells << size * index for index, cells in enumerate(layers)).to_bytes(size // 2 + 1, "little")
        board = np.unpackbits(np.frombuffer(packed, np.uint8), count=4 * size, bitorder="little")
        row, column = divmod(game.player, room.width)
        top, left = (self._shape[1] // 2 - row, self._shape[2] // 2 - column) if self.centered else (0, 0)
        planes = np.zeros(self._shape, np.int8)
        planes[0] = 1
        planes[:, top : top + room.height, left : left + room.width] = board.reshape(4, room.height, room.width)
        return planes
