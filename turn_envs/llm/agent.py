"""A served model as the agent."""

from typing import Any, Literal

from turn_envs.core.reasoning import without_reasoning
from turn_envs.llm.client import ModelSpec, complete

ToolCalls = Literal["native", "text"]


class ModelAgent:
    """Plays one episode.

    With native calls the server gets `messages` and `tools`. With text calls it gets the observations alone, the first
    of which lists the tools: that is for servers and chat templates with no support for tools.
    """

    def __init__(self, spec: ModelSpec, tool_calls: ToolCalls) -> None:
        self.spec, self.tool_calls = spec, tool_calls
        self._dialogue: list[dict[str, str]] = []

    def __call__(self, env: Any, observation: str) -> dict[str, Any]:
        if self.tool_calls == "native":
            return complete(self.spec, env.messages, env.tools)
        self._dialogue.append({"role": "user", "content": observation})
        message = complete(self.spec, self._dialogue)
        said = without_reasoning(str(message.get("content") or ""))
        self._dialogue.append({"role": "assistant", "content": said or "(no reply)"})
        return message
