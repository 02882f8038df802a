"""From what an agent sent to what it does: calls, or speech."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from itertools import repeat
from types import NoneType
from typing import Any

import msgspec
from msgspec import Struct

from turn_envs.core.call_forms import MAX_CALLS, call_from_json, find_calls
from turn_envs.core.errors import InvalidAction
from turn_envs.core.reasoning import without_reasoning
from turn_envs.core.tools import Call, Toolbox

MAX_ACTION_LENGTH = 100_000
_MAX_DEPTH = 32
_FLAT_LENGTH = 2_000
_TOOL_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")


class Action(Struct, frozen=True):
    """An action as understood. With `calls`, `text` is what stood beside them; without, it is speech."""

    text: str
    calls: Sequence[Call] = ()
    call_ids: Sequence[object] = ()  # the ids that an assistant message gave its calls
    invalid: str = ""


class _FlatCall(Struct, forbid_unknown_fields=True, gc=False):
    name: str
    arguments: dict[str, str | int]


_decode_flat = msgspec.json.Decoder(_FlatCall).decode


def parse_action(action: object, tools: Toolbox, shorthand: Callable[[str], Sequence[Call]]) -> Action:
    """Never raises: what can't be understood comes back with the reason in `invalid`."""
    if type(action) is str and action.startswith("<tool_call>{") and (call := _flat_call(action, tools)):
        return Action("", (call,))
    text = ""
    try:
        raw, entries = (action, []) if isinstance(action, str) else _unpack(action)
        _check_length(len(raw))
        text = without_reasoning(raw.encode(errors="replace").decode())  # no server takes a lone surrogate
        if entries:
            calls, beside = [call_from_json(entry) for entry in entries], text
        else:
            calls, beside = find_calls(text, tools)
        if not calls and not beside:
            raise InvalidAction("The action was empty, or held nothing but reasoning. Act after you have reasoned.")
        if not calls and (short := shorthand(beside)):
            calls, beside = list(short), ""
        _check_calls(calls, tools, len(text) if entries else 0)
        return Action(beside, calls, [entry.get("id") for entry in entries])
    except InvalidAction as error:
        return Action(text, invalid=str(error).encode(errors="replace").decode())


def parts_joined(content: object) -> object:
    """A message's content, with a list of parts reduced to its text."""
    if not isinstance(content, list):
        return content
    parts = [part for part in content if isinstance(part, Mapping) and part.get("type") == "text"]
    return "".join(str(part.get("text") or "") for part in parts)


def _flat_call(text: str, tools: Toolbox) -> Call | None:
    """The usual action by far: one canonical call with no tag inside it. The decoder's types do all the checking."""
    inner = text[len("<tool_call>") : -len("</tool_call>")]
    if len(text) > _FLAT_LENGTH or "<" in inner or not text.endswith("</tool_call>"):
        return None
    try:
        flat = _decode_flat(inner)
    except (msgspec.DecodeError, UnicodeError):
        return None
    return Call(flat.name, flat.arguments) if flat.name in tools else None


def _unpack(message: Any) -> tuple[str, list[Any]]:
    if hasattr(message, "model_dump"):
        message = message.model_dump(warnings=False)
    if not isinstance(message, Mapping):
        raise InvalidAction(f"An action is text or an assistant message, not {type(message).__name__}.")
    content = parts_joined(message.get("content") or message.get("refusal") or "")
    entries = message.get("tool_calls") or []
    if not isinstance(content, str) or not isinstance(entries, list | tuple):
        raise InvalidAction('An assistant message has text as its "content" and a list as its "tool_calls".')
    return content, [entry.model_dump(warnings=False) if hasattr(entry, "model_dump") else entry for entry in entries]


def _check_length(length: int) -> None:
    if length > MAX_ACTION_LENGTH:
        raise InvalidAction(f"The action has {length:,} characters. Keep it within {MAX_ACTION_LENGTH:,}.")


def _check_calls(calls: Sequence[Call], tools: Toolbox, length: int) -> None:
    """What passes here can be written into `messages` and sent to a server."""
    if len(calls) > MAX_CALLS:
        raise InvalidAction(f"One action may hold at most {MAX_CALLS} tool calls. Send the rest in the next.")
    for call in calls:
        if not _TOOL_NAME.fullmatch(call.name):
            tools.bind(call)
        try:
            _check_plain(call.arguments, _MAX_DEPTH)
            length += len(msgspec.json.encode(call.arguments).decode())
        except (TypeError, ValueError):
            raise InvalidAction(f"The arguments of {call.name} must be plain JSON values in valid Unicode.") from None
    _check_length(length)


def _check_plain(value: Any, room: int) -> None:
    if not room:
        raise InvalidAction(f"The arguments are nested more than {_MAX_DEPTH} deep.")
    for key, inner in value.items() if isinstance(value, dict) else zip(repeat(""), value):
        if type(key) is not str or (type(inner) is float and not math.isfinite(inner)):
            raise TypeError
        if isinstance(inner, (dict, list, tuple)):
            _check_plain(inner, room - 1)
        elif type(inner) not in (str, int, float, bool, NoneType):
            raise TypeError
