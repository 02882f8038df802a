import json

import pytest
from playing import RETAIL
from serving import Http, completion, refusal, replaying

import turn_envs


@pytest.fixture(scope="module")
def by_expert():
    return turn_envs.run(RETAIL, episodes=1).episodes


@pytest.mark.parametrize("answers_natively", [True, False])
def test_native_calls_send_messages_and_tools(server, by_expert, answers_natively):
    server.answer = replaying(by_expert, answers_natively)
    played = turn_envs.run(RETAIL, server.spec | {"params": {"temperature": 0.3}}, episodes=1).episodes[0]
    last = server.requests[-1]
    assert played.reward == 1
    assert last["messages"] == played.messages[: len(last["messages"])]
    assert (set(last), len(last["tools"]), last["temperature"]) == (
        {"model", "messages", "tools", "temperature"},
        16,
        0.3,
    )
    assert played.tokens["agent_input"] == 10 * len(server.requests)


def test_text_calls_send_observations_alone_in_strict_alternation(server, by_expert):
    server.answer = replaying(by_expert, native=False)
    assert turn_envs.run(RETAIL, server.spec, episodes=1, tool_calls="text").summary.successes == 1
    last = server.requests[-1]
    assert "tools" not in last
    assert all(message["role"] == ("user", "assistant")[index % 2] for index, message in enumerate(last["messages"]))
    assert "<think>" not in json.dumps(last)


@pytest.mark.parametrize(
    "overflow",
    [
        refusal(400, "This model's maximum context length is 8 tokens. 'max_tokens' is too large."),
        refusal(400, "request exceeds the available size", type="exceed_context_size_error"),
        refusal(400, "Too long.", code="context_length_exceeded"),
        refusal(400, "Input length (9000 tokens) exceeds the maximum allowed length"),
        refusal(400, "max_tokens must be at least 1, got -186"),
        refusal(422, "`inputs` tokens + `max_new_tokens` must be <= 4096"),
        refusal(500, "Context size has been exceeded."),
        refusal(200, "The input is longer than the model's context length."),
    ],
)
def test_an_overflow_is_the_agents_truncation(server, overflow):
    server.say("What is your email?", overflow)
    result = turn_envs.run(RETAIL, server.spec, episodes=2, concurrency=1)
    assert (result.summary.ends, result.summary.infrastructure_errors) == ({"context_overflow": 2}, 0)
    assert [(len(each.actions), each.rewards) for each in result.episodes] == [(1, [0.0]), (0, [])]


@pytest.mark.parametrize("status", [400, 403])
def test_an_agent_cannot_get_its_episode_dropped_by_writing_what_the_server_refuses(server, status):
    server.answer = lambda request: refusal(status, "Filtered.") if "XYZZY" in json.dumps(request) else "XYZZY"
    summary = turn_envs.run(RETAIL, server.spec, episodes=1).summary
    assert (summary.ends, summary.infrastructure_errors) == ({"request_refused": 1}, 0)


def test_a_server_that_refuses_tool_results_is_no_failure_of_the_agent(server, by_expert):
    agent = replaying(by_expert)
    server.answer = lambda r: refusal(400, "No such role: tool") if r["messages"][-1]["role"] == "tool" else agent(r)
    with pytest.raises(turn_envs.InfrastructureError, match="set tool_calls to text"):
        turn_envs.run(RETAIL, server.spec, episodes=1)


@pytest.mark.parametrize(
    ("reply", "requests"),
    [
        (completion(None), 9),
        (completion(""), 3),
        (completion(None, reasoning="Hm."), 3),
        (completion(None, reasoning_content="Hm."), 3),
        (completion("<think>Hm", "length"), 3),
    ],
)
def test_an_empty_reply_costs_a_turn(server, reply, requests):
    server.say(reply)
    assert turn_envs.run(RETAIL, server.spec, episodes=1, max_turns=3).summary.invalid_actions == 3
    assert len(server.requests) == requests


def test_a_lone_surrogate_reaches_neither_the_server_nor_the_file(server, tmp_path):
    server.say("Hello \ud800")
    for tool_calls in ("native", "text"):
        file = tmp_path / f"{tool_calls}.jsonl"
        turn_envs.run(RETAIL, server.spec, episodes=1, max_turns=2, tool_calls=tool_calls, out=file)
        assert json.loads(file.read_text())["actions"][0]["content"] == "Hello ?"


def test_repeats_get_sampling_seeds_of_their_own(server):
    server.say("Hello.")
    turn_envs.run(RETAIL, server.spec | {"params": {"seed": 2**31 - 2}}, episodes=1, repeats=3, max_turns=1)
    assert sorted(request["seed"] for request in server.requests) == [0, 2**31 - 2, 2**31 - 1]


def test_a_server_that_cuts_the_history_in_silence_is_reported(server, caplog):
    server.say(*(Http(200, completion("Hi.").body | {"usage": {"prompt_tokens": n}}) for n in (2000, 2040, 1900)))
    turn_envs.run(RETAIL, server.spec | {"model": "cutter"}, episodes=1, max_turns=2)
    assert not caplog.text
    server.say(*(Http(200, completion("Hi.").body | {"usage": {"prompt_tokens": n}}) for n in (2040, 1900)))
    turn_envs.run(RETAIL, server.spec | {"model": "cutter"}, episodes=1, max_turns=2)
    assert "cutting the history" in caplog.text
