"""Listen, with a model: one structured call, of which only what the message bears out is kept.

The model reads what is asked better than the rules do, but it can be wrong, or talked into things. So each entry must
quote the message, targets come from the quote and never from the model, and `ModelledUser` checks the outcome.
"""

import json
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from turn_envs.llm.client import decode, record_of, write
from turn_envs.llm.server import Unanswerable
from turn_envs.llm.spec import ModelSpec
from turn_envs.users.asks import NOTHING
from turn_envs.users.clauses import Clause, Mode
from turn_envs.users.instructions import may_instruct
from turn_envs.users.listen import Hearing
from turn_envs.users.models.chat import PROMPTS
from turn_envs.users.text import as_heard
from turn_envs.users.vocabulary import Vocabulary

_TOKENS = 400
_MAX_ENTRIES = 6
_MAX_NEW_TOPICS = 2  # beyond those that the rules heard, so that no one question draws out everything
_MODES: dict[str, Mode] = {"proposes": "plain", "done": "done", "refuses": "refusal"}


class _Ask(Struct):
    label: str
    quote: str


class _Statement(Struct):
    kind: Literal["proposes", "done", "refuses"]
    action: str
    quote: str


class _Labels(Struct):
    asks: list[_Ask]
    statements: list[_Statement] = []


class Reading(NamedTuple):
    asks: Hearing  # the model's word on what is asked, with the rules' on what is stated
    whole: Hearing  # the model's word on both


def read(spec: ModelSpec, speech: str, said: str, by_rules: Hearing, vocabulary: Vocabulary) -> Reading | None:
    """None if the model's reply can't be used. `said` is the user's last line."""
    labels = {name: topic.meaning for name, topic in vocabulary.topics.items()} | PROMPTS["listen"]["labels"]
    steps = {name: f"the user is told to {step.meaning}" for name, step in vocabulary.controls.steps.items()}
    labels |= steps
    actions = [*vocabulary.actions, "other"]
    listing = "\n".join(f"- {name}: {meaning}".removesuffix(": ") for name, meaning in labels.items())
    system = PROMPTS["listen"]["system"].format(labels=listing, actions=", ".join(actions), **vocabulary.roles)
    messages = [
        {"role": "system", "content": system},
        {"role": "user", "content": json.dumps({"user_said": said, "agent_message": speech}, ensure_ascii=False)},
    ]
    try:
        found = decode(write(spec, "user", messages, _TOKENS, _schema(list(labels), actions)), _Labels)
    except Unanswerable:
        return None
    heard = f" {as_heard(speech)} "
    if found is None or any(ask.label not in labels for ask in found.asks):
        return None
    entries: list[_Ask | _Statement] = [*found.asks, *found.statements]
    if not all(f" {as_heard(entry.quote)} " in heard and as_heard(entry.quote) for entry in entries):
        return None
    asks = replace(by_rules, asks=_asks([ask for ask in found.asks if ask.label not in steps], by_rules, vocabulary))
    clauses = [_restated(clause, found.statements, vocabulary) for clause in by_rules.clauses]
    told = tuple(
        dict.fromkeys(a.label for a in found.asks if a.label in steps and may_instruct(a.quote, by_rules.sentences))
    )
    return Reading(asks, replace(asks, clauses=tuple(clauses), steps=by_rules.steps or told))


def _schema(labels: list[str], actions: list[str]) -> dict[str, object]:
    def some(**choices: list[str]) -> dict[str, object]:
        fields = {name: {"type": "string", "enum": values} for name, values in choices.items()}
        return {"type": "array", "items": record_of(**fields, quote={"type": "string"}), "maxItems": _MAX_ENTRIES}

    return record_of(asks=some(label=labels), statements=some(kind=list(_MODES), action=actions))


def _asks(asks: list[_Ask], by_rules: Hearing, vocabulary: Vocabulary) -> tuple[str, ...]:
    labels = list(dict.fromkeys(ask.label for ask in asks))
    new = [label for label in labels if label in vocabulary.topics and label not in by_rules.asks]
    unfounded = new if by_rules.has("catch_all") or len(new) > _MAX_NEW_TOPICS else []
    if not by_rules.has("inviting"):
        unfounded = [label for label in labels if label not in by_rules.asks]
    return tuple(label for label in labels if label not in unfounded) or (NOTHING,)


def _restated(clause: Clause, statements: list[_Statement], vocabulary: Vocabulary) -> Clause:
    """A clause takes the model's mode. It takes its action only if it names none itself, and a menu stays a menu."""
    quoting = [s for s in statements if clause.text in (quote := f" {as_heard(s.quote)} ") or quote in clause.text]
    if len(quoting) != 1 or clause.mode == "aside" or not clause.text.strip():
        return clause
    actions = clause.actions or frozenset({quoting[0].action} & vocabulary.actions.keys())
    return replace(clause, mode=_MODES[quoting[0].kind], actions=actions, committed=True)
