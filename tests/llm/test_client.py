import time

import pytest
from serving import CUT, HANG, Http, completion, dead_url, refusal

from turn_envs import InfrastructureError
from turn_envs.llm import client
from turn_envs.llm.server import Unanswerable, Unusable
from turn_envs.llm.spec import ModelSpec

HELLO = [{"role": "user", "content": "Hello."}]
FAULTS = {
    "429": refusal(429, "Slow down."),
    "500": refusal(500, "Oops."),
    "full queue": refusal(503, "server busy"),
    "hang": HANG,
    "cut": CUT,
    "error in a 200": refusal(200, "busy"),
    "no choices": Http(200, {"choices": []}),
    "null choices": Http(200, {"choices": None}),
    "not an object": Http(200, "<html>"),
    "abort": completion("Half a sen", "abort"),
}


def spec(server, **fields):
    return ModelSpec.read(server.spec | fields, "user")


@pytest.mark.parametrize("fault", FAULTS)
def test_a_passing_fault_is_waited_out_and_a_lasting_one_raises(server, fault):
    impatient = spec(server, timeout=0.3 if fault == "hang" else 30)
    server.say(FAULTS[fault], "Hi.")
    assert client.complete(impatient, "user", HELLO).text == "Hi."
    server.say(FAULTS[fault])
    with pytest.raises(InfrastructureError, match=r"127\.0\.0\.1"):
        client.complete(impatient, "user", HELLO)


@pytest.mark.parametrize(
    ("header", "least", "most"),
    [
        (("Retry-After", "7"), 7, 7),
        (("Retry-After-Ms", "1500"), 1.5, 1.5),
        (("Retry-After", "Mon, 01 Jan 99999 00:00:00 GMT"), 0, 0.01),
    ],
)
def test_retry_after_is_honoured(server, monkeypatch, header, least, most):
    pauses = []
    monkeypatch.setattr(time, "sleep", pauses.append)
    server.say(Http(429, {}, (header,)), "Hi.")
    client.complete(spec(server), "user", HELLO)
    assert least <= pauses[0] <= most


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (refusal(401, "Incorrect API key: sk-secret"), r"refused the key.*key: \*\*\*$"),
        (refusal(404, "The model m does not exist."), "no such model"),
        (refusal(200, "No auth.", code=401), "refused the key"),
        (refusal(429, "Quota.", code="insufficient_quota"), "out of credit"),
    ],
)
def test_what_cannot_pass_is_not_tried_again(server, monkeypatch, reply, cause):
    monkeypatch.setenv("MY_KEY", "sk-secret\n")
    server.say(reply)
    with pytest.raises(InfrastructureError, match=cause):
        client.complete(spec(server, api_key_env="MY_KEY"), "user", HELLO)
    assert (len(server.requests), server.keys) == (1, {"Bearer sk-secret"})


def test_an_address_that_never_answered_is_named_without_its_password():
    with dead_url() as url, pytest.raises(InfrastructureError, match="can't be reached") as raised:
        client.complete(ModelSpec("m", url.replace("//", "//me:hunter2@")), "user", HELLO)
    assert "hunter2" not in str(raised.value)


def test_it_adapts_once_to_a_reasoning_model_and_remembers(server, caplog):
    def answer(request):
        if "max_tokens" in request:
            return refusal(400, "Unsupported parameter. Use 'max_completion_tokens' instead.", param="max_tokens")
        return refusal(400, "Unsupported value.", param="temperature") if "temperature" in request else "Hi."

    server.answer = answer
    for _ in range(2):
        assert client.write(spec(server, params={"temperature": 0.5, "stop": None}), "user", HELLO, 50).text == "Hi."
    assert len(server.requests) == 4
    assert server.requests[-1] == {"model": "m", "messages": HELLO, "max_completion_tokens": 50}
    assert caplog.text.count("refuses temperature") == 1


def test_a_server_with_only_max_tokens_gets_that_name(server):
    server.answer = lambda r: (
        refusal(400, "unknown field max_completion_tokens") if len(r) > 3 or "max_tokens" not in r else "Hi."
    )
    client.write(spec(server, params={"max_completion_tokens": 9}), "user", HELLO, 50)
    assert server.requests[-1]["max_tokens"] == 9


def test_a_refusal_that_echoes_the_conversation_teaches_nothing(server):
    server.answer = lambda r: refusal(400, "Filtered: BAD temperature") if "BAD" in str(r) else "Hi."
    with pytest.raises(Unanswerable):
        client.complete(spec(server, params={"temperature": 1}), "user", [{"role": "user", "content": "BAD"}])
    client.complete(spec(server, params={"temperature": 1}), "user", HELLO)
    assert server.requests[-1]["temperature"] == 1


def test_a_server_that_only_ever_hangs_is_given_up_on(server):
    server.say(HANG)
    with pytest.raises(Unusable, match="No reply in"):
        client.complete(spec(server, timeout=0.1), "user", HELLO)


def test_a_query_in_the_base_url_stays_a_query(server):
    server.say("Hi.")
    client.complete(spec(server, base_url=server.spec["base_url"] + "?api-version=1"), "user", HELLO)
    assert server.path.endswith("/v1/chat/completions?api-version=1")


def test_a_value_out_of_range_is_the_callers_to_mend(server):
    server.answer = lambda r: (
        refusal(400, "temperature must be at most 2", param="temperature") if len(r) > 2 else "Hi."
    )
    with pytest.raises(InfrastructureError, match="at most 2"):
        client.complete(spec(server, params={"temperature": 9}), "user", HELLO)


def test_a_server_without_schemas_is_asked_without_one(server):
    fenced = '```json\n{"n": 1}\n```'
    server.answer = lambda r: refusal(400, "json_schema is not supported") if "response_format" in r else fenced
    assert client.decode(client.write(spec(server), "user", HELLO, 50, {"type": "object"}), dict) == {"n": 1}


@pytest.mark.parametrize(
    "cut", [completion(None, "length", reasoning="Hm"), completion("<think>Hm", "length"), completion("", "length")]
)
def test_a_model_that_reasons_first_is_given_room_for_it(server, cut):
    server.answer = lambda request: cut if request["max_tokens"] < 1000 else "<think>Hm.</think>Hi."
    assert [client.write(spec(server), "user", HELLO, 50).text for _ in range(2)] == ["Hi.", "Hi."]
    assert len(server.requests) == 3


def test_a_template_that_wants_the_user_first_is_spared_the_greeting(server):
    messages = [{"role": "system", "content": "Help."}, {"role": "assistant", "content": "Hi!"}, *HELLO]
    server.answer = lambda r: "Hi." if r["messages"][1]["role"] == "user" else refusal(500, "roles must alternate")
    assert client.complete(spec(server), "agent", messages).text == "Hi."


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"api_key": "sk-secret"}, "api_key_env"),
        ({"params": {"api_key": "sk-secret"}}, "api_key_env"),
        ({"api_key_env": "sk-secret"}, "not set"),
        ({"params": {"seed": 2**31}}, "seed"),
        ({"params": {"stream": True}}, "stream"),
        ({"params": {"extra_headers": {"Authorization": "sk-secret"}}}, "extra_headers"),
        ({"timeout": float("inf")}, "timeout"),
    ],
)
def test_a_wrong_spec_is_refused_without_repeating_a_key(fields, cause):
    with pytest.raises(ValueError, match=cause) as raised:
        ModelSpec.read({"model": "m", "base_url": "http://127.0.0.1:1/v1"} | fields, "user")
    assert "sk-secret" not in str(raised.value)
