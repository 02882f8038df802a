"""The games

A step of random play through the AEC face, with each observation read, and with resets and the drawing of actions
included. The libraries take turns. A random negotiation of ours lasts about half as many steps as TextArena's, so
making and grading a game weighs more in ours. Without its wrappers TextArena gives no text that a model could be sent.
"""

import random
import time

import numpy as np
import pettingzoo
import textarena

from benchmarks.measuring import (
    at_least,
    duration,
    figure,
    play_game,
    release,
    table,
)

TARGET = 0.5
TURNS, GAMES_A_TURN = 30, 20
RESOURCES = ("Wheat", "Wood", "Sheep", "Brick", "Ore")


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


def compare(name, options, peer, players, policy):
    """The libraries take turns, so that a busy spell affects both alike."""
    env, rng = pettingzoo.make("aec", f"Turn/{name}-v0", **options), np.random.default_rng(0)
    ours, theirs = np.zeros(2), np.zeros(2)
    for turn in range(2 * TURNS):
        if turn == TURNS:  # the first half warms both up
            ours, theirs = np.zeros(2), np.zeros(2)
        seeds = range(turn * GAMES_A_TURN, (turn + 1) * GAMES_A_TURN)
        start = time.process_time()
        steps = sum(play_game(env, seed, lambda: env.random_action(rng)) for seed in seeds)
        ours += steps, time.process_time() - start
        theirs += np.sum([play_textarena(peer, players, seed, policy) for seed in seeds], axis=0)
    return ours[1] / ours[0], theirs[1] / theirs[0]


def measure(data):
    games = {"Mafia, 7 players": ("Mafia", {"players": 7}, "SecretMafia-v0", 7, random_mafioso)}
    for each in ("split", "contract", "price"):
        games[f"Negotiation, {each}"] = "Negotiation", {"scenario": each}, "SimpleNegotiation-v0", 2, random_trader
    rows = []
    for label, (name, options, peer, *play) in games.items():
        (ours, theirs), (again, raw) = (compare(name, options, peer + suffix, *play) for suffix in ("", "-raw"))
        rows.append((label, duration(ours), duration(theirs), *at_least(theirs / ours, TARGET), figure(raw / again)))
    yield table(
        ["Game", "Ours", release("TextArena", "textarena"), "Ratio", "Target", "Ratio without its wrappers"], rows
    )
