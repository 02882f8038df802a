from concurrent.futures import ThreadPoolExecutor

import pytest
from adapting import JUNK, TASKS, example, expert_episode, library, live_episodes
from serving import refusal

from turn_envs import InfrastructureError

skyrl_gym = library("skyrl_gym")
from turn_envs.integrations.skyrl import rows  # noqa: E402


def started(id, seed, max_turns=99, **options):
    (row,) = rows(id, [seed], **options)
    env = skyrl_gym.make(row["env_class"], env_config={}, extras={"max_turns": max_turns})
    return env, env.init(row["prompt"])[0]


@pytest.mark.parametrize("id", [*TASKS, "Turn/Negotiation-v0"])
def test_the_expert_earns_what_it_does_here_with_each_step_in_another_thread(id):
    actions, ours = expert_episode(id, 3)
    (env, first), steps = started(id, 3), []
    for action in actions:
        with ThreadPoolExecutor(1) as pool:
            steps.append(pool.submit(env.step, action).result())
    assert first == started(id, 3)[1] != started(id, 4)[1]
    assert [step["done"] for step in steps] == [False] * (len(steps) - 1) + [True]
    assert sum(step["reward"] for step in steps) == (1 if id in TASKS else ours.episode.match.reward(0))


@pytest.mark.parametrize("id", TASKS)
def test_junk_earns_nothing_within_the_trainers_limit_of_turns(id):
    env, _ = started(id, 3, max_turns=3)
    assert [(step["reward"], step["done"]) for step in map(env.step, [JUNK] * 3)] == [(0, False), (0, False), (0, True)]
    assert env.get_metrics()["is_success"] is False


def test_an_outage_is_waited_out_or_raises(server):
    env, _ = started(TASKS[0], 3, user={"say": server.spec})
    server.answer = lambda request: refusal(503, "down") if len(server.requests) < 8 else "Hm."
    assert env.step("What is your email address?")["metadata"]["turn"] == 1
    server.answer = lambda request: refusal(503, "down")
    with pytest.raises(InfrastructureError):
        env.step("And your name?")


def test_an_env_that_is_never_closed_is_freed():
    before = live_episodes()
    started(TASKS[1], 3)[0].step(JUNK)
    assert live_episodes() <= before


def test_the_example(tmp_path):
    assert example("with_skyrl.py", tmp_path / "train.parquet").endswith("Reward: 0.0\n")
