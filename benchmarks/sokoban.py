"""Sokoban's speed beside GEM and TextArena, and the solver against Boxoban's known optima, as ratios from one run.

    pip install gem-llm textarena
    python benchmarks/sokoban.py PATH/TO/boxoban PATH/TO/tau2/domains/retail

The Boxoban folder holds level files, each with a `.optimal.jsonl` beside it. The yardstick is one `json.loads` of
τ²-bench's retail `db.json`. A peer's hard reset takes many seconds, so this runs for some minutes. Exits with 1
if a target is missed.
"""

import json
import random
import sys
import time
from pathlib import Path
from statistics import fmean, median

import gymnasium as gym
from gem.envs.game_env.sokoban import SokobanEnv as Gem
from textarena.envs.Sokoban.env import SokobanEnv as TextArena

import turn_envs  # noqa: F401

ID = "Turn/Sokoban-v0"
DIRECTIONS = ("up", "down", "left", "right")
# The side, the boxes, how many resets the peers make, and the target.
RESETS = {"easy": (6, 1, 300, 10), "medium": (8, 2, 60, 50), "hard": (10, 4, 3, 2000)}
OUR_RESETS = 1200
STEP_TARGET, SOLVE_TARGET = 5, 10


def seconds(function, *arguments):
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start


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


def solve_boxoban(folder, database):
    """The mean cost in yardsticks, the number of levels, and how many of them were solved in the known optimum."""
    costs, matched = [], 0
    for answers in sorted(folder.glob("*.optimal.jsonl")):
        env = gym.make(ID, tasks=answers.with_name(answers.name.replace(".optimal.jsonl", ".txt")))
        for index, line in enumerate(answers.read_text().splitlines()):
            if index % 100 == 0:
                yardstick = median(seconds(json.loads, database) for _ in range(5))
            env.reset(seed=index)
            costs.append(seconds(env.unwrapped.expert_action) / yardstick)
            info = env.step(env.unwrapped.expert_action())[4]
            matched += info.get("is_success") and info["moves"] == json.loads(line)["optimal_moves"]
    return fmean(costs), len(costs), matched


def report(name, costs, target):
    ratio = min(costs["GEM"], costs["TextArena"]) / costs["ours"]
    listed = ", ".join(f"{library} {cost * 1000:.4g} ms" for library, cost in costs.items())
    goal = f"target {target} {verdict(ratio >= target)}" if target else "no target"
    print(f"{name:<14}{ratio:>8.1f} times the faster peer   {goal:<19}({listed})")
    return ratio >= target


def verdict(is_met):
    return "met" if is_met else "MISSED"


def main(boxoban, retail):
    met = [report(f"Reset, {name}", reset_costs(name), settings[3]) for name, settings in RESETS.items()]
    met.append(report("Step", step_costs(), STEP_TARGET))
    report("Step, prose", step_costs("In turn {} the box is near the wall, so I should get behind it first.\n"), 0)
    database = (Path(retail).expanduser() / "db.json").read_text(encoding="utf-8")
    cost, count, matched = solve_boxoban(Path(boxoban).expanduser(), database)
    met.append(cost <= SOLVE_TARGET and matched == count)
    print(f"Boxoban: {matched} of {count} optimal, in {cost:.1f} yardsticks   target {SOLVE_TARGET} {verdict(met[-1])}")
    return not all(met)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) == 3 else __doc__)
