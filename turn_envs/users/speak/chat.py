"""The conversation as the user's model sees it, and getting a line out of that model that passes the guards."""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from turn_envs.core.files import table_beside
from turn_envs.llm.client import Message, write
from turn_envs.llm.spec import ModelSpec
from turn_envs.users.listen.protocol import Exchange

PROMPTS = table_beside(__package__, "prompts.toml")
FAULTS: dict[str, str] = PROMPTS["faults"]
ATTEMPTS = 3
_SPEAKER = re.compile(r"\A\W{0,2}(?:customer|user|me)\W{0,2}:\W{0,2}\s+", re.IGNORECASE)


class Repairs(NamedTuple):
    """Steps whose first reply could not be used, and those of them that ended with the script."""

    repaired: int = 0
    scripted: int = 0

    def after(self, is_repaired: bool, is_scripted: bool) -> "Repairs":
        return Repairs(self.repaired + (is_repaired or is_scripted), self.scripted + is_scripted)

    def info(self) -> dict[str, Any]:
        return {"user_repairs": self.repaired, "user_fallbacks": self.scripted}


def flipped(system: str, dialogue: Sequence[Exchange], last: str) -> list[Message]:
    """The user is the assistant here. Many chat templates demand this order: system, then strictly in turns."""
    messages = [{"role": "system", "content": system}]
    for exchange in dialogue:
        messages.append({"role": "user", "content": exchange.agent or PROMPTS["opens"]})
        messages.append({"role": "assistant", "content": exchange.user})
    return [*messages, {"role": "user", "content": last}]


def good_line(
    spec: ModelSpec, messages: list[Message], tokens: int, fault_in: Callable[[str], str]
) -> tuple[str | None, bool]:
    """A line that has no fault, if the model finds one, and whether that took more than one try."""
    note = ""
    for attempt in range(ATTEMPTS):
        last = messages[-1] | {"content": messages[-1]["content"] + note}
        completion = write(spec, "user", [*messages[:-1], last], tokens)
        line = _unwrapped(completion.text)
        if not (fault := FAULTS["cut"] if completion.is_cut else fault_in(line)):
            return line, attempt > 0
        note = PROMPTS["again"].format(fault=fault)  # at temperature 0, the same prompt would get the same line
    return None, True


def _unwrapped(text: str) -> str:
    text = _SPEAKER.sub("", text)
    is_quoted = text[:1] in '"“' and text[-1:] in '"”' and not re.search('["“”]', text[1:-1])
    return text[1:-1].strip() if is_quoted else text
