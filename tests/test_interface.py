"""The public names, their signatures, the options and the commands' flags, committed so that a change shows in a diff.

Set TURN_ENVS_UPDATE_PLAYTHROUGHS=1 to write the file anew. A line may be added, and none may go.
"""

import ast
import inspect
import os
from pathlib import Path

import gymnasium as gym
import msgspec
import pettingzoo
import typer
from playing import IN_DOCKER, IN_PROCESS

import turn_envs
import turn_envs.kit
from turn_envs.cli.main import app
from turn_envs.envs.options import options_of
from turn_envs.envs.source import class_of

# These have no underscore, since our own modules share them. They are not public.
INNER = {"Domain.distractors_in", "Domain.official", "Task.max_errors", "Task.own_user"}
INNER |= {"Vocabulary.kind_of", "Vocabulary.mark"}
ON_AN_ENV = ["areset", "astep", "expert_action", "messages", "num_tasks", "random_action", "task", "tools"]


def parameters(function):
    """Without annotations, whose spelling varies with the version of Python."""
    listed = inspect.signature(function).parameters.values()
    plain = [
        each if isinstance(each.default, str | int | float | None | type) else each.replace(default=...)
        for each in listed
    ]
    return str(inspect.Signature([each.replace(annotation=each.empty) for each in plain])).replace("Ellipsis", "...")


def describe(name, thing):
    if not (inspect.isclass(thing) and issubclass(thing, Exception | dict)):
        yield f"{name}{parameters(thing)}"
    if not inspect.isclass(thing):
        return
    declared = {member: each for each in reversed(thing.__mro__) for member in inspect.get_annotations(each)}
    for member in sorted(
        {*dir(thing), *declared} - {each.partition(".")[2] for each in INNER if each.startswith(name)}
    ):
        owner = next((each for each in thing.__mro__ if member in vars(each)), declared.get(member))
        is_listed = (
            member in inspect.signature(thing.__init__ if issubclass(thing, Exception | dict) else thing).parameters
        )
        is_inherited = owner is not thing and any(
            hasattr(each, member) or owner in each.__mro__
            for each in thing.__mro__[1:]
            if each.__name__ in turn_envs.__all__
        )
        if owner.__module__.startswith("turn_envs") and not (member.startswith("_") or is_listed or is_inherited):
            value = getattr(thing, member, None)
            yield f"{name}.{member}{parameters(value) if inspect.isroutine(value) else ''}"


def interface():
    for name in turn_envs.__all__:
        yield from describe(name, getattr(turn_envs, name))
    for name in (each for each in turn_envs.kit.__all__ if each not in turn_envs.__all__):
        thing = getattr(turn_envs.kit, name)
        is_ours = callable(thing) and getattr(thing, "__module__", "").startswith("turn_envs")
        yield from describe(f"kit.{name}", thing) if is_ours else [f"kit.{name}"]
    for id in sorted(IN_PROCESS + IN_DOCKER):
        task = class_of(gym.spec(id).kwargs["task"])
        fields = msgspec.structs.fields(task.options_type)
        yield from (f"{id} -o {each.name}={each.default!r}" for each in fields if each.name in options_of(task))
    game = "Turn/Mafia-v0"
    faces = {"env": gym.make("Turn/Retail-v0"), "seat": gym.make(game), "aec": pettingzoo.make("aec", game)}
    for face, env in (faces | {"parallel": pettingzoo.make("parallel", game)}).items():
        kind = type(env.unwrapped)
        yield f"{face}{parameters(kind)}"
        for member, value in ((each, getattr(kind, each)) for each in ON_AN_ENV if hasattr(kind, each)):
            yield f"{face}.{member}{parameters(value) if inspect.isroutine(value) else ''}"
    for file in sorted(Path(turn_envs.__file__).with_name("integrations").glob("*.py")):  # they can't all be imported
        for node in ast.parse(file.read_text(encoding="utf-8")).body if file.stem != "rollout" else ():
            if isinstance(node, ast.FunctionDef | ast.ClassDef) and not node.name.startswith("_"):
                arguments = f"({ast.unparse(node.args)})" if isinstance(node, ast.FunctionDef) else ""
                yield f"integrations.{file.stem}.{node.name}{arguments}"
    for name, command in typer.main.get_command(app).commands.items():
        for parameter in command.params:
            yield f"turn-envs {name} {' '.join(parameter.opts)} = {parameter.default!r}"


def test_the_interface_is_unchanged():
    file, lines = Path(__file__).with_name("interface.txt"), list(interface())
    if os.environ.get("TURN_ENVS_UPDATE_PLAYTHROUGHS"):
        file.write_text("\n".join(lines) + "\n", encoding="utf-8")
    assert lines == file.read_text(encoding="utf-8").splitlines()
