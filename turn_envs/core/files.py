"""The prompts, policies and wordings that lie beside the code."""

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
