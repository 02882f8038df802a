"""Giving a task a Gymnasium id. Nothing of a task is imported until it is made."""

from typing import TYPE_CHECKING

import gymnasium as gym

if TYPE_CHECKING:
    from turn_envs.core.task import Task

_ENTRY_POINT = "turn_envs.envs.single:TurnEnv"


def register(id: str, task: "type[Task] | str") -> None:
    """Make `gym.make(id)` play `task`: a `Task` subclass, or its name as `"module:name"`."""
    if isinstance(task, type) and task.__module__ != "__main__" and "." not in task.__qualname__:
        task = f"{task.__module__}:{task.__qualname__}"  # so that the spec is JSON
    # The env checks the order of calls itself, and without Gymnasium's wrappers a fork is several times as cheap.
    gym.register(id, _ENTRY_POINT, kwargs={"task": task}, order_enforce=False, disable_env_checker=True)


def registered() -> list[str]:
    return [spec.id for spec in gym.registry.values() if spec.entry_point == _ENTRY_POINT]
