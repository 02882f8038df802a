"""How the sites look in one episode: their names, labels and layout."""

from collections.abc import Mapping
from typing import NamedTuple

from turn_envs.core.files import table_beside
from turn_envs.core.streams import Split, Stream, wordings_for

_LABELS: dict[str, list[str]] = table_beside(__package__, "labels.toml")


class Look(NamedTuple):
    labels: Mapping[str, str]
    menu: str  # "top" or "side"; in the test split also "bottom"
    rows: str  # "table", "list" or "cards"; in the test split also "terms"
    choices: str  # "select" or "radio"
    pager: str  # "numbers" or "next"
    search_first: bool  # or else a list's filters follow it
    per_page: int
    hue: int


def draw_look(rng: Stream, split: Split) -> Look:
    is_test = split == "test"
    return Look(
        {key: rng.pick(wordings_for(split, words)) for key, words in _LABELS.items()},
        rng.pick(["top", "side", *["bottom"] * is_test]),
        rng.pick(["table", "list", "cards", *["terms", "terms"] * is_test]),
        rng.pick(["select", "radio"]),
        rng.pick(["numbers", "next"]),
        rng.chance(0.75),
        rng.integer(6, 10),
        rng.integer(0, 359),
    )
