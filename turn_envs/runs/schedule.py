"""Working through many episodes at once, and what to do when the infrastructure fails under one."""

import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple, TypeVar

from turn_envs.core.errors import InfrastructureError
from turn_envs.llm.server import Unusable

Key = TypeVar("Key")
Result = TypeVar("Result")

PAUSES = (1.0, 4.0)  # seconds before the second and the third attempt at an episode
_DEAD_AFTER = 4  # new episodes that failed one after another, with none finished in between


class Stopped(BaseException):
    """Unwinds an episode whose run is over."""


class _Job(NamedTuple, Generic[Key]):
    key: Key
    outages: int = 0
    not_before: float = 0.0


class Schedule(Generic[Key, Result]):
    """An episode that meets an outage goes to the back of the line, so that a passing fault has time to pass."""

    def __init__(self, keys: Sequence[Key], work: Callable[[Key, int], Result]) -> None:
        self.work = work  # called with a key and the number of attempts that it has lost
        self.lost: list[InfrastructureError] = []  # for each episode that used up its attempts
        self.stop = threading.Event()
        self._jobs = deque(map(_Job, keys))
        self._lock = threading.Lock()
        self._streak, self._last_failure = 0, 0.0

    def run(self, concurrency: int, deliver: Callable[[Result], object]) -> None:
        """Results are delivered in the calling thread. The first error that is no passing fault is raised there."""
        try:
            if concurrency == 1:
                self._work_through(deliver)
            else:
                self._in_threads(min(concurrency, len(self._jobs)), deliver)
        finally:
            self.stop.set()

    def _in_threads(self, count: int, deliver: Callable[[Result], object]) -> None:
        outcomes: queue.SimpleQueue[Result | BaseException | None] = queue.SimpleQueue()

        def worker() -> None:
            try:
                self._work_through(outcomes.put)
                outcomes.put(None)
            except BaseException as error:
                outcomes.put(error)

        for _ in range(count):  # daemons, unlike an executor's threads, don't hold up Ctrl-C for a slow server
            threading.Thread(target=worker, daemon=True).start()
        while count:
            outcome = outcomes.get()
            if isinstance(outcome, BaseException):
                raise outcome
            if outcome is None:
                count -= 1
            else:
                deliver(outcome)

    def _work_through(self, deliver: Callable[[Result], object]) -> None:
        while (job := self._next()) and not self.stop.wait(max(job.not_before - time.monotonic(), 0)):
            started = time.monotonic()
            try:
                result = self.work(job.key, job.outages)
            except Unusable:
                raise
            except InfrastructureError as error:
                self._put_back(job, started, error)
            else:
                self._streak = 0
                deliver(result)

    def _next(self) -> _Job[Key] | None:
        with self._lock:
            return self._jobs.popleft() if self._jobs else None

    def _put_back(self, job: _Job[Key], started: float, error: InfrastructureError) -> None:
        with self._lock:
            if not job.outages and started >= self._last_failure:  # episodes that failed together count once
                self._streak, self._last_failure = self._streak + 1, time.monotonic()
            if self._streak >= _DEAD_AFTER:
                raise error
            if job.outages < len(PAUSES):
                self._jobs.append(_Job(job.key, job.outages + 1, time.monotonic() + PAUSES[job.outages]))
            else:
                self.lost.append(error)
