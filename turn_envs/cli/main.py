"""The commands and their flags."""

import contextlib
import inspect
import json
import pkgutil
from collections.abc import Iterator
from typing import Annotated, Any

import gymnasium as gym
import typer

from turn_envs.cli import display
from turn_envs.core.errors import InfrastructureError
from turn_envs.envs.registry import registered
from turn_envs.runs import audit as auditing
from turn_envs.runs import runner

app = typer.Typer(
    help="Multi-turn text environments for language-model agents.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

Id = Annotated[
    str, typer.Argument(metavar="ID", help="A task, such as Turn/Retail-v0, or module:ID for one of your own.")
]
TaskOptions = Annotated[
    list[str] | None,
    typer.Option(
        "--option", "-o", metavar="NAME=VALUE", help="An option of the task. The value is JSON, or plain text."
    ),
]


@app.command("list")
def list_tasks() -> None:
    """List the tasks."""
    tasks = {id: gym.spec(id).kwargs["task"] for id in registered()}
    docs = {
        id: inspect.getdoc(pkgutil.resolve_name(task) if isinstance(task, str) else task) for id, task in tasks.items()
    }
    display.tasks({id: (doc or "").partition("\n")[0] for id, doc in docs.items()})


@app.command()
def run(
    id: Id,
    agent: Annotated[str | None, typer.Option(help="expert (the default) or random.")] = None,
    model: Annotated[str | None, typer.Option(help="Play with this model instead.")] = None,
    base_url: Annotated[str | None, typer.Option(help="The model's OpenAI-compatible server.")] = None,
    api_key_env: Annotated[
        str | None, typer.Option(help="The variable that holds its key. Default: OPENAI_API_KEY.")
    ] = None,
    tool_calls: Annotated[str, typer.Option(help="native, or text for a server without tool support.")] = "native",
    param: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="Passed to the server, such as max_tokens=512.")
    ] = None,
    episodes: Annotated[int | None, typer.Option(help="Default: 20, or all of an outside set.")] = None,
    seed: Annotated[int, typer.Option(min=0, help="The first seed.")] = 0,
    option: TaskOptions = None,
) -> None:
    """Play episodes, show one of them, and sum them up."""
    with _errors_as_one_line():
        if bool(model) != bool(base_url):
            raise ValueError("--model and --base-url go together.")
        if model and agent:
            raise ValueError("Give --agent or --model, not both.")
        if not model and (param or api_key_env or tool_calls != "native"):
            raise ValueError("--param, --api-key-env and --tool-calls apply only with --model.")
        spec = {"model": model, "base_url": base_url, "api_key_env": api_key_env, "params": _pairs(param)}
        options = _pairs(option)
        runner.make(id, **options).close()  # so that a wrong option is named, even one that shares a flag's name
        with display.progress("Playing") as advance:
            calls: Any = tool_calls
            played = runner.run(
                id,
                spec if model else agent or "expert",
                episodes=episodes,
                seed=seed,
                tool_calls=calls,
                on_episode=advance,
                **options,
            )
    display.conversation(played.episodes[0])
    display.summary(f"{id}, played by {model or agent or 'expert'}", options, played.summary)


@app.command()
def audit(
    id: Id,
    episodes: Annotated[int, typer.Option(help="For each strategy.")] = 200,
    option: TaskOptions = None,
) -> None:
    """Play strategies that don't do the task. Fails if one wins over 2%, or more than guessing would."""
    with _errors_as_one_line(), display.progress("Auditing") as advance:
        findings = auditing.audit(id, episodes, advance, **_pairs(option))
    display.audit(id, findings)
    if not all(finding.passed for finding in findings):
        raise typer.Exit(1)


def _pairs(pairs: list[str] | None) -> dict[str, Any]:
    values = {}
    for pair in pairs or ():
        name, equals, text = pair.partition("=")
        if not equals:
            raise ValueError(f"{pair!r} has no value. Write it as NAME=VALUE.")
        try:
            values[name.strip()] = json.loads(text)
        except ValueError:
            values[name.strip()] = text.strip()
    return values


@contextlib.contextmanager
def _errors_as_one_line() -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, OSError, ImportError, gym.error.Error, InfrastructureError) as error:
        display.error(str(error))
        raise typer.Exit(3 if isinstance(error, InfrastructureError) else 2) from None
