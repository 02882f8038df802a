"""Well-formed actions drawn at random: the floor that any agent should beat."""

import re
from typing import Any

from turn_envs.core.streams import Stream
from turn_envs.core.task import Task
from turn_envs.core.tools import Call
from turn_envs.core.transcript import Transcript, to_messages

_VALUE = re.compile(r"[#\w][\w.@#-]*\w")
_REMARKS = (
    "Could you tell me more?",
    "Shall I go ahead?",
    "That is done.",
    "Is there anything else?",
    "I can't do that.",
)


def random_action(task: Task, transcript: Transcript, rng: Stream) -> str:
    """Text arguments are words from the latest messages, so that a call sometimes names a real record."""
    if task.has_user and rng.chance(0.25):
        return str(rng.pick(_REMARKS))
    seen = [message["content"] for message in to_messages(transcript[-6:]) if message["role"] != "assistant"]
    words = _VALUE.findall(" ".join(seen)) or ["word"]
    tool = rng.pick(list(task.tools.values()))
    return str(Call(tool.name, _draw(tool.parameters, tool.parameters, words, rng)))


def _draw(schema: dict[str, Any], root: dict[str, Any], words: list[str], rng: Stream) -> Any:
    match schema:
        case {"$ref": reference}:
            return _draw(root["$defs"][reference.rpartition("/")[2]], root, words, rng)
        case {"enum": choices}:
            return rng.pick(choices)
        case {"anyOf": options}:
            return _draw(rng.pick(options), root, words, rng)
        case {"type": "object"}:
            return {key: _draw(schema["properties"][key], root, words, rng) for key in schema.get("required", [])}
        case {"type": "array", "prefixItems": members}:
            return [_draw(member, root, words, rng) for member in members]
        case {"type": "array"}:
            count = min(max(rng.integer(1, 3), schema.get("minItems", 0)), schema.get("maxItems", 99))
            return [_draw(schema.get("items", {}), root, words, rng) for _ in range(count)]
        case {"type": "integer" | "number"}:
            low = schema.get("minimum", schema.get("exclusiveMinimum", min(schema.get("maximum", 0), 0) - 1) + 1)
            high = schema.get("maximum", schema.get("exclusiveMaximum", low + 101) - 1)
            return rng.integer(low, high) if schema["type"] == "integer" else low + (high - low) * rng.random()
        case {"type": "boolean"}:
            return rng.chance(0.5)
        case {"type": "null"}:
            return None
    return rng.pick(words)
