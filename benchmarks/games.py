"""The games' speed beside TextArena's, and how their cost grows with their length, as ratios from one run.

    pip install textarena
    python benchmarks/games.py

Both libraries play at random and read each observation. The time includes resets and drawing the actions, and only
steps with an action count. Exits with 1 if a target is missed.
"""

import random
import sys
import time

import numpy as np
import pettingzoo
import textarena

import turn_envs  # noqa: F401

AIM, TARGET = 1, 0.5
GROWTH_LIMIT = 1.5  # of the cost of a step, in a game that is ten times as long
TURNS, GAMES_A_TURN = 30, 20
RESOURCES = ("Wheat", "Wood", "Sheep", "Brick", "Ore")


def play_ours(env, seed, policy):
    env.reset(seed=seed)
    steps = 0
    for _ in env.agent_iter():
        _, _, terminated, truncated, _ = env.last()
        env.step(None if terminated or truncated else policy())
        steps += not (terminated or truncated)
    return steps


def play_textarena(id, players, seed, policy):
    """Its observation wrappers keep the history of earlier games, so each game needs a new env."""
    env, steps, is_done = textarena.make(id), 0, False
    start = time.process_time()  # making the env is not held against it
    env.reset(num_players=players, seed=seed)
    while not is_done:
        player, _ = env.get_observation()
        is_done, steps = env.step(policy(env.state.game_state, player, env))[0], steps + 1
    env.close()
    return steps, time.process_time() - start


def random_mafioso(state, player, env):
    if "discussion" in env.phase.name.lower():
        return random.choice(("I'm not sure yet.", "Let's think before we choose.", "Does anyone have a lead?"))
    return f"[{random.choice([other for other in state['alive_players'] if other != player])}]"


def random_trader(state, player, env):
    if state.get("current_offer"):
        return random.choice(("[Accept]", "[Deny]"))
    give, take = random.sample(RESOURCES, 2)
    return f"[Offer: 1 {give} -> 1 {take}]"


def compare(name, options, peer, players, policy, has_target):
    """The libraries take turns, so that a busy spell affects both alike."""
    env, rng = pettingzoo.make("aec", f"Turn/{name}-v0", **options), np.random.default_rng(0)
    ours, theirs = np.zeros(2), np.zeros(2)
    for turn in range(2 * TURNS):
        if turn == TURNS:  # the first half warms both up
            ours, theirs = np.zeros(2), np.zeros(2)
        seeds = range(turn * GAMES_A_TURN, (turn + 1) * GAMES_A_TURN)
        start = time.process_time()
        steps = sum(play_ours(env, seed, lambda: env.random_action(rng)) for seed in seeds)
        ours += steps, time.process_time() - start
        theirs += np.sum([play_textarena(peer, players, seed, policy) for seed in seeds], axis=0)
    our_cost, their_cost = ours[1] / ours[0], theirs[1] / theirs[0]
    ratio = their_cost / our_cost
    verdict = "aim met" if ratio >= AIM else "target met" if ratio >= TARGET else "MISSED"
    verdict = verdict if has_target else "no target"
    label = f"{name} {options.get('scenario', '')}"
    print(f"{label:<22}{ratio:5.2f} times {peer:<26}{verdict:<12}({our_cost * 1e6:.0f} µs, {their_cost * 1e6:.0f} µs)")
    return ratio >= TARGET or not has_target


def growth(name, option, short, policy):
    def cost(length, games):
        env, start = pettingzoo.make("aec", f"Turn/{name}-v0", **{option: length}), time.process_time()
        steps = sum(play_ours(env, seed, lambda: policy(env)) for seed in range(games))
        return (time.process_time() - start) / steps

    ratio = min(cost(10 * short, 3) for _ in range(3)) / min(cost(short, 30) for _ in range(3))
    is_met = ratio <= GROWTH_LIMIT
    print(f"{name}, {policy.__name__}: a step costs {ratio:.2f} times as much at {option}={10 * short} as at {short}")
    return is_met


def talk(env):
    return "Let me think about it."


def expert(env):
    return env.expert_action()


def main():
    met = []
    for suffix in ("", "-raw"):  # a raw env gives a list of tuples, and no text that a model could be sent
        met.append(compare("Mafia", {"players": 7}, f"SecretMafia-v0{suffix}", 7, random_mafioso, not suffix))
        for scenario in ("split", "contract", "price"):
            peer = f"SimpleNegotiation-v0{suffix}"
            met.append(compare("Negotiation", {"scenario": scenario}, peer, 2, random_trader, not suffix))
    for policy in (talk, expert):
        met += [growth("Mafia", "rounds", 5, policy), growth("Negotiation", "deadline", 30, policy)]
    return not all(met)


if __name__ == "__main__":
    sys.exit(main())
