"""A negotiator that infers the other side's values from its offers."""

import numpy as np

from turn_envs.core.posts import Post
from turn_envs.core.streams import Stream
from turn_envs.tasks.negotiation.bots import Knowledge, Negotiator, Offer
from turn_envs.tasks.negotiation.side import Deal, Floats, of_every_deal

_GREED = 6.0  # how much likelier the other is taken to be to offer what suits it: e to this power, from worst to best
_ALONE = 0.5  # of its concessions it makes even to one who makes none. More, and waiting would beat bargaining.
_INSULT = 0.6  # of a fair share. It refuses less even as the last word, or an ultimatum would always win against it.


class Expert(Negotiator):
    """It concedes late, towards the deal it believes fair, and gives what seems to matter most to the other."""

    def __init__(self, knowledge: Knowledge) -> None:
        super().__init__(knowledge)
        self.guesses = self.side.guesses()
        self.evidence = np.zeros(len(self.guesses[0]))  # the logarithm of each guess's weight

    def see(self, post: Post) -> None:
        offer = post.fact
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
        haste = max(self.time**2.5, 1 - self.options.discount ** (4 * self.round))
        offers = [self._worth_of(deal, belief) for deal in self.received[:1] + self.received[1:][-3:]]
        greediest = float(worth[np.argmax(theirs + worth / 100)])
        give = haste * (_ALONE + (1 - _ALONE) * _goodwill(offers, greediest, fair))
        wanted = worth.max() + (0.9 * fair - worth.max()) * (0.1 + 0.9 * give)
        enough = np.flatnonzero(worth >= min(max(wanted, 1e-6), worth.max()))
        appeal = theirs[enough] + worth[enough] / 4
        if self.made:  # what was turned down is worth less than a fresh try
            appeal -= 0.03 * (enough == self._index(self.made[-1]))
        best = int(enough[np.argmax(appeal.round(6))])
        if self.open:
            offered = offers[-1]
            least = min(wanted, worth[best] * self.options.discount)
            if self.round == self.options.deadline:
                least = fair * (_INSULT if self.has_last_word else 0.8)
                least *= self.options.payoff != "shared" or not self.has_last_word
            if offered > 0 and offered >= least - 1e-9:
                return self.close(rng, "accept")
        if self.has_last_word or worth[best] <= 0:
            return self.close(rng, "walk_away")
        deal = self.deal_at(best)
        return self.propose(rng, deal, self._remark(rng, deal, belief))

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
        if len(names) > 1 and self.received and is_new and belief[top][places[top]] == belief[top].max():
            return self.line(rng, "inferred").format(topic=names[top])
        if len(names) > 1 and not self.made and rng.chance(0.6):
            own = int(np.argmax([np.ptp(row) for row in self.side.table()]))
            return f"{self.line(rng, 'priority').format(topic=names[own])} {self.line(rng, 'open')}"
        return ""


def _goodwill(offers: list[float], greediest: float, fair: float) -> float:
    """From 0 to 1: how near the other's offers have come to a fair one, from the greediest that it could make."""
    if not offers:
        return 0.0
    start = min(offers[0], greediest)
    return min(max((max(offers) - start) / max(0.7 * (fair - start), 1e-6), 0), 1)
