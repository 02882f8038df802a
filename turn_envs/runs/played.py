"""One finished episode, which is also one line of an episode file. docs/episode-files.md describes the fields."""

from typing import Annotated, Any, NotRequired, TypedDict

from msgspec import Meta, Struct

FORMAT = 1


class Setup(Struct, frozen=True):
    """What a score has to be read with, in words, and the size of the run."""

    protocol: str
    user: str
    persona: str
    judge: str
    split: str
    first_seed: int
    tasks: int
    repeats: int


class _LastInfo(TypedDict):
    task_id: str
    turn: Annotated[int, Meta(ge=0, le=10**9)]
    is_success: bool
    end: str
    checks: dict[str, float]
    failures: list[str]
    expected: list[str]
    actual: list[str]
    tags: list[str]
    persona: NotRequired[str]
    user_repairs: NotRequired[int]
    user_fallbacks: NotRequired[int]
    ungraded: NotRequired[list[str]]


class _Function(TypedDict):
    name: str
    arguments: str


class _ToolCall(TypedDict):
    function: _Function


class _Message(TypedDict):
    role: str
    content: str
    tool_calls: NotRequired[list[_ToolCall]]


class _Agent(TypedDict):
    name: str


class Readable(TypedDict):
    """The shape of those fields of a line that `Played` holds as plain objects, as far as they are read."""

    info: _LastInfo
    agent: _Agent
    messages: Annotated[list[_Message], Meta(min_length=2)]


class Played(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    version: str
    env: str
    options: dict[str, Any]
    agent: dict[str, Any]
    setup: Setup
    seed: int
    repeat: int
    reward: float
    rewards: list[float]
    info: dict[str, Any]  # the last
    invalid_actions: int
    tokens: dict[str, int]
    outages: int  # earlier attempts at it that a fault of the infrastructure cost
    actions: list[Any]
    messages: list[dict[str, Any]]
    tools: list[dict[str, Any]]

    @property
    def key(self) -> tuple[int, int]:
        return self.seed, self.repeat
