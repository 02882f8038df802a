"""Negotiation's options."""

from typing import Annotated, Literal

from msgspec import Meta

from turn_envs.core.game import GameOptions
from turn_envs.tasks.negotiation.issues import Contract

Payoff = Literal["own", "shared", "zero_sum"]


class NegotiationOptions(GameOptions, frozen=True, kw_only=True):
    scenario: Literal["split", "contract", "price"] = "split"
    payoff: Payoff = "own"
    deadline: Annotated[int, Meta(ge=1, le=1000)] = 6  # rounds, in each of which both players have a turn
    discount: Annotated[float, Meta(gt=0, le=1)] = 1.0
    issues: str | None = None

    def __post_init__(self) -> None:
        if self.tasks is not None and self.scenario != "split":
            raise ValueError('The option tasks applies only with scenario="split". A contract\'s file goes in issues.')
        if self.issues is not None and self.scenario != "contract":
            raise ValueError('The option issues applies only with scenario="contract".')
        if self.issues is not None and self.difficulty != "medium":
            raise ValueError("The option difficulty does not apply with issues=: all of the file's issues are used.")


class Prepared(NegotiationOptions, frozen=True, kw_only=True):
    contract: Contract | None  # from the file that `issues` names
