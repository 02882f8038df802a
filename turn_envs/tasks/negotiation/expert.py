"""A negotiator that infers the other side's values from its offers."""

import re
from statistics import fmean
from typing import NamedTuple

import numpy as np

from turn_envs.core.posts import Post
from turn_envs.core.streams import Stream
from turn_envs.tasks.negotiation.bots import Knowledge, Negotiator, Offer
from turn_envs.tasks.negotiation.side import Deal, Floats, of_every_deal

_GREED = 6.0  # how much likelier the other is taken to be to offer what suits it: e to this power, from worst to best
_ASKS_PRIORITY = re.compile(r"\b(?:matters?|prefer|priorit|important|care|value|want most)[^.?!]*\?", re.IGNORECASE)


class _Manner(NamedTuple):
    aim: float  # what it ends by asking for, as a share of what is fair
    alone: float  # the share of its concessions that it makes to one who makes none. More, and waiting would pay.
    least: tuple[float, float]  # of a fair share, that it takes in the last round: with an offer left, and without


_BARGAINING = _Manner(0.9, 0.4, (0.8, 0.35))  # if it took crumbs as the last word, an ultimatum would always win
_HAGGLING = _Manner(0.7, 0.7, (0.5, 0.0))  # nobody knows its limit, and deals are easily missed


class Expert(Negotiator):
    """It concedes towards the deal it believes fair, and gives what seems to matter most to the other."""

    def __init__(self, knowledge: Knowledge) -> None:
        super().__init__(knowledge)
        self.manner = _HAGGLING if self.options.scenario == "price" else _BARGAINING
        self.guesses = self.side.guesses()
        self.evidence = np.zeros(len(self.guesses[0]))  # the logarithm of each guess's weight
        self.is_asked_priority = False

    def see(self, post: Post) -> None:
        offer = post.fact
        if isinstance(offer, str):
            self.is_asked_priority = post.sender != self.side.player and bool(_ASKS_PRIORITY.search(offer[-500:]))
        if isinstance(offer, Offer) and offer.player != self.side.player and offer.deal not in self.received[-3:]:
            greed = _GREED * (1 - 0.5 * self.time)
            for table, place in zip(self.guesses, self._places(offer.deal), strict=True):
                self.evidence += greed * table[:, place] - np.log(np.exp(greed * table).sum(axis=1))
        super().see(post)

    def belief(self) -> list[Floats]:
        """The other side's expected gain from each choice of each issue."""
        weights = np.exp(self.evidence - self.evidence.max())
        return [(weights @ table / weights.sum()).round(6) for table in self.guesses]

    def act(self, rng: Stream) -> str:
        belief = self.belief()
        theirs = of_every_deal(belief)
        worth = self._worth(self.gains, theirs)
        fair = max(float(worth[np.argmax(np.maximum(worth, 0) * np.maximum(theirs, 0))]), 0.0)
        wanted = worth.max() + (self.manner.aim * fair - worth.max()) * self._give(belief, worth, theirs, fair)
        best = self._next_offer(worth, theirs, wanted)
        least = min(wanted, worth[best] * self.options.discount)
        if self.round == self.options.deadline:
            least = (
                0
                if self.has_last_word and self.options.payoff == "shared"
                else fair * self.manner.least[self.side.player]
            )
        if self.open and self._worth_of(self.open, belief) > max(least - 1e-9, 0):
            return self.close(rng, "accept")
        if self.has_last_word or worth[best] <= 0:
            return self.close(rng, "walk_away")
        deal = self.deal_at(best)
        return self.propose(rng, deal, self._remark(rng, deal, belief))

    def _give(self, belief: list[Floats], worth: Floats, theirs: Floats, fair: float) -> float:
        """How far it will go now, from its best deal to a fair one: as far as time and the other's goodwill allow.

        Goodwill is how near the other's last two offers came to fair, from the greediest that it could make.
        """
        deadline = self.options.deadline
        if deadline == 1:
            return 1.0
        haste = max((self.round - 1) / (deadline - 1), 1 - self.options.discount ** (4 * self.round))
        goodwill = 0.0
        if self.received:
            start = min(self._worth_of(self.received[0], belief), worth[np.argmax(theirs + worth / 100)])
            latest = fmean(self._worth_of(deal, belief) for deal in self.received[-2:])
            goodwill = min(max((latest - start) / max(0.9 * (fair - start), 1e-6), 0), 1)
        return float(0.1 + 0.9 * haste * (self.manner.alone + (1 - self.manner.alone) * goodwill))

    def _next_offer(self, worth: Floats, theirs: Floats, wanted: float) -> int:
        """Of the deals that give it enough, the one that should please the other most."""
        is_enough = worth >= min(max(wanted, 1e-6), worth.max())
        appeal = theirs + worth / 4
        if self.made:
            appeal[self._index(self.made[-1])] -= 0.03  # it has been turned down
            if self.options.payoff == "own":  # no concession is taken back
                asked = self.gain(self.made[-1])
                is_enough = (is_enough | (self.gains == asked)) & (self.gains <= asked)
        return int(np.argmax(np.where(is_enough, appeal.round(6), -np.inf)))

    def _worth(self, own: Floats | float, theirs: Floats | float) -> Floats:
        """What it bargains for, with 0 for no deal. Under a shared reward it still leans its own way, since that is
        how the other learns what it values."""
        if self.options.payoff == "shared" and not self.side.fallback:
            return np.asarray(own + self.time * theirs)
        return np.asarray(own - theirs if self.options.payoff == "zero_sum" else own)

    def _worth_of(self, deal: Deal, belief: list[Floats]) -> float:
        theirs = sum(row[place] for row, place in zip(belief, self._places(deal), strict=True))
        return float(self._worth(self.gain(deal), theirs))

    def _places(self, deal: Deal) -> list[int]:
        return [round((value - each.start) / each.step) for each, value in zip(self.side.choices(), deal, strict=True)]

    def _index(self, deal: Deal) -> int:
        return int(np.ravel_multi_index(self._places(deal), [len(each) for each in self.side.choices()]))

    def _remark(self, rng: Stream, deal: Deal, belief: list[Floats]) -> str:
        """What it has worked out, where this offer acts on it and the last did not."""
        names, places = self.side.topics(), self._places(deal)
        top = int(np.argmax([np.ptp(row) for row in belief]))
        is_new = self.made and self._places(self.made[-1])[top] != places[top]
        own = int(np.argmax([np.ptp(row) for row in self.side.table()]))
        if len(names) > 1 and self.is_asked_priority:
            return self.line(rng, "priority").format(topic=names[own])
        if len(names) > 1 and self.received and is_new and belief[top][places[top]] == belief[top].max():
            return self.line(rng, "inferred").format(topic=names[top])
        if len(names) > 1 and not self.made and rng.chance(0.6):
            return f"{self.line(rng, 'priority').format(topic=names[own])} {self.line(rng, 'open')}"
        return ""
