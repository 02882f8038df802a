"""Giving a task a Gymnasium id, and a game PettingZoo's as well. Nothing of either is imported until it is made."""

from typing import TYPE_CHECKING

import gymnasium as gym
import pettingzoo

if TYPE_CHECKING:
    from turn_envs.core.world import World

_FACES = "turn_envs.envs.faces"


def register(id: str, task: "type[World] | str", *, game: bool | None = None) -> None:
    """Make `gym.make(id)` play `task`, and for a game also `pettingzoo.make`.

    Args:
        id: Such as "Lab/Guess-v0".
        task: A subclass of `Task` or `Game`, or its name as "module:name".
        game: Whether a name is that of a `Game`. Unless it is False, PettingZoo lists the id too.
    """
    if isinstance(task, type):
        game = hasattr(task, "seats")
        if task.__module__ != "__main__" and "." not in task.__qualname__:
            task = f"{task.__module__}:{task.__qualname__}"  # so that the spec is JSON
    # The env checks the order of calls itself, and without Gymnasium's wrappers a fork is several times as cheap.
    gym.register(
        id,
        f"{_FACES}:gym_env",
        vector_entry_point=f"{_FACES}:vector_env",
        kwargs={"task": task},
        order_enforce=False,
        disable_env_checker=True,
    )
    if game is not False:
        pettingzoo.register("aec", id, f"{_FACES}:aec_env", kwargs={"task": task})
        pettingzoo.register("parallel", id, f"{_FACES}:parallel_env", kwargs={"task": task})


def registered() -> list[str]:
    return [spec.id for spec in gym.registry.values() if spec.entry_point == f"{_FACES}:gym_env"]
