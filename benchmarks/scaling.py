"""Scaling

All by the wall clock, but for the driver's CPU. On Ray the expert plays medium episodes into a file. The workers and
the driver share this machine's cores, and more than two workers have not been measured.
"""

import socket
import tempfile
import time

import gymnasium as gym
import ray

import turn_envs
from benchmarks.measuring import (
    at_most,
    duration,
    release,
    table,
)

ENVS, WAIT, TARGET = 64, 0.5, 1.2


class SlowUser(turn_envs.User):
    def reply(self, speech):
        time.sleep(WAIT)
        return "Hm."


def vector_step():
    envs = gym.make_vec("Turn/Retail-v0", ENVS, user="benchmarks.scaling:SlowUser")
    envs.reset(seed=0)
    start = time.perf_counter()
    for _ in range(5):
        envs.step(["Hello?"] * ENVS)
    return (time.perf_counter() - start) / 5


def rates(id, episodes, workers):
    """Episodes a second, and the driver's CPU seconds for each."""
    address = ray.init(num_cpus=workers, include_dashboard=False, logging_level="error").address_info["gcs_address"]
    with tempfile.TemporaryDirectory() as folder:
        turn_envs.run(id, episodes=50, seed=10**6, ray=address)  # starts the workers
        start, used = time.perf_counter(), time.process_time()
        turn_envs.run(id, episodes=episodes, out=f"{folder}/run.jsonl", ray=address)
        result = episodes / (time.perf_counter() - start), (time.process_time() - used) / episodes
    ray.shutdown()
    return result


def measure(data):
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        raise RuntimeError("Ray calls out as it starts, so it is started only where there is nothing but loopback.")
    work = f"A step of a vector env of {ENVS}, in waits of one user, who takes {WAIT} s"
    yield table(["Work", "Result", "Target"], [(work, *at_most(vector_step() / WAIT, TARGET))])
    rows = []
    for name, episodes in (("Retail", 1000), ("SQL", 400)):
        (one, _), (two, cost) = (rates(f"Turn/{name}-v0", episodes, workers) for workers in (1, 2))
        driver = duration(cost), f"{1 / cost:.0f} a second, or {1 / cost / one:.0f} workers"
        rows.append((name, f"{one:.0f}", f"{two:.0f}", f"{two / one:.2f}", *driver))
    rates_of = ["Episodes a second, with one worker", "With two", "Gain"]
    yield table([release("Ray", "ray"), *rates_of, "The driver's CPU for one", "So one driver can store"], rows)
    yield (
        "So Ray doesn't pay for episodes this cheap. Where an episode waits seconds for a model, the limit is instead\n"
        "the 1,024 episodes that a run keeps going at once."
    )
