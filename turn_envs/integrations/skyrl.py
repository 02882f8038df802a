"""SkyRL: an environment for skyrl-gym. Importing this registers it."""

from collections.abc import Iterable, Mapping
from typing import Any

import skyrl_gym
from skyrl_gym.envs.base_text_env import BaseTextEnv

from turn_envs.integrations.rollout import Message, Rollout, names

NAME = "turn_envs"


def rows(id: str, seeds: Iterable[int], /, **options: Any) -> list[dict[str, Any]]:
    """For the Parquet file. A group shares its row, and so its task."""
    prompts = [[{"role": "user", "content": name}] for name in names(id, seeds, options)]
    return [{"prompt": prompt, "env_class": NAME, "data_source": id} for prompt in prompts]


class TurnTextEnv(BaseTextEnv):
    """SkyRL passes no tools to the template, so the model gets the observations, the first of which lists them."""

    def __init__(self, env_config: object = None, extras: Mapping[str, Any] | None = None) -> None:
        super().__init__()
        self.max_turns = (extras or {}).get("max_turns")
        self.rollout: Rollout | None = None

    def init(self, prompt: list[Message]) -> tuple[list[Message], dict[str, Any]]:
        self.rollout = Rollout.named(prompt)
        return [{"role": "user", "content": self.rollout.observation}], self.rollout.info

    def step(self, action: str) -> dict[str, Any]:
        if not (rollout := self.rollout):
            raise RuntimeError("There is no episode yet: call init() first.")
        observation, reward, *_ = rollout.step(action)
        if not rollout.is_over and rollout.info["turn"] == self.max_turns:
            reward += rollout.cut_short("max_turns", f"The trainer allows {self.max_turns} turns.")
        observations = [] if rollout.is_over else [{"role": "user", "content": observation}]
        return {"observations": observations, "reward": reward, "done": rollout.is_over, "metadata": rollout.info}

    def get_metrics(self) -> dict[str, Any]:
        if not (rollout := self.rollout):
            return {}
        is_success = rollout.info.get("is_success", False)
        return {"is_success": is_success, "turns": rollout.info["turn"], "invalid_actions": rollout.invalid_actions}

    def close(self) -> None:
        if self.rollout:
            self.rollout.env.close()


skyrl_gym.register(NAME, f"{__name__}:TurnTextEnv")
