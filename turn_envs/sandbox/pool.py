"""Wiped containers, kept warm for as long as any sandbox of their kind is open."""

import contextlib
import threading
from collections import Counter, defaultdict

from turn_envs.core.errors import InfrastructureError
from turn_envs.sandbox.container import Broken, Container, Settings

_MAX_IDLE = 16


class Pool:
    def __init__(self) -> None:
        self._lock = threading.RLock()  # the garbage collector may close a sandbox at any point
        self._idle: dict[Settings, list[Container]] = defaultdict(list)
        self._members: Counter[Settings] = Counter()

    def join(self, settings: Settings) -> None:
        with self._lock:
            self._members[settings] += 1

    def take(self, settings: Settings) -> Container:
        while True:
            with self._lock:
                if not self._idle[settings]:
                    break
                container = self._idle[settings].pop()
            with contextlib.suppress(Broken, InfrastructureError):  # one that went while idle is nobody's loss
                if container.is_open and container.ask({"do": "nothing"}):
                    return container
        return Container(settings)

    def give_back(self, container: Container) -> None:
        idle = self._idle[container.settings]
        with contextlib.suppress(Broken, InfrastructureError):
            is_wanted = container.is_open and container.can_be_wiped and len(idle) < _MAX_IDLE
            if is_wanted and container.ask({"do": "wipe"})[0].get("is_clean"):
                idle.append(container)
                return
        container.remove()

    def leave(self, settings: Settings, held: list[Container]) -> None:
        while held:
            self.give_back(held.pop())
        with self._lock:
            self._members[settings] -= 1
            unwanted = [] if self._members[settings] else self._idle.pop(settings, [])
        for container in unwanted:
            container.disconnect()  # so that they all end at once
        for container in unwanted:
            container.remove()


POOL = Pool()
