"""Making an env, and playing one episode in it."""

from collections.abc import Callable
from typing import Any, NamedTuple, cast

import gymnasium as gym

from turn_envs.envs.registry import registered
from turn_envs.envs.single import TurnEnv
from turn_envs.llm.server import Unanswerable

Agent = Callable[[TurnEnv, str], Any]  # from the env and the latest observation to an action


class Play(NamedTuple):
    actions: list[Any]
    rewards: list[float]
    invalid_actions: int
    info: dict[str, Any]  # the last


def make(id: str, /, **options: Any) -> TurnEnv:
    if ":" not in id and id not in registered():
        raise ValueError(f"There is no task {id!r}. The tasks are: {', '.join(registered())}.")
    try:
        return cast(TurnEnv, gym.make(id, **options).unwrapped)
    except TypeError as error:  # Gymnasium adds all of the arguments to the message
        raise (error.__cause__ or error.__context__ or error) from None


def play(env: TurnEnv, agent: Agent, seed: int) -> Play:
    observation, info = env.reset(seed=seed)
    actions: list[Any] = []
    rewards: list[float] = []
    invalid = 0
    while "end" not in info:
        try:
            actions.append(agent(env, observation))
        except Unanswerable as refusal:
            reward, info = env.episode.cut_short(refusal.end, refusal.why)
            rewards[-1:] = [last + reward for last in rewards[-1:]]
        else:
            observation, reward, _, _, info = env.step(actions[-1])
            invalid += bool(info["invalid"])
            rewards.append(reward)
    return Play(actions, rewards, invalid, info)
