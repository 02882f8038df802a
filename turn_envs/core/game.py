"""What a game must provide. One instance is the world of one match, in which players are known by their seats.

Play goes in ticks. In each, the movers act without seeing what the others do, and then `advance` resolves it. An action
is speech, or one tool call with optional speech beside it.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Annotated, Any, ClassVar, Literal

import msgspec

from turn_envs.core.posts import NARRATOR, Post, narration
from turn_envs.core.streams import Stream
from turn_envs.core.tools import Call, Toolbox
from turn_envs.core.world import Options, World


class GameOptions(Options, frozen=True, kw_only=True):
    """The options that all games share."""

    reward: Literal["outcome"] = "outcome"
    retries: Annotated[int, msgspec.Meta(ge=0, le=10)] = 2


class Outcome(msgspec.Struct, frozen=True):
    """How a game ended for one player."""

    reward: float  # from 0 to 1
    is_success: bool
    role: str = "player"
    failures: Sequence[str] = ()
    expected: Sequence[str] = ()
    actual: Sequence[str] = ()
    tags: Sequence[str] = ()
    info: Mapping[str, Any] = {}  # what the game adds to the last `info`


class Bot(ABC):
    """A player made of code. It is built from `Game.knowledge` and shown its seat's posts, and gets nothing else."""

    @abstractmethod
    def see(self, post: Post) -> None:
        """Take in the next post. Its own speech is among them."""

    @abstractmethod
    def act(self, rng: Stream) -> str | Call:
        """Its action now, changing nothing: it may be only asked for a hint."""


Bots = Mapping[str, Callable[[Any], Bot]]


class Game(World):
    options_type: ClassVar[type[Options]] = GameOptions
    bots: ClassVar[Bots] = {}  # by name; one is "expert"

    luck: str = ""  # seeds the bots, beside their instructions. It must not depend on a secret.
    mover: int  # whose action is being played
    news: list[Post]  # told, and not yet delivered

    @classmethod
    def seats(cls, options: Any) -> int:
        return 2

    @abstractmethod
    def instructions(self, player: int) -> str:
        """That player's system prompt, with its secrets. It must stay the same all game. The match adds how to act."""

    @abstractmethod
    def advance(self) -> Sequence[int]:
        """Open the game, or resolve the tick just played. Gives the next movers, or sets `ended`."""

    @abstractmethod
    def default(self) -> Call | None:
        """The move of a mover that has used up its retries, or None to pass. It must give no secret away."""

    @abstractmethod
    def random(self, player: int, rng: Stream) -> str | Call:
        """A valid action for one of the movers, drawn at random."""

    @abstractmethod
    def outcomes(self) -> Sequence[Outcome]:
        """By seat. If `ended` is still empty, the game was truncated."""

    def tell(self, text: str, to: int | Iterable[int] | None = None, fact: object = None) -> None:
        """Narrate to a seat, to several or to all, once the tick is over. It must quote nothing from a player."""
        self.news.append(narration(text, to, fact))

    def note(self, fact: object) -> None:
        """Let the mover's bot know what the result of its call said, as data."""
        self.news.append(Post(NARRATOR, 1 << self.mover, "", fact))

    def has_spoken(self) -> bool:
        """Inside a tool: whether the mover said something beside its call."""
        return any(post.sender == self.mover for post in self.news)

    def knowledge(self, player: int) -> object:
        """What that player's instructions say, as data for its bot."""
        return player

    def team(self, player: int) -> str:
        """In a tournament, one entrant plays all seats of a team."""
        return f"player_{player}"

    def listeners(self) -> tuple[Iterable[int] | None, str]:
        """Who would hear the mover now (None for all), and a note for the mark on its lines, such as "whispering"."""
        return None, ""

    def speak(self) -> None:
        """The mover spoke and made no call. Raise `ToolError` where that is no move."""

    def tools_of(self, player: int) -> Toolbox:
        """They must stay the same all game. A tool raises `ToolError` before it changes anything."""
        return self.tools

    def bind(self, call: Call) -> Call:
        """The mover's call with its arguments checked, or `InvalidAction`. Override it to take other spellings."""
        return self.tools_of(self.mover).bind(call)

    def shorthand(self, text: str) -> Sequence[Call]:
        """The calls that `text` stands for. By default, a tool without arguments is called by its bare name."""
        if len(text) < 40:
            tool = self.tools_of(self.mover).get(text.strip("[]`*. ").lower().replace(" ", "_"))
            if tool and not tool.types:
                return [Call(tool.name, {})]
        return ()

    @classmethod
    def strategies(cls, options: Any) -> Bots:
        """This game's own blind strategies, which the audit holds against the expert."""
        return {}
