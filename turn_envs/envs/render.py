"""An episode as plain text for a person to read."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

_SPEAKERS = {"system": "system", "user": "user", "assistant": "agent", "tool": "result"}
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029]")


def labelled_lines(messages: Iterable[dict[str, Any]]) -> Iterator[tuple[str, str]]:
    """Who said what. Control characters are spelled out, so that a model's text can't drive the terminal."""
    for message in messages:
        calls = message.get("tool_calls", [])
        lines = [("aside" if calls else _SPEAKERS[message["role"]], message["content"])] if message["content"] else []
        for call in calls:
            arguments = json.loads(call["function"]["arguments"])
            listed = ", ".join(f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in arguments.items())
            lines.append(("call", f"{call['function']['name']}({listed})"))
        for label, text in lines:
            yield label, printable(text)


def printable(text: str) -> str:
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def render_messages(messages: Iterable[dict[str, Any]]) -> str:
    """Later lines of a message are indented, so none can pass for another speaker's."""
    blocks = (f"{label + ':':<8}{text}" for label, text in labelled_lines(messages))
    return "\n\n".join(re.sub(r"\n(?=.)", "\n" + " " * 8, block) for block in blocks)
