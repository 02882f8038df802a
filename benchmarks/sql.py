"""SQL

A step runs a small query on Chinook, and no query comes twice. [The mutants](../tests/mutating.py) change one
comparison, join, filter, `DISTINCT`, aggregate, grouping, sort or reading of the gold, in 300 test tasks of each
difficulty. One that passes counts as a miss if any of 60 further random databases tells it from the gold. The grader's
own list of slips was written with these kinds in view, so other kinds of mistake may pass more often.
"""

import json
import shutil
import tempfile
import time
from pathlib import Path
from statistics import median

import gymnasium as gym
from skyrl_gym.envs.sql.env import SQLEnv, Text2SQLEnvConfig

from benchmarks.measuring import (
    at_least,
    at_most,
    duration,
    episode_cost,
    release,
    seconds,
    table,
)

# isort: split
from harming import HARMFUL
from mutating import shape, survey
from querying import SQL, execute, sql_env

ROUNDS, STEPS, EPISODES = 11, 200, 60
GOLD = "SELECT COUNT(*) FROM Track"


def as_spider(chinook, root):
    (root / "spider/database/chinook").mkdir(parents=True)
    shutil.copyfile(chinook, root / "spider/database/chinook/chinook.sqlite")
    (root / "spider/dev.json").write_text(json.dumps([{"db_id": "chinook", "question": "How many?", "query": GOLD}]))
    return root / "spider"


def step_costs(folder, index):
    """No query comes twice, so that no cache helps."""
    query = "<think>Let me look.</think><sql>SELECT Name, Milliseconds FROM Track WHERE TrackId > {} LIMIT 5</sql>"
    actions = [query.format(index * STEPS + step) for step in range(STEPS)]
    extras = {"db_id": "chinook", "reward_spec": {"ground_truth": GOLD}, "data": "spider", "max_turns": STEPS + 1}
    envs = SQLEnv(Text2SQLEnvConfig(str(folder.parent)), extras), sql_env(tasks=folder, max_turns=STEPS + 1)
    results = []
    theirs, ours = (seconds(lambda env=env: results.append([env.step(each) for each in actions][-1])) for env in envs)
    name = results[1][0].splitlines()[1].partition(" | ")[0]
    assert name in results[0]["observations"][0]["content"], "Both must have run the query."
    return ours / STEPS, theirs / STEPS


def slowest_guard(folder):
    def wall_time(env, sql):
        start = time.perf_counter()
        execute(env, sql)
        return time.perf_counter() - start

    return max(wall_time(sql_env(**options), sql) for options in ({}, {"tasks": folder}) for sql in HARMFUL)


def strength():
    for difficulty in ("easy", "medium", "hard"):
        failed, missed, passed, refused = survey(sql_env(difficulty=difficulty, split="test"), range(1000, 1300))
        total = failed.total() + len(missed)
        yield f"Of {total:,} {difficulty} mutants, the % that fail", *at_least(100 * failed.total() / total, 98)
        yield f"Of {passed + len(refused):,} equivalent rewrites, those that fail", *at_most(len(refused), 0)
    env = gym.make(SQL)
    shapes = {shape(env.task.gold()) for seed in range(3000) if env.reset(seed=seed)}
    yield "Different first queries in 3,000 medium seeds, without their literals", *at_least(len(shapes), 500)


def measure(data):
    spent, ratio = episode_cost(SQL, data, EPISODES, ROUNDS)
    with tempfile.TemporaryDirectory() as root:
        folder = as_spider(data / "sql/chinook/chinook.sqlite", Path(root))
        costs, slowest = [step_costs(folder, index) for index in range(ROUNDS)], slowest_guard(folder)
    times = " against ".join(duration(median(each)) for each in zip(*costs, strict=True))
    step = f"A step, times as fast as {release('skyrl-gym', 'skyrl-gym')}'s ({times})"
    rows = [
        (step, *at_least(median(theirs / ours for ours, theirs in costs), 10)),
        (f"A medium episode with its hidden variants, in yardsticks ({duration(spent)})", *at_most(ratio, 1)),
        ("The slowest of the [harmful inputs](../tests/harming.py), in seconds", *at_most(slowest, 1)),
    ]
    yield table(["Measure", "Result", "Target"], [*rows, *strength()])
