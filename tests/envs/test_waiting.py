import asyncio
import threading
from typing import ClassVar

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from playing import RETAIL

import turn_envs


class Waiting(turn_envs.User):
    """Replies only once 64 are waiting together."""

    meeting = threading.Barrier(64)
    outages: ClassVar[list] = []

    def reply(self, speech):
        if speech == "Wait.":
            self.meeting.wait(60)
        if speech == "Fail." and self.outages:
            raise self.outages.pop()
        return "Hm."


@pytest.fixture
def user(monkeypatch):
    monkeypatch.setattr(turn_envs, "Waiting", Waiting, raising=False)
    return "turn_envs:Waiting"


def test_a_vector_envs_waits_overlap(user):
    envs = gym.make_vec(RETAIL, 64, user=user)
    envs.reset(seed=0)
    assert envs.step(["Wait."] * 64)[0] == ("Hm.",) * 64


def test_awaited_steps_overlap(user):
    async def play(seed):
        env = gym.make(RETAIL, user=user)
        assert await env.areset(seed=seed) == gym.make(RETAIL, user=user).reset(seed=seed)
        return (await env.astep("Wait."))[0]

    async def group():
        return await asyncio.gather(*map(play, range(64)))

    assert asyncio.run(group()) == ["Hm."] * 64


def test_repeating_a_step_after_an_outage_steps_only_the_env_that_failed(user):
    envs = gym.make_vec(RETAIL, 3, user=user)
    envs.reset(seed=0)
    Waiting.outages.append(turn_envs.InfrastructureError("down"))
    with pytest.raises(turn_envs.InfrastructureError):
        envs.step(["Hi.", "Fail.", "Hi."])
    with pytest.raises(ValueError, match="Env 2 has taken"):
        envs.step(["Hi.", "Fail.", "Bye."])
    assert list(envs.step(["Hi.", "Fail.", "Hi."])[4]["turn"]) == [1, 1, 1]


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_it_gives_what_gymnasiums_own_vector_env_does_through_autoresets(mode):
    ours = gym.make_vec("Turn/Sokoban-v0", 3, difficulty="easy", autoreset_mode=mode)
    theirs = gym.make_vec("Turn/Sokoban-v0", 3, "sync", {"autoreset_mode": mode}, difficulty="easy")
    assert data_equivalence(ours.reset(seed=5), theirs.reset(seed=5))
    for _ in range(4):
        actions = ["up", *ours.call("expert_action")[1:]]
        assert repr(ours.step(actions)) == repr(theirs.step(actions))
    mask = np.array([True, False, True])
    assert ours.reset(options={"reset_mask": mask})[0] == theirs.reset(options={"reset_mask": mask})[0]
    with pytest.raises(ValueError, match="3 actions"):
        ours.step("up!")


def test_without_autoreset_a_group_stays_on_its_task_and_is_paid_once():
    envs = gym.make_vec("Turn/Sokoban-v0", 2, difficulty="easy", autoreset_mode="Disabled")
    envs.reset(seed=[0, 0])
    solution = envs.call("expert_action")[0]
    steps = [envs.step([solution, other]) for other in ("Hm.", "Hm.", solution)]
    assert [list(step[1]) for step in steps] == [[1, 0], [0, 0], [0, 1]]
    assert all(steps[-1][2])
