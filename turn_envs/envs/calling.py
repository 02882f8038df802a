"""Reading an action as one task understands it, and running its calls."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from turn_envs.core.actions import Action, parse_action
from turn_envs.core.errors import InvalidAction, ToolError
from turn_envs.core.task import Task
from turn_envs.core.tools import Call, to_json
from turn_envs.core.transcript import Calls, Result
from turn_envs.envs.equipped import Equipped
from turn_envs.envs.prompts import PROMPTS

MAX_ECHO_LENGTH = 2_000  # of an invalid action, in `messages`
_SHORT = 64


class Reading(Struct, frozen=True, gc=False):
    action: Action
    bound: Sequence[Call]  # the calls that are valid, with their arguments checked
    faults: Mapping[int, str]  # what is wrong with each of the others, by its place
    is_mutable: bool = False  # a tool could alter its arguments, so it serves only once


def read_action(task: Task | Equipped, sent: object) -> Reading:
    """Plain answers such as "up" come again and again, and reading one costs more than playing it."""
    if type(sent) is str and task.shorthand_help and len(sent) <= _SHORT and not isinstance(task, Equipped):
        reading = _read_again(type(task), sent)
        if not reading.is_mutable:
            return reading
    return _read(task, sent)


def _read(task: Task | Equipped | type[Task], sent: object) -> Reading:
    action = parse_action(sent, task.tools, task.shorthand)
    bound, faults = [], {}
    for index, call in enumerate(action.calls):
        try:
            bound.append(task.bind(call))
        except InvalidAction as fault:
            faults[index] = str(fault)
    if len(action.calls) == len(bound) == 1 and bound[0].name == task.speech_tool:
        (text,) = bound[0].arguments.values()
        if text.strip():
            return Reading(Action(text), (), {})
    for index, call in enumerate(() if faults else bound[:-1]):
        if task.tools[call.name].last:
            faults[index] = PROMPTS["not_last"].format(name=call.name)
    return Reading(action, bound, faults)


@lru_cache(maxsize=4096)
def _read_again(task: type[Task], sent: str) -> Reading:
    reading = _read(task, sent)
    values = [value for call in reading.bound for value in call.arguments.values()]
    return replace(reading, is_mutable=not all(map(_is_constant, values)))


def _is_constant(value: object) -> bool:
    return all(map(_is_constant, value)) if type(value) is tuple else isinstance(value, str | float | int | None)


def run_calls(task: Task | Equipped, reading: Reading, turn: int) -> tuple[Calls, str, str]:
    """Run the calls, or none of them if any is invalid. Gives their entry, the observation, and what was invalid."""
    action, bound, faults = reading.action, reading.bound, reading.faults
    try:
        task.check_turn(bound)
    except InvalidAction as fault:
        faults = faults or {0: str(fault)}
    if len(bound) == 1 and not (faults or action.call_ids):  # the usual action by far
        text, ok = _run(task, bound[0])
        return Calls(action.text, (Result(action.calls[0], _call_id(turn, 0), text, ok),)), text, ""
    results = []
    for index, (call, call_id) in enumerate(zip(action.calls, call_ids(action, turn), strict=True)):
        if faults:
            text, ok = f"Error: {faults[index]}" if index in faults else PROMPTS["not_run"], False
        else:
            text, ok = _run(task, bound[index])
        results.append(Result(call, call_id, text, ok))
    observation = "\n\n".join(result.text for result in results)
    return Calls(action.text, tuple(results), bool(faults)), observation, next(iter(faults.values()), "")


def _run(task: Task | Equipped, call: Call) -> tuple[str, bool]:
    if task.ended:
        return PROMPTS["too_late"], False
    try:
        value = task.call(call)
    except ToolError as error:
        return cut(f"Error: {error}", task.max_result_length), False
    text = value if isinstance(value, str) else to_json(value)
    return cut(text, task.max_result_length), True


def call_ids(action: Action, turn: int) -> list[str]:
    """The agent's own, where they can be used."""
    if len(action.calls) == 1 and not action.call_ids:
        return [_call_id(turn, 0)]
    given = [each for each in action.call_ids if isinstance(each, str) and each.isprintable() and 0 < len(each) < 99]
    count = len(action.calls)
    return given if len(set(given)) == count else [_call_id(turn, index) for index in range(count)]


@lru_cache(maxsize=2048)
def _call_id(turn: int, index: int) -> str:
    """Nine letters and digits, which Mistral demands."""
    return f"c{turn:06d}{index:02d}"


def cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[:limit] + PROMPTS["cut"].format(shown=limit, length=len(text))
