"""The text that the episode itself writes."""

from functools import lru_cache

from turn_envs.core.files import table_beside
from turn_envs.core.tools import Tool, to_json

PROMPTS: dict[str, str] = table_beside(__package__, "prompts.toml")


@lru_cache(maxsize=4096)
def tool_listing(tools: tuple[Tool, ...], takes_several: bool = True) -> str:
    """The tools for an agent that sees only observations."""
    lines = (to_json(tool.schema["function"]) for tool in tools)
    return PROMPTS["tools"].format(several=PROMPTS["several"] * takes_several, listing="\n".join(lines))
