"""Reading Deal or No Deal's files, such as test.txt."""

import re
from functools import lru_cache
from pathlib import Path

from turn_envs.tasks.negotiation.side import Side
from turn_envs.tasks.negotiation.split import sides_of

MAX_SIZE = 20 * 2**20
MAX_COUNT, MAX_TOTAL = 10, 100
_KINDS = (("book", "books"), ("hat", "hats"), ("ball", "balls"))
_INPUTS = [re.compile(rf"<{tag}>((?:\s*[0-9]{{1,4}}\b){{6}})\s*</{tag}>") for tag in ("input", "partner_input")]


def read_scenarios(path: Path) -> dict[str, tuple[Side, Side]]:
    """By their place in the file, from "0". A folder stands for its test.txt."""
    file = path / "test.txt" if path.is_dir() else path
    if not file.is_file():
        raise ValueError(f"The option tasks names {file}, which does not exist.")
    if file.stat().st_size > MAX_SIZE:
        raise ValueError(f"{file} is larger than the limit of {MAX_SIZE // 2**20} MB.")
    return _read(file, file.read_bytes().decode("utf-8-sig", errors="replace"))  # only the numbers are read


@lru_cache(maxsize=2)
def _read(file: Path, text: str) -> dict[str, tuple[Side, Side]]:
    if "\0" in text:
        raise ValueError(f"{file} is not UTF-8 text. Save it as UTF-8.")
    scenarios = []
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        try:
            scenarios += [_scenario(line)] if line.strip() else []
        except ValueError as error:
            raise ValueError(f"Line {number} of {file} is not a Deal or No Deal scenario: {error}.") from None
    if not scenarios:
        raise ValueError(f"{file} holds no scenario.")
    return {str(place): sides for place, sides in enumerate(scenarios)}


def _scenario(line: str) -> tuple[Side, Side]:
    found = [tuple(map(int, match[1].split())) for pattern in _INPUTS if (match := pattern.search(line))]
    if len(found) < 2:
        raise ValueError(
            "it needs <input> and <partner_input>, each with a count and a value for books, hats and balls"
        )
    own, partners = found
    if own[::2] != partners[::2]:
        raise ValueError("its two sides differ in the counts")
    if not all(1 <= count <= MAX_COUNT for count in own[::2]):
        raise ValueError(f"each count must be from 1 to {MAX_COUNT}")
    sides = sides_of(_KINDS, own[::2], own[1::2], partners[1::2])
    if not all(1 <= side.best <= MAX_TOTAL for side in sides):
        raise ValueError(f"all items together must be worth from 1 to {MAX_TOTAL} points to each side")
    return sides
