"""Reading a game's one transcript: as one player sees it, or as an onlooker who sees all."""

from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import Struct

from turn_envs.core.posts import NARRATOR, Post, name_of
from turn_envs.core.terminal import printable
from turn_envs.core.transcript import Calls, to_messages
from turn_envs.envs.render import spelled_call


class Told(Struct, frozen=True):
    """A post as an episode file holds it."""

    sender: str  # an agent, or "narrator"
    audience: list[str]  # empty for everyone
    text: str


def messages_of(player: int, posts: Iterable[Post], with_news: bool) -> list[dict[str, Any]]:
    messages: list[dict[str, Any]] = []
    news: list[str] = []
    for post in posts:
        if not post.audience >> player & 1 or post.sender == player:
            continue
        if post.move:
            messages += [*_told(news), *to_messages([post.move])]
            news = []
        if post.text and not isinstance(post.move, Calls):
            news.append(post.text)
    return messages + _told(news) if with_news else messages


def _told(news: list[str]) -> list[dict[str, Any]]:
    return [{"role": "user", "content": "\n".join(news)}] if news else []


def onlookers_view(posts: Iterable[Post], seats: int) -> Iterator[Told]:
    for post in posts:
        audience = [name_of(seat) for seat in range(seats) if post.audience >> seat & 1]
        audience *= len(audience) < seats or bool(post.move)
        for call in to_messages([post.move])[0]["tool_calls"] if isinstance(post.move, Calls) else ():
            yield Told(audience[0], audience, f"[{audience[0]}] calls {spelled_call(call)}")
        if post.text:
            yield Told("narrator" if post.sender == NARRATOR else name_of(post.sender), audience, post.text)


def render_lines(lines: Iterable[Told]) -> str:
    return "\n".join(
        (f"    (only {', '.join(line.audience)}) " if line.audience else "") + printable(row)
        for line in lines
        for row in line.text.split("\n")
    )
