"""The airline's vocabulary, and how its records are put into words."""

from typing import Any

from turn_envs.tasks.support.airline.tools import NETWORK
from turn_envs.tasks.support.kit import Record, Vocabulary, table_beside

CITIES: dict[str, str] = NETWORK["cities"]
WORDS: dict[str, Any] = table_beside(__package__, "wishes.toml")
_NAMES = {phrase: CITIES[code] for code in NETWORK["destinations"] for phrase in (code, CITIES[code])}
VOCABULARY = Vocabulary(table_beside(__package__, "vocabulary.toml"), {"city": _NAMES})


def cabin_in_words(cabin: str) -> str:
    return cabin.replace("_", " ")


def name_of(person: Record) -> str:
    return f"{person['first_name']} {person['last_name']}"
