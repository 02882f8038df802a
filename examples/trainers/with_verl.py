"""Write verl's data sets and its list of agent loops, and print the settings that name them.

python examples/trainers/with_verl.py FOLDER
"""

import sys
from pathlib import Path

import datasets

from turn_envs.integrations.verl import rows

folder = Path(sys.argv[1])
folder.mkdir(exist_ok=True)
for split, count in (("train", 10_000), ("test", 200)):
    data = datasets.Dataset.from_list(rows("Turn/Retail-v0", range(count), split=split))
    data.to_parquet(folder / f"{split}.parquet")
(folder / "loops.yaml").write_text("- name: turn_envs\n  _target_: turn_envs.integrations.verl.TurnLoop\n")

print(f"data.train_files={folder}/train.parquet data.val_files={folder}/test.parquet data.return_raw_chat=True")
print(f"actor_rollout_ref.rollout.agent.agent_loop_config_path={folder}/loops.yaml")
print("data.max_prompt_length=8192 data.max_response_length=16384")
