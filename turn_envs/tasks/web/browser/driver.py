"""The process's one Chromium. Playwright's sync API fails in event loops and across threads, so it has its own."""

import atexit
import os
import queue
import shutil
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from playwright.sync_api import Browser, Error, Playwright, sync_playwright

from turn_envs.core.errors import InfrastructureError

T = TypeVar("T")
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",  # whatever got past the proxy could find no host
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
]


class Driver:
    def __init__(self) -> None:
        self._jobs: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = queue.SimpleQueue()
        self._playwright: Playwright | None = None
        self._browser: Browser | None = None
        self.pid = os.getpid()
        threading.Thread(target=self._work, daemon=True, name="turn-envs-chromium").start()
        atexit.register(self._stop)

    def submit(self, job: Callable[[], T]) -> "Future[T]":
        future: Future[T] = Future()
        self._jobs.put((job, future))
        return future

    def browser(self) -> Browser:
        """Only for a job. One that has died is started again."""
        if not (self._browser and self._browser.is_connected()):
            self._playwright = self._playwright or sync_playwright().start()
            names = "chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"  # the fastest first
            path = os.environ.get("TURN_ENVS_CHROMIUM") or next(filter(None, map(shutil.which, names)), None)
            try:
                self._browser = self._playwright.chromium.launch(executable_path=path, args=FLAGS)
            except Error as error:
                advice = "Install it on the PATH, name it in TURN_ENVS_CHROMIUM, or run `playwright install chromium`."
                raise InfrastructureError(
                    f"Chromium did not start: {error.message.splitlines()[0]}. {advice}"
                ) from None
        return self._browser

    def _work(self) -> None:
        while True:
            job, future = self._jobs.get()
            try:
                future.set_result(job())
            except BaseException as error:
                future.set_exception(error)
            del job, future  # or the last episode would be kept alive

    def _stop(self) -> None:
        if self.pid == os.getpid() and self._playwright:
            self.submit(self._playwright.stop).exception(timeout=20)


_drivers: dict[int, Driver] = {}
_lock = threading.Lock()


def driver() -> Driver:
    """A forked process has none of its parent's threads, and needs its own."""
    with _lock:
        if os.getpid() not in _drivers:
            _drivers[os.getpid()] = Driver()
        return _drivers[os.getpid()]
