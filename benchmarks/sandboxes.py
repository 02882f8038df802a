"""Sandboxes

Medians by the wall clock, with one image for all. Docker's SDK runs a command with `exec_run`, and resets by starting a
container. A ratio is to the faster peer.
"""

import time
from statistics import median

import docker
from llm_sandbox import SandboxSession

from benchmarks.measuring import (
    at_least,
    duration,
    release,
    seconds,
    table,
)
from turn_envs import Sandbox

COMMANDS = {"`echo hi`": "echo hi", "`/bin/echo hi`, which starts a process": "/bin/echo hi"}
TARGET = 20


def timed(function, *arguments, count=30):
    return median(seconds(function, *arguments, clock=time.perf_counter) for _ in range(count))


def measure(data):
    client, started, rows = docker.from_env(), [], []
    with Sandbox() as ours:
        image = ours.settings.image

        def start():
            started.append(client.containers.run(image, "sleep 600", detach=True, network_mode="none", remove=True))

        def reset():
            ours.reset()
            assert ours.bash("echo *; echo x > file").output == "*\n"

        try:
            theirs, own = timed(start, count=10), timed(reset, count=200)
            work = "A reset from the pool, with its first command"
            rows.append((work, duration(own), duration(theirs), "", *at_least(theirs / own, TARGET)))
            configs = {"network_mode": "none", "command": "sleep 600"}
            with SandboxSession(
                image=image, keep_template=True, skip_environment_setup=True, runtime_configs=configs
            ) as peer:
                for work, command in COMMANDS.items():
                    assert ours.bash(command).output == peer.execute_command(command).stdout == "hi\n"
                    own = timed(ours.bash, command, count=300)
                    peers = timed(started[0].exec_run, command), timed(peer.execute_command, command)
                    rows.append((work, *map(duration, (own, *peers)), *at_least(min(peers) / own, TARGET)))
        finally:
            for container in started:
                container.kill()
    sdk = f"The SDK, on Docker {client.version()['Version'].partition('+')[0]}"
    yield table(["Work", "Ours", sdk, release("llm-sandbox", "llm-sandbox"), "Ratio", "Target"], rows)
