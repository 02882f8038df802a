"""Playing many episodes with one agent."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import count, repeat
from typing import Any, cast, get_args

import gymnasium as gym
import numpy as np

from turn_envs.envs.registry import registered
from turn_envs.envs.single import TurnEnv
from turn_envs.llm.agent import ModelAgent, ToolCalls
from turn_envs.llm.client import ContextOverflow, ModelSpec
from turn_envs.runs.summary import Played, Summary, summarize

Agent = Callable[[TurnEnv, str], Any]  # from the env and the latest observation to an action


@dataclass(frozen=True)
class Run:
    episodes: list[Played]
    summary: Summary


def make(id: str, /, **options: Any) -> TurnEnv:
    if ":" not in id and id not in registered():
        raise ValueError(f"There is no task {id!r}. The tasks are: {', '.join(registered())}.")
    try:
        return cast(TurnEnv, gym.make(id, **options).unwrapped)
    except TypeError as error:  # Gymnasium adds all of the arguments to the message
        raise (error.__cause__ or error.__context__ or error) from None


def run(
    id: str,
    agent: str | Mapping[str, Any] | Agent = "expert",
    *,
    episodes: int | None = None,
    seed: int = 0,
    tool_calls: ToolCalls = "native",
    on_episode: Callable[[Played, int], object] | None = None,
    **options: Any,
) -> Run:
    """Play the seeds from `seed` on, and sum them up.

    Args:
        id: A registered task.
        agent: "expert", "random", a model spec, or a function from the env and an observation to an action.
        episodes: By default 20, or all of an outside set.
        seed: The first seed.
        tool_calls: Whether a model gets its tools through the server ("native") or in the first observation ("text").
        on_episode: Called with each finished episode and the number of episodes in the run.
        options: The task's options.
    """
    if episodes is not None and episodes < 1:
        raise ValueError(f"The number of episodes must be at least 1, not {episodes}.")
    agents = _agents(agent, tool_calls, seed)
    with make(id, **options) as env:
        total = episodes or env.num_tasks or 20
        played = []
        for each_seed, each_agent in zip(range(seed, seed + total), agents, strict=False):
            played.append(play(env, each_agent, each_seed))
            if on_episode:
                on_episode(played[-1], total)
    return Run(played, summarize(played))


def play(env: TurnEnv, agent: Agent, seed: int) -> Played:
    observation, info = env.reset(seed=seed)
    actions, rewards, invalid = [], [], 0
    while "end" not in info:
        try:
            actions.append(agent(env, observation))
        except ContextOverflow:
            reward, info = env.episode.cut_short("context_overflow", "The conversation outgrew the model's context.")
        else:
            observation, reward, _, _, info = env.step(actions[-1])
            invalid += bool(info["invalid"])
        rewards.append(reward)
    return Played(seed, env.messages, actions, sum(rewards), invalid, info)


def expert(env: TurnEnv, observation: str) -> str:
    return env.expert_action()


def random_agent(seed: int) -> Agent:
    rng = np.random.default_rng(seed)
    return lambda env, observation: env.random_action(rng)


def _agents(agent: str | Mapping[str, Any] | Agent, tool_calls: ToolCalls, first_seed: int) -> Iterator[Agent]:
    """A fresh agent for each episode."""
    if tool_calls not in get_args(ToolCalls):
        raise ValueError(f"tool_calls can't be {tool_calls!r}. The choices are: 'native', 'text'.")
    if callable(agent):
        return repeat(agent)
    if isinstance(agent, Mapping):
        spec = ModelSpec.read(dict(agent))
        return (ModelAgent(spec, tool_calls) for _ in count())
    if agent == "expert":
        return repeat(expert)
    if agent == "random":
        return map(random_agent, count(first_seed))
    raise ValueError(f"There is no agent {agent!r}. The choices are: 'expert', 'random', a model spec or a function.")
