"""The one client for OpenAI-compatible servers."""

import os
import re
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any
from urllib.parse import urlsplit

import msgspec

from turn_envs.core.errors import InfrastructureError

if TYPE_CHECKING:
    import openai

_OVERFLOW = re.compile(r"context[ _](?:length|size|window)|exceed_context|too many tokens", re.IGNORECASE)


class ContextOverflow(Exception):
    """The conversation no longer fits the model. That is its own doing, and no outage."""


class ModelSpec(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    model: str
    base_url: str
    api_key_env: str | None = None  # by default OPENAI_API_KEY, if it is set
    timeout: Annotated[float, msgspec.Meta(gt=0)] = 120.0
    params: dict[str, Any] = {}  # passed through to the server

    @classmethod
    def read(cls, given: object) -> "ModelSpec":
        try:
            spec = msgspec.convert(given, cls)
        except msgspec.ValidationError as error:
            raise ValueError(
                f"The model spec is wrong: {error}. Its keys are: {', '.join(cls.__struct_fields__)}."
            ) from None
        url = urlsplit(spec.base_url)
        if url.scheme not in ("http", "https") or not url.hostname:
            raise ValueError(
                "The model's base_url must start with http:// or https://, as in http://127.0.0.1:8000/v1."
            )
        if spec.api_key_env and not os.environ.get(spec.api_key_env):
            raise ValueError("The environment variable that api_key_env names is not set.")
        return spec


def complete(spec: ModelSpec, messages: list[Any], tools: list[Any] | None = None) -> dict[str, Any]:
    """The model's next message. Any fault of the server is an `InfrastructureError`."""
    import openai

    key = os.environ.get(spec.api_key_env or "OPENAI_API_KEY")
    try:
        response = _client(spec.base_url, key or "none").chat.completions.with_raw_response.create(
            model=spec.model,
            messages=messages,
            extra_body={"tools": tools, **spec.params} if tools else spec.params,
            timeout=spec.timeout,
        )
    except openai.APIError as error:
        if isinstance(error, openai.BadRequestError) and _OVERFLOW.search(str(error)):
            raise ContextOverflow from None
        raise _outage(spec, str(error), key) from None
    try:
        return msgspec.json.decode(response.content, type=_Completion).choices[0].message
    except msgspec.DecodeError:  # some servers report an error with status 200
        raise _outage(spec, f"Its reply holds no message: {response.text}", key) from None


class _Choice(msgspec.Struct):
    message: dict[str, Any]


class _Completion(msgspec.Struct):
    choices: Annotated[list[_Choice], msgspec.Meta(min_length=1)]


@cache
def _client(base_url: str, api_key: str) -> "openai.OpenAI":
    import openai

    return openai.OpenAI(base_url=base_url, api_key=api_key)


def _outage(spec: ModelSpec, cause: str, key: str | None) -> InfrastructureError:
    host = urlsplit(spec.base_url).netloc.rpartition("@")[2]  # without any password
    cause = " ".join((cause.replace(key, "***") if key else cause).split())[:300]
    return InfrastructureError(f"The server at {host} failed for the model {spec.model!r}. {cause}")
