import asyncio
import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pettingzoo
import pytest
from adapting import JUNK, TASKS, example, expert_episode, library, live_episodes
from playing import as_call
from serving import completion, refusal, serving

library("verifiers")
from turn_envs.integrations import verifiers  # noqa: E402


def evaluate(server, tmp_path, id, *flags, **options):
    """The episodes that the real command leaves."""
    command = [
        Path(sys.executable).with_name("vf-eval"),
        "turn_envs_verifiers",
        "-m",
        "m",
        "-n",
        "1",
        "--no-push",
        "--no-rich",
    ]
    command += [
        "--client.base-url",
        server.spec["base_url"],
        "--client.api-key-var",
        "KEY",
        "-o",
        str(tmp_path),
        *flags,
    ]
    command += ["--env.taskset.env", id, "--env.taskset.first-seed", "3", "--env.taskset.options", json.dumps(options)]
    done = subprocess.run(command, env=os.environ | {"KEY": "none"}, capture_output=True, text=True, check=False)
    files = list(tmp_path.rglob("traces.jsonl"))
    assert files, done.stdout[-2000:] + done.stderr[-2000:]
    return [json.loads(line) for line in files[0].read_text().splitlines()]


def as_reply(action, place):
    """Every other call is a native one, and the rest are text."""
    if (call := as_call(action)) and place % 2:
        function = {"name": call.name, "arguments": json.dumps(call.arguments)}
        return completion(
            None, "tool_calls", tool_calls=[{"id": f"call{place}", "type": "function", "function": function}]
        )
    return action


def turn_of(request):
    return sum(each["role"] == "assistant" for each in request["messages"])


def rewards(episode):
    return [trace["rewards"]["reward"]["score"] for trace in episode["traces"]]


@pytest.mark.parametrize("id", TASKS)
def test_the_expert_earns_1_and_junk_0_in_a_group_on_one_task(server, tmp_path, id):
    actions, ours = expert_episode(id, 3)

    def answer(request):
        is_second = sum(turn_of(each) == 0 for each in server.requests) > 1
        return JUNK if is_second else as_reply(actions[turn_of(request)], turn_of(request))

    server.answer = answer
    episodes = evaluate(server, tmp_path, id, "-r", "2", "-c", "1", max_turns=len(actions))
    assert [rewards(each) for each in episodes] == [[1], [0]]
    firsts = [each for each in server.requests if not turn_of(each)]
    assert [(each["messages"][1:], each["tools"]) for each in firsts] == [(ours.messages[1:2], ours.tools)] * 2


@pytest.mark.parametrize("id", ["Turn/Negotiation-v0", "Turn/Mafia-v0"])
def test_every_seat_of_a_game_is_trained(server, tmp_path, id):
    game, actions = pettingzoo.make("aec", id), []
    game.reset(seed=3)
    while not game.match.end:
        actions.append(game.expert_action())
        game.step(actions[-1])
    server.answer = lambda request: as_reply(actions[len(server.requests) - 1], len(server.requests))
    (episode,) = evaluate(server, tmp_path, id)
    seats = [trace["info"]["turn_envs"]["seat"] for trace in episode["traces"]]
    assert dict(zip(seats, rewards(episode), strict=True)) == game.rewards


def test_a_limit_of_verifiers_ends_the_episode_with_0(server, tmp_path):
    server.answer = lambda request: JUNK
    assert [rewards(each) for each in evaluate(server, tmp_path, TASKS[2], "--env.player.max-turns", "2")] == [[0]]


@pytest.mark.parametrize("who", ["user", "agent"])
def test_an_outage_fails_the_episode_with_no_reward(server, tmp_path, who):
    with serving() as user:
        user.answer = lambda request: refusal(401, "no")
        server.answer = lambda request: refusal(401, "no") if who == "agent" else "Hello?"
        (episode,) = evaluate(server, tmp_path, TASKS[0], user=user.spec)
    assert not episode["ok"]
    assert not any(trace.get("rewards") for trace in episode["traces"])


@pytest.mark.parametrize("fault", [RuntimeError, asyncio.CancelledError])
def test_an_episode_that_verifiers_gives_up_is_freed_while_its_error_is_kept(fault):
    def interaction(task):
        (env,) = live_episodes() - before
        env.close = lambda: closed.append(True)
        raise fault

    closed = []
    before, agents = live_episodes(), SimpleNamespace(player=SimpleNamespace(interaction=interaction))
    task = next(verifiers.TurnTaskset(verifiers.TurnConfig()).load())
    with pytest.raises(fault) as kept:
        asyncio.run(verifiers.TurnEnv.run(None, task, agents))
    assert kept.value.__traceback__ and closed


def test_the_example(server, tmp_path):
    server.answer = lambda request: JUNK
    example("with_verifiers.sh", "m", server.spec["base_url"], tmp_path, OPENAI_API_KEY="none")
    assert [rewards(json.loads(line)) for line in next(tmp_path.rglob("traces.jsonl")).read_text().splitlines()] == [
        [0]
    ] * 4
