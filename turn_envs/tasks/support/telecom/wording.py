"""The carrier's vocabulary and texts."""

from typing import Any

from turn_envs.core.files import table_beside
from turn_envs.users.vocabulary import Vocabulary

TEXT: dict[str, Any] = table_beside(__package__, "text.toml")
VOCABULARY = Vocabulary(table_beside(__package__, "vocabulary.toml"))
STEPS = VOCABULARY.steps
