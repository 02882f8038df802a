"""Write SkyRL's data set, and play its first row as the trainer would.

python examples/trainers/with_skyrl.py train.parquet
"""

import sys

import pandas as pd
import skyrl_gym

from turn_envs.integrations.skyrl import rows  # also registers the env: import it in the trainer's entry point

pd.DataFrame(data := rows("Turn/Sokoban-v0", range(1000), difficulty="easy")).to_parquet(sys.argv[1])

env = skyrl_gym.make(data[0]["env_class"], env_config={}, extras={"max_turns": 1})
messages, _ = env.init(data[0]["prompt"])
print(messages[0]["content"])
print("Reward:", env.step("up, right")["reward"])
