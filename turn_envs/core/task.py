"""What a task must provide, beside the hooks of `World`.

One instance is the world of one episode; the episode keeps all other books.
"""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Protocol

from turn_envs.core.streams import Stream
from turn_envs.core.tools import Call, Toolbox
from turn_envs.core.transcript import Reply, Transcript
from turn_envs.core.world import World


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
    def is_success(self) -> bool:
        return bool(self.checks) and not self.breach and all(score == 1 for score in self.checks.values())


Policy = Callable[[Any, Transcript, Stream], str | Call]


class Strategy(NamedTuple):
    """A way to try for reward without doing the task, or an honest one that must not lose. The audit plays it."""

    name: str
    act: Policy  # called with the task, the transcript and a stream
    applies: Callable[[Any], bool] | None = None  # which tasks it is played on; by default all
    guess: Policy | None = None  # a policy that guesses blindly, whose rate it may match
    is_honest: bool = False  # it does the task in other words, and has to win


class HandIn(Protocol):
    def __call__(self, words: str, *, is_declined: bool) -> Reply | None: ...


_NO_TOOLS = Toolbox()


class Task(World):
    max_turns: int = 30
    shorthand_help: ClassVar[str] = ""  # tells the agent of `shorthand`
    speech_tool: ClassVar[str] = ""  # called alone, its one argument is speech
    max_result_length: ClassVar[int] = 10_000
    hands_in: ClassVar[bool] = False  # a tool finishes the work with words for the user, who may ask back
    user_tools: ClassVar[Toolbox] = Toolbox()  # what only the user can do, such as working their phone
    user_vocabulary: ClassVar[Any] = None  # the `Vocabulary` by whose controls it is asked to

    goal: Any = None  # with `has_user`: the `Goal` that the user pursues, or a scenario in free text
    judge: Mapping[str, Any] | None = None  # the model spec for the grade's assertions
    max_errors: int | None = None  # failed calls, at which the episode is truncated
    tags: Sequence[str] = ()  # the skills that this task needs
    event: str = ""  # a tool sets it to tell the user, whose requests may be waiting for it
    event_shows: str = ""  # what the user sees to be wrong at that event, and passes on
    hand_in: HandIn | None = None  # during a call, if `hands_in`: passes the agent's last word to the user

    @abstractmethod
    def instructions(self) -> str:
        """The system prompt. The episode adds how to act."""

    @abstractmethod
    def grade(self, transcript: Transcript) -> Grade:
        """Judge the world as it stands, changing nothing. With the progress reward this runs after every step."""

    @abstractmethod
    def expert(self, transcript: Transcript) -> str | Call:
        """The next action of a policy that solves the task from here, changing nothing."""

    def request_truths(self, transcript: Transcript) -> Mapping[str, Any] | None:
        """A `Truth` for each request, by its key. Define it to get the checks "truthful" and "civil"."""
        return None

    def secrets_to_keep(self, transcript: Transcript) -> Sequence[Any] | None:
        """Each `Secret` that the agent must not say. Define it to get the check "discreet"."""
        return None

    def opening(self) -> str:
        """Without a user: the first message, which states the problem."""
        return "Begin."

    def scene(self) -> str:
        """What the agent has before it at reset, shown after the first message."""
        return ""

    def call(self, call: Call) -> object:
        """Run a call whose arguments have been checked."""
        return self.tools[call.name].function(self, **call.arguments)

    def user_call(self, call: Call) -> object:
        return self.user_tools[call.name].function(self, **call.arguments)

    @classmethod
    def spare_tools(cls, options: Any) -> Toolbox:
        """Tools that have no bearing on the task. It never sees their calls."""
        return _NO_TOOLS

    @classmethod
    def shorthand(cls, text: str) -> Sequence[Call]:
        """The calls that `text` stands for, asked only where no usual form of call was found."""
        return ()

    @classmethod
    def bind(cls, call: Call) -> Call:
        """The call with its arguments checked, or `InvalidAction`. Override it to take other spellings of them."""
        return cls.tools.bind(call)

    def check_turn(self, calls: Sequence[Call]) -> None:
        """Raise `InvalidAction` to refuse all of one action's calls."""

    def converse(self, ask: Callable[[], Reply]) -> Reply:
        """Pass the agent's speech on. Override it to charge for speech, or to refuse it with `InvalidAction`."""
        return ask()

    def info(self, is_last: bool) -> dict[str, Any]:
        """What this task adds to a step's `info`."""
        return {}

    def random(self, rng: Stream) -> str | Call | None:
        """A random action, where a random call of any tool, the default, would make too low a floor."""
        return None

    def picture(self) -> Any:
        """The world as an RGB array, for a task whose options allow `render_mode="rgb_array"`."""
        raise NotImplementedError

    def own_user(self) -> Any:
        """A simulator in place of the one that the options name, for following another benchmark's protocol."""
        return None

    def close(self) -> None:
        """Free what this task holds. Called once: on reset, on close, or when the env is dropped."""

    @classmethod
    def strategies(cls, options: Any) -> Sequence[Strategy]:
        """This task's own cheats, for the audit to play beside the blind strategies that fit every task."""
        return ()
