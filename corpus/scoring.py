"""How often a listener's acts are the labelled ones."""

from collections.abc import Sequence
from typing import NamedTuple

from corpus.reading import Example
from turn_envs.core import acts
from turn_envs.users.listen.hearing import acts_of
from turn_envs.users.listen.protocol import Label, Listener


class Outcome(NamedTuple):
    example: Example
    labels: Sequence[Label]
    expected: frozenset[str]
    heard: frozenset[str]

    @property
    def is_exact(self) -> bool:
        return self.expected == self.heard

    @property
    def is_unasked_consent(self) -> bool:
        """Whether a yes is heard to be wanted for an action that the message doesn't propose."""
        proposed = {each.split()[1] for each in self.expected if each.startswith("propose")}
        return any(each.endswith("wants yes") and each.split()[1] not in (*proposed, "-") for each in self.heard)


def outcome(example: Example, listener: Listener) -> Outcome:
    labels = listener(example.message, example.context)
    return Outcome(example, labels, summary(example, example.labels), summary(example, labels))


def summary(example: Example, labels: Sequence[Label]) -> frozenset[str]:
    """What has to be right: each act's kind, topic, action and flags, and the steps in order.

    Acts that rules find in any message, such as its figures, are the same for every listener and are left out.
    """
    wanted = example.context.actions
    implied = wanted[0] if len(wanted) == 1 else "-"  # a bare "Done!" is about the one thing that was asked for
    found, steps = set(), list[str]()
    for act in acts_of(example.message, labels, example.context.vocabulary):
        match act:
            case acts.Ask():
                found.add(f"ask {act.topic or '-'}")
            case acts.Propose():
                found.add(
                    f"propose {act.action or '-'}{' or else' * act.has_alternative}{' wants yes' * act.wants_yes}"
                )
            case acts.Report():
                found.add(f"{'done' if act.is_done else 'failed'} {act.action or implied}")
            case acts.Refuse():
                found.add(f"refuse {act.action or implied}")
            case acts.Instruct():
                steps += [step for step in act.steps if step not in steps[-1:]]
            case acts.Close():
                found.add("more" if act.asks_for_more else "bye")
            case acts.Tell() | acts.Price() | acts.Explain() | acts.Inform() | acts.Correct():
                pass
            case _:
                found.add(type(act).__name__.lower())
    return frozenset(found | ({f"do {' '.join(steps)}"} if steps else set()))
