"""Where an env's tasks come from: a generator, or an outside set."""

import hashlib
import pkgutil
import re
from collections.abc import Callable, Mapping, Sequence
from os.path import expanduser
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec

from turn_envs.core.streams import Stream
from turn_envs.core.world import World
from turn_envs.envs.options import read_options
from turn_envs.users.vocabulary import Vocabulary

W = TypeVar("W", bound=World)


def class_of(task: object) -> Any:
    return pkgutil.resolve_name(task) if isinstance(task, str) else task


def _in_content(value: object) -> object:
    """So that a task may hold a `Goal` among its attributes."""
    if isinstance(value, Vocabulary | re.Pattern):
        return getattr(value, "pattern", None)
    raise TypeError(f"A task's id can't be made from a {type(value).__name__}. Give the task a content() method.")


class Source(Generic[W]):
    """Making one checks the options. It never changes, so forks share it."""

    def __init__(self, kind: type[W], options: Mapping[str, Any], taken_by_the_env: Sequence[str] = ()) -> None:
        self.options = kind.prepare(read_options(kind, options, taken_by_the_env))
        self.kind = kind.variant(self.options)
        self.outside: Mapping[str, Callable[[], W]] | None = None
        if self.options.tasks is not None:
            self.outside = self.kind.load(Path(expanduser(self.options.tasks)), self.options)
            if not self.outside:
                raise ValueError(f"{self.options.tasks} holds no tasks.")
        self.task_ids = list(self.outside or ())

    @property
    def num_tasks(self) -> int | None:
        return None if self.outside is None else len(self.outside)

    def draw(self, seed: int, task_id: object = None) -> tuple[W, str]:
        """A new task, and its id."""
        if self.outside is None:
            if task_id is not None:
                raise ValueError("task_id picks a task of an outside set (tasks=). Pick a generated task by its seed.")
            stream = Stream(self.options.drawn_split, self.options.difficulty, seed)
            task = self.kind.generate(stream, self.options)
            content = msgspec.json.encode(task.content(), order="deterministic", enc_hook=_in_content)
            return task, hashlib.blake2b(content, digest_size=8).hexdigest()
        ids = self.task_ids
        name = ids[seed % len(ids)] if task_id is None else str(task_id)
        if name not in self.outside:
            raise ValueError(f"There is no task {name!r} among these {len(ids)}: {', '.join(ids[:5])} and so on.")
        return self.outside[name](), name
