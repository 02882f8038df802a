"""What a run and a tournament share: playing whatever a file lacks, and storing each episode as it ends."""

import contextlib
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Generic, NamedTuple

from turn_envs.envs.agents import Agent
from turn_envs.envs.options import as_json
from turn_envs.runs.episode_file import appending
from turn_envs.runs.played import Key, Line
from turn_envs.runs.schedule import PAUSES, Schedule, Stopped

MAX_CONCURRENCY = 1024
MAX_EPISODES = 1_000_000
USUAL_TASKS = 20
USUAL_CONCURRENCY = 8

Guard = Callable[[Agent], Agent]  # gives an agent that stops when the batch does


class Batch(NamedTuple, Generic[Line]):
    finished: list[Line]  # by key
    lost_attempts: int  # of the episodes that never finished
    error: str


def whole(name: str, value: object, least: int, most: int) -> int:
    if not (isinstance(number := as_json(value), int) and least <= number <= most):
        raise ValueError(f"{name} must be a whole number of at least {least} and at most {most}, not {value!r}.")
    return number


def play_all(
    kind: type[Line],
    keys: Sequence[Key],
    play: Callable[[Key, int, Guard], Line],
    *,
    threads: int,
    out: str | os.PathLike[str] | None,
    difference: Callable[[list[Line]], str],
    on_episode: Callable[[Line, int], object] | None,
) -> Batch[Line]:
    """`play` gets a key and the attempts that it has lost. `difference` tells stored episodes from this batch's."""
    played: dict[Key, Line] = {}
    store: Callable[[Line], None] | None

    def take(episode: Line) -> None:
        played[episode.key] = episode
        if on_episode:
            on_episode(episode, len(keys))

    def take_stored(stored: list[Line]) -> None:
        if other := difference(stored):
            raise ValueError(f"{out} was made with other settings: {other}. Use those, or another file.")
        for episode in stored:
            take(episode)

    def deliver(episode: Line) -> None:
        if store:
            store(episode)
        take(episode)

    def guard(agent: Agent) -> Agent:
        def act(env: Any, observation: str) -> Any:
            if schedule.stop.is_set():
                raise Stopped
            return agent(env, observation)

        return act

    with contextlib.nullcontext() if out is None else appending(Path(out).expanduser(), kind, take_stored) as store:
        missing = [key for key in keys if key not in played]
        schedule: Schedule[Key, Line] = Schedule(missing, lambda key, outages: play(key, outages, guard))
        schedule.run(threads, deliver)
    if schedule.lost and not played:
        raise schedule.lost[-1]
    error = str(schedule.lost[-1]) if schedule.lost else ""
    return Batch([played[key] for key in sorted(played)], len(schedule.lost) * (len(PAUSES) + 1), error)
