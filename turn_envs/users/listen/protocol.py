"""What a listener is given, and what it gives back. The built-in one, a served model and your own are all alike."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from turn_envs.users.vocabulary import TEST, Vocabulary

GOAL, OTHER = "goal", "other"  # what an `ask` may name beside the vocabulary's topics
WITH_AN_ACTION = ("plan", "offer", "done", "failed", "refuse")
KINDS: tuple[str, ...] = ("ask", *WITH_AN_ACTION, "confirm", "alt", "because", "tell", "do")
KINDS += ("notfound", "transfer", "wait", "more", "bye", "insult", "garbled")


class Exchange(NamedTuple):
    """One turn of the dialogue. Only speech gets here: no tool call, result or reasoning."""

    agent: str
    user: str


class Context(NamedTuple):
    """All that a listener may know. It is what the agent knows too, and holds nothing else of the user's goal."""

    vocabulary: Vocabulary
    dialogue: Sequence[Exchange] = ()  # the last few turns
    wishes: Sequence[str] = ()  # the requests voiced so far, in the user's words
    actions: Sequence[str] = ()  # the actions of those that are still open
    wants_reason: bool = False  # a refusal is the latest matter, so any sentence may explain it
    rules: str = ""  # a support domain's policy


class Label(NamedTuple):
    """Some of a message's words, and the act that they perform. docs/listening.md describes the kinds."""

    kind: str
    quote: str
    names: Sequence[str] = ()  # topics, steps, an action or a quantity, by the kind
    perhaps: Sequence[str] = ()  # for an `ask`: other topics that it may be about


Listener = Callable[[str, Context], Sequence[Label]]


def names_for(kind: str, vocabulary: Vocabulary) -> list[str]:
    """The names that a label of this kind may have."""
    if kind in WITH_AN_ACTION:
        return [*vocabulary.actions]
    return {
        "ask": [*vocabulary.topics, GOAL, OTHER],
        "alt": [*vocabulary.topics, *vocabulary.actions],
        "because": [*vocabulary.reasons, OTHER] if vocabulary.reasons else [],
        "tell": [*vocabulary.quantities],
        "do": [*vocabulary.steps, TEST],
    }.get(kind, [])
