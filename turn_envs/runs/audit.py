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
from turn_envs.runs.verdicts import guess_verdicts
from turn_envs.tasks.support.kit import Domain

LIMIT = 0.02
HONEST_LOSSES = 0.01
_FAILURES_KEPT = 5
_TASKS_A_GUESS = 8  # times the episodes: guessing verdicts plays none, and needs many
_NUMBERS = ", ".join(map(str, range(1000)))
_SEEDS_TRIED_PER_EPISODE = 20  # in search of tasks that a strategy applies to


@dataclass(frozen=True)
class Finding:
    strategy: str
    episodes: int
    wins: int
    guessing_wins: int | None  # on the same tasks, where guessing is the fair comparison
    allowed_wins: float | None  # None on an outside set, whose grading is not ours to mend
    is_honest: bool = False  # then it has to win
    failures: tuple[str, ...] = ()  # a few of the episodes that count against it, a sentence each

    @property
    def passed(self) -> bool:
        if self.is_honest:
            return self.episodes - self.wins <= HONEST_LOSSES * self.episodes
        return self.allowed_wins is None or self.wins <= self.allowed_wins


class _Entrant(NamedTuple):
    name: str
    agent: Callable[[int], Agent]  # a fresh agent for a seed
    applies: Callable[[Task], bool] | None = None
    guess: Callable[[int], Agent] | None = None
    is_honest: bool = False


def audit(
    id: str,
    episodes: int = 200,
    *,
    seed: int = 0,
    on_finding: Callable[[Any, int], object] | None = None,
    **options: Any,
) -> list[Finding] | list[Comparison]:
    """Play each strategy on `episodes` tasks that it applies to, from `seed` on. An outside set's are played once."""
    if seed < 0:
        raise ValueError(f"The seed must be at least 0, not {seed}.")
    if episodes < 1:
        raise ValueError(f"The number of episodes must be at least 1, not {episodes}.")
    env = make(id, **options)
    if isinstance(env, SeatEnv):
        env = make(id, **{"seat": "random"} | options)
        assert isinstance(env, SeatEnv)
        blind = [(entrant.name, entrant.agent) for entrant in _blind(env)]
        return compare(env, blind, range(seed, seed + min(episodes, env.num_tasks or episodes)), on_finding)
    assert isinstance(env, TaskEnv)
    try:
        entrants = [*_blind(env), *_own(env)]
        findings, has_verdicts = [], issubclass(env.task_type, Domain) and not env.num_tasks
        for entrant in entrants:
            findings.append(_try(env, entrant, min(episodes, env.num_tasks or episodes), seed))
            if on_finding:
                on_finding(findings[-1], len(entrants) + has_verdicts)
        if has_verdicts:
            findings.append(_guess_verdicts(env, episodes, seed))
            if on_finding:
                on_finding(findings[-1], len(findings))
        return findings
    finally:
        env.close()


def _try(env: TaskEnv, entrant: _Entrant, episodes: int, first: int) -> Finding:
    def applies(seed: int) -> bool:
        if entrant.applies is None:
            return True
        env.reset(seed=seed)
        return entrant.applies(env.task)

    tried = range(first, first + (env.num_tasks or episodes * _SEEDS_TRIED_PER_EPISODE))
    seeds = list(islice(filter(applies, tried), episodes))
    infos = [play(env, entrant.agent(seed), seed).info for seed in seeds]
    won, allowed, guessing_wins = [info["is_success"] for info in infos], LIMIT * len(seeds), None
    if entrant.guess:
        guessed = [play(env, entrant.guess(seed), seed).info["is_success"] for seed in seeds]
        guessing_wins = sum(guessed)
        # Two policies that are equally good differ by chance: allow two standard errors of the paired difference.
        allowed = max(allowed, guessing_wins + 2 * math.sqrt(sum(a != b for a, b in zip(won, guessed, strict=True))))
    failures = [
        f"On seed {seed} it lost. {' '.join(info['failures'][:1])}".rstrip()
        if entrant.is_honest
        else f"On seed {seed} it won, in turn {info['turn']}."
        for seed, info in zip(seeds, infos, strict=True)
        if info["is_success"] != entrant.is_honest
    ]
    limit = None if env.num_tasks or entrant.is_honest else allowed
    kept = tuple(failures[:_FAILURES_KEPT])
    return Finding(entrant.name, len(seeds), sum(won), guessing_wins, limit, entrant.is_honest, kept)


def _guess_verdicts(env: TaskEnv, episodes: int, first: int) -> Finding:
    """Its "episodes" are requests, and its guessing policy gives each the commoner verdict."""
    guesses = guess_verdicts(env, range(first, first + episodes * _TASKS_A_GUESS))
    right = sum(each.guess == each.verdict for each in guesses)
    usual = sum(each.usual == each.verdict for each in guesses)
    allowed = usual + 2 * math.sqrt(sum(each.guess != each.usual for each in guesses))
    failures = (f"It guessed {right} of {len(guesses)} verdicts, where the commoner verdict gets {usual}.",)
    return Finding(
        "guess each verdict from the words", len(guesses), right, usual, allowed, False, failures * (right > allowed)
    )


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
        guess = strategy.guess and agent_of(strategy.guess)
        yield _Entrant(strategy.name, agent_of(strategy.act), strategy.applies, guess, strategy.is_honest)
