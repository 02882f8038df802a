"""The commands `serve` and `mcp`."""

from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

from turn_envs.cli import display, flags
from turn_envs.cli.flags import flag


def serve(
    id: flags.Id,
    option: flags.TaskOptions = None,
    host: Annotated[
        str, flag("There is no authentication, so open it only to a network that you trust.")
    ] = "127.0.0.1",
    port: Annotated[int, flag("The port.", min=1, max=65535)] = 8000,
    max_episodes: Annotated[int, flag("How many sessions may be open at once.", min=1)] = 64,
    idle_timeout: Annotated[float, flag("Seconds after which a silent session is freed.", min=1)] = 600,
) -> None:
    """Serve episodes over OpenEnv's protocol."""
    with flags.as_a_command():
        options, openenv = _without_a_person(option), _adapter("openenv")
        app = openenv.app(id, options, max_episodes, idle_timeout)
        display.note(f"Serving {id} at ws://{host}:{port}/ws. Ctrl-C stops it.")
        openenv.serve(app, host, port)


def mcp(
    id: flags.Id,
    out: Annotated[Path, flag("The episode file. Keep it where the agent can't read it.")],
    option: flags.TaskOptions = None,
    seed: Annotated[int, flag("The first seed. Each start plays the next one that the file lacks.", min=0)] = 0,
) -> None:
    """Offer one episode's tools to an MCP client on standard input and output, and record how it did."""
    with flags.as_a_command():
        options, adapter = _without_a_person(option), _adapter("mcp")
        with adapter.session(id, out.expanduser(), seed, options) as session:
            adapter.serve(session)


def _without_a_person(option: list[str] | None) -> dict[str, Any]:
    options = flags.pairs(option)
    if "human" in (options.get("user"), options.get("render_mode")):
        raise ValueError("A server has no terminal, so neither user nor render_mode can be human.")
    return options


def _adapter(name: str) -> Any:
    try:
        return import_module(f"turn_envs.integrations.{name}")
    except ImportError as error:
        raise ImportError(f'{error}. Install it with: pip install "turn-envs[{name}]"') from None
