"""Naming a served model."""

import os
import re
from collections.abc import Mapping
from typing import Annotated, Any
from urllib.parse import urlsplit

import msgspec

MAX_SEED = 2**31 - 1  # some servers hold it in 32 bits
_OURS = ("model", "messages", "tools", "stream", "extra_body", "extra_headers")
_SECRET = re.compile(r"(?:^|[_-])(?:key|token)$|api_?key|secret|passw|^auth", re.IGNORECASE)


class ModelSpec(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    model: Annotated[str, msgspec.Meta(min_length=1)]
    base_url: str
    api_key_env: str | None = None  # by default OPENAI_API_KEY, if it is set
    timeout: Annotated[float, msgspec.Meta(gt=0, le=86_400)] = 120.0
    params: dict[str, Any] = {}  # passed through to the server

    @classmethod
    def read(cls, given: object, name: str) -> "ModelSpec":
        """`name` says whose model it is. No message repeats a value, which may be a key in the wrong place."""
        try:
            spec = msgspec.convert(given, cls)
            msgspec.json.encode(spec.params)
        except (msgspec.ValidationError, TypeError) as error:
            keys = ", ".join(cls.__struct_fields__)
            raise ValueError(f"The model spec of the {name} is wrong: {error}. Its keys are: {keys}.") from None
        url = urlsplit(spec.base_url)
        if url.scheme not in ("http", "https") or not url.hostname:
            raise ValueError(
                f"The {name}'s base_url must start with http:// or https://, as in http://127.0.0.1:8000/v1."
            )
        if spec.api_key_env and not os.environ.get(spec.api_key_env):
            raise ValueError(f"The environment variable that the {name}'s api_key_env names is not set.")
        if not (spec.key.isascii() and spec.key.isprintable()):
            raise ValueError(f"The {name}'s key holds a character that can't be sent. Copy it again.")
        if taken := [key for key in spec.params if key in _OURS or key.lower() in ("api_key", "authorization")]:
            raise ValueError(
                f"The {name}'s params may not set {taken[0]}. They are the fields of the request's body, as they are, "
                "and a key goes in the variable that api_key_env names."
            )
        if isinstance(seed := spec.params.get("seed"), int) and not 0 <= seed <= MAX_SEED:
            raise ValueError(f"The seed in the {name}'s params must be from 0 to {MAX_SEED}.")
        return spec

    @property
    def key(self) -> str:
        return os.environ.get(self.api_key_env or "OPENAI_API_KEY", "").strip()

    def failure(self, cause: str) -> str:
        """One line on a fault of this model's server, with no secret that `cause` may repeat."""
        url = urlsplit(self.base_url)
        for secret in filter(None, (self.key, url.password, url.query)):
            cause = cause.replace(secret, "***")
        cause = " ".join(cause.split())[:400]
        return f"The server at {public_url(self.base_url)} failed for the model {self.model!r}. {cause}"

    def with_defaults(self, **params: Any) -> "ModelSpec":
        return msgspec.structs.replace(self, params=params | self.params)


def without_secrets(value: Any) -> Any:
    """Options, with no password or query in a model's or a database's URL, and params that look secret masked."""
    if isinstance(value, list | tuple):
        return [without_secrets(each) for each in value]
    if not isinstance(value, Mapping):
        return value
    return {
        key: public_url(inner) if _is_url(key, inner) else "***" if _is_secret(key) else without_secrets(inner)
        for key, inner in value.items()
    }


def _is_url(key: object, value: object) -> bool:
    return key in ("base_url", "engine") and "://" in str(value)


def _is_secret(key: object) -> bool:
    return key != "api_key_env" and bool(_SECRET.search(str(key)))


def public_url(base_url: str) -> str:
    url = urlsplit(base_url)
    return f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path}"
