"""Fine-tune a small model on the expert's episodes, go on with GRPO, and measure it on held-out levels.

python examples/trainers/with_trl.py [EXPERT_EPISODES [GRPO_STEPS [TEST_LEVELS]]]
"""

import os
import sys
import tempfile

import datasets
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer
from trl import GRPOConfig, GRPOTrainer, SFTConfig, SFTTrainer

import turn_envs
from turn_envs.integrations import trl

MODEL, ID = "HuggingFaceTB/SmolLM2-135M-Instruct", "Turn/Sokoban-v0"
OPTIONS = {"difficulty": "easy", "max_turns": 4, "undo": False}
episodes, steps, levels = map(int, [*sys.argv[1:], *(200, 2, 125)[len(sys.argv) - 1 :]])
folder, tokenizer = tempfile.TemporaryDirectory(), AutoTokenizer.from_pretrained(MODEL, padding_side="left")
model, tokenizer.chat_template = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32), trl.CHATML
model.requires_grad_(False).model.layers[-8:].requires_grad_(True)  # cheaper on a CPU
usual = {"output_dir": folder.name, "report_to": "none", "save_strategy": "no", "gradient_checkpointing": False}
usual |= {"use_cpu": not torch.cuda.is_available(), "bf16": torch.cuda.is_available(), "disable_tqdm": True}


@torch.no_grad()
def generate(prompts):
    """The instructions are the same for all, so they are read once."""
    shared = os.path.commonprefix([each[:-1] for each in prompts])  # noqa: RUF071
    cache = model(torch.tensor([shared], device=model.device), use_cache=True, logits_to_keep=1).past_key_values
    cache.batch_repeat_interleave(len(prompts))
    rest = tokenizer.pad({"input_ids": [each[len(shared) :] for each in prompts]})
    starts = {"input_ids": shared, "attention_mask": [1] * len(shared)}
    batch = {key: torch.tensor([start + each for each in rest[key]]).to(model.device) for key, start in starts.items()}
    replies = model.generate(**batch, past_key_values=cache, max_new_tokens=48, do_sample=True, use_cache=True)
    replies, end = replies[:, batch["input_ids"].shape[1] :].tolist(), tokenizer.eos_token_id
    return [each[: each.index(end) + 1] if end in each else each for each in replies], None


def measure(stage):
    torch.manual_seed(0), model.eval()
    batches = trl.dataset(ID, range(levels), split="test", **OPTIONS).iter(25)
    tracks = [track for each in batches for track in trl.play(each["prompt"], generate, trl.Template(tokenizer), 4000)]
    print(f"{stage}: {sum(track.reward for track in tracks):.0f} of {levels} solved", flush=True)


measure("Before")
turn_envs.run(ID, "expert", episodes=episodes, out=f"{folder.name}/expert.jsonl", **OPTIONS)
expert = datasets.load_dataset("json", data_files=f"{folder.name}/expert.jsonl", split="train")
config = SFTConfig(
    **usual, learning_rate=1e-3, per_device_train_batch_size=2, num_train_epochs=1, assistant_only_loss=True
)
SFTTrainer(model, config, train_dataset=expert, processing_class=tokenizer).train()

config = GRPOConfig(**usual, max_steps=steps, num_generations=8, max_completion_length=48, learning_rate=2e-5)
seeds = trl.dataset(ID, range(episodes, episodes + 1000), **OPTIONS)
GRPOTrainer(model, trl.reward, config, seeds, processing_class=tokenizer, rollout_func=trl.rollout_func).train()
measure("After")
