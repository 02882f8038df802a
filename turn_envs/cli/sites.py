"""Serving an episode's sites for a person to look at."""

import contextlib
import threading
from typing import Annotated

import typer

from turn_envs.cli import flags
from turn_envs.runs.playing import make


def sites(
    id: flags.Id = "Turn/Web-v0",
    seed: Annotated[int, typer.Option(help="Of the episode.")] = 0,
    port: Annotated[int, typer.Option(min=0, max=65_000, help="Of the first site. Default: any that is free.")] = 0,
    option: flags.TaskOptions = None,
) -> None:
    """Serve an episode's sites on loopback, until Ctrl-C."""
    from turn_envs.tasks.web.browser.server import serving  # Flask is slow to import
    from turn_envs.tasks.web.tools import WebTask

    with flags.as_a_command(), make(id, **flags.pairs(option)) as env:
        if not issubclass(env.task_type, WebTask):
            raise ValueError(f"{id} has no sites.")
        env.reset(seed=seed)
        task: WebTask = env.get_wrapper_attr("task")
        with serving(task.browser.gate, port) as addresses, contextlib.suppress(KeyboardInterrupt):
            print(env.messages[1]["content"].removesuffix(task.scene()))
            for host, address in addresses.items():
                print(f"{host}: {address}/", flush=True)
            threading.Event().wait()
