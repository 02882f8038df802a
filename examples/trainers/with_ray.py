"""Spread a run over a Ray cluster, each of whose nodes has turn-envs installed.

python examples/trainers/with_ray.py ADDRESS run.jsonl
"""

import sys

import turn_envs

address, out = sys.argv[1:]
episodes = turn_envs.run("Turn/Retail-v0", "expert", episodes=100, out=out, ray=address).episodes
print("Reward:", sum(each.reward for each in episodes) / len(episodes))
