import json
import os
import signal
import subprocess
import sys
import time
import traceback

import msgspec
import pytest
from adapting import TASKS, example, library
from serving import refusal

import turn_envs
from turn_envs.runs.episode_file import read_episodes

ray = library("ray")
from ray.cluster_utils import Cluster  # noqa: E402


@pytest.fixture(scope="module")
def cluster():
    nodes = Cluster(initialize_head=True, head_node_args={"num_cpus": 1, "include_dashboard": False})
    nodes.add_node(num_cpus=1)
    yield nodes
    nodes.shutdown()


@pytest.mark.parametrize("id", [*TASKS, "Turn/Mafia-v0"])
def test_a_cluster_writes_the_same_episodes(cluster, tmp_path, id):
    here = turn_envs.run(id, episodes=6, repeats=2, out=tmp_path / "here.jsonl")
    assert turn_envs.run(id, episodes=6, repeats=2, out=tmp_path / "there.jsonl", ray=cluster.address) == here
    assert len({frozenset((tmp_path / name).read_text().splitlines()) for name in ("here.jsonl", "there.jsonl")}) == 1


def test_the_command_goes_on_from_a_file_made_without_ray(cluster, tmp_path):
    turn_envs.run(TASKS[2], "random", episodes=2, out=tmp_path / "run.jsonl")
    command = [sys.executable, "-c", "from turn_envs.cli.main import app; app()", "run", TASKS[2], "--agent", "random"]
    flags = ["--episodes", "5", "--ray", cluster.address, "--json", "--out", tmp_path / "run.jsonl"]
    assert json.loads(subprocess.check_output([*command, *flags]))["episodes"] == 5


def test_an_outage_on_a_worker_is_no_reward(cluster, server):
    server.answer = lambda request: refusal(401, "no")
    with pytest.raises(turn_envs.InfrastructureError):
        turn_envs.run(TASKS[0], episodes=2, user=server.spec, ray=cluster.address)


def test_a_run_that_fails_leaves_no_thread_inside_ray_and_no_episode_running(cluster, tmp_path):
    def agent(env, observation):
        if env.np_random_seed:
            (tmp_path / "begun").touch()
            time.sleep(600)
        while not (tmp_path / "begun").exists():
            time.sleep(0.1)
        raise KeyError("mine")

    def is_inside_ray(frame):
        return any(each.f_code.co_name == "wait_for" for each, _ in traceback.walk_stack(frame))

    def wait_for_cores(count):
        while ray.available_resources().get("CPU", 0) < count:
            time.sleep(0.1)
        return True

    ray.init(cluster.address)
    try:
        with pytest.raises(KeyError, match="mine"):
            turn_envs.run(TASKS[2], agent, episodes=2, ray="auto")
        assert not any(map(is_inside_ray, sys._current_frames().values()))
        assert ray.get(ray.remote(num_cpus=0)(wait_for_cores).remote(2), timeout=60)
    finally:
        ray.shutdown()


def test_a_killed_worker_and_a_lost_node_lose_and_double_nothing(cluster, tmp_path):
    def agent(env, observation):
        with open(tmp_path / "nodes", "a") as file:
            print(ray.get_runtime_context().get_node_id(), file=file)
        if env.np_random_seed == 5 and env.episode.turn == 2 and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return env.expert_action()

    def on_episode(episode, count):
        if cluster.worker_nodes and episode.seed > 60 and len(set((tmp_path / "nodes").read_text().split())) == 2:
            cluster.remove_node(next(iter(cluster.worker_nodes)), allow_graceful=False)

    out = tmp_path / "run.jsonl"
    turn_envs.run(TASKS[0], agent, episodes=600, out=out, ray=cluster.address, on_episode=on_episode)
    assert (tmp_path / "killed").exists() and not cluster.worker_nodes
    stored, here = (
        sorted(read_episodes(out).episodes, key=lambda each: each.seed),
        turn_envs.run(TASKS[0], episodes=600),
    )
    assert [msgspec.structs.replace(each, agent={"name": "expert"}, outages=0) for each in stored] == here.episodes


def test_the_example(cluster, tmp_path):
    assert example("with_ray.py", cluster.address, tmp_path / "run.jsonl").endswith("Reward: 1.0\n")
