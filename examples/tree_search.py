"""Breadth-first search on forks, which knows nothing of the puzzle but its observations and its reward."""

import copy
from collections import deque

import gymnasium as gym

import turn_envs  # noqa: F401


def search(root):
    frontier, seen = deque([(root, [])]), set()
    while frontier:
        env, path = frontier.popleft()
        for move in ("up", "down", "left", "right"):
            observation, reward, terminated, truncated, _ = (fork := copy.deepcopy(env)).step(move)
            if reward == 1:
                return [*path, move]
            board = tuple(line for line in observation.splitlines() if line.startswith("#"))
            if not (terminated or truncated or board in seen):
                seen.add(board)
                frontier.append((fork, [*path, move]))
    raise RuntimeError("No fork was rewarded.")


env = gym.make("Turn/Sokoban-v0", difficulty="easy")
for seed in range(5):
    env.reset(seed=seed)
    print(f"Seed {seed}:", ", ".join(search(env)))
