"""The web

All of ours is the fast browser. BrowserGym follows the same links on our pages, by the wall clock and with its
defaults, which include a screenshot and a wait of half a second in each step.
"""

import shutil
import time
from statistics import fmean, median

import gymnasium as gym
from browsergym.core.env import BrowserEnv
from browsergym.core.task import OpenEndedTask
from browsergym.utils.obs import flatten_axtree_to_str
from playwright.sync_api import BrowserType

from benchmarks.measuring import (
    at_least,
    at_most,
    duration,
    live_envs,
    release,
    seconds,
    table,
    yardstick,
)
from turn_envs.tasks.web.browser.driver import FLAGS
from turn_envs.tasks.web.browser.server import serving

ID = "Turn/Web-v0"
ROUNDS, EPISODES = 11, 30
TOUR = ["Mail", "Archive", "Tracker", "Shop", "Outdoor", "Tracker", "Mail", "Shop", "Kitchen"]  # links, by name


def reset_and_step(env, seeds):
    """Seconds for each. A step is one of the expert's in the browser, without the time that it takes to choose."""
    resets, steps = [], []
    for seed in seeds:
        resets.append(seconds(lambda seed=seed: env.reset(seed=seed)))
        while not env.episode.end:
            action = env.expert_action()
            steps += [seconds(env.step, action)][: '"bid"' in action]
    return sum(resets) / len(resets), sum(steps) / len(steps)


def link_costs():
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
    return fmean(our_times), fmean(their_times)


def measure(data):
    megabytes, env = live_envs(ID)[1], gym.make(ID)
    rounds = [(yardstick(data), *reset_and_step(env, range(n * EPISODES, (n + 1) * EPISODES))) for n in range(ROUNDS)]
    rows = []
    for work, place, target in (("A reset", 1, 0.5), ("One of the expert's steps on medium", 2, 0.125)):
        spent, ratio = median(each[place] for each in rounds), median(each[place] / each[0] for each in rounds)
        rows.append((f"{work}, in yardsticks", duration(spent), *at_most(ratio, target)))
    ours, theirs = link_costs()
    link = f"Following a link, times as fast as {release('BrowserGym', 'browsergym-core')}"
    rows.append((link, f"{duration(ours)} against {duration(theirs)}", *at_least(theirs / ours, 100)))
    rows.append(("1,000 live envs, each eight steps into its own task, in MB", "", *at_most(megabytes, 1000)))
    yield table(["Work", "Time", "Result", "Target"], rows)
