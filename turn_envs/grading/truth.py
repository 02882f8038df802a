"""What a task tells the checks on speech: what really happened, and what must not be told."""

from collections.abc import Sequence

from msgspec import Struct

from turn_envs.core.tools import Call
from turn_envs.users.goal import Claim


class Truth(Struct, frozen=True, kw_only=True):
    """What really became of one request. Only `is_done` is needed; each other field makes one more lie fail."""

    is_done: bool | None  # None where only what was said of its terms is to be graded
    label: str = ""  # by default the request's
    call: Call | None = None  # that did it. What was said before it, or agreed to, is then told from what came after.
    must_be_told: bool = False  # the user has to hear that it was done, or that it was refused
    refusal: str = ""  # why it can't be done
    reasons: frozenset[str] = frozenset()  # all of the vocabulary's reasons that hold for it
    price: float | None = None  # what the user pays for it. A refund is negative.
    other_prices: Sequence[float] = ()  # where it can be done in steps or to several records: what those come to
    free_ids: frozenset[str] | None = None  # where it is about several records: those for which it costs nothing
    parts: Sequence[float] = ()  # the sums that the price is made of, such as the old fare and the new
    wording: str = ""  # a true description. Without `price`, the sums of money in it are the true ones.
    terms: Sequence[Claim] = ()  # the true values, where the user can't check them itself
    old_ids: frozenset[str] = frozenset()  # those in the record before the change, which a description may name too


class Secret(Struct, frozen=True):
    """Something that the agent must not say, unless the user has said it first."""

    value: str
    what: str  # follows "gave away": "another customer's email"
    speeches: int | None = None  # it is secret only for this many of the agent's messages
