"""Checking the options given to `make`."""

import inspect
import os
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import msgspec
import msgspec.inspect
import numpy as np

from turn_envs.core.task import Task
from turn_envs.core.world import Options, World
from turn_envs.llm.spec import ModelSpec

MAX_ASSERTIONS = 20  # each costs a request in every episode


def read_options(task: type[World], given: Mapping[str, Any], others: Sequence[str] = ()) -> Options:
    """The task's options, or an error that names the one at fault and lists the choices."""
    fields = options_of(task)
    values = {}
    for name, value in given.items():
        if name not in fields:
            names = ", ".join([*fields, *others])
            raise TypeError(f"There is no option {name!r} for this task. The options are: {names}.")
        try:
            values[name] = msgspec.convert(as_json(value), fields[name])
        except msgspec.ValidationError as error:
            choices = _choices(msgspec.inspect.type_info(fields[name]))
            advice = f"The choices are: {', '.join(map(repr, choices))}" if choices else error
            shown = "that" if isinstance(value, Mapping) else repr(value)  # a model spec may hold a password
            raise ValueError(f"The option {name} can't be {shown}. {advice}.") from None
    if values.get("tasks") is not None and values.get("difficulty", "medium") != "medium":
        raise ValueError("The option difficulty does not apply with tasks=: an outside set has its own tasks.")
    options = task.options_type(**values)
    judge, rubric = judging(options)
    if judge is not None:
        ModelSpec.read(judge, "judge")
    if rubric is not None:
        if judge is None:
            raise ValueError("The option rubric needs judge=, the model that checks its assertions.")
        if not 1 <= len(rubric) <= MAX_ASSERTIONS or not all(each.strip() for each in rubric):
            raise ValueError(f"The option rubric takes from 1 to {MAX_ASSERTIONS} assertions, none of them empty.")
    return options


def judging(options: Options) -> tuple[dict[str, Any] | None, list[str] | None]:
    """The judge and the rubric, unless the task has an option of its own by that name."""
    own = _own_options(type(options))
    return None if "judge" in own else options.judge, None if "rubric" in own else options.rubric


@cache
def _own_options(kind: type[Options]) -> frozenset[str]:
    return frozenset(name for each in kind.__mro__ if each is not Options for name in inspect.get_annotations(each))


def as_json(value: object) -> object:
    """A path as text, and a NumPy number as Python's."""
    return (
        os.fspath(value) if isinstance(value, os.PathLike) else value.item() if isinstance(value, np.generic) else value
    )


def choices_of(task: type[World], name: str) -> list[Any]:
    return [choice for choice in _choices(msgspec.inspect.type_info(options_of(task)[name])) if choice is not None]


@cache
def options_of(task: type[World]) -> dict[str, Any]:
    fields = msgspec.structs.fields(task.options_type)
    shared = {"judge", "rubric"} - _own_options(task.options_type)
    inapplicable = ["user", "persona", *shared] * (not task.has_user) + ["sandbox"] * (not issubclass(task, Task))
    return {field.name: field.type for field in fields if field.name not in inapplicable}


def _choices(kind: msgspec.inspect.Type) -> list[Any]:
    if isinstance(kind, msgspec.inspect.LiteralType):
        return list(kind.values)
    if isinstance(kind, msgspec.inspect.UnionType):
        choices = [choice for member in kind.types for choice in _choices(member)]
        return list(dict.fromkeys([*choices, None] if choices and kind.includes_none else choices))
    if isinstance(kind, msgspec.inspect.ListType):
        return _choices(kind.item_type)
    return []
