"""A game has no perfect score, so its blind strategies are held against the expert, in the same seats."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import Any

from turn_envs.core.game import Bots
from turn_envs.envs.agents import Agent, expert
from turn_envs.envs.games.seat import SeatEnv
from turn_envs.runs.playing import play

Starter = Callable[[int], Agent]  # a fresh agent for a seed


@dataclass(frozen=True)
class Comparison:
    strategy: str
    episodes: int
    mean_reward: float
    experts_reward: float
    standard_error: float  # of the paired difference

    @property
    def passed(self) -> bool:
        return self.mean_reward < self.experts_reward


def compare(
    env: SeatEnv,
    blind: Iterable[tuple[str, Starter]],
    seeds: range,
    on_finding: Callable[[Any, int], object] | None,
) -> list[Comparison]:
    def rewards(start: Starter) -> list[float]:
        return [sum(play(env, start(seed), seed).rewards) for seed in seeds]

    episodes = len(seeds)
    own = env.task_type.strategies(env.options)
    entrants = [*blind, *((name, _starter(name, own)) for name in own)]
    experts, findings = rewards(lambda seed: expert), []
    for name, start in entrants:
        earned = rewards(start)
        spread = stdev(map(float.__sub__, experts, earned)) if episodes > 1 else math.nan
        findings.append(Comparison(name, episodes, fmean(earned), fmean(experts), spread / math.sqrt(episodes)))
        if on_finding:
            on_finding(findings[-1], len(entrants))
    return findings


def _starter(name: str, bots: Bots) -> Starter:
    return lambda seed: lambda env, observation: env.episode.match.bot_action(env.episode.seat, name, bots)
