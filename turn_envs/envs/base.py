"""The Gymnasium face, as far as it is the same for a task and for one seat of a game."""

import copy
from abc import ABC, abstractmethod
from functools import partial
from typing import Any, Generic, Protocol, Self, TypeVar

import gymnasium as gym
import numpy as np

from turn_envs.core.world import World
from turn_envs.envs.options import choices_of
from turn_envs.envs.render import render_messages
from turn_envs.envs.source import Source
from turn_envs.envs.space import copy_generator, new_space
from turn_envs.envs.threads import in_thread

Step = tuple[str, float, bool, bool, dict[str, Any]]


class AnyEpisode(Protocol):
    end: str

    @property
    def turn(self) -> int: ...
    def start(self) -> tuple[str, dict[str, Any]]: ...
    def step(self, sent: object) -> Step: ...
    def cut_short(self, end: str, why: str) -> tuple[float, dict[str, Any]]: ...
    def messages(self) -> list[dict[str, Any]]: ...
    def fork(self) -> Self: ...


E = TypeVar("E", bound=AnyEpisode)


class TurnEnv(gym.Env[str, Any], ABC, Generic[E]):
    def __init__(self, source: Source[Any]) -> None:
        self.source, self.options = source, source.options
        self.task_type: type[World] = source.kind
        modes = filter(self.options.can_render, choices_of(self.task_type, "render_mode"))
        self.metadata = {"render_modes": list(modes), "render_fps": 4}
        self.render_mode: str | None = self.options.render_mode
        self.observation_space, self.action_space = new_space(), new_space()
        self._episode: E | None = None
        self._messages_shown = 0

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[str, dict[str, Any]]:
        seed = int(seed) if isinstance(seed, np.integer) else seed
        super().reset(seed=seed)
        if seed is None:
            seed = int(self.np_random.integers(2**63))
        if unknown := [name for name in options or () if name != "task_id"]:
            raise ValueError(f"There is no reset option {unknown[0]!r}. The only one is task_id.")
        episode = self._begin(*self.source.draw(seed, (options or {}).get("task_id")), seed)
        self.close()
        self._adopt(episode)
        self._messages_shown = 0
        self._show()
        return episode.start()

    def step(self, action: Any) -> Step:
        step = (self._episode or self.episode).step(action)
        if self.render_mode:
            self._show()
        return step

    async def areset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[str, dict[str, Any]]:
        return await in_thread(partial(self.reset, seed=seed, options=options))

    async def astep(self, action: Any) -> Step:
        """`step`, in a thread. If the wait is cancelled the step still goes on, so drop the env."""
        return await in_thread(self.step, action)

    def render(self) -> Any:
        if self.render_mode == "ansi":
            return render_messages(self.messages)
        self._show()
        return None

    @property
    def episode(self) -> E:
        if self._episode is None:
            raise gym.error.ResetNeeded("There is no episode yet: call reset() first.")
        return self._episode

    @property
    def messages(self) -> list[dict[str, Any]]:
        """The episode so far as OpenAI chat messages. The list is the caller's to keep or alter."""
        return self.episode.messages()

    @property
    def num_tasks(self) -> int | None:
        """The size of an outside set, or None for generated tasks."""
        return self.source.num_tasks

    @property
    @abstractmethod
    def tools(self) -> list[dict[str, Any]]:
        """OpenAI tool schemas."""

    @abstractmethod
    def expert_action(self) -> str:
        """The next action of a policy that does the task well."""

    @abstractmethod
    def random_action(self, rng: np.random.Generator) -> str:
        """A well-formed action, drawn at random."""

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        fork = object.__new__(type(self))
        vars(fork).update(vars(self))
        fork.observation_space = copy.deepcopy(self.observation_space, memo)
        fork.action_space = copy.deepcopy(self.action_space, memo)
        fork._np_random = copy_generator(self._np_random)
        if self._episode:
            fork._adopt(self._episode.fork())
        return fork

    @abstractmethod
    def _begin(self, task: Any, task_id: str, seed: int) -> E: ...

    def _adopt(self, episode: E) -> None:
        self._episode = episode

    def _show(self) -> None:
        if self.render_mode == "human" and (new := self.messages[self._messages_shown :]):
            print(render_messages(new), end="\n\n")
            self._messages_shown += len(new)
