"""The flags that several commands share, and reading them into options and model specs."""

import contextlib
import json
import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any

import gymnasium as gym
import typer

from turn_envs.cli import display
from turn_envs.core.errors import InfrastructureError


def flag(help: str, panel: str | None = None, **settings: Any) -> Any:
    return typer.Option(help=help, rich_help_panel=panel, **settings)


KEY_HELP = "The variable that holds its key. Default: the agent's on its server, and else OPENAI_API_KEY."
Id = Annotated[
    str, typer.Argument(metavar="ID", help="A task, such as Turn/Retail-v0, or module:ID for one of your own.")
]
TaskOptions = Annotated[
    list[str] | None,
    typer.Option(
        "--option", "-o", metavar="NAME=VALUE", help="An option of the task. The value is JSON, or plain text."
    ),
]
UserModel = Annotated[str | None, flag("A model to play the user.", "User and judge")]
UserBaseUrl = Annotated[str | None, flag("Its server. Default: the agent's.", "User and judge")]
UserApiKeyEnv = Annotated[str | None, flag(KEY_HELP, "User and judge")]
ModelParams = Annotated[list[str] | None, flag("Passed to its server.", "User and judge", metavar="NAME=VALUE")]


def pairs(given: list[str] | None) -> dict[str, Any]:
    values = {}
    for pair in given or ():
        name, equals, text = pair.partition("=")
        if not equals:
            raise ValueError(f"{pair!r} has no value. Write it as NAME=VALUE.")
        try:
            values[name.strip()] = json.loads(text)
        except ValueError as error:
            if text.strip().startswith(("{", "[")):
                raise ValueError(f"The value of {name.strip()} is not valid JSON: {error}.") from None
            values[name.strip()] = text.strip()
    return values


def add_model(
    options: dict[str, Any], role: str, agent: dict[str, Any], model: str | None, **fields: object
) -> dict[str, Any]:
    """The options, with the user's or the judge's spec. Without a server of its own, it is reached as the agent is."""
    given = {name: value for name, value in fields.items() if value}
    if not model:
        if given:
            raise ValueError(f"The other --{role}- flags apply only with --{role}-model.")
        return options
    if role in options:
        raise ValueError(f"Give --{role}-model or -o {role}=, not both.")
    shared = ("timeout",) if "base_url" in given else ("base_url", "api_key_env", "timeout")
    spec = {"model": model, **{name: agent[name] for name in shared if name in agent}, **given}
    if "base_url" not in spec:
        raise ValueError(f"--{role}-model needs --{role}-base-url.")
    return options | {role: spec}


@contextlib.contextmanager
def as_a_command() -> Iterator[None]:
    """Errors become one line and an exit status, and "module:name" finds modules in the current folder."""
    sys.path.append(os.getcwd())
    try:
        yield
    except (ValueError, TypeError, OSError, ImportError, gym.error.Error, InfrastructureError) as error:
        if os.environ.get("TURN_ENVS_TRACEBACK"):
            raise
        display.error(str(error))
        raise typer.Exit(3 if isinstance(error, InfrastructureError) else 2) from None
    finally:
        sys.path.pop()


@contextlib.contextmanager
def playing(out: Path | None, as_json: bool, shows_progress: bool = True) -> Iterator[Callable[[object, int], None]]:
    """Gives the function to call with each episode. Ctrl-C says how to go on."""
    stdout = sys.stderr if as_json else sys.stdout  # whatever else prints must not end up in the JSON
    try:
        with contextlib.redirect_stdout(stdout), display.progress("Playing", shows_progress) as advance:
            yield advance
    except KeyboardInterrupt:
        display.note(f"Stopped. The same command goes on from {out}." if out else "Stopped. --out would keep episodes.")
        raise typer.Exit(130) from None


def fail_if_missing(missing: int, error: str) -> None:
    if missing:
        display.error(f"Outages cost {missing} of the episodes. {error}")
        raise typer.Exit(3)


def given(**values: object) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}
