"""One finished episode or game, as one line of an episode file. docs/episode-files.md describes the fields."""

from typing import Annotated, Any, NotRequired, TypedDict, TypeVar

from msgspec import UNSET, Meta, Struct, UnsetType

from turn_envs.envs.games.views import Told

FORMAT = 1

Key = tuple[int, int]  # a seed, and a repeat or a lineup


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
    user_refused: NotRequired[int]
    user_overruled: NotRequired[int]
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


class _Counts(TypedDict):
    end: str
    invalid_actions: int
    default_actions: int


class _View(TypedDict):
    info: _Counts


class ReadableGame(TypedDict):
    entrants: Annotated[list[_Agent], Meta(min_length=1)]
    players: Annotated[list[_View], Meta(min_length=1)]


class View(Struct, frozen=True):
    """A game as one player had it."""

    agent: str  # the seat, such as "player_0"
    name: str  # who played it
    role: str
    team: str
    reward: float
    info: dict[str, Any]  # the last
    actions: list[Any]
    messages: list[dict[str, Any]]
    tools: list[dict[str, Any]]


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
    players: list[View] | UnsetType = UNSET  # in a game

    @property
    def key(self) -> Key:
        return self.seed, self.repeat

    @property
    def task_id(self) -> str:
        return str(self.info["task_id"])


class PlayedGame(Struct, frozen=True, kw_only=True):
    """A game of a tournament."""

    format: int = FORMAT
    version: str
    env: str
    options: dict[str, Any]
    entrants: list[dict[str, Any]]
    setup: Setup
    seed: int
    lineup: int
    task_id: str
    tokens: dict[str, int]
    outages: int
    refusals: int
    players: list[View]
    transcript: list[Told]

    @property
    def key(self) -> Key:
        return self.seed, self.lineup

    @property
    def end(self) -> str:
        return str(self.players[0].info["end"])

    @property
    def holders(self) -> dict[str, str]:
        """Who played each team."""
        return dict(sorted((view.team, view.name) for view in self.players))

    @property
    def lineups(self) -> int:
        """How many games its seed has."""
        return int(len(self.entrants) ** len(self.holders))


Line = TypeVar("Line", Played, PlayedGame)
