import asyncio

import pytest
from adapting import JUNK, TASKS, example, expert_episode, library, live_episodes
from serving import refusal
from waiting import eventually

from turn_envs import InfrastructureError
from turn_envs.core.files import text_beside

library("verl")
import hydra  # noqa: E402
from omegaconf import OmegaConf  # noqa: E402
from transformers import AutoTokenizer  # noqa: E402
from verl.experimental.agent_loop.agent_loop import DictConfigWrap, _agent_loop_registry  # noqa: E402
from verl.workers.rollout.replica import TokenOutput  # noqa: E402

from turn_envs.integrations.verl import rows  # noqa: E402

TOKENIZER = AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
TOKENIZER.chat_template = text_beside("turn_envs.integrations", "chatml.jinja")


class Speller:
    """Stands in for the GPU server. It spells letter by letter, as no tokeniser would, so a second tokenising shows."""

    def __init__(self, actions):
        self.actions, self.written, self.turns = actions, [], {}

    async def generate(self, request_id, prompt_ids, sampling_params):
        turn = self.turns[request_id] = self.turns.get(request_id, -1) + 1
        action = self.actions[min(turn, len(self.actions) - 1)]
        ids = [*(id for letter in action for id in TOKENIZER.encode(letter)), TOKENIZER.eos_token_id]
        self.written += ids[: sampling_params["max_tokens"]]
        return TokenOutput(
            token_ids=ids[: sampling_params["max_tokens"]], log_probs=[-1.0] * len(ids[: sampling_params["max_tokens"]])
        )


def run(id, server, prompt_length=9000, response_length=20_000, **options):
    (row,) = rows(id, [3], **options)
    rollout = {"prompt_length": prompt_length, "response_length": response_length}
    config, data = OmegaConf.create({"actor_rollout_ref": {"rollout": rollout}}), OmegaConf.create({})

    async def play():
        loop = hydra.utils.instantiate(
            _agent_loop_registry[row["agent_name"]],
            trainer_config=DictConfigWrap(config),
            server_manager=server,
            tokenizer=TOKENIZER,
            processor=None,
            dataset_cls=None,
            data_config=DictConfigWrap(data),
        )
        return await loop.run({"temperature": 1.0}, raw_prompt=row["prompt"])

    return asyncio.run(play())


@pytest.mark.parametrize("id", TASKS)
def test_the_expert_earns_1_junk_0_and_the_models_tokens_are_kept_as_written(id):
    before, (actions, ours) = live_episodes(), expert_episode(id, 3)
    output, junk = run(id, server := Speller(actions)), run(id, Speller([JUNK]), max_turns=len(actions) + 80)
    assert (output.reward_score, junk.reward_score) == (1, 0)
    assert [id for id, mask in zip(output.response_ids, output.response_mask, strict=True) if mask] == server.written
    assert output.response_logprobs == [-float(mask) for mask in output.response_mask]
    assert output.prompt_ids == run(id, Speller(actions)).prompt_ids
    text = TOKENIZER.decode(output.prompt_ids + output.response_ids)
    assert all(each["content"] in text for each in ours.messages[:-1])
    assert output.as_dict()["rm_scores"].sum() == 1
    assert eventually(lambda: set(live_episodes()) - set(before) == {ours}, 10)


def test_an_episode_that_outgrows_its_room_earns_0_and_a_prompt_is_never_cut():
    output = run(TASKS[0], Speller(expert_episode(TASKS[0], 3)[0]), response_length=300)
    assert (output.reward_score, output.extra_fields["reward_extra_info"]["end"]) == (0, "max_tokens")
    assert len(output.response_ids) <= 300
    with pytest.raises(ValueError, match="prompt_length"):
        run(TASKS[0], Speller([JUNK]), prompt_length=100)


def test_a_lost_episode_is_played_anew_and_then_raises(server):
    actions = expert_episode(TASKS[0], 3)[0]
    server.answer = lambda request: refusal(503, "down") if len(server.requests) <= 15 else ""
    assert run(TASKS[0], model := Speller(actions), user={"say": server.spec}).reward_score == 1
    assert len(model.turns) == 2
    server.answer = lambda request: refusal(503, "down")
    with pytest.raises(InfrastructureError):
        run(TASKS[0], Speller(actions), user={"say": server.spec})


def test_the_example_names_our_loop(tmp_path):
    example("with_verl.py", tmp_path)
    (loop,) = OmegaConf.load(tmp_path / "loops.yaml")
    assert loop["_target_"] == _agent_loop_registry[loop["name"]]["_target_"]
