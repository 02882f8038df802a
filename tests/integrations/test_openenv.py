import contextlib
import json
import socket
import subprocess
import sys
import time
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import pytest
from adapting import JUNK, TASKS, example, expert_episode, library
from serving import refusal

library("openenv")
from openenv.core import GenericEnvClient  # noqa: E402
from websockets.exceptions import ConnectionClosed  # noqa: E402
from websockets.sync.client import connect  # noqa: E402


@contextlib.contextmanager
def served(id, *flags):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-c", "from turn_envs.cli.main import app; app()", "serve", id, "--port", str(port)]
    with subprocess.Popen([*command, *flags]) as process:
        try:
            while process.poll() is None and socket.socket().connect_ex(("127.0.0.1", port)):
                time.sleep(0.1)
            yield f"127.0.0.1:{port}"
        finally:
            process.kill()


def play(address, seed, actions):
    with GenericEnvClient(base_url=f"http://{address}").sync() as client:
        return [client.reset(seed=seed), *(client.step({"message": action}) for action in actions)]


def ask(session, type, **data):
    session.send(json.dumps({"type": type, "data": data}))
    return json.loads(session.recv())["data"]


@pytest.mark.parametrize("id", TASKS)
def test_sessions_at_once_earn_1_for_the_expert_and_0_for_junk(id):
    actions, ours = expert_episode(id, 3)
    with served(id, "-o", f"max_turns={len(actions)}") as address, ThreadPoolExecutor(8) as pool:
        plays = list(pool.map(lambda each: play(address, 3, each), [actions, [JUNK] * len(actions)] * 4))
    assert [(sum(step.reward for step in steps[1:]), steps[-1].done) for steps in plays] == [(1, True), (0, True)] * 4
    assert len({steps[0].observation["text"] for steps in plays}) == 1
    assert [each for step in plays[0] for each in step.observation["messages"]][1:] == ours.messages[1:]


def test_a_client_is_held_to_the_limits_and_an_abandoned_session_is_freed():
    with (
        served(TASKS[2], "--max-episodes", "1", "--idle-timeout", "1") as address,
        connect(f"ws://{address}/ws") as idle,
    ):
        assert "only the seed" in ask(idle, "reset", tasks="/etc")["message"]
        assert "whole number" in ask(idle, "reset", seed="1")["message"]
        assert ask(idle, "reset", seed=1)["done"] is False
        with connect(f"ws://{address}/ws") as second:
            assert json.loads(second.recv())["data"]["code"] == "CAPACITY_REACHED"
        with pytest.raises(urllib.error.HTTPError, match="405"):
            urllib.request.urlopen(f"http://{address}/reset", b"{}")
        time.sleep(8)  # OpenEnv looks every five seconds
        assert "has been freed" in ask(idle, "reset", seed=1)["message"]
        with connect(f"ws://{address}/ws") as third:
            assert ask(third, "reset", seed=1)["done"] is False
            with pytest.raises(ConnectionClosed, match="1009"):
                ask(third, "step", message="x" * 2**21)


def test_an_outage_is_an_error_and_the_step_can_be_sent_again(server):
    server.answer = lambda request: refusal(401, "no")
    with served(TASKS[0], "-o", f"user={json.dumps(server.spec)}") as address, connect(f"ws://{address}/ws") as session:
        ask(session, "reset", seed=3)
        assert ask(session, "step", message="Your email?")["code"] == "EXECUTION_ERROR"
        server.answer = lambda request: "Hm."
        assert ask(session, "step", message="Your email?")["observation"]["info"]["turn"] == 1


def test_the_example():
    with served(TASKS[0]) as address:
        assert "@" in example("with_openenv.py", f"http://{address}")
