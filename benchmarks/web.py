"""The web task's speed and memory, as ratios from one run.

    pip install browsergym-core
    python benchmarks/web.py PATH/TO/tau2/domains/retail

It needs `chromium` on the PATH. The yardstick is one `json.loads` of τ²-bench's retail `db.json`. Exits with 1 if a
target is missed.
"""

import json
import resource
import shutil
import sys
import time
from pathlib import Path
from statistics import median

import gymnasium as gym
from browsergym.core.env import BrowserEnv
from browsergym.core.task import OpenEndedTask
from browsergym.utils.obs import flatten_axtree_to_str
from playwright.sync_api import BrowserType
from retail import play, report, seconds

from turn_envs.tasks.web.browser.driver import FLAGS
from turn_envs.tasks.web.browser.server import serving

ID = "Turn/Web-v0"
ROUNDS, EPISODES = 11, 30
TOUR = ["Mail", "Archive", "Tracker", "Shop", "Outdoor", "Tracker", "Mail", "Shop", "Kitchen"]  # links, by name


def megabytes_for_1000_envs():
    before, envs = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, [gym.make(ID) for _ in range(1000)]
    for seed, env in enumerate(envs):
        play(env, [seed], max_steps=8)
    return (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / (
        2**20 if sys.platform == "darwin" else 2**10
    )


def reset_and_step(env, seeds):
    """Seconds for each. A step is one of the expert's in the browser, without the time that it takes to choose."""
    resets, steps = [], []
    for seed in seeds:
        resets.append(seconds(lambda seed=seed: env.reset(seed=seed)))
        while not env.episode.end:
            action = env.expert_action()
            steps += [seconds(env.step, action)][: '"bid"' in action]
    return sum(resets) / len(resets), sum(steps) / len(steps)


def times_as_fast_as_browsergym():
    """By the wall clock, since its work is in other processes. Both follow the same links and give a tree as text."""
    launch = BrowserType.launch  # its chat window takes no settings, and would look for Playwright's own Chromium
    BrowserType.launch = lambda self, **_: launch(self, executable_path=shutil.which("chromium"), args=FLAGS)
    ours, our_times, their_times = gym.make(ID, difficulty="easy"), [], []
    ours.reset(seed=0)
    ours.step("goto('shop.test')")
    with serving(ours.task.fork().browser.gate) as addresses:
        theirs = BrowserEnv(OpenEndedTask, {"start_url": addresses["shop.test"]})
        seen, _ = theirs.reset()
        for name in TOUR * 2:
            nodes = (node for node in seen["axtree_object"]["nodes"] if node.get("role", {}).get("value") == "link")
            bid = next(node["browsergym_id"] for node in nodes if node["name"]["value"] == name)
            start = time.perf_counter()
            seen = theirs.step(f"click('{bid}')")[0]
            flatten_axtree_to_str(seen["axtree_object"])
            their_times.append(time.perf_counter() - start)
            assert not seen["last_action_error"]
        theirs.close()
    for name in TOUR * 2:
        action, start = f"click('{ours.task.find('link', name)}')", time.perf_counter()
        assert ours.step(action)[0].startswith("URL: ")
        our_times.append(time.perf_counter() - start)
    return sum(their_times) / sum(our_times)


def main(retail):
    megabytes = megabytes_for_1000_envs()
    database = (Path(retail).expanduser() / "db.json").read_text(encoding="utf-8")
    env, ratios = gym.make(ID), []
    for index in range(ROUNDS):
        yardstick = median(seconds(json.loads, database) for _ in range(5))
        ratios.append(
            [each / yardstick for each in reset_and_step(env, range(index * EPISODES, (index + 1) * EPISODES))]
        )
    resets, steps = zip(*ratios, strict=True)
    results = [
        ("A step, in yardsticks", median(steps), "<=", 0.125),
        ("A reset, in yardsticks", median(resets), "<=", 0.5),
        ("A step, times as fast as BrowserGym's", times_as_fast_as_browsergym(), ">=", 100),
        ("1,000 live envs, in MB", megabytes, "<=", 1000),
    ]
    return report(results)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]) if len(sys.argv) == 2 else __doc__)
