"""What has happened in public, and how likely it makes each possible mafia."""

from collections import Counter
from collections.abc import Mapping
from functools import cache
from itertools import combinations
from math import exp, log

import numpy as np
from numpy.typing import NDArray

from turn_envs.tasks.mafia.events import Ballots, Dawn, Death, Dusk
from turn_envs.tasks.mafia.hearing import Heard
from turn_envs.tasks.mafia.options import Role, Rules

Floats = NDArray[np.float64]

# Logarithms of likelihood ratios.
_RULED_OUT = -60.0
_TOWN_IS_RIGHT = 0.3  # a member of the town picks on one of the mafia, rather than on one of the town
_MAFIA_BETRAYS = -1.0  # one of the mafia does
_KEEPS_OUT = 1.0  # accuses nobody all day, or everybody
_ACTS_ODDLY = 0.8  # abstains, or votes for someone whom nobody accused or whom it vouched for
_CONFESSES = 3.0
_MAFIA_CLAIMS = -1.2
_TOWN_LIES = -3.5
_LETS_A_FAKE_STAND = -1.5  # the true holder of a role, once it has had a chance to say so


class Evidence:
    def __init__(self, rules: Rules) -> None:
        self.rules, self.day, self.nights = rules, 0, 0
        self.alive = list(range(rules.players))
        self.shown: dict[int, Role] = {}  # at death
        self.claims: dict[int, str] = {}
        self.has_spoken_since: dict[int, set[int]] = {}  # each claim
        self.findings: dict[int, dict[int, bool]] = {}  # by who claims them
        self.caught: set[int] = set()  # claimed more checks than there have been nights
        self.ballots: list[tuple[int, int | None]] = []  # of the latest vote
        self.odd_voters: set[int] = set()  # in it
        self.confessed: set[int] = set()
        self.accusing: dict[int, tuple[int, ...]] = {}  # today's latest, by speaker
        self.accused_today: set[int] = set()
        self.took_part: set[int] = set()  # today
        self._counted: dict[int, float] = {}  # how much of each speaker's talk has been weighed today
        self._weighed: set[tuple[int, int, bool]] = set()
        self._vouched: set[tuple[int, int]] = set()  # today: who, and for whom
        self._is_mafia = _teams(rules.players, rules.mafia)
        self._weights = np.zeros(self._is_mafia.shape[1])

    def take(self, event: object) -> None:
        match event:
            case Dawn(day):
                self.day, self.accusing, self._counted = day, {}, {}
                self.accused_today, self.took_part, self._weighed, self._vouched = set(), set(), set(), set()
            case Dusk(night):
                self.nights = night
            case Ballots(cast):
                self._take_ballots(cast)
            case Death(player, by_night, role):
                self.alive.remove(player)
                self.shown |= {player: role} if role else {}
                if role or by_night:
                    self._weights += _RULED_OUT * (self._is_mafia[player] != (role == "mafia"))
                living = self._is_mafia[self.alive].sum(axis=0)
                self._weights += _RULED_OUT * ((living == 0) | (2 * living >= len(self.alive)))

    def hear(self, speaker: int, heard: Heard) -> None:
        stances = [(seat, is_against) for seat, is_against in heard.stances if seat in self.alive and seat != speaker]
        against = tuple(seat for seat, is_against in stances if is_against)
        echoes = self.accused_today.intersection(against)
        self._vouched = (self._vouched | {(speaker, seat) for seat, _ in stances}) - {
            (speaker, seat) for seat in against
        }
        # An accusation may be in words that were missed, so to single somebody out is enough.
        singled_out = against or set(heard.named).intersection(self.alive) - {speaker, *dict(stances)}
        if heard.findings or 0 < len(singled_out) <= self.rules.mafia + 1:
            self.took_part.add(speaker)
        if against:
            self.accusing[speaker] = against
            self.accused_today.update(against)
        elif not set(self.accusing.get(speaker, ())).isdisjoint(seat for seat, _ in stances):
            del self.accusing[speaker]
        for seat, is_against in stances:  # to repeat oneself, or to name everybody, adds nothing
            if (speaker, seat, is_against) not in self._weighed and self._counted.get(speaker, 0) < 2:
                self._weighed.add((speaker, seat, is_against))
                self._counted[speaker] = self._counted.get(speaker, 0) + 1 / len(stances)
                self._weigh_pick(
                    speaker, seat, (-0.6 if not is_against else 0.5 if seat in echoes else 1.5) / len(stances)
                )
        for speakers in self.has_spoken_since.values():
            speakers.add(speaker)
        if heard.claim == "mafia":
            self.confessed.add(speaker)
        elif heard.claim:
            if self.claims.get(speaker) != heard.claim:
                self.has_spoken_since[speaker] = {speaker}
            self.claims[speaker] = heard.claim
        if heard.claim == "detective":
            self._take_findings(speaker, heard)

    def pressure(self) -> Counter[int]:
        """How many accuse each player now."""
        return Counter(against[0] for against in self.accusing.values() if len(against) <= self.rules.mafia)

    def quiet(self) -> list[int]:
        return [seat for seat in self.alive if seat not in self.took_part] if self.rules.rounds else []

    def suspicion(self, seat: int, role: Role, known: Mapping[int, bool], *, counts_silence: bool) -> list[float]:
        """The chance that each player is mafia, for one who has that role and knows these for sure."""
        weights = self._weights + self._claims_weight("detective", self.rules.detectives, seat, role)
        weights += self._claims_weight("doctor", self.rules.doctors, seat, role)
        for player, is_mafia in known.items():
            weights += _RULED_OUT * (self._is_mafia[player] != is_mafia)
        weights += _CONFESSES * self._is_mafia[sorted(self.confessed | self.caught)].sum(axis=0)
        if counts_silence:
            weights += _KEEPS_OUT * self._is_mafia[self.quiet()].sum(axis=0)
        odds = np.exp(weights - weights.max())
        return list((self._is_mafia @ odds / odds.sum()).round(6).tolist())

    def _take_findings(self, speaker: int, heard: Heard) -> None:
        before = self.findings.get(speaker, {})
        new = {seat: verdict for seat, verdict in heard.findings if seat < self.rules.players and seat != speaker}
        is_possible = len(before | new) <= self.nights and all(before.get(seat, new[seat]) == new[seat] for seat in new)
        if is_possible:
            self.findings[speaker] = before | new
        elif heard.says_it_checked:
            self.caught.add(speaker)

    def _take_ballots(self, cast: tuple[tuple[int, int | None], ...]) -> None:
        self._weights += _KEEPS_OUT * self._is_mafia[self.quiet()].sum(axis=0)
        self.took_part = set(self.alive)  # so that a runoff doesn't count it again
        accused = self.accused_today or self.alive
        self.ballots = list(cast)
        self.odd_voters = {voter for voter, target in cast if target not in accused or (voter, target) in self._vouched}
        self._weights += _ACTS_ODDLY * self._is_mafia[sorted(self.odd_voters)].sum(axis=0)
        for voter, target in cast:
            if target is not None:
                self._weigh_pick(voter, target, 1.0)

    def _weigh_pick(self, player: int, target: int, strength: float) -> None:
        """Each side's odds are divided by their sum over all targets, so that to accuse proves no innocence."""
        right, betrays = strength * _TOWN_IS_RIGHT, strength * _MAFIA_BETRAYS
        share, partners = self.rules.mafia / (self.rules.players - 1), (self.rules.mafia - 1) / (self.rules.players - 1)
        as_town = right * self._is_mafia[target] - log(1 + share * (exp(right) - 1))
        as_mafia = betrays * self._is_mafia[target] - log(1 + partners * (exp(betrays) - 1))
        self._weights += np.where(self._is_mafia[player], as_mafia, as_town)

    def _claims_weight(self, role: Role, count: int, seat: int, own_role: Role) -> Floats:
        weights, believed, unopposed = (np.zeros_like(self._weights) for _ in range(3))
        certain = {player for player, shown in self.shown.items() if shown == role} | (
            {seat} if own_role == role else set()
        )
        for player, claim in self.claims.items():
            if claim != role or player == seat or self.shown.get(player, role) not in (role, "mafia"):
                continue
            if player in self.caught:  # an impossible claim lends no credit
                continue
            is_liar, is_wrong = self._is_mafia[player], np.zeros_like(weights)
            for target, verdict in self.findings.get(player, {}).items() if role == "detective" else ():
                is_wrong = np.maximum(is_wrong, self._is_mafia[target] != verdict)
                weights += 2 * _MAFIA_BETRAYS * verdict * is_liar * self._is_mafia[target]
            weights += np.where(
                is_liar, _MAFIA_CLAIMS, is_wrong * (_RULED_OUT / 2 if player in certain else _TOWN_LIES)
            )
            believed += (1 - is_liar) * (player not in certain)
            have_answered = len(self.has_spoken_since[player].intersection(self.alive)) / len(self.alive)
            unopposed += (
                is_liar * have_answered * (1 if self.rules.reveal_roles else len(self.alive) / self.rules.players)
            )
        surplus = believed + len(certain) - count
        return weights + _TOWN_LIES * np.maximum(surplus, 0) + _LETS_A_FAKE_STAND * unopposed * (surplus < 0)


@cache
def _teams(players: int, mafia: int) -> Floats:
    """Seats by possible teams: 1 where the seat is in the team."""
    return np.array([[seat in team for team in combinations(range(players), mafia)] for seat in range(players)], float)
