"""Ways to play an episode that many tests share."""

import json

import gymnasium as gym
from hearing import asked

import turn_envs
from turn_envs.envs.registry import registered

RETAIL = "Turn/Retail-v0"
IN_DOCKER = ["Turn/Shell-v0", "Turn/Code-v0"]
IN_PROCESS = [id for id in registered() if id.startswith("Turn/") and id not in IN_DOCKER]


def retail(seed=0, **options):
    env = gym.make(RETAIL, **options)
    env.reset(seed=seed)
    return env


def find(wanted, count=1, **options):
    """Envs reset to the first `count` seeds whose case is `wanted`."""
    found = (env for seed in range(5000) if wanted((env := retail(seed, **options)).task.case))
    return [next(found) for _ in range(count)]


def only(tool):
    """A case with one plain request, done by one call of `tool`."""
    return lambda case: len(case.jobs) == 1 and [call.name for call in case.solution] == [tool]


def as_call(action):
    if not action.startswith("<tool_call>"):
        return None
    return turn_envs.Call(**json.loads(action.removeprefix("<tool_call>").removesuffix("</tool_call>")))


def finish(env, alter=lambda action: action):
    """Let the expert play to the end, with each action passed through `alter`. Gives the reward and the last info."""
    total, info = 0.0, {}
    while "end" not in info:
        _, reward, _, _, info = env.step(alter(env.expert_action()))
        total += reward
    return total, info


def advance(env, until):
    """Let the expert play up to the first action that meets `until`, and give that action unplayed."""
    while not until(action := env.expert_action()):
        assert "end" not in env.step(action)[4]
    return action


def to_proposal(env):
    """Advance to where the expert has all that it needs, and would now ask for the yes."""
    return advance(env, lambda action: not as_call(action) and "confirmation" in heard(env, action))


def heard(env, speech):
    return asked(speech, env.task.goal.vocabulary)


def write_all(env):
    """Make the right writes, whatever was agreed, and close the conversation. Gives the last info."""
    for call in env.task.case.solution:
        env.step(str(call))
    info = {}
    while "end" not in info:
        info = env.step("That has all been done. Is there anything else?")[4]
    return info
