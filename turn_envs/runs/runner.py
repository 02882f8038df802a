"""Playing many episodes with one agent."""

import contextlib
import copy
import functools
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import msgspec

from turn_envs.core.version import __version__
from turn_envs.envs.agents import Agent, Contestant, read_agent
from turn_envs.envs.base import TurnEnv
from turn_envs.envs.games.seat import SeatEnv
from turn_envs.envs.options import as_json
from turn_envs.envs.single import TaskEnv
from turn_envs.llm.agent import ToolCalls
from turn_envs.llm.usage import counting
from turn_envs.runs import batch, cluster, settings
from turn_envs.runs.played import Key, Played, Setup, View
from turn_envs.runs.playing import Play, make, play, storable, views_of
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
    ray: str | None = None,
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
        ray: The address of a Ray cluster to play them on, such as "auto". By default 4 a core are then in hand.
        on_episode: Called with each episode, stored ones first, and the number of episodes in the run.
        options: The task's options.
    """
    episodes = None if episodes is None else batch.whole("episodes", episodes, 1, batch.MAX_EPISODES)
    concurrency = None if concurrency is None else batch.whole("concurrency", concurrency, 1, batch.MAX_CONCURRENCY)
    repeats, seed = batch.whole("repeats", repeats, 1, _MAX_REPEATS), batch.whole("seed", seed, 0, 2**62)
    options = {name: as_json(value) for name, value in options.items()}
    with make(id, **options) as env, contextlib.ExitStack() as stack:
        contestant = read_agent(agent, tool_calls, list(env.task_type.bots) if isinstance(env, SeatEnv) else ())
        setup = settings.describe(env, seed, episodes or env.num_tasks or batch.USUAL_TASKS, repeats)
        header = header_of(env, id, options, setup, contestant.record)
        if env.options.user == "human" and (ray or (concurrency or 1) > 1):
            raise ValueError("A person can play only one episode at a time, so concurrency must be 1.")
        waits, runs_own_code = _nature(env, contestant)
        work = functools.partial(_play, env, contestant, header)
        play_one, threads = work, concurrency or (batch.USUAL_CONCURRENCY if waits and not runs_own_code else 1)
        if ray:
            remotely, threads = stack.enter_context(cluster.connected(ray, work, concurrency, waits=waits))
            play_one = functools.partial(_from_afar, remotely, header)
        finished, lost_attempts, error = batch.play_all(
            Played,
            [(each, repeat) for repeat in range(repeats) for each in range(seed, seed + setup.tasks)],
            play_one,
            threads=threads,
            out=out,
            difference=lambda stored: settings.difference(env, stored, header),
            on_episode=on_episode,
        )
    return Run(finished, summarize(finished, setup, lost_attempts, error))


def header_of(
    env: TurnEnv[Any], id: str, options: Mapping[str, Any], setup: Setup, agent: dict[str, Any]
) -> dict[str, Any]:
    """The fields that all episodes of a run share."""
    header = {"version": __version__, "env": id, "options": settings.recorded(options), "setup": setup, "agent": agent}
    return header if isinstance(env, SeatEnv) else header | {"tools": env.tools}


def as_played(
    env: TurnEnv[Any], episode: Play, key: Key, outages: int, tokens: dict[str, int], header: dict[str, Any]
) -> Played:
    if isinstance(env, SeatEnv):
        header = header | {"tools": env.tools, "players": _views(env, header["agent"]["name"])}
    return Played(
        **header,
        seed=key[0],
        repeat=key[1],
        reward=float(sum(episode.rewards)),
        rewards=episode.rewards,
        info=episode.info,
        invalid_actions=episode.invalid_actions,
        tokens=tokens,
        outages=outages,
        actions=[storable(action) for action in episode.actions],
        messages=env.messages,
    )


def _nature(env: TurnEnv[Any], contestant: Contestant) -> tuple[bool, bool]:
    """Whether an episode waits on a served model, and whether it runs the caller's code."""
    players = [contestant, *filter(None, env.opponents if isinstance(env, SeatEnv) else ())]
    waits = any(each.is_served for each in players) or getattr(env.options, "judge", None)
    runs_own_code = any(each.is_own_code for each in players)
    if isinstance(env, TaskEnv):
        waits, runs_own_code = waits or env.seat.parts.has_model, runs_own_code or env.seat.runs_own_code
    return bool(waits), runs_own_code


def _play(
    fresh: TurnEnv[Any],
    contestant: Contestant,
    header: dict[str, Any],
    key: Key,
    outages: int,
    guard: batch.Guard = lambda agent: agent,
) -> Played:
    with copy.deepcopy(fresh) as env, counting() as tokens:
        episode = play(env, guard(contestant.start(*key)), key[0])
    return as_played(env, episode, key, outages, tokens, header)


def _from_afar(remotely: cluster.Work, header: dict[str, Any], key: Key, outages: int, guard: batch.Guard) -> Played:
    """A copy of the tools for each episode would be a third of a long run's memory."""
    played = remotely(key, outages)
    return msgspec.structs.replace(played, tools=header.get("tools", played.tools))


def _views(env: SeatEnv, name: str) -> list[View]:
    seated = enumerate(env.opponents)
    names = [opponent.record["name"] if opponent and seat != env.episode.seat else name for seat, opponent in seated]
    return views_of(env.episode.table, names)
