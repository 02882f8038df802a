"""The SQL task's options."""

from typing import Annotated, Literal

from msgspec import Meta

from turn_envs.core.world import Options
from turn_envs.tasks.sql.engines.snapshots import SQLITE


class SQLOptions(Options, frozen=True, kw_only=True):
    engine: str = SQLITE
    budget: Annotated[float, Meta(gt=0, le=10_000)] | None = None  # points for each request
    grading: Literal["default", "bird"] = "default"

    def __post_init__(self) -> None:
        if self.engine != SQLITE and not self.engine.startswith(("postgresql://", "postgres://")):
            raise ValueError("The option engine can't be that. The choices are: 'sqlite', a postgresql:// URL.")
        if self.tasks is None and self.grading != "default":
            raise ValueError("The option grading applies only with tasks=: generated tasks have hidden variants.")
        if self.tasks is not None and self.engine != SQLITE:
            raise ValueError(
                "The option engine does not apply with tasks=: an outside set's databases are SQLite files."
            )
        if self.tasks is not None and (self.user not in ("scripted", "ticket") or self.persona != "mixed"):
            name = "user" if self.persona == "mixed" else "persona"
            raise ValueError(f"The option {name} does not apply with tasks=: an outside question has no user to ask.")
