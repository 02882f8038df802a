"""A gate on a loopback port: as Chromium's proxy, or for a person's own browser."""

import contextlib
import re
import threading
from collections.abc import Callable, Iterator
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from turn_envs.core.errors import InfrastructureError
from turn_envs.tasks.web.browser.gate import Gate, Request, Response

_MAX_BODY = 10_000_000


class Server(ThreadingHTTPServer):
    """With `host`, it stands for that site. Without, it is a proxy, and requests name their own."""

    def __init__(self, gate: Gate, lock: threading.Lock, port: int = 0, host: str = "") -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.gate, self.lock, self.host = gate, lock, host
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.reword: Callable[[str], str] | None = None  # applied to pages and to headers
        self.outage: InfrastructureError | None = None
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def close(self) -> None:
        self.shutdown()
        self.server_close()

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A browser hangs up on whatever it no longer needs."""


class _Handler(BaseHTTPRequestHandler):
    server: Server

    def do_GET(self) -> None:
        server, header = self.server, self.headers.get
        body = self.rfile.read(min(int(header("Content-Length", 0)), _MAX_BODY))
        url = f"http://{server.host}{self.path}" if server.host else self.path
        request = Request(self.command, url, body, header("Content-Type", ""), header("Cookie", ""))
        is_page = header("Accept", "").startswith("text/html") and server.gate.holds(url)
        try:
            with server.lock:
                response = server.gate.load(request) if is_page else server.gate.fetch(request)
        except InfrastructureError as error:
            server.outage, response = error, Response(503, [], b"The site is down.")
        reword = server.reword if is_page else None
        content = reword(response.body.decode()).encode() if reword else response.body
        self.send_response_only(response.status)
        for key, value in response.headers:
            if key.lower() != "content-length":
                self.send_header(key, reword(value) if reword else value)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_PUT = do_PATCH = do_DELETE = do_GET  # CONNECT, and so all of https, gets a 501

    def log_message(self, *arguments: Any) -> None:
        pass


@contextlib.contextmanager
def serving(gate: Gate, first_port: int = 0) -> Iterator[dict[str, str]]:
    """Each site on a port of its own. Gives their addresses, to which the links between them then point."""
    lock, addresses = threading.Lock(), dict[str, str]()
    sites = re.compile(rf"http://({'|'.join(map(re.escape, gate.sites))})\b")
    with contextlib.ExitStack() as stack:
        for place, host in enumerate(gate.sites):
            server = Server(gate, lock, first_port and first_port + place, host)
            stack.callback(server.close)
            server.reword, addresses[host] = partial(sites.sub, lambda found: addresses[found[1]]), server.address
        yield addresses
