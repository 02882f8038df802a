"""The entry points that Gymnasium and PettingZoo call."""

from typing import Any

from turn_envs.core.game import Game
from turn_envs.core.task import Task
from turn_envs.envs.base import TurnEnv
from turn_envs.envs.games.seat import SeatEnv
from turn_envs.envs.games.zoo import AecGame, ParallelGame
from turn_envs.envs.single import TaskEnv
from turn_envs.envs.source import class_of
from turn_envs.envs.vector import ThreadedVectorEnv


def gym_env(task: object, **options: Any) -> TurnEnv[Any]:
    kind = class_of(task)
    if not (isinstance(kind, type) and issubclass(kind, Task | Game)):
        raise TypeError(f"{task!r} is not a subclass of turn_envs.Task or turn_envs.Game.")
    return SeatEnv(kind, **options) if issubclass(kind, Game) else TaskEnv(kind, **options)


def vector_env(task: object, num_envs: int, autoreset_mode: Any = "NextStep", **options: Any) -> ThreadedVectorEnv:
    return ThreadedVectorEnv(gym_env(task, **options), num_envs, autoreset_mode)


def aec_env(task: object, **options: Any) -> AecGame:
    return AecGame(_game(task), **options)


def parallel_env(task: object, **options: Any) -> ParallelGame:
    return ParallelGame(_game(task), **options)


def _game(task: object) -> type[Game]:
    kind = class_of(task)
    if not (isinstance(kind, type) and issubclass(kind, Game)):
        raise TypeError(f"{task!r} is not a subclass of turn_envs.Game. Make a single-agent task with gym.make.")
    return kind
