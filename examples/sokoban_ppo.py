"""Train Stable-Baselines3's PPO on easy Sokoban, and measure it on the test split as it learns.

pip install stable-baselines3 matplotlib
python examples/sokoban_ppo.py [STEPS [CURVE.png]]
"""

import sys
import time

import gymnasium as gym
import numpy as np
import torch
from matplotlib.figure import Figure
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env

import turn_envs

TEST_LEVELS, ROUNDS = 500, 10


def easy(**options):
    return turn_envs.SokobanArrays(gym.make("Turn/Sokoban-v0", difficulty="easy", **options), centered=True)


def success_rate(policy):
    """On the first test levels, with the usual 100 moves. A dead position is lost already, so it ends there."""
    envs = [easy(split="test", end_on_dead=True) for _ in range(TEST_LEVELS)]
    playing, wins = {env: env.reset(seed=seed)[0] for seed, env in enumerate(envs)}, 0
    while playing:
        for env, action in zip(list(playing), policy(np.stack(list(playing.values()))), strict=True):
            playing[env], reward, terminated, truncated, _ = env.step(action)
            wins += reward
            if terminated or truncated:
                del playing[env]
    return wins / TEST_LEVELS


def main(steps=600_000, picture=None):
    torch.set_num_threads(1)  # a network this small is faster on one
    rng, start = np.random.default_rng(0), time.monotonic()
    floor = success_rate(lambda boards: rng.integers(4, size=len(boards)))
    print(f"Random play solves {floor:.1%}.")
    train = make_vec_env(lambda: easy(max_moves=30, end_on_dead=True), n_envs=64, seed=0)
    settings = {"n_steps": 32, "batch_size": 512, "n_epochs": 4, "gamma": 0.95, "learning_rate": 1e-3, "ent_coef": 0.02}
    network = {"net_arch": [256, 128], "activation_fn": torch.nn.ReLU}
    model = PPO("MlpPolicy", train, policy_kwargs=network, seed=0, device="cpu", **settings)
    curve = {}
    for trained in range(ROUNDS + 1):
        if trained:
            model.learn(int(steps) // ROUNDS, reset_num_timesteps=False)
        rate = curve[model.num_timesteps] = success_rate(lambda boards: model.predict(boards)[0])
        print(f"After {model.num_timesteps:>7,} steps and {time.monotonic() - start:3.0f} s, PPO solves {rate:.1%}.")
    if picture:
        axes = Figure(figsize=(6.4, 3.4), layout="constrained").subplots()
        axes.plot([count / 1000 for count in curve], [100 * rate for rate in curve.values()], "o-", label="PPO")
        axes.axhline(100 * floor, color="gray", linestyle="--", label="Random play")
        axes.set(xlabel="Training steps (thousands)", ylabel="Test levels solved (%)", ylim=(0, 100))
        axes.legend(frameon=False, loc="center right")
        axes.figure.savefig(picture, dpi=110)


if __name__ == "__main__":
    main(*sys.argv[1:])
