"""The carrier's vocabulary and texts."""

import re
from typing import Any

from turn_envs.tasks.support.kit import Vocabulary, table_beside

TEXT: dict[str, Any] = table_beside(__package__, "text.toml")
VOCABULARY = Vocabulary(table_beside(__package__, "vocabulary.toml"))
STEPS = VOCABULARY.steps
GIGABYTES = re.compile(r" [\d.]+ gb ")  # as any amount of data stands in an act
