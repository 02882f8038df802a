"""A GRPO group from one seed: eight rollouts of one task, with their waits overlapped, and their advantages."""

import asyncio
import copy

import gymnasium as gym
import numpy as np

import turn_envs  # noqa: F401


async def rollout(env, rng):
    total, info = 0.0, {}
    while "end" not in info:
        # A model would be sent env.messages and env.tools. This stands in for one that errs now and then.
        action = env.expert_action() if rng.random() < 0.95 else "Goodbye, and have a nice day."
        _, reward, _, _, info = await env.astep(action)
        total += reward
    return total


async def main():
    env = gym.make("Turn/Retail-v0", reward="progress", max_turns=16)
    await env.areset(seed=3)
    group = [rollout(copy.deepcopy(env), rng) for rng in np.random.default_rng(0).spawn(8)]
    rewards = np.array(await asyncio.gather(*group))
    print("Rewards:", rewards.round(2))
    print("Advantages:", ((rewards - rewards.mean()) / (rewards.std() + 1e-6)).round(2))


asyncio.run(main())
