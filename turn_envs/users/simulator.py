"""What an episode needs of whoever plays its user."""

import copy
from abc import ABC, abstractmethod
from typing import Any, Self

from turn_envs.core.transcript import Reply
from turn_envs.users.hands import Hands


class Simulator(ABC):
    """If `reply` raises, the simulator is as it was, so that the step can be repeated."""

    how_to_act = "conversation"  # which of the episode's instructions the agent gets
    greeting = ""  # what the agent is taken to have said before the user's first message
    hands: Hands | None = None  # during `reply`, in a task that gives the user tools

    @abstractmethod
    def open(self) -> Reply:
        """The first message."""

    @abstractmethod
    def reply(self, speech: str) -> Reply:
        """The answer to what the agent said. One with `end` set ends the episode."""

    def notice(self, event: str, shows: str = "") -> Reply | None:
        """What it says, if anything, when the task reports an event. It must not fail."""
        return None

    def take_last_word(self, words: str, *, is_declined: bool) -> Reply | None:
        """What it makes of the words with which a tool hands in the work. If it has text, that is a question back."""
        return None

    def info(self, is_last: bool) -> dict[str, Any]:
        """What it adds to a step's `info`."""
        return {}

    def fork(self) -> Self:
        """As it stands, this suits a simulator that only ever replaces its attributes."""
        return copy.copy(self)
