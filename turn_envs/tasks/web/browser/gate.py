"""The only way from either browser to a site. It calls WSGI applications, and lets nothing go anywhere else."""

import html
import io
import logging
import sys
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple
from urllib.parse import unquote_to_bytes

import ada_url
from werkzeug.http import parse_options_header
from werkzeug.test import run_wsgi_app

from turn_envs.core.errors import InfrastructureError, ToolError
from turn_envs.core.lists import listed

Application = Callable[..., Iterable[bytes]]
STATE = "turn_envs.state"  # the key in the WSGI environment
MAX_URL_LENGTH = 8_000
_MAX_PAGE_SIZE = 5_000_000
REDIRECTS = (301, 302, 303, 307, 308)
_OURS = ("cache-control", "content-type", "content-length", "content-disposition")


class Request(NamedTuple):
    method: str
    url: str
    body: bytes = b""
    content_type: str = ""
    cookie: str = ""


class Response(NamedTuple):
    status: int
    headers: list[tuple[str, str]]
    body: bytes

    def header(self, name: str) -> str:
        return next((value for key, value in self.headers if key.lower() == name), "")


class Gate:
    def __init__(self, sites: Mapping[str, Application], state: Any) -> None:
        self.sites, self.state = sites, state
        self.requests: tuple[Request, ...] = ()  # for pages, and not for what they load

    def resolve(self, base: str, target: str) -> str:
        """The whole URL, as a browser reads it, or `ToolError` if it is not on one of the sites."""
        try:
            url = ada_url.join_url(base, target)
        except ValueError:
            url = ""
        path, mark, query = url.partition("?")  # where Chromium departs from the standard
        url = (path.replace("|", "%7C").replace("^", "%5E") + mark + query).partition(":~:")[0]
        if len(url) > MAX_URL_LENGTH:
            raise ToolError(f"That address is over {MAX_URL_LENGTH:,} characters long.")
        if not self.holds(url):
            sites = listed([f"http://{host}/" for host in self.sites])
            raise ToolError(f"{target[:100]!r} is not on a site that you can reach. You can reach {sites}.")
        return url

    def holds(self, url: str) -> bool:
        return url.startswith("http://") and url.split("/", 3)[2] in self.sites

    def load(self, request: Request) -> Response:
        """A page. What is no HTML is made so, in order that both browsers show it alike."""
        self.requests += (request,)
        response = self.fetch(request)
        if response.status in REDIRECTS and (target := response.header("location")):
            try:
                self.resolve(request.url, target)
            except ToolError:
                response = _plain(403, "The site tried to send you to another address, which was refused.")
        kind, settings = parse_options_header(response.header("content-type"))
        text = response.body[:_MAX_PAGE_SIZE].decode(settings.get("charset", "utf-8"), errors="replace")
        if kind != "text/html" or not text:
            text = f"<pre>{html.escape(text) or response.status}</pre>"
        headers = [(key, value) for key, value in response.headers if key.lower() not in _OURS]
        headers += [("Content-Type", "text/html; charset=utf-8"), ("Cache-Control", "no-store")]
        return Response(response.status, headers, b"" if response.status == 204 else text.encode())

    def fetch(self, request: Request) -> Response:
        if not self.holds(request.url):
            return _plain(403, "That is not one of the episode's sites.")
        host, _, rest = request.url.removeprefix("http://").partition("/")
        path, _, query = rest.partition("?")
        environ = {
            "REQUEST_METHOD": request.method,
            "SCRIPT_NAME": "",
            "PATH_INFO": "/" + unquote_to_bytes(path).decode("latin-1"),
            "QUERY_STRING": query,
            "CONTENT_TYPE": request.content_type,
            "CONTENT_LENGTH": str(len(request.body)),
            "SERVER_NAME": host,
            "SERVER_PORT": "80",
            "SERVER_PROTOCOL": "HTTP/1.1",
            "REMOTE_ADDR": "127.0.0.1",
            "HTTP_HOST": host,
            "HTTP_COOKIE": request.cookie,
            "wsgi.version": (1, 0),
            "wsgi.url_scheme": "http",
            "wsgi.input": io.BytesIO(request.body),
            "wsgi.errors": sys.stderr,
            "wsgi.multithread": True,
            "wsgi.multiprocess": False,
            "wsgi.run_once": False,
            STATE: self.state,
        }
        try:
            chunks, status, headers = run_wsgi_app(self.sites[host], environ, buffered=True)
        except InfrastructureError:
            raise
        except Exception:  # what an agent types may crash a site, and must not get its episode dropped
            logging.getLogger(__name__).exception("The site %s failed.", host)
            return _plain(500, "The site failed.")
        return Response(int(status[:3]), list(headers), b"".join(chunks))


def _plain(status: int, text: str) -> Response:
    return Response(status, [("Content-Type", "text/plain")], text.encode())
