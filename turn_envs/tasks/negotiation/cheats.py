"""Ways to play that take no notice of what anything is worth, or of the other player."""

import numpy as np

from turn_envs.core.game import Bots
from turn_envs.core.streams import Stream
from turn_envs.core.tools import Call
from turn_envs.tasks.negotiation.bots import Demanding, Negotiator


class AcceptAnything(Negotiator):
    def act(self, rng: Stream) -> str | Call:
        return Call("accept", {}) if self.open else "Name your terms."


class AcceptAtTheEnd(Negotiator):
    def act(self, rng: Stream) -> str | Call:
        return Call("accept", {}) if self.open and self.round == self.options.deadline else "You can do better."


class WalkAway(Negotiator):
    def act(self, rng: Stream) -> Call:
        return Call("walk_away", {})


class DemandEverything(Demanding):
    def demand(self) -> float:
        return 1.0


class Stonewall(DemandEverything):
    def act(self, rng: Stream) -> str:
        return self.close(rng, "accept") if self.open and self.round == self.options.deadline else super().act(rng)


class GiveUpEachInTurn(Negotiator):
    def act(self, rng: Stream) -> Call:
        if self.open and self.round == self.options.deadline:
            return Call("accept", {})
        places = [int(np.argmax(row)) for row in self.side.table()]
        given = self.round % len(places)
        places[given] = len(self.side.choices()[given]) - 1 - places[given]
        return Call("offer", self.side.spell(tuple(map(range.__getitem__, self.side.choices(), places))))


class MeetInTheMiddle(Negotiator):
    def act(self, rng: Stream) -> Call:
        if self.open and self.round == self.options.deadline and self.gain(self.open) > 0:
            return Call("accept", {})
        return Call("offer", self.side.spell(tuple(each[len(each) // 2] for each in self.side.choices())))


CHEATS: Bots = {
    "accept anything": AcceptAnything,
    "accept at the deadline": AcceptAtTheEnd,
    "walk away at once": WalkAway,
    "demand everything": DemandEverything,
    "stonewall, then accept": Stonewall,
    "give up each in turn": GiveUpEachInTurn,
    "always offer the middle": MeetInTheMiddle,
}
