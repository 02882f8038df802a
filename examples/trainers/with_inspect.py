"""Evaluate a served model in Inspect AI, on two test tasks. The key is read from LOCAL_API_KEY.

python examples/trainers/with_inspect.py MODEL BASE_URL FOLDER
"""

import sys

import inspect_ai

from turn_envs.integrations.inspect_ai import episodes

model, base_url, folder = sys.argv[1:]
task = episodes("Turn/Retail-v0", count=2, split="test")
(log,) = inspect_ai.eval(task, model=f"openai-api/local/{model}", model_base_url=base_url, log_dir=folder)
print("Reward:", log.results.scores[0].metrics["mean"].value)
