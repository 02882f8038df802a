"""The sandbox's speed, as ratios from one run, by the wall clock.

    pip install "llm-sandbox[docker]"
    python benchmarks/sandbox.py

All three use the same image. Exits with 1 if a target is missed.
"""

import sys
import time
from statistics import median

import docker
from llm_sandbox import SandboxSession
from retail import report

from turn_envs import Sandbox

COMMANDS = {"a builtin": "echo hi", "a program": "/bin/echo hi"}


def timed(function, *arguments, count=30):
    times = []
    for _ in range(count):
        start = time.perf_counter()
        function(*arguments)
        times.append(time.perf_counter() - start)
    return median(times)


def main():
    client, started, results = docker.from_env(), [], []
    with Sandbox() as ours:
        image = ours.settings.image

        def start():
            started.append(client.containers.run(image, "sleep 600", detach=True, network_mode="none", remove=True))

        def reset():
            ours.reset()
            assert ours.bash("echo *; echo x > file").output == "*\n"

        try:
            start_time, reset_time = timed(start, count=10), timed(reset, count=200)
            print(f"A start took {start_time * 1000:.0f} ms, and a reset with a command {reset_time * 1000:.1f} ms.")
            results.append(("A reset, times as fast as a start", start_time / reset_time, ">=", 20))
            configs = {"network_mode": "none", "command": "sleep 600"}
            with SandboxSession(
                image=image, keep_template=True, skip_environment_setup=True, runtime_configs=configs
            ) as peer:
                for name, command in COMMANDS.items():
                    assert ours.bash(command).output == peer.execute_command(command).stdout == "hi\n"
                    own = timed(ours.bash, command, count=300)
                    for other, run in (("exec_run", started[0].exec_run), ("llm-sandbox", peer.execute_command)):
                        theirs = timed(run, command)
                        print(f"{name}: {own * 1000:.2f} ms, and {theirs * 1000:.0f} ms with {other}.")
                        results.append((f"{name.capitalize()}, times as fast as {other}", theirs / own, ">=", 20))
        finally:
            for container in started:
                container.kill()
    return report(results)


if __name__ == "__main__":
    sys.exit(main())
