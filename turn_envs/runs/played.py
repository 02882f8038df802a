"""One finished episode, which is also one line of an episode file. docs/episode-files.md describes the fields."""

from typing import Any, TypedDict

from msgspec import Struct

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


class LastInfo(TypedDict):
    """The keys that a summary and a report rely on."""

    task_id: str
    turn: int
    is_success: bool
    end: str
    checks: dict[str, float]
    failures: list[str]
    expected: list[str]
    actual: list[str]
    tags: list[str]


class Message(TypedDict):
    role: str
    content: str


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
