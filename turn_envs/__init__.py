"""Multi-turn text environments for training and evaluating language-model agents."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from turn_envs.core.errors import InfrastructureError, InvalidAction, ToolError
from turn_envs.core.version import __version__ as __version__
from turn_envs.envs.registry import register

if TYPE_CHECKING:
    from turn_envs.core.game import Bot, Game, GameOptions, Outcome
    from turn_envs.core.posts import Post
    from turn_envs.core.records import Records
    from turn_envs.core.streams import Stream
    from turn_envs.core.task import Grade, Strategy, Task
    from turn_envs.core.tools import Call, Toolbox, tool
    from turn_envs.core.transcript import Calls, Reply, Speech
    from turn_envs.core.world import Options
    from turn_envs.grading.truth import Secret, Truth
    from turn_envs.integrations.arrays import SokobanArrays
    from turn_envs.runs.audit import audit
    from turn_envs.runs.checker import check
    from turn_envs.runs.runner import run
    from turn_envs.runs.tournament import tournament
    from turn_envs.sandbox.sandbox import Sandbox
    from turn_envs.tasks.support.kit.case import Case, Job
    from turn_envs.tasks.support.kit.domain import Domain
    from turn_envs.tasks.web.tools import WebTask
    from turn_envs.users.goal import Claim, Fact, Goal, Question, Request
    from turn_envs.users.listen.builtin import listen
    from turn_envs.users.listen.protocol import Context, Label
    from turn_envs.users.user import User
    from turn_envs.users.vocabulary import Vocabulary

__all__ = [
    "Bot",
    "Call",
    "Calls",
    "Case",
    "Claim",
    "Context",
    "Domain",
    "Fact",
    "Game",
    "GameOptions",
    "Goal",
    "Grade",
    "InfrastructureError",
    "InvalidAction",
    "Job",
    "Label",
    "Options",
    "Outcome",
    "Post",
    "Question",
    "Records",
    "Reply",
    "Request",
    "Sandbox",
    "Secret",
    "SokobanArrays",
    "Speech",
    "Strategy",
    "Stream",
    "Task",
    "ToolError",
    "Toolbox",
    "Truth",
    "User",
    "Vocabulary",
    "WebTask",
    "audit",
    "check",
    "listen",
    "register",
    "run",
    "tool",
    "tournament",
]

_ON_FIRST_USE = {
    "core.game": ("Bot", "Game", "GameOptions", "Outcome"),
    "core.posts": ("Post",),
    "core.records": ("Records",),
    "core.streams": ("Stream",),
    "core.task": ("Grade", "Strategy", "Task"),
    "core.tools": ("Call", "Toolbox", "tool"),
    "core.transcript": ("Calls", "Reply", "Speech"),
    "core.world": ("Options",),
    "grading.truth": ("Secret", "Truth"),
    "integrations.arrays": ("SokobanArrays",),
    "runs.audit": ("audit",),
    "runs.checker": ("check",),
    "runs.runner": ("run",),
    "runs.tournament": ("tournament",),
    "sandbox.sandbox": ("Sandbox",),
    "tasks.support.kit.case": ("Case", "Job"),
    "tasks.support.kit.domain": ("Domain",),
    "tasks.web.tools": ("WebTask",),
    "users.goal": ("Claim", "Fact", "Goal", "Question", "Request"),
    "users.listen.builtin": ("listen",),
    "users.listen.protocol": ("Context", "Label"),
    "users.user": ("User",),
    "users.vocabulary": ("Vocabulary",),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        for module, names in _ON_FIRST_USE.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]


register("Turn/Retail-v0", "turn_envs.tasks.support.retail.task:Retail", game=False)
register("Turn/Airline-v0", "turn_envs.tasks.support.airline.task:Airline", game=False)
register("Turn/Telecom-v0", "turn_envs.tasks.support.telecom.task:Telecom", game=False)
register("Turn/SQL-v0", "turn_envs.tasks.sql.task:SQL", game=False)
register("Turn/Web-v0", "turn_envs.tasks.web.task:Web", game=False)
register("Turn/Sokoban-v0", "turn_envs.tasks.sokoban.task:Sokoban", game=False)
register("Turn/Shell-v0", "turn_envs.tasks.terminal.shell.task:Shell", game=False)
register("Turn/Code-v0", "turn_envs.tasks.terminal.code.task:Code", game=False)
register("Turn/Negotiation-v0", "turn_envs.tasks.negotiation.task:Negotiation", game=True)
register("Turn/Mafia-v0", "turn_envs.tasks.mafia.task:Mafia", game=True)
