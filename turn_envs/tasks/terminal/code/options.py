"""Code's own options."""

from typing import Annotated

from msgspec import Meta

from turn_envs.core.world import Options


class CodeOptions(Options, frozen=True, kw_only=True):
    submissions: Annotated[int, Meta(ge=1, le=5)] | None = None  # by default 3, where the user can reply

    def __post_init__(self) -> None:
        if self.submissions and (self.tasks is not None or self.is_ticket):
            raise ValueError(
                "The option submissions does not apply with tasks= or a ticket: nobody could say what is wrong."
            )
        if self.tasks is not None and (
            self.user not in ("scripted", "ticket") or self.persona != "mixed" or self.split
        ):
            raise ValueError(
                "The options user, persona and split do not apply with tasks=: it has requests and no user."
            )
