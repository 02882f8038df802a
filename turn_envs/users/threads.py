"""What the user remembers about one of its requests."""

from typing import Literal

from msgspec import Struct

from turn_envs.users.goal import Request


class Thread(Struct, eq=False):
    """Its fields are immutable, so a shallow copy is a fork."""

    request: Request
    stage: Literal["open", "agreed", "settled"] = "open"
    fallback_raised: bool = False
    had_yes: bool = False
    given_up: bool = False
    nudged: bool = False  # the user has asked whether it went through
    objections: int = 0
    pushed_at: int | None = None  # the turn in which the user contested a refusal
    # What the agent has said of it so far:
    actions_named: frozenset[str] = frozenset()
    targets_named: frozenset[str] = frozenset()
    ids_learned: frozenset[str] = frozenset()  # ids that it gave beside a name which the user knows
    described: Request | None = None  # action and target in one message, with nothing wrong

    @property
    def options(self) -> tuple[Request, ...]:
        """What the user would accept, the latest first."""
        if self.fallback_raised and self.request.fallback:
            return self.request.fallback, self.request
        return (self.request,)
