"""What every adapter shares: naming an episode in a data set, and playing it."""

import copy
import json
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any, TypeVar

from turn_envs.core.errors import InfrastructureError
from turn_envs.envs.base import Step, TurnEnv
from turn_envs.envs.options import as_json
from turn_envs.llm.server import Unusable
from turn_envs.runs import schedule
from turn_envs.runs.playing import make

T = TypeVar("T")
Message = dict[str, Any]


def names(id: str, seeds: Iterable[int], options: Mapping[str, Any]) -> list[str]:
    """For each seed, the text that stands for its episode in a data set. A wrong option raises here."""
    options = {name: as_json(value) for name, value in options.items()}
    _template(id, json.dumps(options))
    if min(seeds := [int(seed) for seed in seeds], default=0) < 0:
        raise ValueError(f"A seed is 0 or more, not {min(seeds)}.")
    return [json.dumps({"id": id, "seed": seed, "options": options}) for seed in seeds]


@lru_cache(maxsize=64)
def _template(id: str, options: str) -> TurnEnv[Any]:
    return make(id, **json.loads(options))


class Rollout:
    """One episode. It frees what it holds when it ends or is dropped, and tries a step again after an outage."""

    def __init__(self, id: str, seed: int | None, options: Mapping[str, Any]) -> None:
        self.env = copy.deepcopy(_template(id, json.dumps(options)))
        self.observation, self.info = _persist(partial(self.env.reset, seed=seed))
        self.rewards: list[float] = []
        self.invalid_actions = 0
        self._messages_before = 0

    @classmethod
    def named(cls, prompt: str | Sequence[Message]) -> "Rollout":
        if not isinstance(prompt, str) and len(prompt) > 1:
            raise ValueError("A row's prompt only names its episode, so a message that is added to it would be lost.")
        try:
            name = json.loads(prompt if isinstance(prompt, str) else prompt[-1]["content"])
            id, seed, options = name["id"], name["seed"], name["options"]
        except (ValueError, LookupError, TypeError):
            raise ValueError(f"The prompt {prompt!r:.80} names no episode. Use this adapter's own rows.") from None
        return cls(id, seed, options)

    @property
    def is_over(self) -> bool:
        return "end" in self.info

    @property
    def reward(self) -> float:
        return float(sum(self.rewards))

    def step(self, action: object) -> Step:
        self._messages_before = len(self.env.messages)
        step = _persist(partial(self.env.step, action))
        if not self.is_over:
            self.observation, self.info = step[0], step[4]
            self._note(step[1])
            self.invalid_actions += bool(self.info["invalid"])
        return step

    def news(self) -> list[Message]:
        """The last action as a message, and what answered it."""
        return self.env.messages[self._messages_before :]

    def cut_short(self, end: str = "max_tokens", why: str = "The episode outgrew the trainer's limit.") -> float:
        """Gives the last reward. It is no success."""
        reward, self.info = self.env.episode.cut_short(end, why)
        self._note((self.rewards.pop() if self.rewards else 0.0) + reward)
        return float(reward)

    def _note(self, reward: float) -> None:
        self.rewards.append(reward)
        if self.is_over:
            self.env.close()


def _persist(attempt: Callable[[], T]) -> T:
    for pause in schedule.PAUSES:
        try:
            return attempt()
        except Unusable:
            raise
        except InfrastructureError:
            time.sleep(pause)
    return attempt()
