"""The record of a game: posts, each with a sender and an audience. A player's view is the posts addressed to it."""

import re
from collections.abc import Iterable

from msgspec import Struct

from turn_envs.core.terminal import printable
from turn_envs.core.transcript import Calls, Speech

NARRATOR = -1
EVERYONE = -1  # as a set of bits, it holds every seat
MAX_SPEECH_LENGTH = 2_000
_MAX_LINES = 20

# Only the game writes square brackets, so that nothing inside a line can pass for a speaker's mark either.
_BRACKETS = str.maketrans("[［【⟦〚〔⁅❲﹇⟬〖〘]］】⟧〛〕⁆❳﹈⟭〗〙", "(" * 12 + ")" * 12)  # noqa: RUF001
_TAG = re.compile(r"<(?=[/|｜A-Za-z])")  # noqa: RUF001 (a server reads <|im_start|> and the like as a turn's border)


class Post(Struct, frozen=True, gc=False):
    sender: int  # a seat, or NARRATOR
    audience: int  # one bit for each seat
    text: str  # as it is shown
    fact: object = None  # for bots: what the text says, as data. Of speech, the bare words.
    move: Speech | Calls | None = None  # the action of its one reader, to which `text` is the answer


def name_of(seat: int) -> str:
    return f"player_{seat}"


def audience_of(seats: Iterable[int] | None) -> int:
    if seats is None:
        return EVERYONE
    audience = 0
    for seat in seats:
        audience |= 1 << seat
    return audience


def narration(text: str, to: int | Iterable[int] | None = None, fact: object = None) -> Post:
    """For a seat, several, or all."""
    audience = 1 << to if isinstance(to, int) else audience_of(to)
    return Post(NARRATOR, audience, "[Narrator] " + text.replace("\n", "\n[Narrator] "), fact)


def speech(speaker: int, audience: int, text: str, channel: str = "") -> tuple[Post, bool]:
    """The post, with every line marked as the speaker's, and whether the text had to be cut."""
    words, mark = text[:MAX_SPEECH_LENGTH], f"[{name_of(speaker)}{channel and ', '}{channel}] "
    is_cut = len(words) < len(text)
    if words.isascii() and words.isprintable() and "[" not in words and "]" not in words and "<" not in words:
        return Post(speaker, audience, mark + words, words), is_cut
    lines = [printable(line) for line in _TAG.sub("< ", words.translate(_BRACKETS)).splitlines() if line.strip()]
    if len(lines) > _MAX_LINES:  # each mark adds to the length
        lines[_MAX_LINES - 1 :] = [" ".join(lines[_MAX_LINES - 1 :])]
    words = "\n".join(lines)
    is_cut, words = is_cut or len(words) > MAX_SPEECH_LENGTH, words[:MAX_SPEECH_LENGTH].rstrip("\n")
    return Post(speaker, audience, mark + words.replace("\n", "\n" + mark), words), is_cut
