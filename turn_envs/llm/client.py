"""The one way to ask a model: it waits out passing faults, adapts to the server, and tells whose fault the rest are."""

import contextlib
import json
import random
import re
import time
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

import msgspec

from turn_envs.core.errors import InfrastructureError
from turn_envs.llm import quirks, usage
from turn_envs.llm.server import OVERFLOW, Completion, ContextOverflow, Fault, Server, Unanswerable, Unusable, server_of
from turn_envs.llm.spec import ModelSpec

T = TypeVar("T")
Message = dict[str, Any]

ATTEMPTS = 5
FIRST_PAUSE = 0.25  # seconds; it doubles each time
MAX_RETRY_AFTER = 120.0
_BLANK_ATTEMPTS = 3
_ROOM_TO_THINK = 4096  # tokens
_THINKS = "thinks first"
_JITTER = random.SystemRandom()


def complete(spec: ModelSpec, role: usage.Role, messages: Sequence[Message], **fields: Any) -> Completion:
    """The model's next message. Raises `Unanswerable` for what the conversation holds, or `InfrastructureError`."""
    server, body = server_of(spec), {"model": spec.model, "messages": messages, **fields, **spec.params}
    for _ in range(_BLANK_ATTEMPTS):  # in the end a blank stands, since a model that writes nothing can cause one
        try:
            completion = _persist(server, spec, body)
        except Fault as fault:
            raise _blame(server, spec, body, fault) from None
        usage.count(role, completion.input_tokens, completion.output_tokens)
        if not completion.is_blank:
            break
    return completion


def write(
    spec: ModelSpec, role: usage.Role, messages: Sequence[Message], tokens: int, schema: Mapping[str, Any] | None = None
) -> Completion:
    """A reply of at most `tokens`, with more room for a model that turns out to reason first."""
    server = server_of(spec)
    form = schema and {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema, "strict": True}}
    if not spec.params.keys().isdisjoint(("max_tokens", "max_completion_tokens")):
        return complete(spec, role, messages, response_format=form)
    thinks = _THINKS in server.quirks
    completion = complete(spec, role, messages, max_tokens=tokens + _ROOM_TO_THINK * thinks, response_format=form)
    if completion.is_cut and completion.has_reasoned and not thinks:
        server.quirks |= {_THINKS}
        return write(spec, role, messages, tokens, schema)
    return completion


def decode(completion: Completion, kind: type[T]) -> T | None:
    """The reply as one JSON object, fenced or not. One inside prose may be a quotation, and is no answer."""
    for text in () if completion.is_cut else (completion.content, completion.text):
        with contextlib.suppress(ValueError, RecursionError, msgspec.ValidationError):
            bare = re.sub(r"\A```(?:json)?|```\Z", "", text)
            return msgspec.convert(json.loads(bare, object_pairs_hook=_without_repeats), kind)
    return None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(dict(pairs)) < len(pairs):
        raise ValueError
    return dict(pairs)


def record_of(**properties: Mapping[str, Any]) -> dict[str, Any]:
    """The schema of an object, as strict servers want it."""
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def _persist(server: Server, spec: ModelSpec, body: dict[str, Any]) -> Completion:
    """Raises `Fault` only where the server finds fault with the request."""
    failures, guessed = 0, frozenset[str]()
    while True:
        sent = quirks.suited(body, server.quirks | guessed)
        try:
            completion = server.post(spec, sent)
            break
        except Fault as fault:
            if quirk := quirks.learn(fault, sent):
                guessed |= {quirk}
                continue
            if 400 <= fault.status < 500 and fault.status not in (408, 409, 429):
                raise
            failures += 1
            if failures == ATTEMPTS and OVERFLOW.search(fault.text):  # llama.cpp's, which at first may be a full cache
                raise ContextOverflow from None
            if failures == ATTEMPTS or fault.retry_after > MAX_RETRY_AFTER:
                raise InfrastructureError(spec.failure(fault.text)) from None
            time.sleep(max(fault.retry_after, FIRST_PAUSE * 2 ** (failures - 1) * _JITTER.uniform(0.5, 1)))
    # A refusal may echo what an agent wrote, so a quirk is remembered only once it has helped.
    new, server.quirks = guessed - server.quirks, server.quirks | guessed
    for quirk in new:
        quirks.announce(quirk, spec.model)
    return completion


def _blame(server: Server, spec: ModelSpec, body: dict[str, Any], fault: Fault) -> Exception:
    """If the same request goes through with harmless text in it, the fault lay in what somebody wrote."""
    if any(message["role"] == "assistant" for message in body["messages"]) or "tools" not in body:
        try:
            _persist(server, spec, body | {"messages": [_harmless(message) for message in body["messages"]]})
        except (Fault, Unanswerable):
            pass
        else:
            return Unanswerable()
    hint = " Without tool support, set tool_calls to text." if "tools" in body and "tool" in fault.text else ""
    return Unusable(spec.failure("It refused the key. " * (fault.status == 403) + fault.text) + hint)


def _harmless(message: Message) -> Message:
    calls = [call | {"function": call["function"] | {"arguments": "{}"}} for call in message.get("tool_calls", ())]
    return message | {"content": "Hello."} | ({"tool_calls": calls} if calls else {})
