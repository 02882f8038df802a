"""The patterns of `english.toml`, compiled."""

import re

from turn_envs.core.files import table_beside
from turn_envs.users.text import any_of

_TABLE = table_beside(__package__, "english.toml")
CUES = {name: any_of(patterns, signs=name.startswith("figure_")) for name, patterns in _TABLE["cues"].items()}
GLUE = frozenset(_TABLE["words"]["glue"].split())
KEYWORDS = frozenset(_TABLE["words"]["keywords"].split())
UNTELLING = frozenset(_TABLE["words"]["untelling"].split())
_CHAT_SPELLING = re.compile(rf"(?<![^ ])(?:{'|'.join(_TABLE['spellings'])})(?![^ ,.?!])")


def spelled_out(text: str) -> str:
    if _TABLE["spellings"].keys().isdisjoint(text.replace("?", " ").replace(",", " ").rstrip(".!").split()):
        return text
    return _CHAT_SPELLING.sub(lambda match: _TABLE["spellings"][match[0]], text)
