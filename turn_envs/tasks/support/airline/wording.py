"""The airline's vocabulary, and how its records are put into words."""

from typing import Any

from turn_envs.core.files import table_beside
from turn_envs.core.records import Record
from turn_envs.tasks.support.airline.tools import NETWORK
from turn_envs.users.vocabulary import Vocabulary

CITIES: dict[str, str] = NETWORK["cities"]
WISHES: dict[str, Any] = table_beside(__package__, "wishes.toml")
_NAMES = {phrase: CITIES[code] for code in NETWORK["destinations"] for phrase in (code, CITIES[code])}
VOCABULARY = Vocabulary(table_beside(__package__, "vocabulary.toml"), {"city": _NAMES})


def wishes(kind: str, claim: str = "", **slots: str) -> list[str]:
    return [f"{wording.format_map(slots)} {claim}".rstrip() for wording in WISHES[kind]]


def airport(code: str) -> str:
    return f"{CITIES[code]} ({code})"


def day_in_words(date: str) -> str:
    return f"May {int(date[-2:])}"


def cabin_in_words(cabin: str) -> str:
    return cabin.replace("_", " ")


def name_of(person: Record) -> str:
    return f"{person['first_name']} {person['last_name']}"
