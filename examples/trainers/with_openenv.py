"""A client of `turn-envs serve Turn/Retail-v0`. It needs nothing of ours.

python examples/trainers/with_openenv.py http://127.0.0.1:8000
"""

import sys

from openenv.core import GenericEnvClient

with GenericEnvClient(base_url=sys.argv[1]).sync() as client:
    print(client.reset(seed=0).observation["messages"][-1]["content"])
    result = client.step({"message": "Could you give me your email address?"})
    print(result.observation["text"])
    print("Reward:", result.reward)
