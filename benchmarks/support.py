"""Customer support

Each figure is the median of 15 rounds. An episode is a medium one on an unseen seed, with its generation, expert,
customer and grade.
"""

import copy
import subprocess
import sys
from statistics import median

from benchmarks.measuring import at_most, duration, episode_cost, in_yardsticks, live_envs, seconds, table

ROUNDS, EPISODES = 15, 100
TARGETS = {"Retail": 0.5, "Airline": 0.5, "Telecom": 0.5}


def import_ratio():
    program = (
        "import time; a = time.process_time(); import gymnasium; b = time.process_time(); import turn_envs;"
        "print((time.process_time() - b) / (b - a))"
    )
    return median(float(subprocess.check_output([sys.executable, "-c", program])) for _ in range(7))


def measure(data):
    envs, megabytes = live_envs("Turn/Retail-v0")
    envs, rows = envs[:EPISODES], []
    for name, target in TARGETS.items():
        spent, ratio = episode_cost(f"Turn/{name}-v0", data, EPISODES, ROUNDS)
        rows.append((f"An episode of {name}, in yardsticks", duration(spent), *at_most(ratio, target)))
    for name in TARGETS:
        spent, ratio = episode_cost(f"Turn/{name}-v0", data, EPISODES // 5, ROUNDS, difficulty="extreme")
        rows.append((f"An extreme one of {name}", duration(spent), *at_most(ratio, 1)))
    spent, ratio = in_yardsticks(data, lambda _: seconds(lambda: [*map(copy.deepcopy, envs)]) / EPISODES, ROUNDS)
    rows += [
        ("A Retail fork, eight steps in, in yardsticks", duration(spent), *at_most(ratio, 0.01)),
        ("1,000 live Retail envs, each eight steps into its own task, in MB", "", *at_most(megabytes, 150)),
        ("`import turn_envs`, as a share of Gymnasium's import", "", *at_most(import_ratio(), 0.5)),
    ]
    yield table(["Work", "Time", "Result", "Target"], rows)
