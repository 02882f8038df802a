"""Long episodes

How many times as much an episode costs when it is ten times as long. A single-agent one is a run of harmless calls, 30
or 300. Reading `messages` builds the whole list anew, and is not counted.
"""

import gymnasium as gym
import pettingzoo

from benchmarks.measuring import (
    at_most,
    play_game,
    seconds,
    table,
)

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


def game_growth(name, option, usual, policy):
    def cost_of_a_step(length, games):
        env, steps = pettingzoo.make("aec", f"Turn/{name}-v0", **{option: length}), []
        spent = seconds(lambda: steps.extend(play_game(env, seed, lambda: policy(env)) for seed in range(games)))
        return spent / sum(steps)

    return 10 * min(cost_of_a_step(10 * usual, 3) for _ in range(3)) / min(cost_of_a_step(usual, 30) for _ in range(3))


def measure(data):
    ratios = {name: max(growth(name, reward) for reward in ("outcome", "progress")) for name in DETOURS}
    policies = (lambda env: "Let me think about it.", lambda env: env.expert_action())
    for name, *length in (("Mafia", "rounds", 5), ("Negotiation", "deadline", 30)):
        ratios[name] = max(game_growth(name, *length, policy) for policy in policies)
    rows = [(name, *at_most(ratio, TARGET)) for name, ratio in ratios.items()]
    yield table(["Task", "The worse of both rewards; in a game, of idle talk and of experts", "Target"], rows)
