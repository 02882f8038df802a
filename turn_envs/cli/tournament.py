"""The command `tournament`."""

import dataclasses
import json
from pathlib import Path
from typing import Annotated, Any

import typer

from turn_envs.cli import display, flags
from turn_envs.cli.flags import flag
from turn_envs.runs import tournament as playing

_AGENTS = "Agents (repeat a flag for each)"
_MODELS = "For every --model"


def tournament(
    id: flags.Id,
    option: flags.TaskOptions = None,
    agent: Annotated[
        list[str] | None,
        flag("A bot, random, module:function, or a model spec as JSON. Default: all bots and random.", _AGENTS),
    ] = None,
    model: Annotated[list[str] | None, flag("A served model.", _AGENTS)] = None,
    base_url: Annotated[list[str] | None, flag("The models' server: one for all, or one for each.", _AGENTS)] = None,
    episodes: Annotated[int | None, flag("How many seeds. Default: 20, or all of an outside set.")] = None,
    concurrency: Annotated[int | None, flag("Games at once. Default: 8 with a served model.")] = None,
    seed: Annotated[int, flag("The first seed.")] = 0,
    out: Annotated[Path | None, flag("Store the games here. The same command goes on where it stopped.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print only the standings, as JSON.")] = False,
    api_key_env: Annotated[
        str | None, flag("The variable that holds the key. Default: OPENAI_API_KEY.", _MODELS)
    ] = None,
    tool_calls: Annotated[str, flag("native, or text for a server without tool support.", _MODELS)] = "native",
    temperature: Annotated[float | None, flag("Default: the server's.", _MODELS)] = None,
    top_p: Annotated[float | None, flag("Default: the server's.", _MODELS)] = None,
    max_tokens: Annotated[int | None, flag("For each reply. Default: the server's.", _MODELS)] = None,
    param: Annotated[list[str] | None, flag("Any other field of the request.", _MODELS, metavar="NAME=VALUE")] = None,
    timeout: Annotated[float | None, flag("Seconds that a server may stay silent. Default: 120.", _MODELS)] = None,
) -> None:
    """Play a game between models and bots, each in every role on the same seeds, and rate them."""
    with flags.as_a_command():
        params = flags.given(temperature=temperature, top_p=top_p, max_tokens=max_tokens) | flags.pairs(param)
        shared = flags.given(api_key_env=api_key_env, timeout=timeout, params=params or None)
        agents = [*_models(model or [], base_url or [], shared), *map(_agent, agent or ())]
        options = flags.pairs(option)
        playing.game_env(id, options)  # so that a wrong option is named, even one that shares a flag's name
        settings = flags.given(episodes=episodes, concurrency=concurrency, seed=seed, out=out, tool_calls=tool_calls)
        with flags.playing(out, as_json) as advance:
            standings = playing.tournament(id, agents or None, on_episode=advance, **settings, **options).standings
    if as_json:
        print(json.dumps(dataclasses.asdict(standings), indent=2))
    else:
        display.standings(standings)
    flags.fail_if_missing(standings.missing_episodes, standings.last_infrastructure_error)


def _models(models: list[str], urls: list[str], shared: dict[str, Any]) -> list[dict[str, Any]]:
    if not models and (urls or shared):
        raise ValueError("--base-url, --api-key-env, --timeout and the sampling flags apply only with --model.")
    if models and len(urls) not in (1, len(models)):
        raise ValueError("Give one --base-url for all models, or one for each.")
    return [{"model": name, "base_url": urls[index % len(urls)], **shared} for index, name in enumerate(models)]


def _agent(text: str) -> Any:
    return flags.pairs([f"--agent={text}"])["--agent"]
