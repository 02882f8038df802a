"""verifiers finds a taskset by the name of a top-level module."""

from turn_envs.integrations.verifiers import TurnEnv, TurnHarness, TurnTaskset

__all__ = ["TurnEnv", "TurnHarness", "TurnTaskset"]
