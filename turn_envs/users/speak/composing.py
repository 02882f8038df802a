"""Joining the wordings of several moves into sentences, and mistyping a word."""

import re
from collections.abc import Sequence

from turn_envs.core.streams import pick_by_key
from turn_envs.users.moves import Give, Move

_STATEMENT = re.compile(r"(?:I |I'|My |The |It)[^,]{0,45}(?<!\. )\.")
_KEEPS_ITS_CAPITAL = re.compile(r"I\b|[A-Z]\w*[A-Z\d]|[A-Z]\w+ [A-Z]\w+ (?!\d)")  # "I'd", "PayPal", "Ana Diaz can't"
_LONG_WORD = re.compile(r"(?<![\w{'\"-])(?!never|cannot|wrong)[a-z]{5,}(?![\w}'\"-])")


def composed(worded: Sequence[tuple[Move, str]], key: str) -> str:
    """A wording that ends in a comma, such as "Also,", runs on into the next. So may a short fact."""
    message, before, previous = "", Move(""), ""
    for place, (move, text) in enumerate(worded):
        are_facts = isinstance(before, Give) and isinstance(move, Give) and move.owner == before.owner
        are_facts = are_facts and " and " not in previous + text
        if not message:
            message = text
        elif message.endswith(","):
            message += f" {continued(text)}"
        elif are_facts and _can_join(previous, text) and pick_by_key((True, True, False), f"{key}/{place}"):
            text = f"and {continued(text)}"
            message = f"{message[:-1]}, {text}"
        else:  # a bare value, such as an email address, gets its full stop only if more follows
            message += f"{'' if message[-1] in '.?!:' else '.'} {text}"
        before, previous = move, text
    return message


def _can_join(*sentences: str) -> bool:
    return sentences[0][:6] != sentences[1][:6] and all(
        _STATEMENT.fullmatch(each) and ". " not in each for each in sentences
    )


def continued(sentence: str) -> str:
    """As the second half of a sentence."""
    return sentence if _KEEPS_ITS_CAPITAL.match(sentence) else sentence[0].lower() + sentence[1:]


def with_typo(wording: str, key: str) -> str:
    """Two letters inside one long word change places. Slots, names and negations are left alone."""
    if not (found := list(_LONG_WORD.finditer(wording))):
        return wording
    word = pick_by_key(found, key)
    at = pick_by_key(range(word.start() + 1, word.end() - 2), key)
    return wording[:at] + wording[at + 1] + wording[at] + wording[at + 2 :]
