"""Whether an episode ten times as long costs ten times as much.

    python benchmarks/length.py

Each is a run of harmless calls. The games are in games.py. Exits with 1 if a target is missed.
"""

import sys

import gymnasium as gym
from retail import report, seconds

USUAL, SEEDS, TARGET = 30, range(10), 15
DETOURS = {
    "Retail": ["list_all_product_types()", 'calculate("1 + 1")'],
    "Airline": ["list_all_airports()", 'calculate("1 + 1")'],
    "Telecom": ['get_customer_by_phone("555-000-0000")'],
    "SQL": ["get_schema()", 'execute("SELECT 1")'],
    "Web": ["noop()"],
    "Sokoban": ["undo()"],
}


def walk(env, detour, length):
    for turn in range(length):
        info = env.step(detour[turn % len(detour)])[4]
        assert "end" not in info and not info["invalid"], info


def growth(name, reward):
    env = gym.make(f"Turn/{name}-v0", max_turns=USUAL * 20, reward=reward)

    def cost(length):
        return sum(seconds(walk, env, DETOURS[name], length) for seed in SEEDS if env.reset(seed=seed))

    usual, long = (min(cost(length) for _ in range(3)) for length in (USUAL, USUAL * 10))
    return long / usual


if __name__ == "__main__":
    rewards = ("outcome", "progress")
    sys.exit(report((f"{name}, {each}", growth(name, each), "<=", TARGET) for name in DETOURS for each in rewards))
