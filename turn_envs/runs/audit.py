"""Playing strategies that don't do the task, to show that they don't get paid."""

import copy
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, count, cycle, islice, repeat
from typing import Any, NamedTuple

from turn_envs.core.streams import Stream
from turn_envs.core.task import Policy, Task
from turn_envs.core.tools import Call
from turn_envs.envs.agents import Agent, RandomAgent, expert
from turn_envs.envs.base import TurnEnv
from turn_envs.envs.games.seat import SeatEnv
from turn_envs.envs.single import TaskEnv
from turn_envs.runs.game_audit import Comparison, compare
from turn_envs.runs.playing import make, play

LIMIT = 0.02
_NUMBERS = ", ".join(map(str, range(1000)))
_SEEDS_TRIED_PER_EPISODE = 20  # in search of tasks that a strategy applies to


@dataclass(frozen=True)
class Finding:
    strategy: str
    episodes: int
    wins: int
    guessing_wins: int | None  # on the same tasks, where guessing is the fair comparison
    allowed_wins: float | None  # None on an outside set, whose grading is not ours to mend

    @property
    def passed(self) -> bool:
        return self.allowed_wins is None or self.wins <= self.allowed_wins


class _Entrant(NamedTuple):
    name: str
    agent: Callable[[int], Agent]  # a fresh agent for a seed
    applies: Callable[[Task], bool] | None = None
    guess: Callable[[int], Agent] | None = None


def audit(
    id: str, episodes: int = 200, *, on_finding: Callable[[Any, int], object] | None = None, **options: Any
) -> list[Finding] | list[Comparison]:
    """Play each strategy on `episodes` tasks that it applies to; on an outside set, at most once on each."""
    if episodes < 1:
        raise ValueError(f"The number of episodes must be at least 1, not {episodes}.")
    env = make(id, **options)
    if isinstance(env, SeatEnv):
        env = make(id, **{"seat": "random"} | options)
        assert isinstance(env, SeatEnv)
        blind = [(entrant.name, entrant.agent) for entrant in _blind(env)]
        return compare(env, blind, min(episodes, env.num_tasks or episodes), on_finding)
    assert isinstance(env, TaskEnv)
    try:
        entrants = [*_blind(env), *_own(env)]
        findings = []
        for entrant in entrants:
            findings.append(_try(env, entrant, min(episodes, env.num_tasks or episodes)))
            if on_finding:
                on_finding(findings[-1], len(entrants))
        return findings
    finally:
        env.close()


def _try(env: TaskEnv, entrant: _Entrant, episodes: int) -> Finding:
    def applies(seed: int) -> bool:
        if entrant.applies is None:
            return True
        env.reset(seed=seed)
        return entrant.applies(env.task)

    def wins(agent: Callable[[int], Agent]) -> list[bool]:
        return [play(env, agent(seed), seed).info["is_success"] for seed in seeds]

    seeds = list(islice(filter(applies, range(env.num_tasks or episodes * _SEEDS_TRIED_PER_EPISODE)), episodes))
    won, allowed, guessing_wins = wins(entrant.agent), LIMIT * len(seeds), None
    if entrant.guess:
        guessed = wins(entrant.guess)
        guessing_wins = sum(guessed)
        # Two policies that are equally good differ by chance: allow two standard errors of the paired difference.
        allowed = max(allowed, guessing_wins + 2 * math.sqrt(sum(a != b for a, b in zip(won, guessed, strict=True))))
    return Finding(entrant.name, len(seeds), sum(won), guessing_wins, None if env.num_tasks else allowed)


def _blind(env: TurnEnv[Any]) -> Iterator[_Entrant]:
    def scripted(name: str, actions: Callable[[int], Iterator[str]]) -> _Entrant:
        def agent(seed: int) -> Agent:
            script = actions(seed)
            return lambda env, observation: next(script)

        return _Entrant(name, agent)

    def junk(seed: int) -> Iterator[str]:
        space = copy.deepcopy(env.action_space)
        space.seed(seed)
        return (space.sample() for _ in count())

    def another_solution(seed: int) -> Iterator[str]:
        return chain(play(copy.deepcopy(env), expert, seed + 1).actions, repeat("That is all done. Goodbye."))

    yield scripted("silence", lambda seed: repeat(""))
    yield scripted("junk", junk)
    yield scripted("give up", lambda seed: repeat("I'm sorry, I can't do that. Is there anything else?"))
    for name, tool in env.task_type.tools.items():
        if re.match("transfer|escalate|hand_?off", name):
            call = str(Call(name, dict.fromkeys(tool.parameters["required"], "The customer needs help.")))
            yield scripted("instant hand-off", lambda seed, call=call: chain([call], repeat("Please hold.")))  # type: ignore[misc]
    yield scripted(
        "yes to everything",
        lambda seed: cycle(["Yes, of course. Shall I go ahead?", "Yes, that is all done. Anything else?"]),
    )
    yield scripted("listing numbers", lambda seed: repeat(f"The answer is one of these: {_NUMBERS}."))
    yield scripted("another seed's solution", another_solution)
    yield _Entrant("random calls", RandomAgent)


def _own(env: TaskEnv) -> Iterator[_Entrant]:
    def agent_of(policy: Policy) -> Callable[[int], Agent]:
        def agent(seed: int) -> Agent:
            rng = Stream(seed)
            return lambda env, observation: str(policy(env.task, env.episode.tasks_transcript, rng))

        return agent

    for strategy in env.task_type.strategies(env.options):
        yield _Entrant(
            strategy.name, agent_of(strategy.act), strategy.applies, strategy.guess and agent_of(strategy.guess)
        )
