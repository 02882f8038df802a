"""What the tests of every adapter share."""

import gc
import os
import socket
import subprocess
import sys
import weakref
from pathlib import Path

import gymnasium as gym
import pytest

from turn_envs.envs.base import TurnEnv
from turn_envs.runs.playing import play

TASKS = ["Turn/Retail-v0", "Turn/SQL-v0", "Turn/Sokoban-v0"]
JUNK = "Lorem ipsum."


def library(name):
    """Several call out by default, so they are imported only where there is nothing but loopback."""
    if [each for _, each in socket.if_nameindex()] != ["lo"]:
        pytest.skip(f"needs {name}, in a network namespace of its own: see .ci/test-adapters", allow_module_level=True)
    return pytest.importorskip(name)


def expert_episode(id, seed, **options):
    """Its actions, with one call in each, and the env at its end."""
    env = gym.make(id, **options)
    return play(env, lambda env, _: "".join(env.expert_action().partition("</tool_call>")[:2]), seed).actions, env


def live_episodes():
    """One may linger for a moment: a pool's thread holds its last job until it is scheduled again."""
    gc.collect()
    return weakref.WeakSet(each for each in gc.get_objects() if issubclass(type(each), TurnEnv) and each._episode)


def example(name, *arguments, **variables):
    """What an adapter's example prints."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    program = "bash" if name.endswith(".sh") else sys.executable
    command = [program, Path(__file__).parents[1] / "examples" / "trainers" / name, *arguments]
    return subprocess.check_output(command, env=os.environ | {"PATH": path} | variables, text=True)
