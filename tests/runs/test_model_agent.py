"""The model agent, against a loopback server that speaks the protocol, and against a real one if there is one."""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playing import RETAIL, as_call
from typer.testing import CliRunner

import turn_envs
from turn_envs.cli.main import app


@pytest.fixture
def server():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            httpd.requests.append(request)
            status, body = httpd.answer(request)
            data = json.dumps(body).encode()
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(data)))
            self.send_header("Retry-After-Ms", "1")
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as httpd:
        httpd.requests = []
        httpd.spec = {"model": "m", "base_url": f"http://127.0.0.1:{httpd.server_port}/v1"}
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        yield httpd
        httpd.shutdown()


def replaying_the_expert(native):
    actions = turn_envs.run(RETAIL, episodes=1).episodes[0].actions

    def answer(request):
        turn = sum(message["role"] == "assistant" for message in request["messages"])
        message = {"role": "assistant", "content": f"<think>Hm.</think>{actions[turn]}"}
        if native and (call := as_call(actions[turn])):
            function = {"name": call.name, "arguments": json.dumps(call.arguments)}
            message |= {"content": None, "tool_calls": [{"id": f"id{turn}", "type": "function", "function": function}]}
        return 200, {"choices": [{"message": message}]}

    return answer


@pytest.mark.parametrize("answers_natively", [True, False])
def test_native_calls_send_messages_and_tools(server, answers_natively):
    server.answer = replaying_the_expert(answers_natively)
    played = turn_envs.run(RETAIL, server.spec | {"params": {"temperature": 0.3}}, episodes=1).episodes[0]
    last = server.requests[-1]
    assert played.reward == 1
    assert last["messages"] == played.messages[: len(last["messages"])]
    assert (len(last["tools"]), last["temperature"]) == (16, 0.3)


def test_text_calls_send_observations_alone_in_strict_alternation(server):
    server.answer = replaying_the_expert(native=False)
    assert turn_envs.run(RETAIL, server.spec, episodes=1, tool_calls="text").summary.successes == 1
    last = server.requests[-1]
    assert "tools" not in last
    assert all(message["role"] == ("user", "assistant")[index % 2] for index, message in enumerate(last["messages"]))
    assert "<think>" not in json.dumps(last)


@pytest.mark.parametrize(
    "reply", [(500, {}), (404, {"error": "no such model"}), (200, {"error": "busy"}), (200, {"choices": []})]
)
def test_a_servers_fault_is_never_a_reward(server, reply):
    server.answer = lambda request: reply
    with pytest.raises(turn_envs.InfrastructureError, match=r"127\.0\.0\.1"):
        turn_envs.run(RETAIL, server.spec, episodes=1)


def test_an_overflow_is_the_agents_truncation(server):
    server.answer = lambda request: (400, {"error": {"message": "This model's maximum context length is 8 tokens"}})
    assert turn_envs.run(RETAIL, server.spec, episodes=2).summary.ends == {"context_overflow": 2}


def test_null_content_costs_a_turn(server):
    server.answer = lambda request: (200, {"choices": [{"message": {"role": "assistant", "content": None}}]})
    assert turn_envs.run(RETAIL, server.spec, episodes=1, max_turns=3).summary.invalid_actions == 3


def test_the_command_reports_a_wrong_key_without_showing_it(server, monkeypatch):
    monkeypatch.setenv("MY_KEY", "sk-secret")
    server.answer = lambda request: (401, {"error": {"message": "Incorrect API key: sk-secret"}})
    flags = ["--model", "m", "--base-url", server.spec["base_url"], "--api-key-env", "MY_KEY"]
    result = CliRunner().invoke(app, ["run", RETAIL, *flags])
    assert result.exit_code == 3
    assert "Incorrect API key: ***" in result.stderr


@pytest.mark.parametrize("tool_calls", ["native", "text"])
def test_a_real_server_accepts_every_request(tool_calls):
    if not (url := os.environ.get("TURN_ENVS_TEST_MODEL_URL")):
        pytest.skip("needs a model server named in TURN_ENVS_TEST_MODEL_URL")
    spec = {"model": "smol", "base_url": url, "timeout": 600, "params": {"max_tokens": 40, "temperature": 0}}
    played = turn_envs.run(RETAIL, spec, episodes=1, max_turns=3, tool_calls=tool_calls).episodes[0]
    assert len(played.actions) == 3
    assert all(action["content"] or action["tool_calls"] for action in played.actions)
