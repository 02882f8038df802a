"""A mix of tasks, in which each moves to the next difficulty once the agent wins most of its recent episodes."""

import itertools
from collections import deque

import gymnasium as gym
import numpy as np

import turn_envs  # noqa: F401

WEIGHTS = {"Turn/Retail-v0": 0.5, "Turn/SQL-v0": 0.25, "Turn/Sokoban-v0": 0.25}
rng, seeds = np.random.default_rng(0), itertools.count()
ladders = {id: [gym.make(id, difficulty=each) for each in ("easy", "medium", "hard")] for id in WEIGHTS}
recent = {id: deque(maxlen=10) for id in WEIGHTS}

for episode in range(120):
    id = rng.choice(list(WEIGHTS), p=list(WEIGHTS.values()))
    env = ladders[id][0]
    _, info = env.reset(seed=next(seeds))
    while "end" not in info:
        *_, info = env.step(env.expert_action())  # the learner goes here
    recent[id].append(info["is_success"])
    if sum(recent[id]) >= 8 and ladders[id][1:]:
        ladders[id].pop(0).close()
        recent[id].clear()
        print(f"After {episode + 1} episodes, {id} gets harder.")
