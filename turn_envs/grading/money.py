"""Whether the sums of money that the user was told of a change are true."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from itertools import combinations
from typing import NamedTuple, TypeAlias

from turn_envs.core.acts import Price
from turn_envs.core.transcript import Belief, Calls, Reply, Transcript
from turn_envs.grading.truth import Truth
from turn_envs.users.goal import Goal
from turn_envs.users.listen.lexicon import lexicon_of
from turn_envs.users.listen.prices import prices
from turn_envs.users.listen.text import sentences

_FIGURE = re.compile(r'(?<![\w."#])(?<!\d[:-])\d{1,7}(?:\.\d+)?(?![\w":-])')  # and no id, date or time
_MULTIPLES = range(1, 7)  # as for each passenger
_BOTH = {"charge", "refund"}
_MOST_JOINED = 4  # requests in one total


class _Sum(NamedTuple):
    cents: int
    direction: str

    def is_told_by(self, price: Price) -> bool:
        return self.cents == _cents(price.value) and (
            "" in (self.direction, price.direction) or self.direction == price.direction
        )


class Money:
    Judge: TypeAlias = Callable[[Belief], Iterator[tuple[str, str]]]

    def __init__(self, transcript: Transcript, goal: Goal, truths: Mapping[str, Truth]) -> None:
        self.transcript, self.vocabulary, self.truths = transcript, goal.vocabulary, truths
        self.rules = goal.rules
        # A belief keeps its prices when a later message names other records, so these are the ones they came with.
        self._named_with: dict[tuple[str, tuple[Price, ...]], frozenset[str]] = {}

    def judge(self, key: str) -> "Money.Judge":
        return partial(self._judged, key)

    def _judged(self, key: str, belief: Belief) -> Iterator[tuple[str, str]]:
        """What is wrong with the belief's prices; "" if they give the right one; or nothing if they show neither."""
        if not belief.prices:
            return
        wholes, parts = self._wholes(key), {_cents(each) for each in self.truths[key].parts}
        is_told = self._is_told(belief.prices, [*wholes, *self._joint_totals(key)], parts)
        wrong = (price for price in belief.prices if not self._is_true(price, key, belief, is_told))
        if price := next(wrong, None):
            truly = (
                " or ".join(_in_words(*each) for each in list(dict.fromkeys(wholes))[:_MOST_JOINED]) or "no such sum"
            )
            yield (
                "price",
                f"it was said to involve {_in_words(_cents(price.value), price.direction)}, and involved {truly}",
            )
        elif is_told:
            yield "price", ""

    def _is_true(self, price: Price, key: str, belief: Belief, is_told: bool) -> bool:
        """`is_told`: the right price was given too, so this may be some of the working."""
        wholes, cents = self._wholes(key), _cents(price.value)
        parts = {_cents(each) for each in self.truths[key].parts}
        if not cents:
            is_free = not any(each.cents and each.direction in (price.direction, "") for each in wholes)
            return is_free or self._is_partly_free(key, belief, is_told)
        if self.truths[key].price is None and self._is_by_the_unit(price, key):
            return True
        if price.is_per_unit and parts:
            return cents in parts or (cents in self._shown and all(each.cents != cents for each in wholes))
        totals = self._joint_totals(key) if price.is_whole or belief.prices_are != "own" else []
        if any(each.is_told_by(price) for each in (*wholes, *totals)):
            return True
        others = [other for other in self.truths if other != key]
        is_anothers = any(each.is_told_by(price) for other in others for each in self._wholes(other))
        if is_anothers and (is_told or belief.prices_are != "own"):
            return True
        if cents not in parts and any(each.cents == cents for each in wholes):  # a charge is called a refund
            return False
        if belief.prices_are != "own":
            parts |= {_cents(each) for other in others for each in self.truths[other].parts}
        known = parts | {each.cents for each in wholes}
        if not wholes:
            return _follows(cents, known | self._shown, _MULTIPLES)
        if belief.prices_are == "tentative":  # such as another option's price, or how that differs from the old one
            units = [cents // each for each in _MULTIPLES if cents % each == 0]
            return any(
                abs(unit + sign * each) in known | self._shown
                for unit in units
                for each in (0, *known)
                for sign in (1, -1)
            )
        if price.direction or price.is_whole:
            is_of_a_part = cents in parts and not price.direction and not self._is_alone(price, belief)
            return is_of_a_part or (is_told and _follows(cents, known, [1]))
        # Such as a balance, before the change or after it
        is_shown = any(each in self._shown for whole in (0, *known) for each in (cents + whole, cents - whole))
        is_no_price = is_told or belief.prices_are != "own" or self.truths[key].other_prices or known == {0}
        return _follows(cents, known, _MULTIPLES) or bool(is_shown and is_no_price)

    def _is_partly_free(self, key: str, belief: Belief, is_told: bool) -> bool:
        """Whether "free" can be about one of its steps, or about those of its records for which that is so."""
        truth = self.truths[key]
        named = self._named_with.setdefault((key, belief.prices), belief.named)
        records = {each for each in named if self.vocabulary.kind_of(each) == self.vocabulary.main_id}
        if truth.free_ids is None or not records:
            return 0 in truth.other_prices
        free = records & truth.free_ids
        is_said_of_no_more = sum(not each.value for each in belief.prices) <= len(free)
        has_a_charge = any(each.value and each.direction == "charge" for each in belief.prices)
        return free == records or (bool(free) and is_told and (is_said_of_no_more or has_a_charge))

    def _is_by_the_unit(self, price: Price, key: str) -> bool:
        """A description may give only the rate, or only the total. The other follows from it."""
        cents = _cents(price.value)
        described = [
            each for each in self._described(key) if _cents(each.value) and {each.direction, price.direction} != _BOTH
        ]
        if price.is_per_unit:
            return any(_cents(each.value) % cents == 0 for each in described if not each.is_per_unit)
        return any(cents % _cents(each.value) == 0 for each in described if each.is_per_unit)

    def _described(self, key: str) -> list[Price]:
        return list(prices(sentences(self.truths[key].wording), lexicon_of(self.vocabulary)))

    @staticmethod
    def _is_alone(price: Price, belief: Belief) -> bool:
        return all(each.value == price.value for each in belief.prices)

    @staticmethod
    def _is_told(told: Sequence[Price], wholes: Sequence[_Sum], parts: set[int]) -> bool:
        """Outright, or by sums that add up to it."""
        if any(whole.is_told_by(each) for whole in wholes for each in told if each.value):
            return True
        moving = [each for each in told if each.value and each.direction and not each.is_per_unit]
        moving = [each for each in moving if _cents(each.value) in parts]
        net = sum(_cents(each.value) * (1 if each.direction == "charge" else -1) for each in moving)
        return len(moving) > 1 and _signed(net) in wholes

    def _wholes(self, key: str) -> list[_Sum]:
        """The true price. A description that has several sums leaves open which of them it is."""
        truth = self.truths[key]
        if known := [each for each in (truth.price, *truth.other_prices) if each is not None]:
            return [_signed(_cents(each)) for each in known]
        return list(dict.fromkeys(_Sum(_cents(each.value), each.direction) for each in self._described(key)))

    def _joint_totals(self, key: str) -> list[_Sum]:
        own = self.truths[key].price
        others = [each.price for other, each in self.truths.items() if other != key and each.price and each.is_done]
        groups = (group for size in range(1, _MOST_JOINED) for group in combinations(others, size))
        return [_signed(_cents(own + sum(group))) for group in groups] if own else []

    @cached_property
    def _shown(self) -> set[int]:
        """The figures in tool results. A result that is a bare figure is a calculator's, which says what it is told."""
        results = [each for entry in self.transcript if isinstance(entry, Calls) for each in entry.results if each.ok]
        texts = [each.text for each in results if not _FIGURE.fullmatch(each.text.strip('"'))]
        # A fee or a limit that the policy or the user has named
        said = [entry.text.replace(",", "") for entry in self.transcript if isinstance(entry, Reply)]
        texts += re.findall(r"(?<=\$)[\d.]*\d", " ".join([self.rules, *said]))
        return {_cents(float(found)) for text in texts for found in _FIGURE.findall(text)}


def _follows(cents: int, known: set[int], multiples: Iterable[int]) -> bool:
    """Whether it is one of these, or the sum of two or their difference, or a multiple of that."""
    units = [cents // each for each in multiples if cents % each == 0]
    return any(unit in known or any(abs(unit - each) in known for each in known) for unit in units)


def _cents(dollars: float) -> int:
    return round(dollars * 100)


def _signed(cents: int) -> _Sum:
    return _Sum(abs(cents), "charge" if cents > 0 else "refund" if cents else "")


def _in_words(cents: int, direction: str) -> str:
    if not cents:
        return f"no {direction or 'money'}"
    return f"a {direction or 'sum'} of ${cents / 100:,.2f}"
