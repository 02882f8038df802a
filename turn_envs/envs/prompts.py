"""The text that the episode itself writes."""

import json
from functools import cache

from turn_envs.core.files import table_beside
from turn_envs.core.task import Task

PROMPTS: dict[str, str] = table_beside(__package__, "prompts.toml")


@cache
def tool_listing(task: type[Task]) -> str:
    """The tools for an agent that sees only observations."""
    lines = (json.dumps(tool.schema["function"], ensure_ascii=False) for tool in task.tools.values())
    return PROMPTS["tools"].format(listing="\n".join(lines))
