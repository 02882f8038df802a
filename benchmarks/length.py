"""Whether an episode ten times as long costs ten times as much.

    python benchmarks/length.py

Each is a detour of harmless steps and then the expert's solution. The games are in
games.py. Exits with 1 if a target is missed.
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


def play(env, detour, length):
    for seed in SEEDS:
        env.reset(seed=seed)
        for turn in range(length):
            info = env.step(detour[turn % len(detour)])[4]
            assert "end" not in info and not info["invalid"], info
        while "end" not in env.step(env.expert_action())[4]:
            pass


def growth(name, reward):
    """Of the detour's cost."""
    env = gym.make(f"Turn/{name}-v0", max_turns=USUAL * 20, reward=reward)
    none, usual, long = (min(seconds(play, env, DETOURS[name], n) for _ in range(3)) for n in (0, USUAL, USUAL * 10))
    return (long - none) / (usual - none)


if __name__ == "__main__":
    rewards = ("outcome", "progress")
    sys.exit(report((f"{name}, {each}", growth(name, each), "<=", TARGET) for name in DETOURS for each in rewards))
