"""One container, and the connection to its supervisor. The container ends when that connection does."""

import contextlib
import json
import os
import socket
import struct
import time
import weakref
from typing import Any, NamedTuple

from docker.errors import APIError, NotFound
from docker.types import LogConfig, Ulimit

from turn_envs.core.errors import InfrastructureError
from turn_envs.sandbox.engine import INSIDE, LABEL, client

_USER = 1000
_START = 'exec "$(command -v python3 || command -v python || echo python)" -I -c "$0"'
_STDOUT = 1
_live: "weakref.WeakSet[Container]" = weakref.WeakSet()


class Settings(NamedTuple):
    image: str
    memory_mb: int
    disk_mb: int
    cpus: float
    max_processes: int


class Broken(Exception):
    """The supervisor has died or hangs, through something that ran inside."""


class Container:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.pid = settings, os.getpid()
        self._received, self._errors = bytearray(), b""
        with client() as api:
            self.id: str = api.create_container(settings.image, **_configuration(api, settings))["Id"]
            try:
                details = api.inspect_container(self.id)
                self.can_be_wiped = not details["Mounts"]  # an image may declare a volume of its own
                raw: Any = api.attach_socket(self.id, {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1})
                self._socket: socket.socket = _detached(raw)
                _live.add(self)
                api.start(self.id)
            except BaseException:
                with contextlib.suppress(APIError):
                    api.remove_container(self.id, v=True, force=True)
                raise
        try:
            self._exchange({"do": "nothing"}, b"", 120)
        except OSError:
            self.remove()
            cause = self._errors.decode(errors="replace").strip() or "it gave no answer"
            raise InfrastructureError(
                f"The image {settings.image} needs bash and Python 3.8 or later: {cause}"
            ) from None

    def ask(self, request: dict[str, Any], body: bytes = b"", patience: float = 60) -> tuple[dict[str, Any], bytes]:
        """After any exception, the container is gone."""
        try:
            return self._exchange(request, body, patience)
        except OSError as error:
            try:
                self._blame(has_died=not isinstance(error, TimeoutError))
            finally:
                self.remove()
            raise Broken from None
        except BaseException:  # such as Ctrl-C, which leaves an answer unread
            self.remove()
            raise

    @property
    def is_open(self) -> bool:
        return self._socket.fileno() >= 0

    def disconnect(self) -> None:
        self._socket.close()

    def remove(self) -> None:
        """It returns once the container is gone. If Docker is down, the closed connection sees to that later."""
        self.disconnect()
        if self.pid == os.getpid():
            with contextlib.suppress(InfrastructureError), client() as api, contextlib.suppress(NotFound):
                # A forced removal that meets Docker's own can leave the container stuck for good.
                with contextlib.suppress(APIError):  # it may have ended already
                    api.kill(self.id)
                for _ in range(30):  # a wait that Docker takes up just as the container goes is never answered
                    try:
                        api.wait(self.id, timeout=2, condition="removed")
                        return
                    except APIError:
                        raise
                    except OSError:
                        continue

    def _exchange(self, request: dict[str, Any], body: bytes, patience: float) -> tuple[dict[str, Any], bytes]:
        self._socket.settimeout(patience)
        self._socket.sendall(json.dumps(request | {"size": len(body)}).encode() + b"\n" + body)
        parts = []
        while True:
            while (end := self._received.find(b"\n")) < 0:
                self._receive()
            message = json.loads(self._received[:end])
            while len(self._received) <= end + message["size"]:
                self._receive()
            parts.append(bytes(self._received[end + 1 : end + 1 + message["size"]]))
            del self._received[: end + 1 + message["size"]]
            if not message.get("more"):
                return message, b"".join(parts)

    def _receive(self) -> None:
        """Docker sends both streams in frames."""
        stream, size = struct.unpack(">BxxxL", self._exactly(8))
        if stream == _STDOUT:
            self._received += self._exactly(size)
        else:
            self._errors = (self._errors + self._exactly(size))[-1000:]

    def _exactly(self, size: int) -> bytes:
        data = b""
        while len(data) < size:
            if not (chunk := self._socket.recv(size - len(data))):
                raise ConnectionResetError
            data += chunk
        return data

    def _blame(self, *, has_died: bool) -> None:
        """Raise if the fault came from outside. Only Docker's record of events tells a kill from a death."""
        with client() as api:
            with contextlib.suppress(NotFound):
                state = api.wait(self.id, timeout=30) if has_died else api.inspect_container(self.id)["State"]
                if not has_died and state["Status"] == "running":
                    return
            with contextlib.closing(api.events(1, f"{time.time():.6f}", {"container": self.id}, decode=True)) as events:
                actions = {event["Action"] for event in events}
        if "kill" in actions or "die" not in actions:
            raise InfrastructureError("The sandbox's container was stopped or removed from outside.")


def _detached(raw: Any) -> socket.socket:
    """The bare socket of the SDK's answer, with nothing else left holding it open."""
    inner: socket.socket = getattr(raw, "_sock", raw)
    if type(inner) is not socket.socket:
        raise InfrastructureError(
            "A sandbox reaches Docker by a Unix socket or plain TCP. Tunnel a remote one to a socket."
        )
    own = inner.dup()
    raw._response.close()
    return own


def _configuration(api: Any, settings: Settings) -> dict[str, Any]:
    disk = f"rw,exec,nosuid,nodev,uid={_USER},gid={_USER},mode=755,nr_inodes=20000,size="
    host = api.create_host_config(
        auto_remove=True,
        network_mode="none",
        read_only=True,
        cap_drop=["ALL"],
        security_opt=["no-new-privileges"],
        init=False,
        ipc_mode="private",
        mem_limit=f"{settings.memory_mb}m",
        memswap_limit=f"{settings.memory_mb}m",
        nano_cpus=int(settings.cpus * 1e9),
        pids_limit=settings.max_processes,
        shm_size="16m",
        tmpfs={"/work": f"{disk}{settings.disk_mb}m", "/tmp": f"{disk}{settings.disk_mb // 2}m"},
        ulimits=[Ulimit(name="core", soft=0, hard=0)],
        log_config=LogConfig(type="none"),
    )
    return {
        "entrypoint": ["bash", "-c", _START, (INSIDE / "supervisor.py").read_text(encoding="utf-8")],
        "user": f"{_USER}:{_USER}",
        "hostname": "sandbox",
        "working_dir": "/",
        "environment": {"HOME": "/tmp", "LANG": "C.UTF-8", "TZ": "UTC"},
        "stdin_open": True,  # and not detached, so that Docker closes it when the connection ends
        "labels": {LABEL: str(os.getpid())},
        "healthcheck": {"Test": ["NONE"]},
        "host_config": host,
        "use_config_proxy": False,
    }


def _let_go_after_fork() -> None:
    """Or a child would keep its parent's containers alive."""
    for each in list(_live):
        each.disconnect()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_let_go_after_fork)
