"""The text that the match itself writes."""

from functools import cache

from turn_envs.core.files import table_beside
from turn_envs.core.posts import MAX_SPEECH_LENGTH

PROMPTS: dict[str, str] = table_beside(__package__, "prompts.toml")


@cache
def how_to_act(retries: int, max_turns: int | None) -> str:
    times = {1: "once", 2: "twice"}.get(retries, f"{retries} times")
    return PROMPTS["how_to_act"].format(
        length=MAX_SPEECH_LENGTH,
        retries=PROMPTS["retries" if retries else "no_retries"].format(times=times),
        limit=PROMPTS["limit"].format(max_turns=max_turns) if max_turns else "",
    )
