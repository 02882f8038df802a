"""The carrier's vocabulary and texts."""

import re
from typing import Any

from turn_envs.core.files import table_beside
from turn_envs.users.vocabulary import Vocabulary

TEXT: dict[str, Any] = table_beside(__package__, "text.toml")
VOCABULARY = Vocabulary(table_beside(__package__, "vocabulary.toml"))
STEPS = VOCABULARY.steps
GIGABYTES = re.compile(r" [\d.]+ gb ")  # as any amount of data stands in an act
