import pytest
from adapting import JUNK, TASKS, expert_episode, library, live_episodes
from serving import refusal
from waiting import eventually

import turn_envs

library("trl")
import datasets  # noqa: E402
import torch  # noqa: E402
from transformers import AutoModelForCausalLM, AutoTokenizer  # noqa: E402
from trl import GRPOConfig, GRPOTrainer, SFTConfig, SFTTrainer  # noqa: E402
from trl.chat_template_utils import qwen2_5_chat_template, qwen3_chat_template  # noqa: E402

from turn_envs.integrations import trl  # noqa: E402

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
USUAL = {"use_cpu": True, "bf16": False, "report_to": "none", "save_strategy": "no", "gradient_checkpointing": False}


@pytest.fixture
def tokenizer():
    loaded = AutoTokenizer.from_pretrained(MODEL, padding_side="left")
    loaded.chat_template = trl.CHATML
    return loaded


def scripted(tokenizer, prompts, scripts):
    """The tracks, with each reply taken from the first script that the prompt's episode has followed so far."""
    turns = iter(range(999))

    def generate(batch):
        turn = next(turns)
        live = [each for each in scripts if turn < len(each)]
        return [[*tokenizer.encode(each[turn]), tokenizer.eos_token_id] for each in live[: len(batch)]], None

    return trl.play(prompts, generate, trl.Template(tokenizer), 30_000)


@pytest.mark.parametrize("id", TASKS)
def test_the_expert_earns_1_junk_0_and_the_tokens_spell_the_conversation_of_an_evaluation(tokenizer, id):
    count = len(expert_episode(id, 3)[0])
    before, (actions, ours) = live_episodes(), expert_episode(id, 3, max_turns=count)
    expert, junk = scripted(
        tokenizer, list(trl.dataset(id, [3, 3], max_turns=count)["prompt"]), [actions, [JUNK] * count]
    )
    assert (expert.reward, junk.reward, expert.prompt) == (1, 0, junk.prompt)
    whole = tokenizer.apply_chat_template(ours.messages, tools=ours.tools, tokenize=False)
    assert whole.startswith(tokenizer.decode(expert.prompt + expert.ids))
    written = [each for each, mask in zip(expert.ids, expert.mask, strict=True) if mask]
    assert tokenizer.decode(written) == "".join(f"{action}<|im_end|>" for action in actions)
    del expert, junk
    assert eventually(lambda: set(live_episodes()) - set(before) == {ours}, 10)


@pytest.mark.parametrize("template", [qwen2_5_chat_template, qwen3_chat_template], ids=["qwen2.5", "qwen3"])
def test_other_templates_get_their_own_framing(tokenizer, template):
    tokenizer.chat_template = template
    (track,) = scripted(tokenizer, trl.dataset(TASKS[0], [3])["prompt"], [expert_episode(TASKS[0], 3)[0]])
    assert track.reward == 1
    assert "</tool_call><|im_end|>\n<|im_start|>user\n<tool_response>\n" in tokenizer.decode(track.ids)


def test_a_template_that_drops_tools_is_refused():
    with pytest.raises(ValueError, match="drops tools"):
        scripted(AutoTokenizer.from_pretrained(MODEL), trl.dataset(TASKS[2], [0])["prompt"], [[JUNK]])


def test_an_outage_has_no_reward(tokenizer, server):
    server.answer = lambda request: refusal(503, "down")
    (track,) = scripted(tokenizer, trl.dataset(TASKS[0], [3], user=server.spec)["prompt"], [["Hello?"]])
    assert trl.reward(episode_reward=[track.reward]) == [None]


def test_grpo_takes_real_steps_with_the_envs_tokens_masked_and_an_outage_left_out(tokenizer, tmp_path, monkeypatch):
    def shortness(completion_ids, episode_reward, **_):  # the model solves nothing yet, and a step needs a gradient
        return [
            None if reward is None else -(sum(ids) % 7)
            for ids, reward in zip(completion_ids, episode_reward, strict=True)
        ]

    def step(self, action, step=trl.Rollout.step, losses=[turn_envs.InfrastructureError("down")]):  # noqa: B006, B008
        if losses:
            raise losses.pop()
        return step(self, action)

    monkeypatch.setenv("TRL_EXPERIMENTAL_SILENCE", "1")
    monkeypatch.setattr(trl.Rollout, "step", step)
    model, batches = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32), []
    config = GRPOConfig(
        tmp_path, **USUAL, max_steps=2, num_generations=3, per_device_train_batch_size=3, max_completion_length=6
    )
    seeds = trl.dataset(TASKS[2], range(2), difficulty="easy", max_turns=2, undo=False)
    trainer = GRPOTrainer(
        model, [trl.reward, shortness], config, seeds, processing_class=tokenizer, rollout_func=trl.rollout_func
    )
    loss, weights = trainer.compute_loss, model.model.norm.weight.detach().clone()
    trainer.compute_loss = lambda model, inputs, **rest: batches.append(inputs) or loss(model, inputs, **rest)
    trainer.train()
    assert not torch.equal(weights, model.model.norm.weight)
    first, second = (each["tool_mask"] * each["completion_mask"] for each in batches)
    assert [float(each) for each in batches[0]["advantages"][first.sum(1) == 0]] == [0]
    for ids, mask in zip(batches[1]["completion_ids"], second, strict=True):
        assert 2 <= mask.sum() <= 12
        assert "<|im_start|>assistant" in tokenizer.decode(ids[mask == 0])


def test_an_episode_file_feeds_sft_as_it_is(tokenizer, tmp_path):
    episodes = turn_envs.run(TASKS[2], "expert", episodes=2, out=tmp_path / "expert.jsonl", difficulty="easy").episodes
    data = datasets.load_dataset("json", data_files=str(tmp_path / "expert.jsonl"), split="train")
    config = SFTConfig(str(tmp_path), **USUAL, max_steps=1, per_device_train_batch_size=1, assistant_only_loss=True)
    trainer = SFTTrainer(
        AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32),
        config,
        train_dataset=data,
        processing_class=tokenizer,
    )
    labels = trainer.data_collator([trainer.train_dataset[0]])["labels"]
    assert tokenizer.decode(labels[labels >= 0]) == "".join(f"{action}<|im_end|>" for action in episodes[0].actions)
    assert trainer.train().training_loss > 0
