"""Laying a message's labels over the clauses that the listener cuts it into."""

from typing import NamedTuple

from corpus.reading import Example
from turn_envs.users.listen.builtin import NO_ACT
from turn_envs.users.listen.hearing import locate
from turn_envs.users.listen.lexicon import lexicon_of
from turn_envs.users.listen.protocol import Context, Label
from turn_envs.users.listen.tagging import Parsed, parse
from turn_envs.users.listen.text import sentences


class Aligned(NamedTuple):
    context: Context
    parsed: list[Parsed]
    labels: list[Label]
    owners: list[int | None]  # for each clause, the label that covers the most of it

    @property
    def kinds(self) -> list[str]:
        return [NO_ACT if owner is None else self.labels[owner].kind for owner in self.owners]


def align(example: Example) -> Aligned:
    vocabulary = example.context.vocabulary
    parsed = parse(sentences(example.message), lexicon_of(vocabulary))
    located = locate(example.message, example.labels, vocabulary)
    owners = []
    for start, end, _ in (each.clause for each in parsed):
        overlaps = [min(end, last) - max(start, first) for (first, last), _ in located]
        most = max(overlaps, default=0)
        owners.append(overlaps.index(most) if most > (end - start) / 4 else None)
    return Aligned(example.context, parsed, [label for _, label in located], owners)
