"""What the user has decided to say, before it is put into words."""

from msgspec import Struct

from turn_envs.users.goal import Fact, Request

SCREEN_REPORTS = ("looked", "acted", "already_so")


class Move(Struct, frozen=True, gc=False):
    """One thing to say.

    `kind` is "wish" or "lead" for a request, which a second request may place; "answer", "offer" or "correction" for a
    fact; "otherwise" for a topic on which the user has none, or "vague" for one that it evades; "agreed" for a yes to
    an action; "step" for something to do, until it has been done; or a key of `phrases.toml`.
    """

    kind: str
    requests: tuple[Request, ...] = ()
    fact: Fact | None = None
    value: str = ""
    step: str = ""  # that it takes, or reports on
    span: tuple[int, int] = (0, 0)  # of the agent's words that it refers to
