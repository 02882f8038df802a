"""The options of every support domain."""

from typing import Annotated, Literal

from msgspec import Meta

from turn_envs.core.world import Options


class SupportOptions(Options, frozen=True, kw_only=True):
    distractors: Annotated[int, Meta(ge=0)] = 0
    tool_failures: Annotated[float, Meta(ge=0, le=0.5)] = 0.0
    protocol: Literal["default", "tau2"] = "default"

    def __post_init__(self) -> None:
        if self.tasks is None and self.protocol != "default":
            raise ValueError("The option protocol applies only with tasks=.")
        if self.protocol == "tau2" and (self.distractors or self.tool_failures):
            raise ValueError('The options distractors and tool_failures do not apply with protocol="tau2".')


class DeskOptions(SupportOptions, frozen=True, kw_only=True):
    """For a domain that has a fourth level."""

    difficulty: Literal["medium", "easy", "hard", "extreme"] = "medium"  # type: ignore[assignment]
