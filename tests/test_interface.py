"""The public names, their signatures, the options and the commands' flags, committed so that a change shows in a diff.

Set TURN_ENVS_UPDATE_PLAYTHROUGHS=1 to write the file anew. A line may be added, and none may go.
"""

import inspect
import os
from pathlib import Path

import gymnasium as gym
import msgspec
import typer
from playing import IN_DOCKER, IN_PROCESS

import turn_envs
from turn_envs.cli.main import app
from turn_envs.envs.source import class_of


def parameters(function):
    """Without annotations, whose spelling varies with the version of Python."""
    listed = inspect.signature(function).parameters.values()
    plain = [
        each if isinstance(each.default, str | int | float | None | type) else each.replace(default=...)
        for each in listed
    ]
    return str(inspect.Signature([each.replace(annotation=each.empty) for each in plain])).replace("Ellipsis", "...")


def describe(name, thing):
    if not (inspect.isclass(thing) and issubclass(thing, Exception)):
        yield f"{name}{parameters(thing)}"
    for member in dir(thing) if inspect.isclass(thing) else ():
        owner = next(each for each in thing.__mro__ if member in vars(each))
        is_listed = member in inspect.signature(thing.__init__ if issubclass(thing, Exception) else thing).parameters
        is_inherited = owner is not thing and any(
            hasattr(each, member) for each in thing.__mro__[1:] if each.__name__ in turn_envs.__all__
        )
        if owner.__module__.startswith("turn_envs") and not (member.startswith("_") or is_listed or is_inherited):
            value = getattr(thing, member)
            yield f"{name}.{member}{parameters(value) if inspect.isroutine(value) else ''}"


def interface():
    for name in turn_envs.__all__:
        yield from describe(name, getattr(turn_envs, name))
    for id in sorted(IN_PROCESS + IN_DOCKER):
        for field in msgspec.structs.fields(class_of(gym.spec(id).kwargs["task"]).options_type):
            yield f"{id} -o {field.name}={field.default!r}"
    for name, command in typer.main.get_command(app).commands.items():
        for parameter in command.params:
            yield f"turn-envs {name} {' '.join(parameter.opts)} = {parameter.default!r}"


def test_the_interface_is_unchanged():
    file, lines = Path(__file__).with_name("interface.txt"), list(interface())
    if os.environ.get("TURN_ENVS_UPDATE_PLAYTHROUGHS"):
        file.write_text("\n".join(lines) + "\n", encoding="utf-8")
    assert lines == file.read_text(encoding="utf-8").splitlines()
