"""Sokoban

The libraries take turns, through `gym.make`, at the same size and number of boxes. A ratio is to the faster peer. The
peers make only three hard levels each. The two kinds of step differ because the reading of an answer of up to 64
characters is cached.
"""

import json
import random
import time
from statistics import fmean

import gymnasium as gym
from gem.envs.game_env.sokoban import SokobanEnv as Gem
from textarena.envs.Sokoban.env import SokobanEnv as TextArena

from benchmarks.measuring import (
    at_least,
    at_most,
    duration,
    figure,
    release,
    seconds,
    table,
    yardstick,
)

ID = "Turn/Sokoban-v0"
DIRECTIONS = ("up", "down", "left", "right")
# The side, the boxes, how many resets the peers make, and the target.
RESETS = {"easy": (6, 1, 300, 10), "medium": (8, 2, 60, 50), "hard": (10, 4, 3, 2000)}
OUR_RESETS = 1200
STEP_TARGET, SOLVE_TARGET = 5, 10


def players(difficulty):
    """For each library: its reset, its step, which gives whether the episode is over, and its form of answer."""
    side, boxes, *_ = RESETS[difficulty]
    ours = gym.make(ID, difficulty=difficulty)
    gem, arena = (peer(dim_room=(side, side), num_boxes=boxes, max_turns=100) for peer in (Gem, TextArena))

    def arena_step(action):
        done = arena.step(action)[0]
        arena.get_observation()
        return done

    return {
        "ours": (lambda seed: ours.reset(seed=seed), lambda action: ours.step(action)[2], "\\boxed{{{}}}"),
        "GEM": (gem.reset, lambda action: any(gem.step(action)[2:4]), "\\boxed{{{}}}"),
        "TextArena": (lambda seed: arena.reset(1, seed), arena_step, "[{}]"),
    }


def reset_costs(difficulty):
    """The libraries take turns, so that a busy spell affects all alike. Ours makes more levels in each."""
    libraries, rounds = players(difficulty), RESETS[difficulty][2]
    costs = {name: [] for name in libraries}
    for index in range(rounds):
        for name, (reset, _, _) in libraries.items():
            count = OUR_RESETS // rounds if name == "ours" else 1
            costs[name] += [seconds(reset, index * count + each) for each in range(count)]
    return {name: fmean(each) for name, each in costs.items()}


def step_costs(preface=""):
    """Random play on medium levels, again in turns."""
    rng, libraries = random.Random(0), players("medium")
    spent, steps = dict.fromkeys(libraries, 0.0), dict.fromkeys(libraries, 0)
    for seed in range(150):
        directions = rng.choices(DIRECTIONS, k=100)
        for name, (reset, step, form) in libraries.items():
            actions = [preface.format(turn) + form.format(direction) for turn, direction in enumerate(directions)]
            reset(seed)
            start = time.process_time()
            steps[name] += next((count for count, action in enumerate(actions, 1) if step(action)), len(actions))
            spent[name] += time.process_time() - start
    return {name: spent[name] / steps[name] for name in libraries}


def solve_boxoban(data):
    """The mean cost in yardsticks, the number of levels, and how many of them were solved in the known optimum."""
    costs, matched = [], 0
    for answers in sorted((data / "sokoban/boxoban").glob("*.optimal.jsonl")):
        env = gym.make(ID, tasks=answers.with_name(answers.name.replace(".optimal.jsonl", ".txt")))
        for index, line in enumerate(answers.read_text().splitlines()):
            if index % 100 == 0:
                unit = yardstick(data)
            env.reset(seed=index)
            costs.append(seconds(env.unwrapped.expert_action) / unit)
            info = env.step(env.unwrapped.expert_action())[4]
            matched += info.get("is_success") and info["moves"] == json.loads(line)["optimal_moves"]
    return fmean(costs), len(costs), matched


def solve_microban(data):
    env = gym.make(ID, tasks=data / "sokoban/microban")
    ends = [env.step(env.expert_action())[4].get("end") for seed in range(env.num_tasks) if env.reset(seed=seed)]
    return ends.count("solved"), len(ends)


def row(work, costs, target=None):
    ratio = min(costs["GEM"], costs["TextArena"]) / costs["ours"]
    return work, *map(duration, costs.values()), *(at_least(ratio, target) if target else (figure(ratio), ""))


def measure(data):
    rows = [row(f"A reset on {name}", reset_costs(name), settings[3]) for name, settings in RESETS.items()]
    rows.append(row("A step of random play, with a plain answer", step_costs(), STEP_TARGET))
    reasoning = "In turn {} the box is near the wall, so I should get behind it first.\n"
    rows.append(row("The same after a sentence of reasoning", step_costs(reasoning)))
    yield table(["Work", "Ours", release("GEM", "gem-llm"), release("TextArena", "textarena"), "Ratio", "Target"], rows)
    (cost, count, matched), (solved, levels) = solve_boxoban(data), solve_microban(data)
    rows = [
        (f"Of {count:,} Boxoban levels, those solved in the known optimum", *at_least(matched, count)),
        ("The mean cost of one, in yardsticks", *at_most(cost, SOLVE_TARGET)),
        (f"Of David W. Skinner's {levels} Microban levels, those solved within the search limit", solved, ""),
    ]
    yield table(["The expert", "Result", "Target"], rows)
