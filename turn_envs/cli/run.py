"""The command `run`."""

import dataclasses
import json
from pathlib import Path
from typing import Annotated

import typer

from turn_envs.cli import display, flags
from turn_envs.cli.flags import flag
from turn_envs.runs import playing, runner

_AGENT, _OTHERS = "Agent", "User and judge"


def run(
    id: flags.Id,
    option: flags.TaskOptions = None,
    episodes: Annotated[int | None, flag("How many seeds. Default: 20, or all of an outside set.")] = None,
    repeats: Annotated[int, flag("How often each seed is played, for pass^k and pass@k.")] = 1,
    concurrency: Annotated[int | None, flag("Episodes at once. Default: 8 with a served model.")] = None,
    seed: Annotated[int, flag("The first seed.")] = 0,
    out: Annotated[Path | None, flag("Store the episodes here. The same command goes on where it stopped.")] = None,
    ray: Annotated[str | None, flag("Play on this Ray cluster.", metavar="ADDRESS")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print only the summary, as JSON.")] = False,
    agent: Annotated[
        str | None, flag("expert (the default), random, a game's bot, or module:function.", _AGENT)
    ] = None,
    model: Annotated[str | None, flag("Play with this model instead.", _AGENT)] = None,
    base_url: Annotated[str | None, flag("Its OpenAI-compatible server.", _AGENT)] = None,
    api_key_env: Annotated[
        str | None, flag("The variable that holds its key. Default: OPENAI_API_KEY.", _AGENT)
    ] = None,
    tool_calls: Annotated[str, flag("native, or text for a server without tool support.", _AGENT)] = "native",
    temperature: Annotated[float | None, flag("Default: the server's.", _AGENT)] = None,
    top_p: Annotated[float | None, flag("Default: the server's.", _AGENT)] = None,
    max_tokens: Annotated[int | None, flag("For each reply. Default: the server's.", _AGENT)] = None,
    param: Annotated[list[str] | None, flag("Any other field of the request.", _AGENT, metavar="NAME=VALUE")] = None,
    timeout: Annotated[float | None, flag("Seconds that a server may stay silent. Default: 120.")] = None,
    user_model: flags.UserModel = None,
    user_base_url: flags.UserBaseUrl = None,
    user_api_key_env: flags.UserApiKeyEnv = None,
    user_param: flags.ModelParams = None,
    judge_model: Annotated[
        str | None, flag("A model to grade the rubric, or an outside set's assertions.", _OTHERS)
    ] = None,
    judge_base_url: Annotated[str | None, flag("Its server. Default: the agent's.", _OTHERS)] = None,
    judge_api_key_env: Annotated[str | None, flag(flags.KEY_HELP, _OTHERS)] = None,
    judge_param: flags.ModelParams = None,
) -> None:
    """Play episodes, show one of them, and sum them up."""
    with flags.as_a_command():
        params = flags.given(temperature=temperature, top_p=top_p, max_tokens=max_tokens) | flags.pairs(param)
        spec = flags.given(
            model=model, base_url=base_url, api_key_env=api_key_env, timeout=timeout, params=params or None
        )
        if model and agent:
            raise ValueError("Give --agent or --model, not both.")
        if (model and not base_url) or (base_url and not (model or user_model or judge_model)):
            raise ValueError("--model and --base-url go together.")
        if not model and (params or tool_calls != "native" or (api_key_env and not base_url)):
            raise ValueError("The sampling flags, --api-key-env and --tool-calls apply only with --model.")
        user = {"base_url": user_base_url, "api_key_env": user_api_key_env, "params": flags.pairs(user_param)}
        options = flags.add_model(flags.pairs(option), "user", spec, user_model, **user)
        judge = {"base_url": judge_base_url, "api_key_env": judge_api_key_env, "params": flags.pairs(judge_param)}
        options = flags.add_model(options, "judge", spec, judge_model, **judge)
        playing.make(id, **options).close()  # so that a wrong option is named, even one that shares a flag's name
        settings = flags.given(episodes=episodes, repeats=repeats, concurrency=concurrency, seed=seed, out=out, ray=ray)
        settings |= {"agent": spec if model else agent or "expert", "tool_calls": tool_calls}
        with flags.playing(out, as_json, options.get("user") != "human") as advance:
            result = runner.run(id, on_episode=advance, **settings, **options)
    if as_json:
        print(json.dumps(dataclasses.asdict(result.summary), indent=2))
    else:
        display.conversation(result.episodes[0])
        display.summary(result.summary)
    flags.fail_if_missing(result.summary.missing_episodes, result.summary.last_infrastructure_error)
