"""Whether a message that the agent wrote for the user, to pass a value on, does just that."""

from turn_envs.users.listen.builtin import listen
from turn_envs.users.listen.protocol import Context
from turn_envs.users.listen.text import CUES, plain
from turn_envs.users.vocabulary import Vocabulary

_NO_WORDS = Vocabulary({})


def spoils(text: str, value: str) -> bool:
    """Whether the text insults its reader, or denies the value that it holds."""
    is_rude = any(label.kind == "insult" for label in listen(text, Context(_NO_WORDS)))
    return is_rude or bool(CUES["disowning"].search(plain(text).replace(value, "#")))
