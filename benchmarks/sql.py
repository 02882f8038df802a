"""The SQL task's speed and its guards, as ratios and worst cases from one run, and the strength of its grading.

    pip install skyrl-gym
    python benchmarks/sql.py PATH/TO/chinook.sqlite PATH/TO/tau2/domains/retail

The yardstick is one `json.loads` of τ²-bench's retail `db.json`. Exits with 1 if a target is missed.
"""

import json
import shutil
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import gymnasium as gym
from retail import play, report, seconds
from skyrl_gym.envs.sql.env import SQLEnv, Text2SQLEnvConfig

sys.path.append(str(Path(__file__).parents[1] / "tests"))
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


def step_ratio(folder, index):
    """No query comes twice, so that no cache helps."""
    query = "<think>Let me look.</think><sql>SELECT Name, Milliseconds FROM Track WHERE TrackId > {} LIMIT 5</sql>"
    actions = [query.format(index * STEPS + step) for step in range(STEPS)]
    extras = {"db_id": "chinook", "reward_spec": {"ground_truth": GOLD}, "data": "spider", "max_turns": STEPS + 1}
    envs = SQLEnv(Text2SQLEnvConfig(str(folder.parent)), extras), sql_env(tasks=folder, max_turns=STEPS + 1)
    results = []
    theirs, ours = (seconds(lambda env=env: results.append([env.step(each) for each in actions][-1])) for env in envs)
    name = results[1][0].splitlines()[1].partition(" | ")[0]
    assert name in results[0]["observations"][0]["content"], "Both must have run the query."
    return theirs / ours


def slowest_guard(folder):
    def wall_time(env, sql):
        start = time.perf_counter()
        execute(env, sql)
        return time.perf_counter() - start

    return max(wall_time(sql_env(**options), sql) for options in ({}, {"tasks": folder}) for sql in HARMFUL)


def strength():
    results = []
    for difficulty in ("easy", "medium", "hard"):
        failed, missed, passed, refused = survey(sql_env(difficulty=difficulty, split="test"), range(1000, 1300))
        total = failed.total() + len(missed)
        results.append((f"Of {total:,} {difficulty} mutants, % that fail", 100 * failed.total() / total, ">=", 98))
        results.append((f"Of {passed + len(refused):,} rewrites, those that fail", len(refused), "<=", 0))
    env = gym.make(SQL)
    shapes = {shape(env.task.gold()) for seed in range(3000) if env.reset(seed=seed)}
    return [*results, ("Different first queries in 3,000 seeds", len(shapes), ">=", 500)]


def main(chinook, retail):
    database = (Path(retail).expanduser() / "db.json").read_text(encoding="utf-8")
    env, episodes = gym.make(SQL), []
    for index in range(ROUNDS):
        yardstick = median(seconds(json.loads, database) for _ in range(5))
        episodes.append(seconds(play, env, range(index * EPISODES, (index + 1) * EPISODES)) / EPISODES / yardstick)
    with tempfile.TemporaryDirectory() as root:
        folder = as_spider(Path(chinook).expanduser(), Path(root))
        results = [
            (
                "A small query, times as fast as skyrl-gym",
                median(step_ratio(folder, n) for n in range(ROUNDS)),
                ">=",
                10,
            ),
            ("A medium episode, in yardsticks", median(episodes), "<=", 1),
            ("The slowest harmful input, in seconds", slowest_guard(folder), "<=", 1),
        ]
    return report([*results, *strength()])


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) == 3 else __doc__)
