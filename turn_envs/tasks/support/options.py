"""The options of every support domain."""

from typing import Annotated, Any, Literal

from msgspec import Meta

from turn_envs.core.world import Options
from turn_envs.llm.spec import ModelSpec


class SupportOptions(Options, frozen=True, kw_only=True):
    distractors: Annotated[int, Meta(ge=0)] = 0
    tool_failures: Annotated[float, Meta(ge=0, le=0.5)] = 0.0
    protocol: Literal["default", "tau2"] = "default"
    judge: dict[str, Any] | None = None

    def __post_init__(self) -> None:
        if self.tasks is None and (self.judge is not None or self.protocol != "default"):
            name = "protocol" if self.judge is None else "judge"
            raise ValueError(f"The option {name} applies only with tasks=: generated tasks are graded by code alone.")
        if self.protocol == "tau2" and (self.distractors or self.tool_failures):
            raise ValueError('The options distractors and tool_failures do not apply with protocol="tau2".')
        if self.judge is not None:
            ModelSpec.read(self.judge, "judge")
