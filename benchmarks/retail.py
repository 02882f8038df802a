"""The support domains' speed, and Retail's memory, as ratios from one run.

    python benchmarks/retail.py PATH/TO/tau2/domains/retail

The yardstick is one `json.loads` of τ²-bench's retail `db.json`. Exits with 1 if a target is missed.
"""

import copy
import json
import resource
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

import gymnasium as gym

import turn_envs  # noqa: F401

ID = "Turn/Retail-v0"
ROUNDS, EPISODES = 15, 100


def seconds(function, *arguments):
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start


def report(results):
    """Prints each against its target, and gives whether any is missed."""
    verdicts = []
    for name, value, sign, target in results:
        verdicts.append(value >= target if sign == ">=" else value <= target)
        print(f"{name:<44}{value:>8.4g}   target {sign} {target:<5} {'met' if verdicts[-1] else 'MISSED'}")
    return not all(verdicts)


def play(env, seeds, max_steps=1000):
    for seed in seeds:
        env.reset(seed=seed)
        for _ in range(max_steps):
            if "end" in env.step(env.unwrapped.expert_action())[4]:
                break


def in_mid_episode(seed):
    env = gym.make(ID)
    play(env, [seed], max_steps=8)
    return env


def megabytes_for_1000_envs():
    """The growth of peak memory, with each env eight steps into a task of its own. Run before all else."""
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    envs = [in_mid_episode(seed) for seed in range(1000)]
    growth = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
    return growth / (2**20 if sys.platform == "darwin" else 2**10), envs


def import_ratio():
    program = (
        "import time; a = time.process_time(); import gymnasium; b = time.process_time(); import turn_envs;"
        "print((time.process_time() - b) / (b - a))"
    )
    return median(float(subprocess.check_output([sys.executable, "-c", program])) for _ in range(7))


def episode_in_yardsticks(id, database):
    env, ratios = gym.make(id), []
    for index in range(ROUNDS):
        yardstick = median(seconds(json.loads, database) for _ in range(5))
        ratios.append(seconds(play, env, range(index * EPISODES, (index + 1) * EPISODES)) / EPISODES / yardstick)
    return median(ratios)


def main(folder):
    megabytes, envs = megabytes_for_1000_envs()
    envs = envs[:EPISODES]
    database = (Path(folder).expanduser() / "db.json").read_text(encoding="utf-8")
    env, yardsticks, episodes, forks = gym.make(ID), [], [], []
    for index in range(ROUNDS):  # each round has its own yardstick, so a busy spell affects both sides of a ratio
        yardstick = median(seconds(json.loads, database) for _ in range(5))
        unseen_seeds = range(1000 + index * EPISODES, 1000 + (index + 1) * EPISODES)
        episodes.append(seconds(play, env, unseen_seeds) / EPISODES / yardstick)
        forks.append(seconds(lambda: [copy.deepcopy(each) for each in envs]) / EPISODES / yardstick)
        yardsticks.append(yardstick)
    others = {name: episode_in_yardsticks(f"Turn/{name}-v0", database) for name in ("Airline", "Telecom")}
    results = [
        ("A medium episode, in yardsticks", median(episodes), 0.2),
        *((f"The same in {name}", value, 0.333) for name, value in others.items()),
        ("A fork in mid-episode, in yardsticks", median(forks), 0.01),
        ("1,000 live envs, in MB", megabytes, 150),
        ("import turn_envs, in imports of Gymnasium", import_ratio(), 0.5),
    ]
    print(f"The yardstick took {median(yardsticks) * 1000:.1f} ms.")
    return report([(name, value, "<=", target) for name, value, target in results])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]) if len(sys.argv) == 2 else __doc__)
