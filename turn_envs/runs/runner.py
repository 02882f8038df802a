"""Playing many episodes with one agent."""

import copy
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from turn_envs.core.version import __version__
from turn_envs.envs.agents import Agent, Contestant, read_agent
from turn_envs.envs.base import TurnEnv
from turn_envs.envs.games.seat import SeatEnv
from turn_envs.envs.options import as_json
from turn_envs.envs.single import TaskEnv
from turn_envs.llm.agent import ToolCalls
from turn_envs.llm.usage import counting
from turn_envs.runs import batch, settings
from turn_envs.runs.played import Key, Played, View
from turn_envs.runs.playing import make, play, storable, views_of
from turn_envs.runs.summary import Summary, summarize

_MAX_REPEATS = 1024


@dataclass(frozen=True)
class Run:
    episodes: list[Played]  # by seed and repeat
    summary: Summary


def run(
    id: str,
    agent: str | Mapping[str, Any] | Agent = "expert",
    *,
    episodes: int | None = None,
    repeats: int = 1,
    concurrency: int | None = None,
    seed: int = 0,
    out: str | os.PathLike[str] | None = None,
    tool_calls: ToolCalls = "native",
    on_episode: Callable[[Played, int], object] | None = None,
    **options: Any,
) -> Run:
    """Play the seeds from `seed` on, and sum them up.

    Args:
        id: A registered task.
        agent: "expert", "random", a game's bot, a model spec, or a function, plain or async, from the env and an
            observation to an action.
        episodes: How many seeds. By default 20, or all of an outside set.
        repeats: How often each seed is played.
        concurrency: How many episodes are played at once, each in a thread. By default 8 where a served model takes
            part and none of the caller's code does, and otherwise 1.
        seed: The first seed.
        out: An episode file. If it has episodes of this run already, only the others are played.
        tool_calls: Whether a model gets its tools through the server ("native") or in the first observation ("text").
        on_episode: Called with each episode, stored ones first, and the number of episodes in the run.
        options: The task's options.
    """
    episodes = None if episodes is None else batch.whole("episodes", episodes, 1, batch.MAX_EPISODES)
    concurrency = None if concurrency is None else batch.whole("concurrency", concurrency, 1, batch.MAX_CONCURRENCY)
    repeats, seed = batch.whole("repeats", repeats, 1, _MAX_REPEATS), batch.whole("seed", seed, 0, 2**62)
    options = {name: as_json(value) for name, value in options.items()}
    with make(id, **options) as env:
        contestant = read_agent(agent, tool_calls, list(env.task_type.bots) if isinstance(env, SeatEnv) else ())
        setup = settings.describe(env, seed, episodes or env.num_tasks or batch.USUAL_TASKS, repeats)
        header = {"version": __version__, "env": id, "options": settings.recorded(options), "setup": setup}
        header |= {"agent": contestant.record} | ({} if isinstance(env, SeatEnv) else {"tools": env.tools})
        finished, lost_attempts, error = batch.play_all(
            Played,
            [(each, repeat) for repeat in range(repeats) for each in range(seed, seed + setup.tasks)],
            lambda key, outages, guard: _play(env, guard(contestant.start(*key)), key, outages, header),
            threads=_threads(env, contestant, concurrency),
            out=out,
            difference=lambda stored: settings.difference(env, stored, header),
            on_episode=on_episode,
        )
    return Run(finished, summarize(finished, setup, lost_attempts, error))


def _threads(env: TurnEnv[Any], contestant: Contestant, concurrency: int | None) -> int:
    if env.options.user == "human" and (concurrency or 1) > 1:
        raise ValueError("A person can play only one episode at a time, so concurrency must be 1.")
    players = [contestant, *filter(None, env.opponents if isinstance(env, SeatEnv) else ())]
    waits = any(each.is_served for each in players) or getattr(env.options, "judge", None)
    runs_own_code = any(each.is_own_code for each in players)
    if isinstance(env, TaskEnv):
        waits, runs_own_code = waits or env.seat.listen or env.seat.say, runs_own_code or bool(env.seat.guest)
    return concurrency or (batch.USUAL_CONCURRENCY if waits and not runs_own_code else 1)


def _play(fresh: TurnEnv[Any], agent: Agent, key: Key, outages: int, header: dict[str, Any]) -> Played:
    with copy.deepcopy(fresh) as env, counting() as tokens:
        actions, rewards, invalid, info = play(env, agent, key[0])
    if isinstance(env, SeatEnv):
        header = header | {"tools": env.tools, "players": _views(env, header["agent"]["name"])}
    return Played(
        **header,
        seed=key[0],
        repeat=key[1],
        reward=float(sum(rewards)),
        rewards=rewards,
        info=info,
        invalid_actions=invalid,
        tokens=tokens,
        outages=outages,
        actions=[storable(action) for action in actions],
        messages=env.messages,
    )


def _views(env: SeatEnv, name: str) -> list[View]:
    seated = enumerate(env.opponents)
    names = [opponent.record["name"] if opponent and seat != env.episode.seat else name for seat, opponent in seated]
    return views_of(env.episode.table, names)
