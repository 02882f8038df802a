"""A served model as the agent."""

import logging
from functools import cache
from typing import Any, Literal

from turn_envs.llm.client import Message, complete
from turn_envs.llm.spec import ModelSpec
from turn_envs.llm.usage import Role

ToolCalls = Literal["native", "text"]


class ModelAgent:
    """Plays one episode.

    With native calls the server gets `messages` and `tools`. With text calls it gets the observations alone, the first
    of which lists the tools: that is for servers and chat templates with no support for tools.
    """

    def __init__(self, spec: ModelSpec, tool_calls: ToolCalls, role: Role = "agent") -> None:
        self.spec, self.tool_calls, self.role = spec, tool_calls, role
        self._dialogue: list[Message] = []
        self._tools: list[dict[str, Any]] | None = None
        self._tokens_read = 0

    def __call__(self, env: Any, observation: str) -> Message:
        if self.tool_calls == "native":
            self._tools = self._tools or env.tools or None
            completion = complete(self.spec, self.role, env.messages, tools=self._tools)
        else:
            asked = [*self._dialogue, {"role": "user", "content": observation}]
            completion = complete(self.spec, self.role, asked)
            self._dialogue = [*asked, {"role": "assistant", "content": completion.text or "(no reply)"}]
        if 0 < completion.input_tokens < self._tokens_read:
            _warn_of_cut_history(self.spec.model)
        self._tokens_read = completion.input_tokens
        return completion.message


@cache
def _warn_of_cut_history(model: str) -> None:
    logging.getLogger("turn_envs").warning(
        "The server of %r read fewer tokens of a longer conversation, so it is probably cutting the history. "
        "Give it a larger context (for Ollama, OLLAMA_CONTEXT_LENGTH).",
        model,
    )
