"""The Gymnasium face of a single-agent task."""

import copy
import hashlib
import pkgutil
import weakref
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import gymnasium as gym
import msgspec
import numpy as np

from turn_envs.core.streams import Stream
from turn_envs.core.task import Task
from turn_envs.envs.episode import Episode, Step
from turn_envs.envs.options import choices_of, read_options
from turn_envs.envs.random_actions import random_action
from turn_envs.envs.render import render_messages
from turn_envs.envs.space import AnyText, copy_generator
from turn_envs.users.seats import Seat

_SPACE = AnyText()


class TurnEnv(gym.Env[str, Any]):
    metadata = {"render_modes": ["ansi", "human", "rgb_array"], "render_fps": 4}  # noqa: RUF012

    def __init__(self, task: type[Task] | str, **options: Any) -> None:
        self.task_type: type[Task] = pkgutil.resolve_name(task) if isinstance(task, str) else task
        if not (isinstance(self.task_type, type) and issubclass(self.task_type, Task)):
            raise TypeError(f"{task!r} is not a subclass of turn_envs.Task.")
        self.options = read_options(self.task_type, options)
        self.task_type = self.task_type.variant(self.options)
        self.metadata = self.metadata | {"render_modes": choices_of(self.task_type, "render_mode")}
        self.seat = Seat(self.options.user, self.options.persona)
        self.render_mode: str | None = self.options.render_mode
        self.observation_space, self.action_space = copy.deepcopy(_SPACE), copy.deepcopy(_SPACE)
        self._outside: Mapping[str, Callable[[], Task]] | None = None
        if self.options.tasks is not None:
            self._outside = self.task_type.load(Path(self.options.tasks).expanduser(), self.options)
        self.task_ids = list(self._outside or ())
        self._episode: Episode | None = None
        self._release: Callable[[], object] | None = None
        self._messages_shown = 0

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[str, dict[str, Any]]:
        seed = int(seed) if isinstance(seed, np.integer) else seed
        super().reset(seed=seed)
        if seed is None:
            seed = int(self.np_random.integers(2**63))
        task, task_id = self._make_task(seed, options or {})
        try:
            episode = Episode(task, task_id, self.options, self.seat)
        except BaseException:  # a model that plays a scenario may be down
            task.close()
            raise
        self.close()
        self._adopt(episode)
        self._messages_shown = 0
        self._show()
        return self.episode.start()

    def step(self, action: Any) -> Step:
        step = (self._episode or self.episode).step(action)
        if self.render_mode:
            self._show()
        return step

    def render(self) -> Any:
        if self.render_mode == "ansi":
            return render_messages(self.messages)
        if self.render_mode == "rgb_array":
            return self.task.picture()
        self._show()
        return None

    def close(self) -> None:
        if self._release:
            self._release()

    @property
    def episode(self) -> Episode:
        if self._episode is None:
            raise gym.error.ResetNeeded("There is no episode yet: call reset() first.")
        return self._episode

    @property
    def task(self) -> Task:
        """The hidden task."""
        return self.episode.task

    @property
    def messages(self) -> list[dict[str, Any]]:
        """The episode so far as OpenAI chat messages. The list is the caller's to keep or alter."""
        return self.episode.messages()

    @property
    def tools(self) -> list[dict[str, Any]]:
        """OpenAI tool schemas."""
        schemas = [tool.schema for tool in self.task_type.tools.values()]
        return list(msgspec.json.decode(msgspec.json.encode(schemas)))

    @property
    def num_tasks(self) -> int | None:
        """The size of an outside set, or None for generated tasks."""
        return None if self._outside is None else len(self._outside)

    def expert_action(self) -> str:
        """The next action of a policy that solves the task."""
        return str(self.task.expert(self.episode.transcript))

    def random_action(self, rng: np.random.Generator) -> str:
        """A well-formed action, drawn at random."""
        return str(self.task.random(rng) or random_action(self.task, self.episode.transcript, rng))

    def __deepcopy__(self, memo: dict[int, Any]) -> "TurnEnv":
        fork = object.__new__(type(self))
        vars(fork).update(vars(self))
        fork.observation_space = copy.deepcopy(self.observation_space, memo)
        fork.action_space = copy.deepcopy(self.action_space, memo)
        fork._np_random = copy_generator(self._np_random)
        if self._episode:
            fork._adopt(self._episode.fork())
        return fork

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_release": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if self._episode:
            self._adopt(self._episode)

    def _make_task(self, seed: int, options: dict[str, Any]) -> tuple[Task, str]:
        if unknown := [name for name in options if name != "task_id"]:
            raise ValueError(f"There is no reset option {unknown[0]!r}. The only one is task_id.")
        if self._outside is None:
            if options:
                raise ValueError("task_id picks a task of an outside set (tasks=). Pick a generated task by its seed.")
            stream = Stream(self.options.split or "train", self.options.difficulty, seed)
            task = self.task_type.generate(stream, self.options)
            content = msgspec.json.encode(task.content(), order="deterministic")
            return task, hashlib.blake2b(content, digest_size=8).hexdigest()
        ids = self.task_ids
        task_id = str(options.get("task_id", ids[seed % len(ids)]))
        if task_id not in self._outside:
            raise ValueError(f"There is no task {task_id!r} among these {len(ids)}: {', '.join(ids[:5])} and so on.")
        return self._outside[task_id](), task_id

    def _adopt(self, episode: Episode) -> None:
        self._episode = episode
        holds_resources = type(episode.task).close is not Task.close
        self._release = weakref.finalize(self, episode.task.close) if holds_resources else None

    def _show(self) -> None:
        if self.render_mode == "human" and (new := self.messages[self._messages_shown :]):
            print(render_messages(new), end="\n\n")
            self._messages_shown += len(new)
