"""The words that both tasks use."""

from typing import Any

from turn_envs.core.files import table_beside
from turn_envs.core.streams import Split, wording_by_key
from turn_envs.users.vocabulary import Vocabulary

TEXT: dict[str, Any] = table_beside(__package__, "text.toml")
VOCABULARY = Vocabulary(table_beside(__package__, "vocabulary.toml"))


def question_on(topic: str, split: Split, key: str) -> str:
    return wording_by_key(split, TEXT["questions"][topic], key)
