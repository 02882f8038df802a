"""What the sections share: clocks, the yardstick, and tables."""

import json
import resource
import sys
import time
from functools import cache
from importlib.metadata import version
from pathlib import Path
from statistics import median

import gymnasium as gym

import turn_envs  # noqa: F401

# Some figures are those that a test holds to a floor, and some tests play the examples.
sys.path += [str(Path(__file__).parents[1] / folder) for folder in ("tests", "examples")]


def seconds(function, *arguments, clock=time.process_time):
    start = clock()
    function(*arguments)
    return clock() - start


@cache
def _database(data):
    return (data / "tau2/domains/retail/db.json").read_text(encoding="utf-8")


def yardstick(data):
    return median(seconds(json.loads, _database(data)) for _ in range(5))


def in_yardsticks(data, cost, rounds):
    """The medians of `cost(round)`, in seconds and in yardsticks."""
    pairs = [(yardstick(data), cost(index)) for index in range(rounds)]
    return median(spent for _, spent in pairs), median(spent / unit for unit, spent in pairs)


def play(env, seeds, max_steps=1000):
    for seed in seeds:
        env.reset(seed=seed)
        for _ in range(max_steps):
            if "end" in env.step(env.unwrapped.expert_action())[4]:
                break


def play_game(env, seed, policy):
    env.reset(seed=seed)
    steps = 0
    for _ in env.agent_iter():
        _, _, terminated, truncated, _ = env.last()
        env.step(None if terminated or truncated else policy())
        steps += not (terminated or truncated)
    return steps


def episode_cost(id, data, episodes, rounds, **options):
    """Of the expert's, on seeds that no round has played before."""
    env, first = gym.make(id, **options), 1000
    starts = range(first, first + episodes * rounds, episodes)
    return in_yardsticks(data, lambda n: seconds(play, env, range(starts[n], starts[n] + episodes)) / episodes, rounds)


def live_envs(id):
    """1,000, each eight steps into a task of its own, and the growth of peak memory in MB. Call it before all else."""
    before, envs = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, [gym.make(id) for _ in range(1000)]
    for seed, env in enumerate(envs):
        play(env, [seed], max_steps=8)
    return envs, (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 2**10


def figure(value):
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def duration(value):
    unit, scale = ("s", 1) if value >= 1 else ("ms", 1e3) if value >= 1e-4 else ("µs", 1e6)
    return f"{figure(value * scale)} {unit}"


def at_least(value, target):
    return figure(value), f"at least {figure(target)}" + ", **missed**" * bool(value < target)


def at_most(value, target):
    return figure(value), f"at most {figure(target)}" + ", **missed**" * bool(value > target)


def release(name, package):
    return f"{name} {version(package)}"


def table(header, rows):
    lines = [f"| {' | '.join(map(str, row))} |" for row in (header, *rows)]
    return "\n".join([lines[0], "|" + "---|" * len(header), *lines[1:]])
