"""What tasks and games have in common: options, tools, and being made from a seed or read from a file."""

import copy
from abc import ABC
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self, cast

import msgspec

from turn_envs.core.streams import Split, Stream
from turn_envs.core.tools import Toolbox


class Options(msgspec.Struct, frozen=True, kw_only=True):
    """The options that all tasks share. A task adds its own in a subclass, named in `options_type`."""

    split: Split | None = None
    difficulty: Literal["medium", "easy", "hard"] = "medium"
    max_turns: Annotated[int, msgspec.Meta(ge=1)] | None = None
    reward: Literal["outcome", "progress"] = "outcome"
    user: str | dict[str, Any] = "scripted"
    persona: str = "mixed"
    judge: dict[str, Any] | None = None
    rubric: list[str] | None = None
    tasks: str | None = None
    sandbox: bool = False
    render_mode: Literal["ansi", "human"] | None = None

    @property
    def drawn_split(self) -> Split:
        """The split that tasks and wordings are generated for."""
        return self.split or "train"

    @property
    def is_ticket(self) -> bool:
        return self.user == "ticket"

    def can_render(self, mode: str) -> bool:
        """Whether one of `render_mode`'s choices goes with the other options."""
        return True


class World(ABC):  # noqa: B024
    options_type: ClassVar[type[Options]] = Options
    has_user: ClassVar[bool] = False
    tools: ClassVar[Toolbox] = Toolbox()  # methods marked with `tool` are added to it

    ended: str = ""  # a short reason is set here to end the episode

    def __init_subclass__(cls) -> None:
        added = [
            each
            for base in reversed(cls.__mro__)
            if base is cls or World not in base.__mro__
            for each in vars(base).values()
        ]
        cls.tools = Toolbox(cls.tools | Toolbox.of(added))
        for name, tool in cls.tools.items():  # an override without `tool` keeps the schema
            if (
                any(vars(base).get(name) is tool.function for base in cls.__mro__)
                and getattr(cls, name) is not tool.function
            ):
                cls.tools[name] = replace(tool, function=getattr(cls, name))

    @classmethod
    def prepare(cls, options: Any) -> Options:
        """Called once, by `make`. The other hooks get what it returns, such as the options with a file read in."""
        return cast(Options, options)

    @classmethod
    def variant(cls, options: Any) -> type[Any]:
        """The class to play under these options, for a task whose tools depend on them."""
        return cls

    @classmethod
    def generate(cls, rng: Stream, options: Any) -> Self:
        """Make a solvable task from `rng` and the options alone."""
        raise NotImplementedError(f"{cls.__name__} generates no tasks. Define generate(), or pass tasks=.")

    @classmethod
    def load(cls, path: Path, options: Any) -> Mapping[str, Callable[[], Any]]:
        """Read an outside set: for each task's id, in file order, a picklable function that starts it."""
        raise ValueError("The option tasks does not apply: this task reads no outside set.")

    def content(self) -> object:
        """What tells this task from others at reset, as anything that JSON can hold. `task_id` is its hash."""
        return vars(self)

    def fork(self) -> Self:
        """An independent copy. Override it to share what never changes."""
        return copy.deepcopy(self)
