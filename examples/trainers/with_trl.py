"""Fine-tune a small model on the expert's episodes, and go on with GRPO.

python examples/trainers/with_trl.py [EXPERT_EPISODES [GRPO_STEPS]]
"""

import sys
import tempfile

import datasets
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer
from trl import GRPOConfig, GRPOTrainer, SFTConfig, SFTTrainer

import turn_envs
from turn_envs.integrations import trl

MODEL, ID = "HuggingFaceTB/SmolLM2-135M-Instruct", "Turn/Sokoban-v0"
OPTIONS = {"difficulty": "easy", "max_turns": 2, "undo": False}
episodes, steps = map(int, [*sys.argv[1:], *(200, 100)[len(sys.argv) - 1 :]])
folder, tokenizer = tempfile.TemporaryDirectory(), AutoTokenizer.from_pretrained(MODEL, padding_side="left")
model, tokenizer.chat_template = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32), trl.CHATML
usual = {"output_dir": folder.name, "report_to": "none", "save_strategy": "no", "gradient_checkpointing": False}
usual |= {"use_cpu": not torch.cuda.is_available(), "bf16": torch.cuda.is_available(), "per_device_train_batch_size": 2}

turn_envs.run(ID, "expert", episodes=episodes, out=f"{folder.name}/expert.jsonl", **OPTIONS)
expert = datasets.load_dataset("json", data_files=f"{folder.name}/expert.jsonl", split="train")
config = SFTConfig(**usual, learning_rate=3e-4, num_train_epochs=1, assistant_only_loss=True)
SFTTrainer(model, config, train_dataset=expert, processing_class=tokenizer).train()

config = GRPOConfig(**usual, max_steps=steps, num_generations=2, max_completion_length=48, learning_rate=2e-5)
seeds = trl.dataset(ID, range(episodes, episodes + 1000), **OPTIONS)
GRPOTrainer(model, trl.reward, config, seeds, processing_class=tokenizer, rollout_func=trl.rollout_func).train()
