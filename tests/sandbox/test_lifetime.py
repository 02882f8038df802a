import copy
import gc
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import docker
import gymnasium as gym
import pytest
from playing import finish
from querying import call
from waiting import eventually

from turn_envs import InfrastructureError, Sandbox
from turn_envs.sandbox.engine import client

LOOK = "ls -A /work /tmp /dev/shm /dev/mqueue; stat -c %a /work /tmp; ipcs; env; umask; ulimit -a; ps -eo comm; pwd"


@pytest.mark.parametrize(
    ("mess", "is_reused"),
    [
        ("mkdir -p a/b /tmp/c; touch a/b/f /dev/shm/s /dev/mqueue/q; chmod 0 a/b a /tmp; rm /dev/mqueue/q", True),
        ("export SECRET=1; umask 77; cd /tmp; setsid nohup sleep 99 & chmod 500 /work", True),
        ("ipcmk -M 1000", False),
        ("ionice -c3 -p1", False),
        ("echo > /dev/tcp/127.0.0.1/9", False),
        ("touch /dev/mqueue/q", False),
        ("prlimit --pid 1 --nofile=500:500", False),
    ],
)
def test_nothing_of_one_use_is_visible_to_the_next(containers, mess, is_reused):
    with Sandbox() as box:
        fresh = box.bash(LOOK)
        box.python("secret = 1"), box.bash(mess)
        (first,) = containers()
        box.reset()
        assert box.bash(LOOK) == fresh
        assert "NameError" in box.python("secret").output
        assert ([each["Id"] for each in containers()] == [first["Id"]]) == is_reused


def test_close_and_dropping_remove_the_container(containers):
    box = Sandbox()
    box.bash("sleep 99 &")
    box.close(), box.close()
    assert containers() == []
    with pytest.raises(ValueError, match="closed"):
        box.bash("true")
    Sandbox().bash("true")
    gc.collect()
    assert containers() == []


def test_close_asks_again_when_docker_does_not_answer_a_wait(containers, monkeypatch):
    wait, timeouts = docker.APIClient.wait, []

    def lose_the_first(api, id, timeout, **more):
        timeouts.append(timeout)
        if len(timeouts) == 1:
            raise TimeoutError
        return wait(api, id, timeout, **more)

    monkeypatch.setattr(docker.APIClient, "wait", lose_the_first)
    with Sandbox() as box:
        box.bash("true")
    assert containers() == []
    assert timeouts[0] < 5


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_no_container_outlives_a_killed_owner_even_if_its_child_does(containers, number):
    program = """
import os, sys, turn_envs
box = turn_envs.Sandbox()
box.bash("true")
if not os.fork():
    sys.stdin.read(), os._exit(0)
print(flush=True), box.bash("sleep 99", timeout=99)"""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", program], **pipes) as owner:
        owner.stdout.readline()
        assert len(containers()) == 1
        owner.send_signal(number)
        assert eventually(lambda: containers() == [], 60)


def test_a_container_removed_from_outside_is_an_outage_until_the_next_reset(containers):
    with Sandbox() as box:
        box.bash("true")
        with client() as api:
            api.remove_container(containers()[0]["Id"], force=True)
        for _ in range(2):
            with pytest.raises(InfrastructureError, match="from outside"):
                box.bash("true")
        box.reset()
        assert box.bash("echo back").output == "back\n"


def test_a_daemon_that_is_gone_is_an_outage(containers, monkeypatch, tmp_path):
    with Sandbox() as box, client() as api:
        box.bash("true")
        api.kill(id := containers()[0]["Id"])
        with monkeypatch.context() as patch:
            patch.setenv("DOCKER_HOST", f"unix://{tmp_path}/none.sock")
            with pytest.raises(InfrastructureError, match="none answers"):
                box.bash("true")
        while any(each["Id"] == id for each in containers()):
            time.sleep(0.05)


def test_without_docker_the_error_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/none.sock")
    with pytest.raises(InfrastructureError, match="Install Docker"):
        gym.make("Turn/Sokoban-v0", sandbox=True)


def test_sixty_four_work_at_once(containers):
    boxes = [Sandbox(timeout=60) for _ in range(64)]
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(lambda place: boxes[place].bash(f"n={place}"), range(64)))
        assert len(containers()) == 64
        assert list(pool.map(lambda box: int(box.bash("echo $n").output), boxes)) == list(range(64))
        list(pool.map(Sandbox.close, boxes))


def test_a_thousand_episodes_leave_no_container_thread_or_descriptor(containers):
    def held():
        gc.collect()
        return len(containers()), threading.active_count(), len(os.listdir("/dev/fd"))

    before = held()
    with gym.make("Turn/Sokoban-v0", sandbox=True, difficulty="easy") as env:
        for seed in range(1000):
            env.reset(seed=seed)
            assert call(env, "bash", command="echo x >> f; echo $(<f)")[0] == "x"
        assert len(containers()) == 1
    assert held() == before


@pytest.mark.parametrize("id", ["Turn/Retail-v0", "Turn/SQL-v0", "Turn/Web-v0", "Turn/Sokoban-v0"])
def test_any_task_takes_a_sandbox_and_plays_as_before(containers, id):
    with gym.make(id, sandbox=True, reward="progress") as env:
        observation, info = env.reset(seed=3)
        assert info == gym.make(id).reset(seed=3)[1]
        assert [tool["function"]["name"] for tool in env.tools][-2:] == ["bash", "python"]
        assert '"bash"' in observation
        assert env.step("bash('ls -A; echo 1 > f')")[0] == "[No output.]"
        with copy.deepcopy(env) as fork:
            assert call(fork, "python", code="open('f').read()")[0] == "'1\\n'"
        assert finish(env)[0] == 1


def test_a_game_takes_none():
    with pytest.raises(TypeError, match="no option 'sandbox'"):
        gym.make("Turn/Mafia-v0", sandbox=True)
