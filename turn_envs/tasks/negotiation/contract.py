"""Settling several issues with private weights: some opposed, some shared and some tradable."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from operator import getitem
from typing import Any

import numpy as np

from turn_envs.core.numbers import NUMBER
from turn_envs.core.streams import Split, Stream, held_out, wordings_for
from turn_envs.core.tools import to_json
from turn_envs.tasks.negotiation.issues import Contract, Issue, built_in, key_of, plainly
from turn_envs.tasks.negotiation.side import TEXT, Deal, Floats, Parameter, Side, around

TOTAL = 100
_SIZES = {"easy": 3, "medium": 4, "hard": 6}
_WEIGHTS = {  # to the party that cares less, and to the other
    "opposed": ((3, 4, 5, 6), (3, 4, 5, 6)),
    "shared": ((2, 3, 4), (2, 3, 4)),
    "tradable": ((1, 2, 3), (7, 8, 9, 10)),
}
_GUESSES = 400

Table = tuple[tuple[int, ...], ...]
Item = tuple[str, str, tuple[str, ...]]  # an issue's name, key and options
Agenda = tuple[Item, ...]


class Party(Side, frozen=True):
    """A deal is the place of the chosen option in each issue."""

    subject: str
    title: str
    other_title: str
    agenda: Agenda
    clauses: tuple[tuple[str, ...], ...]  # each option with its issue's name
    scores: Table

    def briefing(self) -> str:
        rows = map(_row, self.agenda, self.scores)
        frame = around(
            "contract", "{issues}", self.best, title=self.title, other=self.other_title, subject=self.subject
        )
        return "\n".join(rows).join(frame)

    def parameters(self) -> tuple[Parameter, ...]:
        return tuple(map(_parameter, self.agenda))

    def read(self, arguments: dict[str, Any]) -> Deal:
        return tuple([options.index(arguments[key]) for _, key, options in self.agenda])

    def spell(self, deal: Deal) -> dict[str, Any]:
        return {key: options[choice] for (_, key, options), choice in zip(self.agenda, deal, strict=True)}

    def describe(self, deal: Deal) -> str:
        terms = "; ".join(map(getitem, self.clauses, deal))
        return f"{terms}. That is worth {sum(map(getitem, self.scores, deal))} of your {self.best} points."

    def topics(self) -> Sequence[str]:
        return [name for name, _, _ in self.agenda]

    def choices(self) -> Sequence[range]:
        return list(map(range, map(len, self.scores)))

    def table(self) -> Sequence[Sequence[int]]:
        return self.scores

    def guesses(self) -> Sequence[Floats]:
        """On each issue the other side wants the opposite or, less often, the same, by any weight."""
        weights, agrees = _guessed_weights(len(self.scores))
        tables = []
        for weight, same, row in zip(weights, agrees, self.scores, strict=True):
            rising = np.array(row if max(row) > min(row) else range(len(row)))
            ours = (rising - rising.min()) / np.ptp(rising)
            tables.append(weight[:, None] * np.where(same[:, None], ours, 1 - ours))
        return tables

    def option_meant(self, key: str, given: object) -> object:
        """An option in another spelling, or a bare number that only one option holds."""
        options = next((options for _, each, options in self.agenda if each == key), ())
        found = [each for each in options if plainly(each) == plainly(given)]
        found = found or [each for each in options if list(map(plainly, re.findall(NUMBER, each))) == [plainly(given)]]
        return found[0] if len(found) == 1 else given


def generate(rng: Stream, difficulty: str, split: Split, own: Contract | None) -> tuple[Side, Side]:
    contract = own or rng.pick(wordings_for(split, built_in()))
    issues = contract.issues if own else _some(rng, contract.issues, _SIZES[difficulty])
    tables = _tables(rng, issues)
    for _ in range(200):  # a user's contract may allow too few tables to divide between train and test
        if issues[0].points or held_out(to_json(tables)) == (split == "test"):
            break
        tables = _tables(rng, issues)
    agenda, opener = tuple([_item(issue.name, *issue.options) for issue in issues]), rng.integer(0, 1)
    sides, clauses = [], tuple(map(_clauses, agenda))
    for player, party in enumerate((opener, 1 - opener)):
        titles, table = (contract.parties[party], contract.parties[1 - party]), tables[party]
        sides.append(Party(player, sum(map(max, table)), contract.subject, *titles, agenda, clauses, table))
    return sides[0], sides[1]


def _some(rng: Stream, issues: tuple[Issue, ...], count: int) -> tuple[Issue, ...]:
    """With at least one that could be shared."""
    shareable = rng.pick([index for index, issue in enumerate(issues) if issue.either_way])
    others = rng.shuffled([index for index in range(len(issues)) if index != shareable])
    return tuple([issues[index] for index in sorted([shareable, *others[: count - 1]])])


def kinds_for(rng: Stream, issues: Sequence[Issue]) -> list[str]:
    """Where the issues leave it open: one is shared, one or two pairs are tradable, and the rest are opposed."""
    kinds = [issue.kind or "" for issue in issues]
    free = rng.shuffled(index for index, kind in enumerate(kinds) if not kind)
    if "shared" not in kinds and (shareable := [index for index in free if issues[index].either_way]) and free[1:]:
        kinds[shareable[0]] = "shared"
        free.remove(shareable[0])
    for index in free[: 0 if "tradable" in kinds else 4 if len(free) > 4 else 2 if len(free) > 1 else 0]:
        kinds[index] = "tradable"
    return [kind or "opposed" for kind in kinds]


def _tables(rng: Stream, issues: Sequence[Issue]) -> tuple[Table, Table]:
    if fixed := [issue.points for issue in issues if issue.points]:
        return tuple(each[0] for each in fixed), tuple(each[1] for each in fixed)
    kinds, cares_more, draw = kinds_for(rng, issues), rng.integer(0, 1), rng.random
    weights: tuple[list[int], list[int]] = [], []
    for kind in kinds:
        cares_more ^= kind == "tradable"
        lesser, greater = _WEIGHTS[kind]
        weights[cares_more].append(greater[int(draw() * len(greater))])
        weights[1 - cares_more].append(lesser[int(draw() * len(lesser))])
    first, second = [], []
    for issue, kind, ours, theirs in zip(issues, kinds, *map(_adding_to_total, weights), strict=True):
        rises = issue.either_way and draw() < 0.5
        first.append(_slope(ours, len(issue.options), rises))
        second.append(_slope(theirs, len(issue.options), rises == (kind == "shared")))
    return tuple(first), tuple(second)


def _adding_to_total(weights: list[int]) -> list[int]:
    total = sum(weights)
    scaled = [weight * TOTAL // total for weight in weights]
    scaled[scaled.index(max(scaled))] += TOTAL - sum(scaled)
    return scaled


@cache
def _slope(top: int, count: int, rises: bool) -> tuple[int, ...]:
    rising = tuple((2 * top * place + count - 1) // (2 * count - 2) for place in range(count))
    return rising if rises else rising[::-1]


@lru_cache(maxsize=1024, typed=True)
def _item(name: str, *options: object) -> Item:
    return name, key_of(name), tuple(map(str, options))


@lru_cache(maxsize=8192)
def _row(item: Item, scores: tuple[int, ...]) -> str:
    return f"- {item[0]}: " + "; ".join(f"{option} ({score})" for option, score in zip(item[2], scores, strict=True))


@lru_cache(maxsize=1024)
def _clauses(item: Item) -> tuple[str, ...]:
    return tuple(f"{item[0]}: {option}" for option in item[2])


@lru_cache(maxsize=1024)
def _parameter(item: Item) -> Parameter:
    name, key, options = item
    return key, options, TEXT["contract"]["parameter"].format(name=name)


@lru_cache(maxsize=16)
def _guessed_weights(issues: int) -> tuple[Floats, Any]:
    rng = Stream("guesses", issues)
    weights = np.array([[rng.integer(1, 10) for _ in range(_GUESSES)] for _ in range(issues)])
    agrees = np.array([[rng.chance(0.22) for _ in range(_GUESSES)] for _ in range(issues)])
    return weights / weights.sum(axis=0), agrees
