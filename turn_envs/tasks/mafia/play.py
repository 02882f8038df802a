"""The course of a game of Mafia: days and nights, and who is told what."""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache

from turn_envs.core.game import Game
from turn_envs.core.posts import Post, name_of, narration
from turn_envs.core.streams import pick_by_key
from turn_envs.tasks.mafia.briefing import TEXT, names, role_in_words
from turn_envs.tasks.mafia.events import Ballots, Dawn, Death, Dusk, Finding, Phase, Prompt
from turn_envs.tasks.mafia.options import Role, Rules

NIGHT_TOOLS = {"mafia": "kill", "doctor": "protect", "detective": "investigate"}
_SAYS: dict[str, str] = TEXT["narrator"]


class Play(Game):
    def __init__(self, rules: Rules, roles: tuple[Role, ...], luck: str) -> None:
        self.rules, self.roles, self.luck = rules, roles, luck
        self.mafia = tuple([seat for seat, role in enumerate(roles) if role == "mafia"])
        self.alive = tuple(range(rules.players))
        self.seat_by_name = _seats_by_name(rules.players)
        self.day = self.night = 0
        self.phase: Phase | None = None
        self.step = 0  # the ticks of this phase so far
        self.order: tuple[int, ...] = ()  # of speaking, today
        self.is_lively = False  # whether anybody spoke in this tick
        self.runoff: tuple[int, ...] = ()
        self.picks: dict[int, int] = {}  # in this tick, by who made them
        self.protected: dict[int, int] = {}  # last night, by doctor

    def advance(self) -> Sequence[int]:
        if self.phase == "talk":
            return self._talk()
        if self.phase == "plot":
            return self._plot()
        if self.phase == "vote":
            return self._count_votes()
        if self.phase == "night":
            return self._wake()
        return self._dawn() if self.rules.first == "day" else self._dusk()

    def targets(self, player: int) -> tuple[int, ...]:
        """Whom it may choose in this vote or night."""
        role = self.roles[player] if self.phase == "night" else ""
        barred = self.mafia if role == "mafia" else (self.protected.get(player),) if role == "doctor" else (player,)
        return tuple([seat for seat in self.runoff or self.alive if seat not in barred])

    def _dawn(self) -> Sequence[int]:
        self.day += 1
        first = pick_by_key(range(len(self.alive)), f"{self.luck}/{self.day}/order")
        self.order, self.phase, self.step = self.alive[first:] + self.alive[:first], "talk", 0
        has_order = self.rules.discussion == "rounds" and self.rules.rounds
        living = names(self.order if has_order else self.alive)
        self.tell(
            _SAYS["day_in_order" if has_order else "day"].format(day=self.day, living=living), fact=Dawn(self.day)
        )
        return self._talk()

    def _talk(self) -> Sequence[int]:
        rules = self.rules
        if rules.discussion == "rounds":
            round, place = divmod(self.step, len(self.order))
            movers = self.order[place : place + 1]
        else:
            round, movers = self.step if self.is_lively or not self.step else rules.rounds, self.order
        if round == rules.rounds:
            self.phase = "vote"
            return self._call_vote(_SAYS["vote"])
        self.step, self.is_lively = self.step + 1, False
        self.news.append(_talk_prompt(rules.discussion, round + 1, rules.rounds, movers))
        return movers

    def _call_vote(self, text: str) -> Sequence[int]:
        self.picks = {}
        self.tell(text, self.alive, Prompt("vote", 0, self.runoff or self.alive))
        return self.alive

    def _count_votes(self) -> Sequence[int]:
        cast = tuple([(voter, self.picks.get(voter)) for voter in self.alive])
        self.tell(_tally(cast), fact=Ballots(cast))
        leaders, was_runoff, self.runoff = _leaders(self.picks.values()), bool(self.runoff), ()
        if len(leaders) > 1 and self.rules.ties == "runoff" and not was_runoff:
            self.runoff = leaders
            return self._call_vote(_SAYS["runoff"].format(tied=names(leaders)))
        if not leaders or (len(leaders) > 1 and self.rules.ties == "nobody"):
            self.tell(_SAYS["tie_nobody" if leaders else "no_votes"])
        else:
            if len(leaders) > 1:
                self.tell(_SAYS["tie_random"].format(tied=names(leaders)))
            self._remove(pick_by_key(leaders, f"{self.luck}/{self.day}/vote"), by_night=False)
        if not self.ended and self.day == self.rules.last_day:
            self._finish("stalemate")
        return () if self.ended else self._dusk()

    def _dusk(self) -> Sequence[int]:
        self.night += 1
        self.phase, self.step = "plot", 0
        self.tell(_SAYS["night"].format(night=self.night), fact=Dusk(self.night))
        return self._plot()

    def _plot(self) -> Sequence[int]:
        """One tick for each of the mafia, dead or alive, so that a night's length tells nobody how many are left."""
        if 1 < len(self.mafia) > self.step:
            speaker = self.mafia[(self.step + self.night) % len(self.mafia)]
            self.step += 1
            if speaker not in self.alive or sum(seat in self.alive for seat in self.mafia) == 1:
                return ()
            town = tuple([seat for seat in self.alive if seat not in self.mafia])
            self.tell(_SAYS["plot"], speaker, Prompt("plot", 0, town))
            return (speaker,)
        self.phase, self.picks = "night", {}
        movers = [seat for seat in self.alive if self.roles[seat] != "villager"]
        for seat in movers:
            targets = self.targets(seat)
            text = _SAYS[NIGHT_TOOLS[self.roles[seat]]].format(targets=names(targets))
            self.tell(text, seat, Prompt("night", 0, targets))
        return movers

    def _wake(self) -> Sequence[int]:
        picks = sorted(self.picks.items())
        chosen = _leaders([target for seat, target in picks if seat in self.mafia])
        victim = pick_by_key(chosen, f"{self.luck}/{self.night}/night")
        if len(living := [seat for seat in self.mafia if seat in self.alive]) > 1:
            self.tell(_SAYS["victim"].format(name=name_of(victim)), living)
        self.protected = {seat: target for seat, target in picks if self.roles[seat] == "doctor"}
        for seat, target in picks:
            if self.roles[seat] == "detective":
                is_mafia = target in self.mafia
                text = _SAYS["guilty" if is_mafia else "innocent"].format(name=name_of(target))
                self.tell(text, seat, Finding(target, is_mafia))
        if victim in self.protected.values():
            self.tell(_SAYS["no_death"])
        else:
            self._remove(victim, by_night=True)
        return () if self.ended else self._dawn()

    def _remove(self, seat: int, by_night: bool) -> None:
        self.alive = tuple([each for each in self.alive if each != seat])
        role = self.roles[seat] if self.rules.reveal_roles else None
        text = _SAYS["killed" if by_night else "eliminated"].format(name=name_of(seat))
        self.tell(
            f"{text} They were {role_in_words(role, self.rules)}." if role else text, fact=Death(seat, by_night, role)
        )
        mafia = sum([each in self.alive for each in self.mafia])
        if not mafia or 2 * mafia >= len(self.alive):
            self._finish("mafia_wins" if mafia else "town_wins")
        else:
            self.tell(_SAYS["out"], seat)

    def _finish(self, reason: str) -> None:
        self.ended = reason
        roles = ", ".join([f"{name_of(seat)} {role}" for seat, role in enumerate(self.roles)])
        self.tell(f"{TEXT['outcomes'][reason]} The roles were: {roles}.")


def _leaders(picks: Iterable[int]) -> tuple[int, ...]:
    counts: dict[int, int] = {}
    for seat in picks:  # a Counter costs more to make than a vote does to play
        counts[seat] = counts.get(seat, 0) + 1
    most = max(counts.values(), default=0)
    return tuple(sorted([seat for seat, count in counts.items() if count == most]))


def _tally(cast: Iterable[tuple[int, int | None]]) -> str:
    voters: dict[int | None, tuple[int, ...]] = {}
    for voter, target in cast:
        voters[target] = (*voters.get(target, ()), voter)
    abstained = voters.pop(None, ())
    ranked = sorted(voters.items(), key=lambda entry: (-len(entry[1]), entry[0]))
    lines = [f"Votes for player_{target}: {len(seats)} ({names(seats)})." for target, seats in ranked]
    return "\n".join([*lines, f"Abstained: {names(abstained)}."] if abstained else lines)


@lru_cache(maxsize=1024)
def _talk_prompt(discussion: str, round: int, rounds: int, movers: tuple[int, ...]) -> Post:
    return narration(_SAYS[discussion].format(round=round, of=rounds), movers, Prompt("talk", round))


@cache
def _seats_by_name(players: int) -> dict[str, int]:
    return {name_of(seat): seat for seat in range(players)}
