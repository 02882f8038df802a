"""What the contract says of every step, checked as an episode is played."""

import json
import re
from collections.abc import Iterator
from typing import Any

from turn_envs.core.actions import MAX_ACTION_LENGTH
from turn_envs.core.tools import Call
from turn_envs.core.transcript import Calls
from turn_envs.envs.base import Step
from turn_envs.envs.single import TaskEnv

JUNK: list[object] = [  # invalid in every task and game
    "",
    "<think>Only reasoning",
    '<tool_call>{"name": ',
    str(Call("no_such_tool", {})),
    "x" * (MAX_ACTION_LENGTH + 1),
    {"role": "assistant", "content": None},
    None,
]

_ALWAYS = {"task_id": str, "turn": int, "invalid": str}
_LAST = {
    "is_success": bool,
    "end": str,
    "checks": dict,
    "failures": list,
    "expected": list,
    "actual": list,
    "tags": list,
}
_SOMETIMES = {"user_acts": list, "user_heard": list, "user_revealed": list}
_TOKEN = re.compile(r"\d+(?:\.\d+)?|[^\W\d_]+")


class ContractError(AssertionError):
    """A task breaks the contract. The message says which promise, and on which seed."""


def require(holds: object, promise: str) -> None:
    if not holds:
        raise ContractError(promise)


def check_step(step: Step) -> None:
    observation, reward, terminated, truncated, info = step
    require(isinstance(observation, str), "An observation must be a str.")
    require(type(reward) is float, "A reward must be a float.")
    require(not (terminated and truncated), "A step may not be both terminated and truncated.")
    check_info(info, terminated or truncated)


def check_info(info: dict[str, Any], is_last: bool) -> None:
    for key, kind in (_ALWAYS | _LAST if is_last else _ALWAYS).items():
        require(type(info.get(key)) is kind, f"info[{key!r}] must be a {kind.__name__}.")
    for key, kind in _SOMETIMES.items():
        require(type(info.get(key, kind())) is kind, f"info[{key!r}] must be a {kind.__name__}.")
    require(is_last or info.keys().isdisjoint(_LAST), "The grade may not be in info before the last step.")
    require(None not in info.values(), "info may not hold None.")
    for key in ("failures", "expected", "actual", "tags") if is_last else ():
        require(all(isinstance(each, str) for each in info[key]), f"info[{key!r}] must be a list of str.")


def check_messages(messages: list[dict[str, Any]]) -> None:
    opening = [message["role"] for message in messages[:3] if message["role"] != "assistant"]  # it may have greeted
    require(opening[:2] == ["system", "user"], "messages must open with the system and the user.")
    unanswered: list[str] = []
    for message in messages[1:]:
        require(message["content"] or message.get("tool_calls") or message["role"] == "tool", "A message is empty.")
        if message["role"] == "tool":
            require(unanswered[:1] == [message["tool_call_id"]], "A tool result must answer the next open call.")
            unanswered.pop(0)
        else:
            require(not unanswered, "Each tool call must get a result.")
            unanswered = [call["id"] for call in message.get("tool_calls", [])]
    try:
        json.dumps(messages, ensure_ascii=False, allow_nan=False).encode()
    except (TypeError, ValueError) as error:
        raise ContractError(f"messages can't be sent as JSON: {error}") from None


def tokens(text: str) -> set[str]:
    """Words and numbers, with 12.50 the same as 12.5."""
    return {token.rstrip("0").rstrip(".") if "." in token else token for token in _TOKEN.findall(text.lower())}


def check_provenance(env: TaskEnv, shown: set[str]) -> None:
    """The calls that the expert has just made hold no word or number beyond `shown`, unless their tool derives it."""
    entry = env.episode.transcript[-1]
    for result in entry.results if isinstance(entry, Calls) else ():
        name, arguments = result.call
        for key in arguments.keys() - env.task.tools[name].derived:
            unseen = sorted({token for leaf in _leaves(arguments[key]) for token in tokens(leaf)} - shown)
            require(
                not unseen,
                f"The expert passed {arguments[key]!r} as {key} of {name}, but no observation had shown {unseen[:3]}. "
                f"If an agent can work this value out, declare it with @tool(derived=[{key!r}]).",
            )


def _leaves(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _leaves(inner)
    elif not isinstance(value, bool | None):
        yield str(value)
