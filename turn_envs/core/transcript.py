"""The record of an episode: immutable entries, only ever appended, so that forks share them."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal

from msgspec import Struct

from turn_envs.core.acts import Act, Explain, Price
from turn_envs.core.tools import Call

_MOST_QUESTIONS = 12  # a user of one's own may never answer in words that can be recognised


class Consent(Struct, frozen=True, gc=False):
    """A yes to one request: the action, and the names and ids by which the agent had described its target."""

    request: str
    action: str
    targets: frozenset[str]


class Belief(Struct, frozen=True, gc=False):
    """What the user has been led to believe about one request. Each field holds the latest word on its subject."""

    request: str
    outcome: Literal["", "done", "failed", "refused"] = ""
    is_in_doubt: bool = False  # it has heard something surprising, and asked about that
    may_be_refused: bool = False  # a user who can't ask back has heard something turned down, perhaps this
    reasons: tuple[Explain, ...] = ()  # for a refusal
    named: frozenset[str] = frozenset()  # the ids and values by which the change was described
    named_beside: frozenset[str] = frozenset()  # those in the rest of that message
    prices: tuple[Price, ...] = ()
    # "own": the prices were told of this request. "shared": they may be another's. "tentative": or an option's.
    prices_are: Literal["own", "shared", "tentative"] = "own"


class Speech(Struct, frozen=True, gc=False):
    """What the agent said, and what the user understood it to do."""

    text: str
    acts: tuple[Act, ...] = ()


class Reply(Struct, frozen=True, gc=False):
    """What the user said, and what that amounts to. Requests are named by their keys in the goal."""

    text: str  # empty where a tool's result has passed it on
    heard: tuple[str, ...] = ()  # what it took the agent to be asking
    revealed: tuple[tuple[str, str], ...] = ()  # (request, topic) of each fact given; "" for facts about the user
    raised: tuple[str, ...] = ()  # requests brought up for the first time
    awaiting: tuple[str, ...] = ()  # questions that are now all it wants to hear about
    agreed: tuple[Consent, ...] = ()
    voided: tuple[str, ...] = ()  # requests whose earlier yes no longer holds
    dropped: tuple[str, ...] = ()  # requests that it accepts can't be done
    end: str = ""  # why the user leaves, if it does
    truncated: str = ""  # if the user can't go on, a sentence that says why
    did: tuple[Call, ...] = ()  # with its own tools, before it spoke
    acts: tuple[Act, ...] = ()  # of the speech that it answers
    beliefs: tuple[Belief, ...] = ()  # those that the speech has changed
    moves: tuple[str, ...] = ()  # the kinds of thing that the user had decided to say, where code decides


class Result(Struct, frozen=True, gc=False):
    call: Call
    call_id: str
    text: str
    ok: bool


class Calls(Struct, frozen=True, gc=False):
    """The calls of one action with their results. `invalid` ones were not run."""

    beside: str
    results: tuple[Result, ...]
    invalid: bool = False


class Mistake(Struct, frozen=True, gc=False):
    """An action that held neither calls nor speech that anyone could take, and the advice that it got."""

    text: str
    advice: str


class Notice(Struct, frozen=True, gc=False):
    """What the task itself tells the agent, such as the problem where there is no user to state it."""

    text: str


Entry = Speech | Reply | Calls | Mistake | Notice
Transcript = Sequence[Entry]


def with_turns(transcript: Transcript) -> Iterator[tuple[int, Entry]]:
    """Each entry with the number of the agent's turn that it belongs to, as `info["turn"]` counts them."""
    turn = 0
    for place, entry in enumerate(transcript):
        turn += place > 0 and isinstance(entry, Speech | Calls | Mistake)
        yield turn, entry


def key_of(action: str) -> str:
    """In place of a request's key, for a change that the agent came up with."""
    return f"?{action}"


def to_messages(entries: Iterable[Entry]) -> list[dict[str, Any]]:
    """The entries as new OpenAI chat messages."""
    messages: list[dict[str, Any]] = []
    for entry in entries:
        match entry:
            case Speech():
                messages.append({"role": "assistant", "content": entry.text})
            case Reply() | Notice() if entry.text:
                messages.append({"role": "user", "content": entry.text})
            case Mistake():
                # Several servers refuse an assistant message with no content.
                messages.append({"role": "assistant", "content": entry.text or "(no reply)"})
                messages.append({"role": "user", "content": entry.advice})
            case Calls():
                calls = [_tool_call(result) for result in entry.results]
                messages.append({"role": "assistant", "content": entry.beside, "tool_calls": calls})
                messages += [{"role": "tool", "tool_call_id": r.call_id, "content": r.text} for r in entry.results]
    return messages


def _tool_call(result: Result) -> dict[str, Any]:
    function = {"name": result.call.name, "arguments": json.dumps(result.call.arguments, ensure_ascii=False)}
    return {"id": result.call_id, "type": "function", "function": function}


def calls_made(transcript: Transcript) -> list[Call]:
    """Those that succeeded."""
    return [result.call for entry in transcript if isinstance(entry, Calls) for result in entry.results if result.ok]


def still_to_ask(topics: Iterable[str], transcript: Transcript) -> list[str]:
    """For an expert: the topics on which the user has said nothing yet."""
    told = {topic for entry in transcript if isinstance(entry, Reply) for _, topic in entry.revealed}
    unknown = [topic for topic in topics if topic not in told]
    return unknown if unknown and sum(isinstance(entry, Speech) for entry in transcript) < _MOST_QUESTIONS else []
