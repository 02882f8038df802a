"""An episode as plain text for a person to read."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from turn_envs.core.terminal import labelled, printable

_SPEAKERS = {"system": "system", "user": "user", "assistant": "agent", "tool": "result"}


def labelled_lines(messages: Iterable[dict[str, Any]]) -> Iterator[tuple[str, str]]:
    """Who said what. Control characters are spelled out, so that a model's text can't drive the terminal."""
    for message in messages:
        calls = message.get("tool_calls", [])
        lines = [("aside" if calls else _SPEAKERS[message["role"]], message["content"])] if message["content"] else []
        for label, text in [*lines, *(("call", spelled_call(call)) for call in calls)]:
            yield label, printable(text)


def spelled_call(call: dict[str, Any]) -> str:
    arguments = json.loads(call["function"]["arguments"])
    listed = ", ".join(f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in arguments.items())
    return f"{call['function']['name']}({listed})"


def render_messages(messages: Iterable[dict[str, Any]]) -> str:
    return "\n\n".join(labelled(label, text) for label, text in labelled_lines(messages))
