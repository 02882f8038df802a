"""A Gymnasium space that holds any text, and survives the shared memory of `AsyncVectorEnv`."""

import multiprocessing
import string
from collections.abc import Iterator
from typing import Any

from gymnasium.spaces import Text
from gymnasium.vector.utils import create_shared_memory, read_from_shared_memory, write_to_shared_memory

MAX_OBSERVATION_LENGTH = 2**18
_HEADER = 4
_SLOT = _HEADER + 4 * MAX_OBSERVATION_LENGTH


class AnyText(Text):
    """Contains every `str`. It subclasses `Text` because other libraries dispatch on that class."""

    def __init__(self) -> None:
        super().__init__(MAX_OBSERVATION_LENGTH, min_length=0, charset=string.ascii_letters + string.digits + " ")

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)

    def sample(self, mask: Any = None, probability: Any = None) -> str:
        if mask is None and probability is None:
            mask = (int(self.np_random.integers(1, 40)), None)
        return super().sample(mask, probability)

    @property
    def is_np_flattenable(self) -> bool:
        return False

    def __repr__(self) -> str:
        return "AnyText()"

    def __deepcopy__(self, memo: dict[int, Any]) -> "AnyText":
        twin = object.__new__(AnyText)
        vars(twin).update(vars(self), _np_random=copy_generator(self._np_random))
        return twin


_TEMPLATE = AnyText()


def new_space() -> AnyText:
    """A copy costs far less than building the character set again."""
    return _TEMPLATE.__deepcopy__({})


class _SharedTexts:
    """A live view. `AsyncVectorEnv` reads the memory once and deep-copies that reading at every step."""

    def __init__(self, memory: Any, count: int) -> None:
        self._memory, self._count = memory, count

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: int) -> str:
        slot = _slot(self._memory, range(self._count)[index])
        size = int.from_bytes(slot[:_HEADER])
        return str(slot[_HEADER : _HEADER + size], "utf-8", "surrogatepass")

    def __iter__(self) -> Iterator[str]:
        return (self[index] for index in range(self._count))

    def __deepcopy__(self, memo: dict[int, Any]) -> tuple[str, ...]:
        return tuple(self)


def copy_generator(generator: Any) -> Any:
    """Several times as fast as `deepcopy`, which seeds a new generator from the system before it sets the state."""
    if generator is None:
        return None
    bits = generator.bit_generator
    twin = type(bits)(bits.seed_seq)
    twin.state = bits.state
    return type(generator)(twin)


def _slot(memory: Any, index: int) -> memoryview:
    return memoryview(memory).cast("B")[index * _SLOT : (index + 1) * _SLOT]


@create_shared_memory.register(AnyText)
def _create(space: AnyText, n: int = 1, ctx: Any = multiprocessing) -> Any:
    return ctx.RawArray("B", n * _SLOT)


@read_from_shared_memory.register(AnyText)
def _read(space: AnyText, shared_memory: Any, n: int = 1) -> _SharedTexts:
    return _SharedTexts(shared_memory, n)


@write_to_shared_memory.register(AnyText)
def _write(space: AnyText, index: int, value: str, shared_memory: Any) -> None:
    data = value.encode("utf-8", "surrogatepass")
    _slot(shared_memory, index)[: _HEADER + len(data)] = len(data).to_bytes(_HEADER) + data
