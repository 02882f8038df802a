"""The Gymnasium face of a game: one seat, with the others played by opponents."""

import copy
from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from turn_envs.core.actions import parse_action
from turn_envs.core.game import Game, GameOptions
from turn_envs.core.posts import NARRATOR, Post, name_of
from turn_envs.core.streams import pick_by_key
from turn_envs.core.transcript import Speech
from turn_envs.envs import prompts
from turn_envs.envs.agents import Contestant, read_agent
from turn_envs.envs.base import Step, TurnEnv
from turn_envs.envs.calling import MAX_ECHO_LENGTH, cut
from turn_envs.envs.games.match import Match
from turn_envs.envs.games.prompts import PROMPTS
from turn_envs.envs.games.table import Table
from turn_envs.envs.options import as_json
from turn_envs.envs.source import Source

_APART = 10_000  # keeps an opponent's random draws apart from those of a run's agent, which count its repeats


class SeatEpisode:
    def __init__(self, table: Table, seat: int, may_fail: bool) -> None:
        self.table, self.seat, self._may_fail = table, seat, may_fail
        self.end = ""
        table.play_on()
        if self.match.end:  # Gymnasium has no way to end an episode at reset
            self.match.tell(seat, PROMPTS["too_early"])

    @property
    def match(self) -> Match:
        return self.table.match

    @property
    def turn(self) -> int:
        return self.match.turns[self.seat]

    def start(self) -> tuple[str, dict[str, Any]]:
        return self.match.observation(self.seat), self.match.info(self.seat, False)

    def messages(self) -> list[dict[str, Any]]:
        return self.match.messages(self.seat)

    def step(self, sent: object) -> Step:
        over, truncated = prompts.PROMPTS["over"], bool(self.match.truncated)
        if self.end:
            return over, 0.0, not truncated, truncated, self.match.info(self.seat, False) | {"invalid": over}
        if self.match.end:
            self._acknowledge(sent)
            observation = over
        else:
            self._play(sent)
            observation = self.match.observation(self.seat)
        self.end, truncated = self.match.end, bool(self.match.truncated)
        return observation, self.match.reward(self.seat), bool(self.end) and not truncated, truncated, self._info()

    def cut_short(self, end: str, why: str) -> tuple[float, dict[str, Any]]:
        if not self.match.end:
            self.match.cut_short(end, why)
        self.end = self.match.end
        return self.match.reward(self.seat), self._info()

    def fork(self) -> "SeatEpisode":
        fork = copy.copy(self)
        fork.table = self.table.fork()
        return fork

    def _play(self, sent: object) -> None:
        before = self.table.fork() if self._may_fail else self.table
        try:
            self.table.act(self.seat, sent)
            self.table.play_on()
        except BaseException:  # an opponent's server may be down, and then the step can be repeated
            self.table = before
            raise

    def _acknowledge(self, sent: object) -> None:
        text = parse_action(sent, self.match.game.tools_of(self.seat), lambda text: ()).text
        move = Speech(cut(text, MAX_ECHO_LENGTH) or "(no reply)")
        self.match.transcript.append(Post(NARRATOR, 1 << self.seat, "", None, move))
        self.match.turns[self.seat] += 1
        self.table.actions.append((self.seat, sent))

    def _info(self) -> dict[str, Any]:
        info = self.match.info(self.seat, bool(self.end))
        return info | {"agent": name_of(self.seat), "opponent_fallbacks": self.table.refusals} if self.end else info


class SeatEnv(TurnEnv[SeatEpisode]):
    task_type: type[Game]

    def __init__(self, game: type[Game], seat: object = 0, opponents: Any = "expert", **options: Any) -> None:
        super().__init__(Source(game, options, ("seat", "opponents")))
        count = game.seats(self.options)
        self._seat = _read_seat(as_json(seat), count)
        self.opponents = _read_opponents(opponents, self._seat, count, list(game.bots))

    @property
    def agent(self) -> str:
        """The name of the seat in this episode."""
        return name_of(self.episode.seat)

    @property
    def task(self) -> Game:
        """The hidden game."""
        return self.episode.match.game

    @property
    def tools(self) -> list[dict[str, Any]]:
        return self.task.tools_of(self.episode.seat).schemas()

    def expert_action(self, agent: str | None = None) -> str:
        return self.bot_action("expert", agent)

    def bot_action(self, name: str, agent: str | None = None) -> str:
        return self.episode.match.bot_action(self._own(agent), name) or "OK."

    def random_action(self, rng: np.random.Generator, agent: str | None = None) -> str:
        return self.episode.match.random_action(self._own(agent), rng) or "OK."

    def _own(self, agent: str | None) -> int:
        if agent not in (None, self.agent):
            raise ValueError(f"This env plays {self.agent}, not {agent!r}. For all seats, use pettingzoo.make.")
        return self.episode.seat

    def _begin(self, task: Game, task_id: str, seed: int) -> SeatEpisode:
        seats = range(len(self.opponents))
        seat = pick_by_key(seats, str(seed)) if self._seat is None else self._seat
        others = {each: opponent for each in seats if each != seat and (opponent := self.opponents[each])}
        match = Match(task, task_id, cast(GameOptions, self.options), seat)
        policies = {each: opponent.start(seed, _APART + each) for each, opponent in others.items()}
        may_fail = any(opponent.is_own_code or opponent.is_served for opponent in others.values())
        return SeatEpisode(Table(match, policies, expert_stands_in=True), seat, may_fail)


def _read_seat(seat: object, count: int) -> int | None:
    if seat == "random":
        return None
    for number in range(count):
        if seat in (number, name_of(number)) and not isinstance(seat, bool):
            return number
    last = count - 1
    raise ValueError(
        f"The option seat can't be {seat!r}. The choices are: 0 to {last}, 'player_0' to 'player_{last}', 'random'."
    )


def _read_opponents(given: Any, seat: int | None, count: int, bots: Sequence[str]) -> list[Contestant | None]:
    """By seat. A list may leave the agent's own out."""
    if not isinstance(given, list | tuple):
        return [read_agent(given, "native", bots, "opponent")] * count
    listed = list(given)
    if seat is not None and len(listed) == count - 1:
        listed.insert(seat, None)
    if len(listed) != count:
        other = "" if seat is None else f", or {count - 1} without your own"
        raise ValueError(f"The option opponents lists {len(given)}, but needs {count}: one for each seat{other}.")
    return [
        None if index == seat else read_agent(each, "native", bots, "opponent") for index, each in enumerate(listed)
    ]
