"""Making an env, and playing one episode in it."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple, cast

import gymnasium as gym

from turn_envs.core.posts import name_of
from turn_envs.envs.agents import Agent
from turn_envs.envs.base import TurnEnv
from turn_envs.envs.games.table import Table
from turn_envs.envs.registry import registered
from turn_envs.llm.server import Unanswerable
from turn_envs.runs.played import View


class Play(NamedTuple):
    actions: list[Any]
    rewards: list[float]
    invalid_actions: int
    info: dict[str, Any]  # the last


def make(id: str, /, **options: Any) -> TurnEnv[Any]:
    if ":" not in id and id not in registered():
        raise ValueError(f"There is no task {id!r}. The tasks are: {', '.join(registered())}.")
    try:
        return cast(TurnEnv[Any], gym.make(id, **options).unwrapped)
    except TypeError as error:  # Gymnasium adds all of the arguments to the message
        raise (error.__cause__ or error.__context__ or error) from None


def play(env: TurnEnv[Any], agent: Agent, seed: int) -> Play:
    observation, info = env.reset(seed=seed)
    actions: list[Any] = []
    rewards: list[float] = []
    invalid = 0
    while "end" not in info:
        try:
            actions.append(agent(env, observation))
        except Unanswerable as refusal:
            reward, info = env.episode.cut_short(refusal.end, refusal.why)
            rewards[-1:] = [last + reward for last in rewards[-1:]] or [reward] * bool(reward)
        else:
            observation, reward, _, _, info = env.step(actions[-1])
            invalid += bool(info["invalid"])
            rewards.append(reward)
    return Play(actions, rewards, invalid, info)


def views_of(table: Table, names: Sequence[str]) -> list[View]:
    """Of a finished game, by seat."""
    match, views = table.match, []
    for seat, name in enumerate(names):
        info, tools = match.info(seat, is_last=True), match.game.tools_of(seat).schemas()
        actions = [storable(action) for mover, action in table.actions if mover == seat]
        result = info["role"], info["team"], match.reward(seat), info
        views.append(View(name_of(seat), name, *result, actions, match.messages(seat), tools))
    return views


def storable(action: Any) -> Any:
    """The action as JSON. One that has no such form was invalid, and stays so as null."""

    def as_fields(value: Any) -> Any:
        return value.model_dump(warnings=False) if hasattr(value, "model_dump") else dict(value)

    try:
        text = json.dumps(action, ensure_ascii=False, allow_nan=False, default=as_fields)
    except (TypeError, ValueError, RecursionError):
        return None
    return json.loads(text.encode(errors="replace"))
