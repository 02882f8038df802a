"""A container to run things in."""

import contextlib
import os
import threading
import weakref
from typing import Any, NamedTuple, Self

from turn_envs.core.errors import InfrastructureError
from turn_envs.sandbox.container import Broken, Container, Settings
from turn_envs.sandbox.engine import ready_image
from turn_envs.sandbox.files import File, Tree, packed, unpacked
from turn_envs.sandbox.pool import POOL

_GRACE = 20  # seconds beyond a call's own limit, after which the supervisor counts as hung
_MAX_FILE_SIZE = 32 * 2**20
_CRASHED = "The sandbox crashed and was started afresh. All changes to its files and variables are gone."
_CROWDED = "There were too many processes, so all of them were ended."
_ENDED = {
    "bash": "The shell ended. The next call gets a new one, with the folder and variables from before this call.",
    "python": "The interpreter ended. The next call gets a new one, without its variables.",
}


class Result(NamedTuple):
    output: str  # standard output and standard error, as they came
    exit_status: int
    timed_out: bool = False
    is_cut: bool = False
    note: str = ""  # what else happened, in sentences

    def __str__(self) -> str:
        """As an agent sees it."""
        remarks = " ".join(filter(None, [f"Exit status {self.exit_status}." * bool(self.exit_status), self.note]))
        return "\n".join(filter(None, [self.output.rstrip("\n"), remarks and f"[{remarks}]"])) or "[No output.]"


class _Saved(NamedTuple):
    files: bytes
    shell: str


class Sandbox:
    """A persistent bash, a persistent Python and files, with no network and nothing of the host.

    It takes a container from a warm pool on first use. Nothing that runs in it raises; a fault of Docker's raises
    `InfrastructureError`.

    Args:
        image: Any image with bash and Python. By default ours, which is built on first use.
        timeout: Seconds for a call.
        max_output: Bytes of a call's output that are kept: its start and its end.
        disk_mb: The size of /work. /tmp has half as much again, and both count as memory.
    """

    _saved: _Saved | None  # what its next container starts with
    _first: _Saved | None
    _lock: threading.RLock
    _outage: str

    def __init__(
        self,
        image: str | None = None,
        *,
        timeout: float = 10,
        max_output: int = 8_000,
        memory_mb: int = 512,
        disk_mb: int = 128,
        cpus: float = 1,
        max_processes: int = 128,
    ) -> None:
        floors = {
            "timeout": (timeout, 0.01),
            "max_output": (max_output, 2),
            "disk_mb": (disk_mb, 2),
            "cpus": (cpus, 0.05),
        }
        floors |= {"max_processes": (max_processes, 16), "memory_mb": (memory_mb, disk_mb * 3 // 2 + 64)}
        for name, (value, floor) in floors.items():
            if not value >= floor:
                raise ValueError(f"The sandbox's {name} can't be {value}. It must be at least {floor}.")
        settings = Settings(ready_image(image), int(memory_mb), int(disk_mb), cpus, int(max_processes))
        self.__setstate__((settings, timeout, int(max_output), None, None))

    def bash(self, command: str, timeout: float | None = None) -> Result:
        """The folder, variables, functions and background jobs last between calls. Standard input is empty."""
        if "\0" in command:
            return Result("", 2, note="A command can't hold a null character.")
        return self._run("bash", command, timeout or self.timeout)

    def python(self, code: str, timeout: float | None = None) -> Result:
        """Variables last between calls, and the value of a last expression is printed."""
        return self._run("python", code, timeout or self.timeout)

    def read(self, path: str | os.PathLike[str]) -> bytes:
        """A path is relative to /work. Raises `OSError` as `open` would."""
        data = self._file({"do": "read", "limit": _MAX_FILE_SIZE}, path, b"")
        if len(data) > _MAX_FILE_SIZE:
            raise OSError(f"{path} is over {_MAX_FILE_SIZE >> 20} MB, which is the most that can be read.")
        return data

    def write(self, path: str | os.PathLike[str], content: bytes | str) -> None:
        """Folders are made as needed."""
        self._file({"do": "write"}, path, content.encode() if isinstance(content, str) else content)

    def fork(self) -> Self:
        """Another sandbox with the same files, and the shell's folder, variables and functions."""
        fork = object.__new__(type(self))
        fork.__setstate__(self.__getstate__())
        return fork

    def files(self) -> dict[str, File]:
        """All that is under /work, read by the supervisor and not by anything that code inside could replace."""
        saved = self._save(["/work"], self.settings.disk_mb)
        return unpacked(saved.files) if saved else {}

    def reset(self, files: Tree | None = None) -> None:
        """Make it as new, with these files under /work. It also comes back to them after a crash."""
        with self._lock:
            self._saved = self._first = _Saved(packed(files), "") if files else None
            self._outage = ""
            while self._held:
                POOL.give_back(self._held.pop())

    def close(self) -> None:
        self._leave()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __getstate__(self) -> tuple[Any, ...]:
        saved = self._save(["/work", "/tmp"], self.settings.disk_mb * 3 // 2)
        return self.settings, self.timeout, self.max_output, saved, self._first

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.settings: Settings = state[0]
        self.timeout: float = state[1]
        self.max_output: int = state[2]
        self._saved, self._first = state[3:]
        self._held: list[Container] = []
        self._lock, self._outage = threading.RLock(), ""
        POOL.join(self.settings)
        self._leave = weakref.finalize(self, POOL.leave, self.settings, self._held)

    def _save(self, folders: list[str], megabytes: int) -> _Saved | None:
        if self._held or self._outage:
            with contextlib.suppress(Broken):
                message, files = self._ask({"do": "save", "folders": folders, "limit": megabytes << 20})
                if "error" not in message:
                    return _Saved(files, message["state"])
                self._crash()
        return self._saved

    def _crash(self) -> None:
        while self._held:
            self._held.pop().remove()
        self._saved = self._first

    def _run(self, kind: str, code: str, timeout: float) -> Result:
        limits = {"timeout": timeout, "max_output": self.max_output, "max_processes": self.settings.max_processes}
        try:
            message, output = self._ask({"do": kind, "code": code, **limits}, patience=timeout + _GRACE)
            if "error" in message:  # the supervisor can start nothing, so its limits have been tampered with
                self._crash()
                raise Broken
        except Broken:
            return Result("", 137, note=_CRASHED)
        notes = [
            f"It was stopped after {timeout:g} seconds." * message["timed_out"],
            "It was killed, perhaps for using too much memory." * (message["status"] == 137),
            _CROWDED * message["crowded"],
            _ENDED[kind] * message["ended"],
        ]
        text, note = output.decode(errors="replace"), " ".join(filter(None, notes))
        return Result(text, message["status"] or 0, message["timed_out"], bool(message["omitted"]), note)

    def _file(self, request: dict[str, Any], path: str | os.PathLike[str], body: bytes) -> bytes:
        if "\0" in (name := os.fspath(path)):
            raise ValueError("A path can't hold a null character.")
        try:
            message, data = self._ask(request | {"path": name}, body)
        except Broken:
            raise OSError(_CRASHED) from None
        if "error" in message:
            raise OSError(message["errno"], message["error"], name)
        return data

    def _ask(self, request: dict[str, Any], body: bytes = b"", patience: float = 60) -> tuple[dict[str, Any], bytes]:
        """Once its state has been lost to an outage, it must not go on as if it were new."""
        with self._lock:
            if not self._leave.alive:
                raise ValueError("The sandbox is closed.")
            if self._held and not self._held[0].is_open:
                self._outage = (
                    self._outage or "The sandbox's container was lost to an interruption, or is another process's."
                )
            if self._outage:
                raise InfrastructureError(self._outage)
            if not self._held:
                self._held.append(POOL.take(self.settings))
            try:
                if saved := self._saved:
                    self._saved = None
                    self._held[0].ask({"do": "restore", "state": saved.shell}, saved.files)
                return self._held[0].ask(request, body, patience)
            except Broken:
                self._crash()
                raise
            except InfrastructureError as error:
                self._outage = str(error)
                raise
