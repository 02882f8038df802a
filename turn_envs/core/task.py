"""What a task must provide. One instance is the world of one episode; the episode keeps all other books."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, NamedTuple, Self

import msgspec

from turn_envs.core.streams import Split, Stream
from turn_envs.core.tools import Call, Toolbox
from turn_envs.core.transcript import Transcript

if TYPE_CHECKING:
    import numpy as np


class Options(msgspec.Struct, frozen=True, kw_only=True):
    """The options that all tasks share. A task adds its own in a subclass, named in `Task.options_type`."""

    split: Split | None = None
    difficulty: Literal["medium", "easy", "hard"] = "medium"
    max_turns: Annotated[int, msgspec.Meta(ge=1)] | None = None
    reward: Literal["outcome", "progress"] = "outcome"
    user: str | dict[str, Any] = "scripted"
    persona: str = "mixed"
    tasks: str | None = None
    render_mode: Literal["ansi", "human"] | None = None


@dataclass(frozen=True)
class Grade:
    """The episode is a success when every check is 1. The sentences are for people who read the results."""

    checks: Mapping[str, float]
    progress: float = 0.0  # the share of the task done since reset, from 0 to 1
    breach: bool = False  # a change that nobody asked for, or a breach of policy
    failures: Sequence[str] = ()
    expected: Sequence[str] = ()
    actual: Sequence[str] = ()
    assertions: Sequence[str] = ()  # what only a judge model can check. Without one, they are reported as left out.

    @property
    def success(self) -> bool:
        return bool(self.checks) and not self.breach and all(score == 1 for score in self.checks.values())


Policy = Callable[[Any, Transcript, "np.random.Generator"], str]


class Strategy(NamedTuple):
    """A way to try for reward without doing the task. The audit plays it."""

    name: str
    act: Policy  # called with the task, the transcript and a generator
    applies: Callable[[Any], bool] | None = None  # which tasks it is played on; by default all
    guess: Policy | None = None  # a policy that guesses blindly, whose rate it may match


class Task(ABC):
    max_turns: int = 30
    options_type: ClassVar[type[Options]] = Options
    has_user: ClassVar[bool] = False
    tools: ClassVar[Toolbox] = Toolbox()  # methods marked with `tool` are added to it
    shorthand_help: ClassVar[str] = ""  # tells the agent of `shorthand`
    max_result_length: ClassVar[int] = 10_000

    goal: Any = None  # with `has_user`: the `Goal` that the user pursues, or a scenario in free text
    judge: Mapping[str, Any] | None = None  # the model spec for the grade's assertions
    max_errors: int | None = None  # failed calls, at which the episode is truncated
    tags: Sequence[str] = ()  # the skills that this task needs
    ended: str = ""  # a tool sets a short reason here to end the episode

    def __init_subclass__(cls) -> None:
        cls.tools = Toolbox(cls.tools | Toolbox.of(vars(cls).values()))

    @classmethod
    def variant(cls, options: Any) -> "type[Task]":
        """The class to play under these options, for a task whose tools depend on them."""
        return cls

    @classmethod
    def generate(cls, rng: Stream, options: Any) -> Self:
        """Make a solvable task from `rng` and the options alone."""
        raise NotImplementedError(f"{cls.__name__} generates no tasks. Define generate(), or pass tasks=.")

    @abstractmethod
    def instructions(self) -> str:
        """The system prompt. The episode adds how to act."""

    @abstractmethod
    def grade(self, transcript: Transcript) -> Grade:
        """Judge the world as it stands, changing nothing. With the progress reward this runs after every step."""

    @abstractmethod
    def expert(self, transcript: Transcript) -> str | Call:
        """The next action of a policy that solves the task from here, changing nothing."""

    def opening(self) -> str:
        """Without a user: the first message, which states the problem."""
        return "Begin."

    def content(self) -> object:
        """What tells this task from others at reset, as anything that JSON can hold. `task_id` is its hash."""
        return vars(self)

    def call(self, call: Call) -> object:
        """Run a call whose arguments have been checked."""
        return self.tools[call.name].function(self, **call.arguments)

    @classmethod
    def shorthand(cls, text: str) -> Sequence[Call]:
        """The calls that `text` stands for, asked only where no usual form of call was found."""
        return ()

    @classmethod
    def bind(cls, call: Call) -> Call:
        """The call with its arguments checked, or `InvalidAction`. Override it to take other spellings of them."""
        return cls.tools.bind(call)

    def check_turn(self, calls: Sequence[Call]) -> None:  # noqa: B027
        """Raise `InvalidAction` to refuse all of one action's calls."""

    def info(self, is_last: bool) -> dict[str, Any]:
        """What this task adds to a step's `info`."""
        return {}

    def random(self, rng: "np.random.Generator") -> str | Call | None:
        """A random action, where a random call of any tool, the default, would make too low a floor."""
        return None

    def picture(self) -> Any:
        """The world as an RGB array, for a task whose options allow `render_mode="rgb_array"`."""
        raise NotImplementedError

    def own_user(self) -> Any:
        """A simulator in place of the one that the options name, for following another benchmark's protocol."""
        return None

    def fork(self) -> Self:
        """An independent copy. Override it to share what never changes."""
        return copy.deepcopy(self)

    def close(self) -> None:  # noqa: B027
        """Free what this task holds. Called once: on reset, on close, or when the env is dropped."""

    @classmethod
    def load(cls, path: Path, options: Any) -> Mapping[str, Callable[[], "Task"]]:
        """Read an outside set: for each task's id, in file order, a picklable function that starts it."""
        raise ValueError("The option tasks does not apply: this task reads no outside set.")

    @classmethod
    def strategies(cls, options: Any) -> Sequence[Strategy]:
        """This task's own cheats, for the audit to play beside the blind strategies that fit every task."""
        return ()
