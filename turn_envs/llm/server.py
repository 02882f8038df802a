"""One request to an OpenAI-compatible server, and what its answer amounts to."""

import json
import os
import re
import threading
import time
from email.utils import parsedate_to_datetime
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import parse_qsl

from turn_envs.core.actions import parts_joined
from turn_envs.core.errors import InfrastructureError
from turn_envs.core.reasoning import without_reasoning
from turn_envs.llm.spec import ModelSpec

if TYPE_CHECKING:
    import openai

_CONNECT_TIMEOUT = 5.0
_FIRST_TIMEOUTS = 4  # with no answer to any request yet, after which the server counts as dead
_POOLS = 8  # of connections. Each request scans its whole pool, which with hundreds in one costs more than all else.
OVERFLOW = re.compile(
    r"context[ _](?:length|size|window)|exceed_context|too many tokens|(?:prompt|input) is too long"
    r"|maximum (?:model|allowed) length|maximum number of tokens|inputs\W+ tokens \+|tokens must be at least 1, got -",
    re.IGNORECASE,
)
_HINTS = {
    401: "It refused the key.",
    402: "The account is out of credit.",
    404: "It knows no such model, or the base URL is wrong (most end in /v1).",
    405: "The base URL is wrong (most end in /v1).",
}


class Unanswerable(Exception):
    """The server works, but not for what this conversation holds. That is no outage."""

    end, why = "request_refused", "The model's server refused what the conversation held."


class ContextOverflow(Unanswerable):
    end, why = "context_overflow", "The conversation outgrew the model's context."


class Unusable(InfrastructureError):
    """Trying again won't help: the address, the key, the model's name or a parameter is wrong."""


class Fault(Exception):
    """A request that got no message back. Without a status, no HTTP answer came either."""

    def __init__(self, text: str, status: int = 0, param: object = None, retry_after: float = 0.0) -> None:
        super().__init__(text)
        self.text, self.status, self.param, self.retry_after = text, status, param, retry_after


class Completion(NamedTuple):
    message: dict[str, Any]
    is_cut: bool  # by the cap on tokens
    input_tokens: int
    output_tokens: int

    @property
    def text(self) -> str:
        """What it says, without reasoning."""
        return without_reasoning(self.content)

    @property
    def content(self) -> str:
        content = parts_joined(self.message.get("content"))
        return content.encode(errors="replace").decode().strip() if isinstance(content, str) else ""

    @property
    def has_reasoned(self) -> bool:
        shown = self.message.get("reasoning") or self.message.get("reasoning_content")
        return bool(shown or not self.text or self.text != self.content)

    @property
    def is_blank(self) -> bool:
        """Not even reasoning, nor an empty string: the server has dropped what the model wrote."""
        fields = ("tool_calls", "refusal", "reasoning", "reasoning_content")
        return self.message.get("content") is None and not self.is_cut and not any(map(self.message.get, fields))


class Server:
    """One model at one address, with what has been learned about it. All threads share it."""

    def __init__(self) -> None:
        self.has_answered = False
        self._timeouts = 0
        self.quirks: frozenset[str] = frozenset()

    def post(self, spec: ModelSpec, body: dict[str, Any]) -> Completion:
        import openai

        with _CLIENT_LOCK:  # or every thread of a run would spend 50 ms on making one
            client = _client(spec.base_url, spec.key, os.getpid(), threading.get_native_id() % _POOLS)
        timeout = openai.Timeout(spec.timeout, connect=min(spec.timeout, _CONNECT_TIMEOUT))
        try:
            # The SDK's typed method would spend several times as much CPU on checking the body.
            raw = client.post("/chat/completions", body=body, cast_to=bytes, options={"timeout": timeout})
        except openai.APIStatusError as error:
            self.has_answered = True
            raise self._refusal(spec, error) from None
        except openai.APIConnectionError as error:
            raise self._silence(spec, error.__cause__ or error) from None
        self.has_answered = True
        try:
            return _read(raw.decode(errors="replace"))
        except Fault as fault:
            raise self._lasting(spec, fault.status, fault.text) or fault from None

    def _refusal(self, spec: ModelSpec, error: "openai.APIStatusError") -> Exception:
        status, text = error.status_code, _message_of(error.body)
        if status in (400, 413, 422) and OVERFLOW.search(error.response.text):
            return ContextOverflow()
        text = f"HTTP {status}: {text}"
        lasting = self._lasting(spec, 402 if error.code == "insufficient_quota" else status, text)
        return lasting or Fault(text, status, error.param, _seconds_to_wait(error.response.headers))

    def _lasting(self, spec: ModelSpec, status: int, text: str) -> Unusable | None:
        return Unusable(spec.failure(f"{_HINTS[status]} {text}")) if status in _HINTS else None

    def _silence(self, spec: ModelSpec, cause: BaseException) -> Exception:
        """A server that was up may be restarting. One that never was is a wrong address."""
        kind = type(cause).__name__
        if kind.startswith("Connect"):
            text, is_hopeless = f"It can't be reached: {str(cause) or 'the connection timed out'}.", True
        elif "Timeout" in kind:
            self._timeouts += 1
            text, is_hopeless = f"No reply in {spec.timeout:g} s.", self._timeouts >= _FIRST_TIMEOUTS
        else:
            text, is_hopeless = f"The connection broke: {cause}", False
        return Unusable(spec.failure(text)) if is_hopeless and not self.has_answered else Fault(text)


_SERVERS: dict[tuple[str, str], Server] = {}
_CLIENT_LOCK = threading.Lock()


def server_of(spec: ModelSpec) -> Server:
    key = spec.base_url, spec.model
    return _SERVERS.get(key) or _SERVERS.setdefault(key, Server())


@cache
def _client(base_url: str, key: str, process: int, pool: int) -> "openai.OpenAI":
    """A forked process gets its own, since it must not use its parent's connections."""
    import openai

    address, _, query = base_url.partition("?")
    return openai.OpenAI(base_url=address, default_query=dict(parse_qsl(query)), api_key=key or "none", max_retries=0)


def _read(text: str) -> Completion:
    try:
        body = json.loads(text)  # unlike msgspec, it takes the lone surrogate that a model can write
        choice = body["choices"][0]
        message, reason = dict(choice["message"]), choice.get("finish_reason")
    except (ValueError, LookupError, TypeError, RecursionError):  # some servers report an error with status 200
        if OVERFLOW.search(text):
            raise ContextOverflow from None
        code = re.search(r'"code": ?(40[124])\b', text)
        raise Fault(f"Its reply holds no message: {text}", int(code[1]) if code else 200) from None
    if reason in ("abort", "error"):
        raise Fault("It broke off the reply.", 200)
    usage = body["usage"] if isinstance(body.get("usage"), dict) else {}
    read, written = (n if isinstance(n := usage.get(key), int) else 0 for key in ("prompt_tokens", "completion_tokens"))
    return Completion(message, reason == "length", read, written)


def _message_of(body: object) -> str:
    return str(body.get("message") or body.get("detail") or body) if isinstance(body, dict) else str(body)


def _seconds_to_wait(headers: Any) -> float:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d+(?:\.\d+)?", value := headers.get(name, "")):
            return float(value) * unit
    try:
        return parsedate_to_datetime(value).timestamp() - time.time()
    except (ValueError, OverflowError):
        return 0.0
