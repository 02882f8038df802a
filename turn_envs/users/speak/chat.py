"""The conversation as the user's model sees it, and getting a line out of that model that passes the guards."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from msgspec import Struct

from turn_envs.core.files import table_beside
from turn_envs.core.reasoning import without_scratchpad
from turn_envs.llm.client import Message, write
from turn_envs.llm.server import Completion
from turn_envs.llm.spec import ModelSpec
from turn_envs.users.listen.protocol import Exchange

PROMPTS = table_beside(__package__, "prompts.toml")
FAULTS: dict[str, str] = PROMPTS["faults"]
ATTEMPTS = 3
_SPEAKER = re.compile(r"\A\W{0,2}(?:customer|user|me)\W{0,2}:\W{0,2}\s+", re.IGNORECASE)


class Tally(Struct, frozen=True):
    """What became of a model's replies. A step is one turn's listening, or its speaking."""

    repairs: int = 0  # steps whose first reply could not be used
    fallbacks: int = 0  # those of them that ended with the built-in listener or voice
    refused: int = 0  # replies that could not be used
    overruled: int = 0  # replies that were used, but not all as they stood

    def after(self, refused: int = 0, *, fell_back: bool = False, overruled: bool = False) -> "Tally":
        """With one more step."""
        repairs = self.repairs + bool(refused or fell_back)
        return Tally(repairs, self.fallbacks + fell_back, self.refused + refused, self.overruled + overruled)

    def info(self) -> dict[str, Any]:
        return {f"user_{name}": getattr(self, name) for name in self.__struct_fields__}


class Attempts:
    """Asks a model for a line until one has no fault. It keeps count even if a request raises."""

    def __init__(self, spec: ModelSpec, tokens: int, schema: dict[str, Any] | None = None) -> None:
        self.spec, self.tokens, self.schema = spec, tokens, schema
        self.refused = 0

    def good_reply(self, messages: list[Message], fault_in: Callable[[Completion], str]) -> Completion | None:
        note = ""
        for _ in range(ATTEMPTS):
            last = messages[-1] | {"content": messages[-1]["content"] + note}
            completion = write(self.spec, "user", [*messages[:-1], last], self.tokens, self.schema)
            self.refused += 1
            if not (fault := FAULTS["cut"] if completion.is_cut else fault_in(completion)):
                self.refused -= 1
                return completion
            note = PROMPTS["again"].format(
                fault=fault.rstrip(".")
            )  # at temperature 0, the same prompt would get the same line
        return None


def flipped(system: str, dialogue: Sequence[Exchange], last: str) -> list[Message]:
    """The user is the assistant here. Many chat templates demand this order: system, then strictly in turns."""
    messages = [{"role": "system", "content": system}]
    for exchange in dialogue:
        messages.append({"role": "user", "content": exchange.agent or PROMPTS["opens"]})
        messages.append({"role": "assistant", "content": exchange.user})
    return [*messages, {"role": "user", "content": last}]


def spoken(text: str) -> str:
    """What a model's reply says to the agent: no scratchpad, no speaker's name, and no quotation marks around it."""
    text = _SPEAKER.sub("", without_scratchpad(text))
    is_quoted = text[:1] in '"“' and text[-1:] in '"”' and not re.search('["“”]', text[1:-1])
    return text[1:-1].strip() if is_quoted else text
