import json

import pytest
from adapting import JUNK, TASKS, example, expert_episode, library, live_episodes
from playing import as_call
from serving import refusal
from waiting import eventually

inspect_ai = library("inspect_ai")
from inspect_ai.model import ModelOutput, ModelUsage, get_model  # noqa: E402


def evaluate(tmp_path, id, actions, seen=None, settings=None, **options):
    def reply(messages, tools, *_):
        action = actions[min(sum(each.role == "assistant" for each in messages), len(actions) - 1)]
        seen is None or seen.append(tools)
        call = as_call(action)
        output = ModelOutput.for_tool_call("m", *call) if call else ModelOutput.from_content("m", action)
        output.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)  # or it would fetch a tokeniser
        return output

    model, arguments = get_model("mockllm/model", custom_outputs=reply), {"id": id, "count": 1, "seed": 3, **options}
    settings = {"log_dir": str(tmp_path), "display": "none", "epochs": 2, **(settings or {})}
    return inspect_ai.eval("turn_envs/episodes", model=model, task_args=arguments, **settings)[0]


@pytest.mark.parametrize("id", TASKS)
def test_the_expert_scores_1_and_junk_0_in_each_epoch(id, tmp_path):
    before = live_episodes()
    for actions, score in ((expert_episode(id, 3)[0], 1), ([JUNK], 0)):
        log = evaluate(tmp_path, id, actions, max_turns=len(actions) + 2)
        assert [sample.scores["reward"].value for sample in log.samples] == [score] * 2
        assert len({sample.scores["reward"].metadata["task_id"] for sample in log.samples}) == 1
    assert eventually(lambda: live_episodes() <= before, 10)


def test_nested_schemas_reach_the_model_whole(tmp_path):
    evaluate(tmp_path, "Turn/Airline-v0", [JUNK], seen := [], max_turns=1)
    assert "flight_number" in json.dumps(
        next(t for t in seen[0] if t.name == "book_reservation").parameters.model_dump()
    )


def test_a_limit_of_inspects_ends_the_episode_with_0(tmp_path):
    log = evaluate(tmp_path, TASKS[2], [JUNK], settings={"message_limit": 5})
    assert [sample.scores["reward"].value for sample in log.samples] == [0, 0]


def test_an_outage_leaves_its_sample_unscored(server, tmp_path):
    server.answer = lambda request: refusal(503, "down")
    samples = evaluate(tmp_path, TASKS[0], ["Hello?"], user=server.spec).samples
    assert [(bool(sample.scores), "InfrastructureError" in sample.error.message) for sample in samples] == [
        (False, True)
    ] * 2


def test_the_example(server, tmp_path):
    server.answer = lambda request: JUNK
    assert example("with_inspect.py", "m", server.spec["base_url"], tmp_path, LOCAL_API_KEY="none").endswith(
        "Reward: 0.0\n"
    )
