"""Multi-turn text environments for training and evaluating language-model agents."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from turn_envs.core.errors import InfrastructureError, ToolError
from turn_envs.core.version import __version__ as __version__
from turn_envs.envs.registry import register

if TYPE_CHECKING:
    from turn_envs.core.task import Grade, Options, Strategy, Task
    from turn_envs.core.tools import Call, tool
    from turn_envs.integrations.arrays import SokobanArrays
    from turn_envs.runs.checker import check
    from turn_envs.runs.runner import run
    from turn_envs.users.goal import Claim, Fact, Goal, Question, Request
    from turn_envs.users.user import User
    from turn_envs.users.vocabulary import Vocabulary

__all__ = [
    "Call",
    "Claim",
    "Fact",
    "Goal",
    "Grade",
    "InfrastructureError",
    "Options",
    "Question",
    "Request",
    "SokobanArrays",
    "Strategy",
    "Task",
    "ToolError",
    "User",
    "Vocabulary",
    "check",
    "register",
    "run",
    "tool",
]

_ON_FIRST_USE = {
    "core.task": ("Grade", "Options", "Strategy", "Task"),
    "core.tools": ("Call", "tool"),
    "integrations.arrays": ("SokobanArrays",),
    "runs.checker": ("check",),
    "runs.runner": ("run",),
    "users.goal": ("Claim", "Fact", "Goal", "Question", "Request"),
    "users.user": ("User",),
    "users.vocabulary": ("Vocabulary",),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        for module, names in _ON_FIRST_USE.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


register("Turn/Retail-v0", "turn_envs.tasks.support.retail.task:Retail")
register("Turn/Sokoban-v0", "turn_envs.tasks.sokoban.task:Sokoban")
