"""Seeded random streams, and the division into train and test."""

import hashlib
import random
import zlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypeVar

T = TypeVar("T")
Split = Literal["train", "test"]


class Unfit(Exception):
    """What was drawn so far doesn't suit the kind of request, so the generator draws again."""


class Stream:
    """Random draws fixed by a key.

    Everything derives from `Random.random`, the one method whose results Python keeps the same across versions.
    """

    def __init__(self, *key: object) -> None:
        self.random = random.Random("/".join(map(str, key))).random

    @classmethod
    def drawing_from(cls, generator: Any) -> "Stream":
        """One that takes its draws from a NumPy generator."""
        stream = object.__new__(cls)
        stream.random = generator.random
        return stream

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def integer(self, low: int, high: int) -> int:
        """Both ends are included."""
        return low + int(self.random() * (high - low + 1))

    def bits(self, count: int) -> int:
        value = 0
        for _ in range(0, count, 53):
            value = value << 53 | int(self.random() * 2**53)
        return value & (1 << count) - 1

    def digits(self, count: int) -> str:
        return str(self.integer(10 ** (count - 1), 10**count - 1))

    def pick(self, choices: Sequence[T]) -> T:
        return choices[int(self.random() * len(choices))]

    def weighted(self, weights: Mapping[T, float]) -> T:
        point = self.random() * sum(weights.values())
        for choice, weight in weights.items():
            point -= weight
            if point < 0:
                return choice
        return next(iter(weights))

    def shuffled(self, items: Iterable[T]) -> list[T]:
        draw = self.random
        return sorted(items, key=lambda _: draw())


def pick_if_any(rng: Stream, choices: Iterable[T]) -> T:
    if not (listed := list(choices)):
        raise Unfit
    return rng.pick(listed)


def pick_by_key(choices: Sequence[T], key: str) -> T:
    """One choice, for a twentieth of the cost of starting a stream."""
    return choices[int.from_bytes(hashlib.blake2s(key.encode(), digest_size=4).digest()) % len(choices)]


def held_out(key: str) -> bool:
    """Whether `key` is among the fifth of all keys that only the test split may use."""
    return zlib.crc32(key.encode()) % 5 == 0


def wordings_for(split: Split, wordings: Sequence[T]) -> Sequence[T]:
    """The last quarter of a list of wordings appears only in the test split."""
    return wordings if split == "test" else wordings[: len(wordings) - len(wordings) // 4]


def wording_by_key(split: Split, wordings: Sequence[str], key: str) -> str:
    return pick_by_key(wordings_for(split, wordings), key)
