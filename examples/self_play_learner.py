"""A small learner that negotiates only with its own past versions, and improves against bots that it never met.

    python examples/self_play_learner.py [games]

It needs no model. It reads the same text as one would, scores each possible move by a few features, and learns the
weights by REINFORCE. Exits with 1 unless it has improved against every bot.
"""

import re
import sys
from itertools import product
from statistics import fmean

import gymnasium as gym
import numpy as np
import pettingzoo

from turn_envs import Call

ID = "Turn/Negotiation-v0"
BOTS = ("hardliner", "conceder", "tit_for_tat", "expert")
BATCH, RATE, FEATURES = 50, 0.25, 9


class Learner:
    """One game's worth of a policy."""

    def __init__(self, weights, rng, tools):
        self.weights, self.rng, self.gradient = weights, rng, np.zeros(FEATURES)
        self.kinds, self.keeps = list(tools[0]["function"]["parameters"]["properties"]), None

    def act(self, observation):
        if self.keeps is None:
            items = re.findall(r"^- (\d+) \w+, worth (\d*)", observation, re.MULTILINE)
            counts, values = np.array([(int(count), int(value or 0)) for count, value in items]).T
            self.keeps = np.array(list(product(*(range(count + 1) for count in counts))))
            self.own, self.given = self.keeps @ values / (counts @ values), 1 - self.keeps.sum(axis=1) / counts.sum()
        time = int(re.findall(r"Round (\d+) of", observation)[-1]) / 6
        rows = np.zeros((len(self.keeps), FEATURES))
        rows[:, :5] = np.array([self.own, self.own**2, self.own * time, self.given, self.given * time]).T
        if offer := re.search(r" offers: .* worth (\d+) of your (\d+)", observation):
            worth = int(offer[1]) / int(offer[2])
            rows = np.vstack([rows, [0, 0, 0, 0, 0, 1, 2 * worth, time, "last turn" in observation]])
        odds = np.exp(rows @ self.weights - (rows @ self.weights).max())
        chances = odds / odds.sum()
        choice = self.rng.choice(len(rows), p=chances)
        self.gradient += rows[choice] - chances @ rows
        if choice == len(self.keeps):
            return str(Call("accept", {}))
        return str(Call("offer", dict(zip(self.kinds, self.keeps[choice].tolist(), strict=True))))


def train(games, rng):
    env, versions = pettingzoo.make("aec", ID), [np.zeros(FEATURES)]
    scale = np.zeros(FEATURES)
    for start in range(0, games, BATCH):
        gradients, rewards = [], []
        for seed in range(start, start + BATCH):
            env.reset(seed=seed)
            own, past = f"player_{seed % 2}", versions[rng.integers(len(versions))]
            players = {name: Learner(versions[-1] if name == own else past, rng, t) for name, t in env.tools.items()}
            for agent in env.agent_iter():
                observation, reward, terminated, _, _ = env.last()
                rewards += [reward] * (terminated and agent == own)
                env.step(None if terminated else players[agent].act(observation))
            gradients.append(players[own].gradient)
        gradient = (np.array(rewards) - fmean(rewards)) @ np.array(gradients)
        scale += (gradient**2 - scale) / min(len(versions), 20)  # as in RMSProp
        versions.append(versions[-1] + RATE * gradient / (np.sqrt(scale) + 1e-8))
    return versions[0], versions[-1]


def evaluate(weights, bot, rng, games=500):
    env, total = gym.make(ID, split="test", seat="random", opponents=bot), 0.0
    for seed in range(games):
        observation, info = env.reset(seed=seed)
        learner = Learner(weights, rng, env.unwrapped.tools)
        while "end" not in info:
            observation, reward, _, _, info = env.step(learner.act(observation))
            total += reward
    return total / games


def main(games=10_000):
    rng = np.random.default_rng(0)
    first, last = train(int(games), rng)
    scores = {bot: (evaluate(first, bot, rng), evaluate(last, bot, rng)) for bot in BOTS}
    for bot, (before, after) in scores.items():
        print(f"Against {bot:<12} {before:.2f} before, {after:.2f} after")
    return not all(after > before for before, after in scores.values())


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
