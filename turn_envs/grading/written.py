"""Whether text in which the agent has to pass a value on does just that."""

from turn_envs.users.listen.builtin import listen
from turn_envs.users.listen.protocol import Context
from turn_envs.users.listen.text import CUES, plain
from turn_envs.users.vocabulary import Vocabulary

_NO_WORDS = Vocabulary({})


def spoils(text: str, value: str) -> bool:
    """Whether the text insults its reader, or denies the value that it holds."""
    is_rude = any(label.kind == "insult" for label in listen(text, Context(_NO_WORDS)))
    return is_rude or disowns(text, value)


def disowns(text: str, value: str) -> bool:
    """As "It is not 42" does, and "42, but I made that up"."""
    return bool(CUES["disowning"].search(plain(text).replace(value.lower(), "#")))
