"""Overlapped waits in a vector env, and a run on Ray with one worker and with two.

    unshare -n bash -c 'ip link set lo up && python benchmarks/scaling.py'

Ray calls out as it starts, so it is started only where there is nothing but loopback.
Exits with 1 if a target is missed.
"""

import socket
import sys
import tempfile
import time

import gymnasium as gym
import ray

import turn_envs

ENVS, WAIT, TARGET = 64, 0.5, 1.2


class SlowUser(turn_envs.User):
    def reply(self, speech):
        time.sleep(WAIT)
        return "Hm."


def vector_step():
    envs = gym.make_vec("Turn/Retail-v0", ENVS, user="__main__:SlowUser")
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


if [name for _, name in socket.if_nameindex()] != ["lo"]:
    sys.exit(__doc__)
step = vector_step()
print(f"A step of {ENVS} envs takes {step / WAIT:.2f} of one user's wait (target {TARGET}).")
for id, episodes in (("Turn/Retail-v0", 1000), ("Turn/SQL-v0", 400)):
    (one, _), (two, cost) = rates(id, episodes, 1), rates(id, episodes, 2)
    print(f"{id}: {one:.0f} a second with one worker and {two:.0f} with two, {two / one:.2f} times as many.")
    print(f"  The driver spends {cost * 1000:.1f} ms on each, so it could feed {1 / cost / one:.0f} workers.")
sys.exit(step / WAIT > TARGET)
