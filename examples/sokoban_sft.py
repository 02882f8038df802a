"""Teach a 135M model small Sokoban levels from the expert's episodes, on one core, and measure it on held-out levels.

python examples/sokoban_sft.py [EXPERT_EPISODES [TEST_SEEDS]]
"""

import sys
import tempfile

import datasets
import gymnasium as gym
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer
from trl import SFTConfig, SFTTrainer

import turn_envs
from turn_envs.integrations import trl

MODEL, ID = "HuggingFaceTB/SmolLM2-135M-Instruct", "Turn/Sokoban-v0"
OPTIONS = {"difficulty": "easy", "size": 5, "max_turns": 1, "undo": False, "symbols": "1023456"}  # a token a cell
episodes, seeds = map(int, [*sys.argv[1:], *(1800, 300)[len(sys.argv) - 1 :]])
folder, tokenizer = tempfile.TemporaryDirectory(), AutoTokenizer.from_pretrained(MODEL)
model, tokenizer.chat_template = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32), trl.CHATML
model.requires_grad_(False).model.layers[-20:].requires_grad_(True)


def read_once(ids):
    """Most of each row is the same instructions. This gives their length, and a cache of them for every row."""
    length = int((ids == ids[0]).all(0)[:-1].cumprod(0).sum())
    cache = model(ids[:1, :length], use_cache=True, logits_to_keep=1).past_key_values
    cache.batch_repeat_interleave(len(ids))
    return length, cache


class Trainer(SFTTrainer):
    def compute_loss(self, model, inputs, **_):
        """SFTTrainer's own loss, for a fifth of the work."""
        end = int((inputs["labels"] >= 0).nonzero()[:, 1].max()) + 1
        start, cache = read_once(inputs["input_ids"][:, :end])
        rest = {key: inputs[key][:, start:end] for key in ("input_ids", "labels")}
        return model(**rest, past_key_values=cache, use_cache=True).loss


@torch.no_grad()
def generate(prompts):
    ids, end = torch.tensor(prompts), tokenizer.eos_token_id
    settings = {"max_new_tokens": 64, "do_sample": False, "use_cache": True, "attention_mask": torch.ones_like(ids)}
    replies = model.generate(ids, past_key_values=read_once(ids)[1], **settings)[:, ids.shape[1] :].tolist()
    return [each[: each.index(end) + 1] if end in each else each for each in replies], None


def measure(stage):
    model.eval()
    test = gym.make(ID, split="test", **OPTIONS)
    levels = {test.reset(seed=seed)[1]["task_id"]: seed for seed in range(seeds)}.values()  # each level once
    batches = trl.dataset(ID, levels, split="test", **OPTIONS).iter(26)
    tracks = [track for each in batches for track in trl.play(each["prompt"], generate, trl.Template(tokenizer), 4000)]
    print(f"{stage}: {sum(track.reward for track in tracks):.0f} of {len(tracks)} solved", flush=True)


measure("Before")
turn_envs.run(ID, "expert", episodes=episodes, out=f"{folder.name}/expert.jsonl", **OPTIONS)
expert = datasets.load_dataset("json", data_files=f"{folder.name}/expert.jsonl", split="train")
config = SFTConfig(
    folder.name,
    learning_rate=7e-4,
    warmup_steps=8,
    per_device_train_batch_size=12,
    num_train_epochs=1,
    assistant_only_loss=True,
    loss_type="nll",
    gradient_checkpointing=False,
    use_cpu=True,
    bf16=False,
    report_to="none",
    save_strategy="no",
    disable_tqdm=True,
)
Trainer(model, config, train_dataset=expert, processing_class=tokenizer).train()
measure("After")
