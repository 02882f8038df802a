"""The prompts, policies and wordings that lie beside the code, and the code that a user names."""

import pkgutil
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def text_beside(package: str | None, name: str) -> str:
    assert package is not None
    return files(package).joinpath(name).read_text(encoding="utf-8").strip()


@cache
def table_beside(package: str | None, name: str) -> dict[str, Any]:
    return tomllib.loads(text_beside(package, name))


def own_code(name: str, whose: str) -> object:
    """What "module:name" names."""
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise ValueError(f"{whose} names {name!r}, which can't be loaded: {error}.") from None
