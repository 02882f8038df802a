"""Playing a run's episodes on a Ray cluster. The driver keeps the schedule and the file, as on one machine."""

import contextlib
import pickle
import threading
import uuid
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import cloudpickle

from turn_envs.core.errors import InfrastructureError
from turn_envs.runs.batch import MAX_CONCURRENCY
from turn_envs.runs.played import Key, Played
from turn_envs.runs.schedule import Stopped

Work = Callable[[Key, int], Played]  # from a key, and the attempts that it has lost
_AHEAD = 4  # episodes in hand for each core, so that none waits for the driver
_LOOK_UP_EVERY = 0.5  # seconds
_loaded: dict[str, Work] = {}  # in a worker: the latest run's


class Cluster(NamedTuple):
    work: Work
    threads: int


class _Callers:
    """The threads that are inside Ray. Shutting it down under one crashes the process."""

    def __init__(self) -> None:
        self.must_leave = False
        self._count, self._changed = 0, threading.Condition()

    def __enter__(self) -> None:
        with self._changed:
            if self.must_leave:
                raise Stopped
            self._count += 1

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._count -= 1
            self._changed.notify()

    def send_away(self) -> None:
        with self._changed:
            self.must_leave = True
            self._changed.wait_for(lambda: not self._count)


@contextlib.contextmanager
def connected(address: str, work: Work, concurrency: int | None, *, waits: bool) -> Iterator[Cluster]:
    """Each episode is a Ray task, which Ray plays again if its worker dies. Only the driver stores one."""
    try:
        import ray
    except ImportError:
        raise ImportError('A run on a cluster needs Ray: pip install "turn-envs[ray]".') from None
    is_ours = not ray.is_initialized()
    if is_ours:
        try:
            ray.init(address, logging_level="warning")
        except ConnectionError as error:
            raise InfrastructureError(f"No Ray cluster answers at {address}: {error}") from None
    callers = _Callers()
    try:
        cores = max(int(ray.cluster_resources().get("CPU", 1)), 1)
        threads = concurrency or min(cores * _AHEAD, MAX_CONCURRENCY)
        share = max(int(min(cores / threads, 1) * 1000), 1) / 1000 if waits else 1  # one that waits needs no whole core
        task = ray.remote(num_cpus=share, max_retries=3)(_work)
        name, stored = uuid.uuid4().hex, [ray.put(cloudpickle.dumps(work))]  # in a list, it is fetched only if needed

        def wait_for(episode: Any) -> Any:
            while not callers.must_leave:
                with contextlib.suppress(ray.exceptions.GetTimeoutError):
                    return ray.get(episode, timeout=_LOOK_UP_EVERY)
            ray.cancel(episode, force=True)
            raise Stopped

        def remotely(key: Key, outages: int) -> Played:
            try:
                with callers:
                    played: Played = wait_for(task.remote(name, stored, key, outages))
            except ray.exceptions.RayTaskError as error:
                raise error.cause from error
            except ray.exceptions.RayError as error:
                raise InfrastructureError(f"The cluster lost an episode: {error}") from None
            return played

        yield Cluster(remotely, threads)
    finally:
        callers.send_away()
        if is_ours:
            ray.shutdown()


def _work(name: str, stored: list[Any], key: Key, outages: int) -> Played:
    import ray

    if name not in _loaded:
        _loaded.clear()
        _loaded[name] = pickle.loads(ray.get(stored[0]))
    return _loaded[name](key, outages)
