"""All that a support domain is written with. docs/own-domain.md is its manual."""

from turn_envs.tasks.support.kit import *  # noqa: F403
from turn_envs.tasks.support.kit import __all__ as __all__
