"""The commands."""

import contextlib
import dataclasses
import inspect
import sys
from pathlib import Path
from typing import Annotated

import gymnasium as gym
import msgspec
import typer

from turn_envs.cli import display, flags
from turn_envs.cli.play import play
from turn_envs.cli.run import run
from turn_envs.cli.servers import mcp, serve
from turn_envs.cli.sites import sites
from turn_envs.cli.tournament import tournament
from turn_envs.envs.registry import registered
from turn_envs.envs.source import class_of
from turn_envs.runs import audit as auditing
from turn_envs.runs import playing
from turn_envs.runs.report.page import write_report

app = typer.Typer(
    help="Multi-turn text environments for language-model agents.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


@app.command("list")
def list_tasks() -> None:
    """List the tasks."""
    docs = {id: inspect.getdoc(class_of(gym.spec(id).kwargs["task"])) for id in registered()}
    display.tasks({id: (doc or "").partition("\n")[0] for id, doc in docs.items()})


app.command()(run)
app.command()(tournament)
app.command()(play)
app.command()(sites)
app.command()(serve)
app.command()(mcp)


@app.command()
def view(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="An episode file, from the --out of run or tournament.")],
    out: Annotated[Path | None, typer.Option(help="Default: beside it, ending in .html.")] = None,
) -> None:
    """Write an HTML report of an episode file, and print its path."""
    with flags.as_a_command():
        print(write_report(file.expanduser(), out and out.expanduser()))


@app.command()
def audit(
    id: flags.Id,
    episodes: Annotated[int, typer.Option(help="For each strategy.")] = 200,
    option: flags.TaskOptions = None,
    seed: Annotated[int, typer.Option(help="The first seed.")] = 0,
    as_json: Annotated[bool, typer.Option("--json", help="Print only the findings, as JSON.")] = False,
) -> None:
    """Play cheats and honest agents. Fails if a cheat wins over 2%, or if an honest agent loses over 1%."""
    quiet = contextlib.redirect_stdout(sys.stderr) if as_json else contextlib.nullcontext()
    with flags.as_a_command(), quiet, display.progress("Auditing") as advance:
        options = flags.pairs(option)
        playing.make(id, **options).close()  # so that a wrong option is named, even one that shares a flag's name
        findings = auditing.audit(id, episodes, seed=seed, on_finding=advance, **options)
    if as_json:
        rows = [dataclasses.asdict(each) | {"passed": each.passed} for each in findings]
        print(msgspec.json.format(msgspec.json.encode(rows).decode()))  # NaN becomes null
    else:
        display.audit(id, findings)
    if not all(finding.passed for finding in findings):
        raise typer.Exit(1)
