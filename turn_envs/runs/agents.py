"""From the `agent` of a run to a fresh agent for each episode."""

import asyncio
import functools
import inspect
import os
import pkgutil
import threading
import zlib
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, get_args

import msgspec
import numpy as np

from turn_envs.envs.single import TurnEnv
from turn_envs.llm.agent import ModelAgent, ToolCalls
from turn_envs.llm.spec import MAX_SEED, ModelSpec, public_url, without_secrets
from turn_envs.runs.playing import Agent

_LOOP_LOCK = threading.Lock()
_CHOICES = "'expert', 'random', a model spec, a function, or a function's name as 'module:name'"


class Contestant(NamedTuple):
    record: dict[str, Any]  # what the episode file says of it
    start: Callable[[int, int], Agent]  # for a seed and a repeat
    is_own_code: bool = False


def expert(env: TurnEnv, observation: str) -> str:
    return env.expert_action()


def random_agent(seed: int, repeat: int = 0) -> Agent:
    rng = np.random.default_rng([seed, repeat] if repeat else seed)
    return lambda env, observation: env.random_action(rng)


def read_agent(agent: str | Mapping[str, Any] | Agent, tool_calls: ToolCalls) -> Contestant:
    if tool_calls not in get_args(ToolCalls):
        raise ValueError(f"tool_calls can't be {tool_calls!r}. The choices are: 'native', 'text'.")
    if isinstance(agent, Mapping):
        return _model(ModelSpec.read(dict(agent), "agent"), tool_calls)
    if agent == "expert":
        return Contestant({"name": "expert"}, lambda seed, repeat: expert)
    if agent == "random":
        return Contestant({"name": "random"}, random_agent)
    function = _named(agent) if isinstance(agent, str) and ":" in agent else agent
    if not callable(function):
        raise ValueError(f"There is no agent {agent!r}. The choices are: {_CHOICES}.")
    inner = function.func if isinstance(function, functools.partial) else function
    owner: Any = inner if hasattr(inner, "__qualname__") else type(inner)
    record = {"name": f"{owner.__module__}:{owner.__qualname__}"}
    if owner.__name__ == "<lambda>":  # all have the same name, and a file must not take one for another
        constants = [each for each in owner.__code__.co_consts if isinstance(each, str | int | float | None)]
        record["code"] = f"{zlib.crc32(repr((owner.__code__.co_names, constants)).encode()):08x}"
    return Contestant(record, lambda seed, repeat: functools.partial(_act, function), True)


def _act(function: Agent, env: TurnEnv, observation: str) -> Any:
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


def _named(name: str) -> object:
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise ValueError(f"The agent {name!r} can't be loaded: {error}.") from None


def _model(spec: ModelSpec, tool_calls: ToolCalls) -> Contestant:
    def start(seed: int, repeat: int) -> Agent:
        """With one sampling seed for all repeats, they would be copies of each other."""
        given = spec.params.get("seed")
        params = spec.params | ({"seed": (given + repeat) % (MAX_SEED + 1)} if isinstance(given, int) else {})
        return ModelAgent(msgspec.structs.replace(spec, params=params), tool_calls)

    record = {"name": spec.model, "base_url": public_url(spec.base_url), "tool_calls": tool_calls}
    return Contestant(record | ({"params": without_secrets(spec.params)} if spec.params else {}), start)
