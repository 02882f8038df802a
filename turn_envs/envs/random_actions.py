"""Well-formed actions drawn at random: the floor that any agent should beat."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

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


def random_action(task: Task, transcript: Transcript, rng: np.random.Generator) -> str:
    """Text arguments are words from the latest messages, so that a call sometimes names a real record."""
    if task.has_user and rng.random() < 0.25:
        return str(_pick(_REMARKS, rng))
    seen = [message["content"] for message in to_messages(transcript[-6:]) if message["role"] != "assistant"]
    words = _VALUE.findall(" ".join(seen)) or ["word"]
    tool = _pick(list(task.tools.values()), rng)
    return str(Call(tool.name, _draw(tool.parameters, tool.parameters, words, rng)))


def _pick(choices: Sequence[Any], rng: np.random.Generator) -> Any:
    return choices[int(rng.integers(len(choices)))]


def _draw(schema: dict[str, Any], root: dict[str, Any], words: list[str], rng: np.random.Generator) -> Any:
    match schema:
        case {"$ref": reference}:
            return _draw(root["$defs"][reference.rpartition("/")[2]], root, words, rng)
        case {"enum": choices}:
            return _pick(choices, rng)
        case {"anyOf": options}:
            return _draw(_pick(options, rng), root, words, rng)
        case {"type": "object"}:
            return {key: _draw(schema["properties"][key], root, words, rng) for key in schema.get("required", [])}
        case {"type": "array", "prefixItems": members}:
            return [_draw(member, root, words, rng) for member in members]
        case {"type": "array"}:
            count = min(max(int(rng.integers(1, 4)), schema.get("minItems", 0)), schema.get("maxItems", 99))
            return [_draw(schema.get("items", {}), root, words, rng) for _ in range(count)]
        case {"type": "integer" | "number"}:
            low = schema.get("minimum", schema.get("exclusiveMinimum", min(schema.get("maximum", 0), 0) - 1) + 1)
            high = schema.get("maximum", schema.get("exclusiveMaximum", low + 101) - 1)
            return (
                int(rng.integers(low, high, endpoint=True)) if schema["type"] == "integer" else rng.uniform(low, high)
            )
        case {"type": "boolean"}:
            return bool(rng.integers(2))
        case {"type": "null"}:
            return None
    return _pick(words, rng)
