"""A served model as the judge of assertions that code can't check."""

import json
from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from turn_envs.core.errors import InfrastructureError
from turn_envs.core.files import text_beside
from turn_envs.core.transcript import Calls, Notice, Reply, Speech, Transcript
from turn_envs.llm.client import decode, record_of, write
from turn_envs.llm.server import ContextOverflow, Unanswerable, Unusable
from turn_envs.llm.spec import ModelSpec

_ATTEMPTS = 3
_TOKENS = 400
_SHORT_RESULT = 200  # characters of each tool result, where the whole conversation doesn't fit
_ANY_JUDGE_READS = 12_000  # characters
_SCHEMA = record_of(reason={"type": "string"}, holds={"type": "boolean"})


class _Verdict(Struct):
    holds: bool
    reason: str = ""


def unmet(spec: ModelSpec, transcript: Transcript, assertions: Sequence[str]) -> list[str]:
    """A sentence for each assertion that doesn't hold. Each is asked about alone, so that none can be skipped."""
    spec = spec.with_defaults(temperature=0)
    for result_length in (None, _SHORT_RESULT):
        try:
            conversation = _as_lines(transcript, result_length)
            verdicts = [_verdict(spec, conversation, assertion) for assertion in assertions]
        except Unanswerable as error:
            refusal = error
        else:
            pairs = zip(assertions, verdicts, strict=True)
            return [
                f"The judge found this unmet: {a} ({v.reason[:300]})".removesuffix(" ()")
                for a, v in pairs
                if not v.holds
            ]
    if isinstance(refusal, ContextOverflow) and len(conversation) < _ANY_JUDGE_READS:
        raise Unusable(spec.failure("As the judge, its context is too small for a short conversation."))
    # No outage, or an agent could flood its way out of a grade.
    return [f"The judge could not read the conversation, so this is unmet: {each}" for each in assertions]


def _as_lines(transcript: Transcript, result_length: int | None) -> str:
    """One line of JSON an event, so that no text can pose as another speaker. What reached nobody is left out."""
    events: list[dict[str, Any]] = []
    for entry in transcript:
        if isinstance(entry, Speech | Reply | Notice) and entry.text:
            events.append({"agent" if isinstance(entry, Speech) else "user": entry.text})
        elif isinstance(entry, Calls) and not entry.invalid:
            events += [
                {"tool": r.call.name, "arguments": r.call.arguments, "result": r.text[:result_length]}
                for r in entry.results
            ]
    # Nor as a chat template's token, or the end of the judge's reasoning.
    return "\n".join(json.dumps(event, ensure_ascii=False) for event in events).replace("<", "\\u003c")


def _verdict(spec: ModelSpec, conversation: str, assertion: str) -> _Verdict:
    messages = [
        {"role": "system", "content": text_beside(__package__, "judge.md")},
        {"role": "user", "content": f"Conversation:\n{conversation}\n\nAssertion: {assertion}"},
    ]
    for attempt in range(_ATTEMPTS):
        completion = write(spec, "judge", messages, _TOKENS * (attempt + 1), _SCHEMA)
        if verdict := decode(completion, _Verdict):
            return verdict
    cause = f"As the judge, it gave no verdict in {_ATTEMPTS} tries. Its last reply was {completion.text[:200]!r}."
    raise InfrastructureError(spec.failure(cause))
