"""Holding a task to the contract."""

import contextlib
import copy
import io
import os
import pickle
import random
import subprocess
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import cloudpickle
import gymnasium as gym
import numpy as np
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils.env_checker import check_env

from turn_envs.core.task import Task
from turn_envs.core.tools import Call
from turn_envs.envs.base import Step, TurnEnv
from turn_envs.envs.games.seat import SeatEnv
from turn_envs.runs import game_checks
from turn_envs.runs.invariants import (
    JUNK,
    ContractError,
    check_info,
    check_messages,
    check_provenance,
    check_step,
    require,
    tokens,
)
from turn_envs.runs.playing import make
from turn_envs.runs.trial_wordings import wording_warnings

_SEEDS = range(12)
_FEW = 3  # the costlier checks use only the first few


class Trace(NamedTuple):
    """An expert's episode, byte for byte."""

    seed: int
    start: tuple[str, dict[str, Any]]
    actions: list[str]
    steps: list[Step]
    messages: list[dict[str, Any]]


def check(id: str, /, **options: Any) -> None:
    """Hold a task or game to the contract under these options. An `AssertionError` names the first breach.

    It also tries the task's user on varied wordings, and warns of those that it misses.
    """
    with make(id, **options) as env:
        assert env.spec
        spec = env.spec
    global_state = random.getstate(), str(np.random.get_state())
    is_game = isinstance(env, SeatEnv)
    if isinstance(env, SeatEnv):
        faces = game_checks.Faces(env.task_type, options)
        for seed in _SEEDS:
            for each_game in game_checks.FOR_EACH_SEED[: None if seed < _FEW else 1]:
                _on_seed(seed, each_game, faces, seed)
        game_checks.passes_pettingzoos_tests(faces)
    traces = [_trace(_make(spec), seed) if is_game else _on_seed(seed, _expert_solves, spec, seed) for seed in _SEEDS]
    require(
        (random.getstate(), str(np.random.get_state())) == global_state, "A task may not use the global random state."
    )
    for_tasks = () if is_game else (_survives_junk, _survives_random_calls, _truncates, _pays_progress)
    for each_seed in (_repeats, _forks, *for_tasks):
        for trace in traces[:_FEW]:
            _on_seed(trace.seed, each_seed, spec, trace)
    for all_seeds in (_reuses, _threads_agree, _processes_agree, _vectorises):
        all_seeds(spec, traces)
    _passes_gymnasiums_checker(spec)
    for warning in [] if is_game else wording_warnings(_tasks(spec)):
        warnings.warn(warning, stacklevel=2)


def _tasks(spec: EnvSpec) -> Iterator[Task]:
    with _make(spec) as env:
        for seed in _SEEDS:
            env.reset(seed=seed)
            yield env.task


def _on_seed(seed: int, function: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return function(*arguments)
    except ContractError as error:
        raise ContractError(f"Seed {seed}: {error}") from None


def _make(spec: EnvSpec, **changes: Any) -> Any:
    return gym.make(spec, **changes).unwrapped


def _trace(env: TurnEnv[Any], seed: int) -> Trace:
    start = env.reset(seed=seed)
    actions: list[str] = []
    steps: list[Step] = []
    while not env.episode.end:
        actions.append(env.expert_action())
        steps.append(env.step(actions[-1]))
    return Trace(seed, start, actions, steps, env.messages)


def _expert_solves(spec: EnvSpec, seed: int) -> Trace:
    env = _make(spec)
    start = env.reset(seed=seed)
    check_info(start[1], is_last=False)
    shown, tools = tokens(start[0]), env.tools
    actions: list[str] = []
    steps: list[Step] = []
    while not env.episode.end:
        before = env.messages
        actions.append(env.expert_action())
        require(actions[-1] == env.expert_action(), "Asking the expert twice must give the same action.")
        steps.append(env.step(actions[-1]))
        check_step(steps[-1])
        require(env.messages[: len(before)] == before, "messages may only be appended to.")
        if env.num_tasks is None:  # on an outside set the expert may replay the gold
            require(not steps[-1][4]["invalid"], f"The expert's action was invalid: {steps[-1][4]['invalid']}")
            check_provenance(env, shown)
        shown |= tokens(steps[-1][0])
    check_messages(env.messages)
    info = steps[-1][4]
    require(
        info["is_success"] and sum(step[1] for step in steps) == 1,
        f"The expert must score 1. It ended with {info['end']!r} and {info['checks']}. {' '.join(info['failures'])}",
    )
    require(env.tools == tools, "The tools may not change during an episode.")
    return Trace(seed, start, actions, steps, env.messages)


def _repeats(spec: EnvSpec, trace: Trace) -> None:
    require(_trace(_make(spec), trace.seed) == trace, "The same seed and actions must give the same episode.")


def _forks(spec: EnvSpec, trace: Trace) -> None:
    env, rng = _make(spec), np.random.default_rng(trace.seed)
    env.reset(seed=trace.seed)
    for index, action in enumerate(trace.actions):
        fork, stray = copy.deepcopy(env), copy.deepcopy(env)
        for _ in range(3):
            stray.step(stray.random_action(rng))
        rest = trace.steps[index:]
        require(
            [fork.step(each) for each in trace.actions[index:]] == rest, f"A fork at step {index} went another way."
        )
        if index == len(trace.actions) // 2 and getattr(type(env.task), "close", Task.close) is Task.close:
            restored = pickle.loads(cloudpickle.dumps(env))
            require([restored.step(each) for each in trace.actions[index:]] == rest, "A pickled env went another way.")
        require(env.step(action) == rest[0], f"Playing a fork at step {index} changed the original.")


def _survives_junk(spec: EnvSpec, trace: Trace) -> None:
    env = _make(spec, max_turns=1000)
    env.reset(seed=trace.seed)
    tool, solution = next(iter(env.task.tools), "tool"), trace.actions[0]
    junk = [
        *JUNK,
        f"<think>{solution}</think>",
        f"<think>{solution}",
        str(Call(tool, {"no_such_argument": 1})),
        {"role": "assistant", "tool_calls": [{"id": "a", "function": {"name": tool, "arguments": "{"}}]},
    ]
    for turn, action in enumerate(junk, 1):
        _, reward, terminated, truncated, info = env.step(action)
        is_harmless = info["invalid"] and info["turn"] == turn and not (reward or terminated or truncated)
        require(is_harmless, f"The action {action!r:.60} must be invalid, cost a turn and do nothing else.")
    rewards = []
    while not env.episode.end:
        rewards.append(env.step(env.expert_action())[1])
    require(sum(rewards) == 1, "The expert must still score 1 after invalid actions.")
    check_messages(env.messages)


def _survives_random_calls(spec: EnvSpec, trace: Trace) -> None:
    env, rng = _make(spec, reward="progress"), np.random.default_rng(trace.seed)
    env.reset(seed=trace.seed)
    steps = [env.step("\x00\ud800 {[( 😀")]
    while not env.episode.end:
        steps.append(env.step(env.random_action(rng)))
        require(not steps[-1][4]["invalid"], f"random_action must be well-formed: {steps[-1][4]['invalid']}")
        check_step(steps[-1])
    total = sum(step[1] for step in steps)
    require(total == 1 if steps[-1][4]["is_success"] else 0 <= total <= 0.5, f"Random play earned {total} in all.")
    check_messages(env.messages)


def _truncates(spec: EnvSpec, trace: Trace) -> None:
    env = _make(spec, max_turns=2, reward="progress")
    env.reset(seed=trace.seed)
    first, (_, reward, terminated, truncated, info) = env.step(""), env.step("")
    require(
        truncated and not terminated and not info["is_success"], "Reaching max_turns must truncate, with no success."
    )
    require(first[1] == reward == 0, "Doing nothing must earn nothing: progress is counted from reset.")


def _pays_progress(spec: EnvSpec, trace: Trace) -> None:
    steps = _trace(_make(spec, reward="progress"), trace.seed).steps
    require(sum(step[1] for step in steps) == 1, "The progress reward must add up to 1 on success.")
    require([step[0] for step in steps] == [step[0] for step in trace.steps], "Grading may not change the episode.")


def _reuses(spec: EnvSpec, traces: Sequence[Trace]) -> None:
    env = _make(spec)
    for trace in reversed(traces):
        require(_trace(env, trace.seed) == trace, f"Seed {trace.seed}: A reused env must equal a new one.")
        env.reset()
        env.step(env.expert_action())
    env.close()
    env.close()


def _threads_agree(spec: EnvSpec, traces: Sequence[Trace]) -> None:
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda trace: _trace(_make(spec), trace.seed), traces))
    require(together == traces, "Episodes played in several threads at once must be the same.")
    env = _make(spec)
    env.reset(seed=traces[0].seed)
    for action, step in zip(traces[0].actions, traces[0].steps, strict=True):
        with ThreadPoolExecutor(1) as pool:
            require(pool.submit(env.step, action).result() == step, "Each step must work from a different thread.")


def _processes_agree(spec: EnvSpec, traces: Sequence[Trace]) -> None:
    program = (  # whatever the task prints goes to stderr, and not into the result
        "import pickle, sys; out, sys.stdout = sys.stdout.buffer, sys.stderr;"
        "out.write(pickle.loads(sys.stdin.buffer.read())())"
    )
    seeds = [trace.seed for trace in traces]
    job = cloudpickle.dumps(lambda: pickle.dumps([_trace(_make(spec), seed) for seed in seeds]))
    for hash_seed in ("1", "2"):
        variables = os.environ | {"PYTHONHASHSEED": hash_seed, "PYTHONPATH": os.pathsep.join(sys.path)}
        child = subprocess.run(
            [sys.executable, "-c", program], input=job, capture_output=True, env=variables, check=False
        )
        require(
            child.returncode == 0, f"The task must run in a new process: {child.stderr.decode(errors='replace')[-500:]}"
        )
        require(
            pickle.loads(child.stdout) == traces,
            "Another process, with another hash seed, must give the same episodes.",
        )


def _vectorises(spec: EnvSpec, traces: Sequence[Trace]) -> None:
    pair = traces[:2]
    for mode in ("vector_entry_point", "sync", "async"):
        envs = gym.make_vec(spec, len(pair), mode)
        try:
            observations, _ = envs.reset(seed=[trace.seed for trace in pair])  # type: ignore[arg-type]
            require(list(observations) == [t.start[0] for t in pair], f"The {mode} vector env changed an observation.")
            for index in range(max(len(trace.actions) for trace in pair)):
                observations, rewards, *_ = envs.step(
                    [t.actions[index] if index < len(t.actions) else "" for t in pair]
                )
                for trace, observation, reward in zip(pair, observations, rewards, strict=True):
                    is_same = index >= len(trace.steps) or (observation, reward) == trace.steps[index][:2]
                    require(is_same, f"The {mode} vector env changed step {index} of seed {trace.seed}.")
        finally:
            envs.close()


def _passes_gymnasiums_checker(spec: EnvSpec) -> None:
    with warnings.catch_warnings(record=True) as caught, contextlib.redirect_stdout(io.StringIO()):
        warnings.simplefilter("always")
        check_env(_make(spec))
    require(not caught, f"Gymnasium's check_env warns: {caught[0].message if caught else ''}")
