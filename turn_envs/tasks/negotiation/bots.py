"""Three simple negotiators, and what all bots share."""

from abc import abstractmethod
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from turn_envs.core.game import Bot
from turn_envs.core.posts import Post
from turn_envs.core.streams import Stream, wordings_for
from turn_envs.core.tools import Call
from turn_envs.tasks.negotiation.options import NegotiationOptions
from turn_envs.tasks.negotiation.side import TEXT, Deal, Side, of_every_deal


class Knowledge(NamedTuple):
    side: Side
    options: NegotiationOptions


class Offer(Struct, frozen=True, gc=False):
    player: int
    deal: Deal


class Turn(Struct, frozen=True, gc=False):
    round: int


class Negotiator(Bot):
    """It goes by offers alone, and takes no notice of talk."""

    def __init__(self, knowledge: Knowledge) -> None:
        self.side, self.options = knowledge
        self.gains = of_every_deal(self.side.table()) / self.side.best  # 1 at best, and 0 for no deal
        self.round = 1
        self.made: list[Deal] = []
        self.received: list[Deal] = []
        self.open: Deal | None = None  # the other's offer, while it stands

    def see(self, post: Post) -> None:
        match post.fact:
            case Turn(round):
                self.round = round
            case Offer(player, deal):
                (self.made if player == self.side.player else self.received).append(deal)
                self.open = None if player == self.side.player else deal

    @property
    def time(self) -> float:
        """From 0 in the first round to 1 at its last offer that can still be accepted."""
        span = self.options.deadline - 1 - self.side.player
        return min((self.round - 1) / span, 1) if span > 0 else 1

    @property
    def has_last_word(self) -> bool:
        return self.side.player == 1 and self.round == self.options.deadline

    def gain(self, deal: Deal) -> float:
        return self.side.points(deal) / self.side.best

    def deal_at(self, index: int) -> Deal:
        choices = self.side.choices()
        places = np.unravel_index(index, [len(each) for each in choices])
        return tuple(each[int(place)] for each, place in zip(choices, places, strict=True))

    def line(self, rng: Stream, occasion: str) -> str:
        return str(rng.pick(wordings_for(self.options.drawn_split, TEXT["lines"][occasion])))

    def close(self, rng: Stream, move: str) -> str:
        return f"{self.line(rng, move)}\n{Call(move, {})}"

    def propose(self, rng: Stream, deal: Deal, remark: str = "") -> str:
        occasion = "open" if not self.made else "hold" if self.gain(deal) >= self.gain(self.made[-1]) else "concede"
        occasion = "repeat" if self.made and deal == self.made[-1] else "vary" if occasion == "hold" else occasion
        occasion = "return" if deal in self.received and occasion != "repeat" else occasion
        return f"{remark or self.line(rng, occasion)}\n{Call('offer', self.side.spell(deal))}"


class Demanding(Negotiator):
    """Asks for the least deal that meets its demand, and accepts any that does. It cares only for its own utility."""

    @abstractmethod
    def demand(self) -> float:
        """The share of its best gain that it wants now."""

    def act(self, rng: Stream) -> str:
        demand = self.demand() - 1e-9
        if self.open and self.gain(self.open) >= demand:
            return self.close(rng, "accept")
        if self.has_last_word:
            return self.close(rng, "walk_away")
        enough = np.where(self.gains >= demand, self.gains, np.inf)
        if self.made and self.gain(self.made[-1]) == enough.min():
            return self.propose(rng, self.made[-1])
        return self.propose(rng, self.deal_at(rng.pick(np.flatnonzero(enough == enough.min()).tolist())))


class Hardliner(Demanding):
    def demand(self) -> float:
        return 0.8


class Conceder(Demanding):
    def demand(self) -> float:
        return 0.01 if self.has_last_word else 0.9 - 0.75 * self.time**0.6


class TitForTat(Demanding):
    """Opens with a small gesture, and then gives up as much as the other's offers have gained it since their first."""

    def demand(self) -> float:
        gains = [self.gain(deal) for deal in self.received[:1] + self.received[-1:]] or [0.0]
        given = max(gains[-1] - min(gains[0], 0), 0)
        return max(0.9 - given, 0.15)
