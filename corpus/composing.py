"""Longer messages made from short ones, so that the listener learns where one act ends and the next begins."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence

from corpus.reading import Example
from turn_envs.users.listen.protocol import Label

_SHARE = 0.2  # of the short messages, how many composites are made
_LONGEST = 110  # characters, of a short one
_JOINED = 0.4  # the share of composites that are one sentence
_AS_ONE_ACT = 0.3  # the share of runs of questions, or of steps, that get a single label


def composites(examples: Sequence[Example]) -> Iterator[Example]:
    """Each joins short messages of one domain, every one of which is a single act."""
    rng, short = random.Random(0), defaultdict(list)
    for example in examples:
        if [label.quote for label in example.labels] == [example.message] and len(example.message) <= _LONGEST:
            short[example.domain].append(example)
    for pool in (each for each in short.values() if len(each) > 10):
        by_kind = defaultdict(list)
        for example in pool:
            by_kind[example.labels[0].kind].append(example)
        for _ in range(round(len(pool) * _SHARE)):
            first = rng.choice(pool)
            others = by_kind[first.labels[0].kind] if rng.random() < 0.6 else pool
            parts = [first, *rng.choices(others, k=rng.choice((1, 1, 1, 2, 3)))]
            if len({(each.labels[0].kind, *each.labels[0].names) for each in parts}) == len(parts):
                yield _composite(parts, rng)


def _composite(parts: Sequence[Example], rng: random.Random) -> Example:
    labels = [each.labels[0] for each in parts]
    if rng.random() < _JOINED:
        quotes = [label.quote.rstrip(".?!") + "," for label in labels[:-1]] + [labels[-1].quote]
        quotes[1:] = [f"and {quote[0].lower()}{quote[1:]}" for quote in quotes[1:]]
        labels = [label._replace(quote=quote) for label, quote in zip(labels, quotes, strict=True)]
    message = " ".join(label.quote for label in labels)
    if {label.kind for label in labels} in ({"ask"}, {"do"}) and rng.random() < _AS_ONE_ACT:
        labels = [Label(labels[0].kind, message, [name for label in labels for name in label.names])]
    wanted = [action for each in parts for action in each.context.actions]
    return parts[0]._replace(message=message, labels=labels, context=parts[0].context._replace(actions=wanted))
