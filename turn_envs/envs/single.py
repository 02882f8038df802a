"""The Gymnasium face of a single-agent task."""

import weakref
from collections.abc import Callable
from typing import Any

import numpy as np

from turn_envs.core.streams import Stream
from turn_envs.core.task import Task
from turn_envs.envs.base import TurnEnv
from turn_envs.envs.episode import Episode
from turn_envs.envs.equipped import all_tools
from turn_envs.envs.random_actions import random_action
from turn_envs.envs.source import Source
from turn_envs.sandbox.tools import new_sandbox
from turn_envs.users.seats import Seat


class TaskEnv(TurnEnv[Episode]):
    task_type: type[Task]

    def __init__(self, task: type[Task], **options: Any) -> None:
        super().__init__(Source(task, options))
        self.seat = Seat(self.options.user, self.options.persona)
        all_tools(self.task_type, self.options)
        if self.options.sandbox:
            new_sandbox().close()  # a missing Docker shows here, and the image is built
        self._release: Callable[[], object] | None = None

    def render(self) -> Any:
        return self.task.picture() if self.render_mode == "rgb_array" else super().render()

    def close(self) -> None:
        if self._release:
            self._release()

    @property
    def task(self) -> Task:
        """The hidden task."""
        return self.episode.task

    @property
    def tools(self) -> list[dict[str, Any]]:
        return all_tools(self.task_type, self.options).schemas()

    def expert_action(self) -> str:
        return str(self.task.expert(self.episode.tasks_transcript))

    def random_action(self, rng: np.random.Generator) -> str:
        stream = Stream.drawing_from(rng)
        return str(self.task.random(stream) or random_action(self.task, self.episode.transcript, stream))

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_release": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if self._episode:
            self._adopt(self._episode)

    def _begin(self, task: Task, task_id: str, seed: int) -> Episode:
        try:
            return Episode(task, task_id, self.options, self.seat)
        except BaseException:  # a model that plays a scenario may be down
            task.close()
            raise

    def _adopt(self, episode: Episode) -> None:
        self._episode = episode
        holds_resources = type(episode.task).close is not Task.close or episode.sandbox
        self._release = weakref.finalize(self, episode.close) if holds_resources else None
