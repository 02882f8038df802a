"""Rules for the insults that leave no doubt. Each needs its words to be aimed at the user."""

import re

from turn_envs.core.files import table_beside
from turn_envs.users.listen.text import Sentence, any_of

_TABLE = table_beside(__package__, "insults.toml")
_LISTS = {name: f"(?:{'|'.join(listed.split())})" for name, listed in _TABLE["words"].items()}
_INSULT = any_of(re.sub(r"<([a-z]+)>", lambda name: _LISTS[name[1]], pattern) for pattern in _TABLE["insults"])
_EXCUSED = any_of(_TABLE["excused"])
_QUOTATION = re.compile(r'(?:said|says|wrote|reads|called|named|titled|subject|message)[^"]{0,20}"[^"]{0,200}"')
_CLAUSE = re.compile(r"[^;]+?(?:, but |;|$)")


def insult_in(sentence: Sentence) -> int | None:
    """Where in the message the sentence's first such insult ends."""
    text = _QUOTATION.sub(lambda quotation: "_" * len(quotation[0]), sentence.text).replace('"', " ")
    for clause in _CLAUSE.finditer(text):
        if (found := _INSULT.search(clause[0])) and not _EXCUSED.search(clause[0], 0, found.end()):
            return sentence.start + clause.start() + found.end()
    return None
