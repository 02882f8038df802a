"""What the user has decided to say, before it is put into words. Both voices start from these."""

from typing import Literal

from msgspec import Struct

from turn_envs.users.goal import Fact, Request

Tactic = Literal["plead", "push", "threaten"]  # to push is to make a false claim


class Move(Struct, frozen=True, gc=False):
    kind: str
    requests: tuple[Request, ...] = ()  # those that it is about


class Want(Move, frozen=True, kw_only=True):
    """Asks for its one request: as a "wish", or as a "lead" to a change of mind, a second choice or a way round."""

    replaces: Request | None = None  # set where the words have to say which request gives way to it


class Give(Move, frozen=True, kw_only=True):
    """Gives a fact as an "answer", an "offer" or a "correction". It has requests only where it has to name them."""

    fact: Fact
    value: str  # the fact's, or its mistake
    owner: str = ""  # the key of the request that it belongs to, if any


class Withhold(Move, frozen=True, kw_only=True):
    """Gives no value on a topic: "otherwise" where it has none, or "vague"."""

    topic: str


class Agree(Move, frozen=True, kw_only=True):
    """A plain "yes", a "yes_to" that names its requests, or "agreed" to an action that the agent came up with."""

    action: str = ""


class Press(Move, frozen=True):
    """Contests a refusal. Its kind is the tactic."""


class Step(Move, frozen=True, kw_only=True):
    """Something to do with its own tools. Once it is done, a `Show` takes its place."""

    step: str


class Show(Move, frozen=True, kw_only=True):
    """Says what it saw when it "looked" or "acted", or that a setting was "already_so" or the work "still_wrong"."""

    screen: str
    step: str = ""


class Leave(Move, frozen=True):
    """Ends the conversation: "goodbye", "goodbye_let_down", "out_of_patience" or "insulted"."""


class Say(Move, frozen=True, kw_only=True):
    """Any other remark, such as a greeting or a question back. Its kind is a key of `phrases.toml`."""

    span: tuple[int, int] = (0, 0)  # of the agent's words that it refers to
    term: str = ""  # that the user doesn't know
    action: str = ""  # that it asks about, where no request of its own names it
