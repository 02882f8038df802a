import asyncio
import json
import os
import signal
import sys

import pytest
from adapting import JUNK, TASKS, example, expert_episode, library, live_episodes
from playing import as_call
from serving import HANG, refusal
from waiting import eventually

from turn_envs import Call
from turn_envs.runs.episode_file import read_episodes

mcp = library("mcp")
from turn_envs.integrations.mcp import session  # noqa: E402

COMMAND = "from turn_envs.cli.main import app; app()"


def talk(server, actions):
    """The tools' names, and all that the client was told."""

    async def converse():
        async with mcp.Client(server) as client:
            names = [tool.name for tool in (await client.list_tools()).tools]
            calls = [("get_task", {}), *(as_call(each) or ("send_message", {"message": each}) for each in actions)]
            return names, [await client.call_tool(*each) for each in calls]

    return asyncio.run(converse())


@pytest.mark.parametrize("id", TASKS)
def test_the_expert_earns_1_junk_earns_0_and_neither_sees_the_grade(id, tmp_path):
    before, out = live_episodes(), tmp_path / "run.jsonl"
    for actions in (expert_episode(id, 3)[0], [JUNK] * 2):
        with session(id, out, 3, {}) as opened:
            names, results = talk(opened.server, [*actions, JUNK])
        told = json.dumps([each.model_dump(mode="json") for each in results])
        assert not any(word in told for word in ("is_success", '"reward', "failures"))
    assert ("send_message" in names) == (id != "Turn/Sokoban-v0")
    first, second = read_episodes(out).episodes
    assert [(each.seed, each.reward) for each in (first, second)] == [(3, 1), (4, 0)]
    del opened
    assert eventually(lambda: live_episodes() <= before, 10)
    assert first.messages == expert_episode(id, 3)[1].messages


def test_an_outage_can_be_retried_and_is_never_recorded(server, tmp_path):
    server.answer = lambda request: refusal(503, "down")
    with session(TASKS[0], tmp_path / "run.jsonl", 0, {"user": server.spec}) as opened:
        result = talk(
            opened.server, ['<tool_call>{"name": "list_all_product_types", "arguments": {}}</tool_call>', "Hi?"]
        )[1][-1]
    assert result.is_error and "same call again" in result.content[0].text
    assert read_episodes(tmp_path / "run.jsonl").episodes == []


def test_the_command_serves_a_real_client_over_stdio(tmp_path):
    arguments = [
        "-c",
        COMMAND,
        "mcp",
        TASKS[0],
        "--out",
        str(tmp_path / "run.jsonl"),
    ]
    results = talk(mcp.StdioServerParameters(command=sys.executable, args=arguments), expert_episode(TASKS[0], 0)[0])[1]
    assert "# Customer support policy" in results[0].content[0].text
    assert [each.reward for each in read_episodes(tmp_path / "run.jsonl").episodes] == [1]


def test_the_example_leaves_early_and_that_is_recorded(tmp_path):
    example("with_mcp.py", tmp_path / "run.jsonl")
    assert [(each.reward, len(each.actions)) for each in read_episodes(tmp_path / "run.jsonl").episodes] == [(0, 1)]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGINT])
@pytest.mark.parametrize("is_in_mid_step", [False, True])
def test_a_signal_does_not_erase_a_failing_attempt(tmp_path, server, number, is_in_mid_step):
    pid, out = tmp_path / "pid", tmp_path / "run.jsonl"
    program = f"import os; print(os.getpid(), file=open({str(pid)!r}, 'w'), flush=True); {COMMAND}"
    arguments = ["-c", program, "mcp", TASKS[0], "--out", str(out), "-o", f"user={json.dumps(server.spec)}"]

    def stop(request=None):
        os.kill(int(pid.read_text()), number)
        return HANG

    async def converse():
        async with mcp.Client(mcp.StdioServerParameters(command=sys.executable, args=arguments)) as client:
            await client.call_tool("list_all_product_types", {})
            server.answer = stop if is_in_mid_step else (stop() and None)
            with pytest.raises(Exception, match="closed"):
                await client.call_tool("send_message", {"message": "Your email?"})

    asyncio.run(converse())
    assert [(each.reward, each.info["end"]) for each in read_episodes(out).episodes] == [(0, "client_left")]


def test_a_message_that_is_no_text_is_told_so(tmp_path):
    with session(TASKS[0], tmp_path / "run.jsonl", 0, {}) as opened:
        result = talk(opened.server, [str(Call("send_message", {"message": 3}))])[1][-1]
    assert (result.is_error, result.content[0].text) == (True, "Error: send_message needs `message`, a string.")
