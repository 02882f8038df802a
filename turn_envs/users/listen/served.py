"""A served model as the listener: one structured request, each of whose labels must quote the message."""

import json
from collections.abc import Mapping

from msgspec import Struct

from turn_envs.core.files import table_beside
from turn_envs.llm.client import decode, record_of, write
from turn_envs.llm.server import Unanswerable
from turn_envs.llm.spec import ModelSpec
from turn_envs.users.listen import builtin
from turn_envs.users.listen.hearing import BadLabel, locate
from turn_envs.users.listen.protocol import KINDS, Context, Label, names_for
from turn_envs.users.vocabulary import Cues, Vocabulary

_PROMPTS = table_beside(__package__, "prompts.toml")
_SPARE_TOKENS = 300  # beside those for quoting the whole message
_CHARACTERS_SHOWN = 2_000  # of each earlier message
_MAX_ACTS = 16


class _Act(Struct):
    kind: str
    quote: str
    names: list[str] = []


class _Reading(Struct):
    acts: list[_Act]


class ServedListener:
    """The model's reading stands as it is. The built-in listener takes over only from a reply that can't be used."""

    def __init__(self, spec: ModelSpec) -> None:
        self.spec, self.fell_back = spec, False

    def __call__(self, message: str, context: Context) -> list[Label]:
        labels = self._ask(message, context)
        self.fell_back = labels is None
        return builtin.listen(message, context) if labels is None else labels

    def _ask(self, message: str, context: Context) -> list[Label] | None:
        vocabulary = context.vocabulary
        turns = [{"agent": each.agent[-_CHARACTERS_SHOWN:], "user": each.user} for each in context.dialogue]
        given = {"user_requests": list(context.wishes), "last_turns": turns, "agent_message": message}
        messages = [
            {"role": "system", "content": _instructions(vocabulary)},
            {"role": "user", "content": json.dumps(given, ensure_ascii=False)},
        ]
        try:
            completion = write(self.spec, "user", messages, _SPARE_TOKENS + len(message) // 2, _schema(vocabulary))
            if (reading := decode(completion, _Reading)) is None:
                return None
            # A name on a kind that takes none does no harm, so it doesn't spoil the reply.
            labels = [Label(a.kind, a.quote, a.names if names_for(a.kind, vocabulary) else ()) for a in reading.acts]
            locate(message, labels, vocabulary)
        except (Unanswerable, BadLabel):
            return None
        return labels


def _instructions(vocabulary: Vocabulary) -> str:
    sorts: Mapping[str, Mapping[str, str]] = {
        "topics": {name: _described(topic.words) for name, topic in vocabulary.topics.items()},
        "actions": {name: _described(action.words) for name, action in vocabulary.actions.items()},
        "steps": {name: step.meaning for name, step in vocabulary.steps.items()},
        "reasons": vocabulary.reasons,
        "quantities": dict.fromkeys(vocabulary.quantities, ""),
    }
    needs = _PROMPTS["needs"]
    kinds = {kind: text for kind, text in _PROMPTS["kinds"].items() if kind not in needs or sorts[needs[kind]]}
    names = "\n\n".join(f"The {sort}:\n{_listing(entries)}" for sort, entries in sorts.items() if entries)
    return str(_PROMPTS["system"].format(kinds=_listing(kinds), names=names, **vocabulary.roles))


def _described(words: Cues) -> str:
    return words.meaning or " / ".join(words.examples[:2])


def _listing(entries: Mapping[str, str]) -> str:
    return "\n".join(f"- {name}: {text}".removesuffix(": ") for name, text in entries.items())


def _schema(vocabulary: Vocabulary) -> dict[str, object]:
    names = list(dict.fromkeys(name for kind in KINDS for name in names_for(kind, vocabulary)))
    act = record_of(
        kind={"type": "string", "enum": list(KINDS)},
        names={"type": "array", "items": {"type": "string", "enum": names}, "maxItems": _MAX_ACTS},
        quote={"type": "string"},
    )
    return record_of(acts={"type": "array", "items": act, "maxItems": _MAX_ACTS})
