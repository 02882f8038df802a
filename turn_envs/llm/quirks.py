"""Where servers differ in what they take: learning it from a refusal, and writing requests to suit."""

import logging
import re
from typing import Any

from turn_envs.llm.server import Fault

_USER_FIRST = "user first"
_ESSENTIAL = ("model", "messages", "tools")
_WRONG_VALUE = re.compile(
    r"must be|between|less than|greater than|at most|at least|too large|above max|below min", re.I
)
_WRONG_ORDER = re.compile(r"must alternate|(?:start|begin)s? with (?:a |the )?\W?user|first message", re.I)
_FORMAT = re.compile(r"json[_ ]schema|structured output|grammar|guided", re.I)


def learn(fault: Fault, sent: dict[str, Any]) -> str:
    """The quirk that a refusal of this request shows, if any: mostly the name of a parameter."""
    if _WRONG_ORDER.search(fault.text) and _opens_with_greeting(sent["messages"]):
        return _USER_FIRST
    if fault.status not in (400, 422):
        return ""
    if "response_format" in sent and (_FORMAT.search(fault.text) or "response_format" in f"{fault.text}{fault.param}"):
        return "response_format"
    if _WRONG_VALUE.search(fault.text):  # the parameter is known, and the value is the caller's to mend
        return ""
    optional = [key for key in sent if key not in _ESSENTIAL]
    named = [key for key in optional if key == fault.param]
    named += [key for key in optional if re.search(rf"\b{re.escape(key)}\b", fault.text)]
    return next(iter(named), "")


def announce(quirk: str, model: str) -> None:
    """Leaving out a setting changes what is measured, so it is not done in silence."""
    if quirk not in (_USER_FIRST, "response_format", "max_tokens"):
        logging.getLogger("turn_envs").warning("The server of %r refuses %s, so it is left out.", model, quirk)


def suited(body: dict[str, Any], quirks: frozenset[str]) -> dict[str, Any]:
    sent = {key: value for key, value in body.items() if value is not None and key not in quirks}
    if "max_tokens" not in sent and body.get("max_tokens") and "max_completion_tokens" not in quirks:
        sent.setdefault("max_completion_tokens", body["max_tokens"])
    if "max_completion_tokens" not in sent and body.get("max_completion_tokens") and "max_tokens" not in quirks:
        sent.setdefault("max_tokens", body["max_completion_tokens"])
    if _USER_FIRST in quirks and _opens_with_greeting(body["messages"]):
        sent["messages"] = [body["messages"][0], *body["messages"][2:]]
    return sent


def _opens_with_greeting(messages: list[dict[str, Any]]) -> bool:
    return [message["role"] for message in messages[:2]] == ["system", "assistant"]
