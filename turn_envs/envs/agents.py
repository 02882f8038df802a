"""From the `agent` of a run, or an opponent in a game, to a fresh policy for each episode."""

import asyncio
import functools
import inspect
import os
import re
import threading
import zlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, get_args

import msgspec
import numpy as np

from turn_envs.core.files import own_code
from turn_envs.envs.space import copy_generator
from turn_envs.llm.agent import ModelAgent, ToolCalls
from turn_envs.llm.spec import MAX_SEED, ModelSpec, public_url, without_secrets
from turn_envs.llm.usage import Role

Agent = Callable[[Any, str], Any]  # from the env, or a seat of a game, and the latest observation to an action

_LOOP_LOCK = threading.Lock()
_CHOICES = "'random', a model spec, a function, or a function's name as 'module:name'"


class Contestant(NamedTuple):
    record: dict[str, Any]  # what the episode file says of it
    start: Callable[[int, int], Agent]  # for a seed and a repeat
    is_own_code: bool = False

    @property
    def is_served(self) -> bool:
        return "base_url" in self.record


class RandomAgent:
    def __init__(self, seed: int, repeat: int = 0) -> None:
        self.rng = np.random.default_rng([seed, repeat] if repeat else seed)

    def __call__(self, env: Any, observation: str) -> Any:
        return env.random_action(self.rng)

    def __copy__(self) -> "RandomAgent":
        twin = object.__new__(RandomAgent)
        twin.rng = copy_generator(self.rng)
        return twin


def expert(env: Any, observation: str) -> Any:
    return env.expert_action()


def read_agent(agent: object, tool_calls: ToolCalls, bots: Sequence[str] = (), role: Role = "agent") -> Contestant:
    """A model spec may hold its own `tool_calls`. `bots` are the names of a game's."""
    if isinstance(agent, Mapping):
        agent = dict(agent)
        tool_calls = agent.pop("tool_calls", tool_calls)
    if tool_calls not in get_args(ToolCalls):
        raise ValueError(f"tool_calls can't be {tool_calls!r}. The choices are: 'native', 'text'.")
    if isinstance(agent, Mapping):
        return _model(ModelSpec.read(agent, role), tool_calls, role)
    if agent == "expert":
        return Contestant({"name": "expert"}, functools.partial(_always, expert))
    if agent == "random":
        return Contestant({"name": "random"}, RandomAgent)
    for name in bots:
        if isinstance(agent, str) and _letters(agent) == _letters(name):
            return Contestant({"name": name}, functools.partial(_always, functools.partial(_bot, name)))
    function = own_code(agent, f"The {role}") if isinstance(agent, str) and ":" in agent else agent
    if not callable(function):
        names = ", ".join(map(repr, dict.fromkeys(["expert", *bots])))
        raise ValueError(f"There is no {role} {agent!r}. The choices are: {names}, {_CHOICES}.")
    return Contestant(record_of(function), functools.partial(_always, functools.partial(_act, function)), True)


def record_of(function: Callable[..., Any]) -> dict[str, Any]:
    inner = function.func if isinstance(function, functools.partial) else function
    owner: Any = inner if hasattr(inner, "__qualname__") else type(inner)
    record = {"name": f"{owner.__module__}:{owner.__qualname__}"}
    if owner.__name__ == "<lambda>":  # all have the same name, and a file must not take one for another
        constants = [each for each in owner.__code__.co_consts if isinstance(each, str | int | float | None)]
        record["code"] = f"{zlib.crc32(repr((owner.__code__.co_names, constants)).encode()):08x}"
    return record


def _letters(name: str) -> str:
    return re.sub("[-_ ]", "", name.lower())


def _always(agent: Agent, seed: int, repeat: int) -> Agent:
    return agent


def _bot(name: str, env: Any, observation: str) -> Any:
    return env.bot_action(name)


def _act(function: Agent, env: Any, observation: str) -> Any:
    action = function(env, observation)
    if not inspect.iscoroutine(action):
        return action
    with _LOOP_LOCK:
        loop = _loop(os.getpid())
    return asyncio.run_coroutine_threadsafe(action, loop).result()


@functools.cache
def _loop(process: int) -> asyncio.AbstractEventLoop:
    """One for all async agents of a process, since their clients are tied to the loop that first used them."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


def _model(spec: ModelSpec, tool_calls: ToolCalls, role: Role) -> Contestant:
    record: dict[str, Any] = {"name": spec.model, "base_url": public_url(spec.base_url), "tool_calls": tool_calls}
    record |= {"params": without_secrets(spec.params)} if spec.params else {}
    return Contestant(record, functools.partial(_start_model, spec, tool_calls, role))


def _start_model(spec: ModelSpec, tool_calls: ToolCalls, role: Role, seed: int, repeat: int) -> Agent:
    """With one sampling seed for all repeats, they would be copies of each other."""
    given = spec.params.get("seed")
    params = spec.params | ({"seed": (given + repeat) % (MAX_SEED + 1)} if isinstance(given, int) else {})
    return ModelAgent(msgspec.structs.replace(spec, params=params), tool_calls, role)
