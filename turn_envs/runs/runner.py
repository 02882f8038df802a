"""Playing many episodes with one agent."""

import contextlib
import copy
import json
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from turn_envs.core.version import __version__
from turn_envs.envs.options import as_json
from turn_envs.envs.single import TurnEnv
from turn_envs.llm.agent import ToolCalls
from turn_envs.llm.usage import counting
from turn_envs.runs import settings
from turn_envs.runs.agents import Contestant, read_agent
from turn_envs.runs.episode_file import appending
from turn_envs.runs.played import Played
from turn_envs.runs.playing import Agent, make, play
from turn_envs.runs.schedule import PAUSES, Schedule, Stopped
from turn_envs.runs.summary import Summary, summarize

MAX_CONCURRENCY = 1024
_MAX_EPISODES, _MAX_REPEATS = 1_000_000, 1024
_USUAL_TASKS = 20
_USUAL_CONCURRENCY = 8

Key = tuple[int, int]  # a seed and a repeat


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
        agent: "expert", "random", a model spec, or a function, plain or async, from the env and an observation to an
            action.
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
    episodes = None if episodes is None else _whole("episodes", episodes, 1, _MAX_EPISODES)
    concurrency = None if concurrency is None else _whole("concurrency", concurrency, 1, MAX_CONCURRENCY)
    repeats, seed = _whole("repeats", repeats, 1, _MAX_REPEATS), _whole("seed", seed, 0, 2**62)
    options = {name: as_json(value) for name, value in options.items()}
    contestant = read_agent(agent, tool_calls)
    with make(id, **options) as env, contextlib.ExitStack() as stack:
        setup = settings.describe(env, seed, episodes or env.num_tasks or _USUAL_TASKS, repeats)
        header = {"version": __version__, "env": id, "options": settings.recorded(options), "setup": setup}
        header |= {"agent": contestant.record, "tools": env.tools}
        threads = _threads(env, contestant, concurrency)
        played: dict[Key, Played] = {}

        def take(episode: Played) -> None:
            played[episode.key] = episode
            if on_episode:
                on_episode(episode, setup.tasks * repeats)

        def take_stored(stored: list[Played]) -> None:
            if other := settings.difference(env, stored, header):
                raise ValueError(f"{out} was made with other settings: {other}. Use those, or another file.")
            for episode in stored:
                take(episode)

        def deliver(episode: Played) -> None:
            if store:
                store(episode)
            take(episode)

        store = None if out is None else stack.enter_context(appending(Path(out).expanduser(), take_stored))
        keys = [(each, repeat) for repeat in range(repeats) for each in range(seed, seed + setup.tasks)]
        schedule: Schedule[Key, Played] = Schedule(
            [key for key in keys if key not in played],
            lambda key, outages: _play(env, contestant, key, outages, header, schedule),
        )
        schedule.run(threads, deliver)
    if schedule.lost and not played:
        raise schedule.lost[-1]
    finished = [played[key] for key in sorted(played)]
    faults = [str(error) for error in schedule.lost]
    return Run(finished, summarize(finished, setup, len(faults) * (len(PAUSES) + 1), next(iter(faults), "")))


def _whole(name: str, value: object, least: int, most: int) -> int:
    if not (isinstance(number := as_json(value), int) and least <= number <= most):
        raise ValueError(f"{name} must be a whole number of at least {least} and at most {most}, not {value!r}.")
    return number


def _threads(env: TurnEnv, contestant: Contestant, concurrency: int | None) -> int:
    if env.options.user == "human" and (concurrency or 1) > 1:
        raise ValueError("A person can play only one episode at a time, so concurrency must be 1.")
    waits = "base_url" in contestant.record or env.seat.listen or env.seat.say or getattr(env.options, "judge", None)
    return concurrency or (_USUAL_CONCURRENCY if waits and not (contestant.is_own_code or env.seat.guest) else 1)


def _play(
    fresh: TurnEnv, contestant: Contestant, key: Key, outages: int, header: dict[str, Any], schedule: Schedule[Any, Any]
) -> Played:
    def act(env: TurnEnv, observation: str) -> Any:
        if schedule.stop.is_set():
            raise Stopped
        return agent(env, observation)

    agent = contestant.start(*key)
    with copy.deepcopy(fresh) as env, counting() as tokens:
        actions, rewards, invalid, info = play(env, act, key[0])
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
        actions=[_storable(action) for action in actions],
        messages=env.messages,
    )


def _storable(action: Any) -> Any:
    """The action as JSON. One that has no such form was invalid, and stays so as null."""

    def as_fields(value: Any) -> Any:
        return value.model_dump(warnings=False) if hasattr(value, "model_dump") else dict(value)

    try:
        text = json.dumps(action, ensure_ascii=False, allow_nan=False, default=as_fields)
    except (TypeError, ValueError, RecursionError):
        return None
    return json.loads(text.encode(errors="replace"))
