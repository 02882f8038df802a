"""A match with policies in some or all of its seats."""

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np

from turn_envs.core.posts import name_of
from turn_envs.envs.agents import Agent
from turn_envs.envs.games.match import Match
from turn_envs.llm.server import Unanswerable


class Player:
    """What a policy gets in place of an env: its own seat, with the same names as on the single-seat face."""

    def __init__(self, match: Match, seat: int) -> None:
        self._match, self._seat, self.agent = match, seat, name_of(seat)

    @property
    def messages(self) -> list[dict[str, Any]]:
        return self._match.messages(self._seat)

    @property
    def tools(self) -> list[dict[str, Any]]:
        return self._match.game.tools_of(self._seat).schemas()

    def expert_action(self) -> str:
        return self._match.bot_action(self._seat)

    def bot_action(self, name: str) -> str:
        return self._match.bot_action(self._seat, name)

    def random_action(self, rng: np.random.Generator) -> str:
        return self._match.random_action(self._seat, rng)


class Table:
    def __init__(self, match: Match, policies: Mapping[int, Agent], *, expert_stands_in: bool) -> None:
        """Where a model's server refuses a conversation, the expert may stand in, so that flooding it doesn't pay."""
        self.match, self.policies, self.expert_stands_in = match, policies, expert_stands_in
        self.actions: list[tuple[int, Any]] = []  # each with its seat
        self.refusals = 0

    def act(self, seat: int, action: Any) -> None:
        self.actions.append((seat, action))
        self.match.act(seat, action)

    def play_on(self) -> None:
        """Until the game ends, or a seat without a policy is due."""
        match = self.match
        match.skip_idle_ticks()
        while not match.end and all(seat in self.policies for seat in match.due):
            seat = match.due[0]
            try:
                action = self.policies[seat](Player(match, seat), match.observation(seat))
            except Unanswerable:
                self.refusals += 1
                action = match.bot_action(seat) if self.expert_stands_in else ""
            self.act(seat, action)
            match.skip_idle_ticks()

    def fork(self) -> "Table":
        fork = copy.copy(self)
        fork.match, fork.actions = self.match.fork(), self.actions.copy()
        fork.policies = {seat: copy.copy(policy) for seat, policy in self.policies.items()}
        return fork
