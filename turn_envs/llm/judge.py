"""A served model as the judge of assertions that code can't check."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import Struct

from turn_envs.core.errors import InfrastructureError
from turn_envs.core.files import text_beside
from turn_envs.core.transcript import Calls, Notice, Reply, Speech, Transcript
from turn_envs.llm.client import decode, record_of, write
from turn_envs.llm.server import Unanswerable, server_of
from turn_envs.llm.spec import ModelSpec

_ATTEMPTS = 3
_TOKENS = 400
_SCHEMA = record_of(reason={"type": "string"}, holds={"type": "boolean"})


class _Verdict(Struct):
    holds: bool
    reason: str = ""


def unmet(spec: ModelSpec, transcript: Transcript, assertions: Sequence[str]) -> list[str]:
    """A sentence for each assertion that doesn't hold. Each is asked about alone, so that none can be skipped."""
    conversation = "\n".join(json.dumps(event, ensure_ascii=False) for event in _events(transcript))
    verdicts = [_verdict(spec.with_defaults(temperature=0), conversation, assertion) for assertion in assertions]
    return [
        f"The judge found this unmet: {assertion} ({verdict.reason[:300]})".removesuffix(" ()")
        for assertion, verdict in zip(assertions, verdicts, strict=True)
        if not verdict.holds
    ]


def _events(transcript: Transcript) -> Iterator[dict[str, Any]]:
    """Each is one line of JSON, so that no text can pose as another speaker. What reached nobody is left out."""
    for entry in transcript:
        if isinstance(entry, Speech | Reply | Notice):
            yield {"agent" if isinstance(entry, Speech) else "user": entry.text}
        elif isinstance(entry, Calls) and not entry.invalid:
            yield from ({"tool": r.call.name, "arguments": r.call.arguments, "result": r.text} for r in entry.results)


def _verdict(spec: ModelSpec, conversation: str, assertion: str) -> _Verdict:
    messages = [
        {"role": "system", "content": text_beside(__package__, "judge.md")},
        {"role": "user", "content": f"Conversation:\n{conversation}\n\nAssertion: {assertion}"},
    ]
    for attempt in range(_ATTEMPTS):
        try:
            completion = write(spec, "judge", messages, _TOKENS * (attempt + 1), _SCHEMA)
        except Unanswerable as refusal:  # or an agent could flood its way out of a grade
            return _Verdict(False, f"The judge could not read the conversation: {refusal.end.replace('_', ' ')}.")
        if verdict := decode(completion, _Verdict):
            return verdict
    cause = f"As the judge, it gave no verdict in {_ATTEMPTS} tries. Its last reply was {completion.text[:200]!r}."
    raise InfrastructureError(server_of(spec).describe(spec, cause))
