"""PettingZoo's two faces of a game."""

import copy
from collections.abc import Mapping
from typing import Any, Self, cast

import gymnasium as gym
import numpy as np
import pettingzoo
from gymnasium.utils.seeding import np_random

from turn_envs.core.game import Game, GameOptions
from turn_envs.core.posts import name_of
from turn_envs.envs.games.match import Match
from turn_envs.envs.games.views import onlookers_view, render_lines
from turn_envs.envs.source import Source
from turn_envs.envs.space import AnyText, copy_generator, new_space

Info = dict[str, Any]


class Observation(str):
    """Text that PettingZoo's `api_test` can ask for its type."""

    __slots__ = ()
    dtype = np.dtype(str)


class _Zoo:
    agents: list[str]

    def __init__(self, game: type[Game], **options: Any) -> None:
        self.source = Source(game, options)
        self.options = cast(GameOptions, self.source.options)
        self.metadata = {"name": game.__name__, "render_modes": ["ansi", "human"], "is_parallelizable": False}
        self.render_mode = self.options.render_mode
        self._seats = {name_of(seat): seat for seat in range(game.seats(self.options))}
        self.possible_agents, self.agents = list(self._seats), []
        self.observation_spaces: dict[str, Any] = {agent: new_space() for agent in self._seats}
        self.action_spaces: dict[str, Any] = {agent: new_space() for agent in self._seats}
        self._match: Match | None = None
        self._seed: int | None = None
        self._generator: np.random.Generator | None = None  # of later seeds; made on first use, as it is costly
        self._posts_shown = 0

    @property
    def match(self) -> Match:
        if self._match is None:
            raise gym.error.ResetNeeded("There is no game yet: call reset() first.")
        return self._match

    @property
    def task(self) -> Game:
        """The hidden game."""
        return self.match.game

    @property
    def num_tasks(self) -> int | None:
        return self.source.num_tasks

    @property
    def messages(self) -> Mapping[str, list[dict[str, Any]]]:
        """Each agent's view as OpenAI chat messages."""
        return {agent: self.match.messages(seat) for agent, seat in self._seats.items()}

    @property
    def tools(self) -> Mapping[str, list[dict[str, Any]]]:
        """Each agent's OpenAI tool schemas."""
        return {agent: self.task.tools_of(seat).schemas() for agent, seat in self._seats.items()}

    def expert_action(self, agent: str | None = None) -> str:
        """For that agent, or the one to move. It is "" for an agent that has no move to make."""
        return self.match.bot_action(self._seat(agent))

    def random_action(self, rng: np.random.Generator, agent: str | None = None) -> str:
        return (self._match or self.match).random_action(self._seat(agent), rng)

    def observation_space(self, agent: str) -> AnyText:
        return cast(AnyText, self.observation_spaces[agent])

    def action_space(self, agent: str) -> AnyText:
        return cast(AnyText, self.action_spaces[agent])

    def render(self) -> str | None:
        """The whole game, secrets included."""
        if self.render_mode == "ansi":
            return render_lines(onlookers_view(self.match.transcript, self.match.seats))
        if self.render_mode == "human" and (new := self.match.transcript[self._posts_shown :]):
            print(render_lines(onlookers_view(new, self.match.seats)))
            self._posts_shown += len(new)
        return None

    def close(self) -> None:
        """A game holds no resources."""

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        fork = object.__new__(type(self))
        vars(fork).update(
            {key: copy.copy(each) if type(each) in (list, dict) else each for key, each in vars(self).items()}
        )
        for name in ("observation_spaces", "action_spaces"):
            setattr(fork, name, {agent: space.__deepcopy__(memo) for agent, space in getattr(self, name).items()})
        fork._match, fork._generator = self._match and self._match.fork(), copy_generator(self._generator)
        return fork

    def _begin(self, seed: int | None, options: Mapping[str, Any] | None) -> Match:
        """PettingZoo wants unknown reset options to be ignored."""
        if seed is None:
            self._generator = self._generator or np_random(self._seed)[0]
            seed = int(self._generator.integers(2**63))
        elif isinstance(seed, (int, np.integer)) and seed >= 0:
            self._seed, self._generator = (seed := int(seed)), None
        else:
            raise ValueError(f"A seed is a whole number of at least 0, not {seed!r}.")
        self._match = Match(*self.source.draw(seed, options.get("task_id") if options else None), self.options)
        self.agents, self._posts_shown = self.possible_agents.copy(), 0
        return self._match

    def _seat(self, agent: str | None) -> int:
        if agent is None:
            due = (self._match or self.match).due
            return due[0] if due else 0
        return self._seats[agent] if agent in self._seats else self.match.seat_of(agent)


class AecGame(_Zoo, pettingzoo.AECEnv[str, str, Any]):
    """One agent at a time. All stay in `agents` to the end, so that those who are out get their team's reward."""

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        match = self._begin(seed, options)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = self.rewards.copy()
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = self.terminations.copy()
        self.infos = {agent: match.info(seat, False) for agent, seat in self._seats.items()}
        self._select(match)

    def observe(self, agent: str) -> str:
        """All that has reached the agent since its last action."""
        seat = self._seats[agent] if agent in self._seats else self.match.seat_of(agent)
        return Observation((self._match or self.match).observation(seat))

    def step(self, action: Any) -> None:
        match = self._match or self.match
        if not match.end:
            seat = match.due[0]
            match.act(seat, action)
            self.infos[self.agent_selection] = match.info(seat, False)
            self._select(match)
        elif self.agents:
            self._retire()

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        fork = super().__deepcopy__(memo)
        if self._match:
            fork.infos = {agent: self._match.info(self._seats[agent], bool(self._match.end)) for agent in self.infos}
        return fork

    def _select(self, match: Match) -> None:
        if not (match.due or match.end):
            match.skip_idle_ticks()
        if self.render_mode == "human":
            self.render()
        if not match.end:
            self.agent_selection = self.possible_agents[match.due[0]]
            return
        for agent, seat in self._seats.items():
            self.rewards[agent] = self._cumulative_rewards[agent] = match.reward(seat)
            self.terminations[agent], self.truncations[agent] = not match.truncated, bool(match.truncated)
            self.infos[agent] = match.info(seat, True)
        self.agent_selection = self.agents[0]

    def _retire(self) -> None:
        """As PettingZoo's own last step, which scans all agents, and raises unless the action is None."""
        agent = self.agents.pop(0)
        del self.terminations[agent], self.truncations[agent], self._cumulative_rewards[agent], self.infos[agent]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self.agent_selection = self.agents[0] if self.agents else agent


class ParallelGame(_Zoo, pettingzoo.ParallelEnv[str, str, Any]):
    """One tick a step. `info["active"]` says whose actions will count; the others' are ignored."""

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, str], dict[str, Info]]:
        self._begin(seed, options)
        return self._seen(-1)

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[dict[str, str], dict[str, float], dict[str, bool], dict[str, bool], dict[str, Info]]:
        match = self.match
        if not isinstance(actions, Mapping):
            raise TypeError(f"The parallel face takes a dict of actions by agent, not {type(actions).__name__}.")
        sent = {self._seat(agent): action for agent, action in actions.items()}
        if not self.agents:
            return {}, {}, {}, {}, {}
        since, match.invalid = len(match.transcript), [""] * match.seats
        if not (match.due or match.end):
            match.tick()
        else:
            for seat in match.due.copy():
                if not match.end:
                    match.act(seat, sent.get(seat, ""))
        observations, infos = self._seen(since)
        rewards = {agent: match.reward(seat) for agent, seat in self._seats.items()}
        terminations = dict.fromkeys(self.agents, bool(match.end) and not match.truncated)
        truncations = dict.fromkeys(self.agents, bool(match.truncated))
        self.agents = [] if match.end else self.agents
        return observations, rewards, terminations, truncations, infos

    def _seen(self, since: int) -> tuple[dict[str, str], dict[str, Info]]:
        match, seats = self.match, self._seats.items()
        if self.render_mode == "human":
            self.render()
        infos = {agent: match.info(seat, bool(match.end)) | {"active": seat in match.due} for agent, seat in seats}
        return {agent: match.observation(seat, since) for agent, seat in seats}, infos
