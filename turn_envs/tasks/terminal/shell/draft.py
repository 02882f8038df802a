"""A chore while it is being composed. Each kind plants files in a folder of its own, and works out its own result."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from turn_envs.core.answers import Answer
from turn_envs.core.files import table_beside
from turn_envs.core.streams import Split, Stream, wordings_for
from turn_envs.sandbox.files import File

WORDING: dict[str, Any] = table_beside(__package__, "wishes.toml")
_AWKWARD = ["{} {}", "{}_{}", "{}-{}", "-{} {}", "{}'s {}", "{} ({})", "{} & {}", "{} ${}", "{} [{}]", "{} café {}"]


class Output(NamedTuple):
    """A file that is judged by what it says, and not byte for byte."""

    form: str  # "lines", "csv", "json", "archive" or "script"
    value: Any


Change = File | Output | None  # None where a path is to go


class Chore(NamedTuple):
    text: str
    whole_text: str  # with nothing left out
    look: str  # a command that shows what is there
    solution: str
    changes: Mapping[str, Change]
    answer: Answer | None
    withheld: Mapping[str, str]


class Kind(NamedTuple):
    make: Callable[["Draft"], Chore]
    level: int  # the first difficulty that has it, from 0


KINDS: dict[str, Kind] = {}


def kind(level: int) -> Callable[[Callable[["Draft"], Chore]], Callable[["Draft"], Chore]]:
    def add(make: Callable[["Draft"], Chore]) -> Callable[["Draft"], Chore]:
        KINDS[make.__name__] = Kind(make, level)
        return make

    return add


class Draft:
    def __init__(self, rng: Stream, name: str, folder: str, split: Split, may_withhold: set[str]) -> None:
        self.rng, self.name, self.folder, self.split, self.may_withhold = rng, name, folder, split, may_withhold
        self.files: dict[str, File] = {}
        self._withheld: dict[str, str] = {}
        self._details: dict[str, tuple[str, str]] = {}

    def word(self, key: str) -> str:
        return str(self.rng.pick(WORDING["words"][key]))

    def names(self, count: int, endings: Sequence[str], *, deep: bool = True) -> list[str]:
        """Paths with different awkward names, which take each ending in turn."""
        rng, words, paths = self.rng, WORDING["words"], []
        for place, first in enumerate(rng.shuffled(words["things"])[:count]):
            inner = rng.pick(["", "", "old/", "to sort/", "old/more/"]) if deep else ""
            name = rng.pick(_AWKWARD).format(first, self.word("states"))
            paths.append(f"{self.folder}/{inner}{name}{endings[place % len(endings)]}")
        return paths

    def put(self, path: str, content: str | bytes | None = None, mode: int = 0o644) -> str:
        content = self.prose() if content is None else content
        self.files[path] = File(content.encode() if isinstance(content, str) else content, mode)
        return path

    def prose(self) -> str:
        return "".join(
            f"{self.word('things')} {self.rng.digits(4)} {self.word('states')}\n" for _ in range(self.rng.integer(1, 6))
        )

    def detail(self, topic: str, value: object, stated: str, unstated: str) -> None:
        """Fills the wording's gap of that name."""
        is_withheld = topic in self.may_withhold and self.rng.chance(0.5)
        self._details[topic] = stated.format(value), unstated if is_withheld else stated.format(value)
        self._withheld |= {topic: str(value)} if is_withheld else {}

    def output(self, ending: str) -> str:
        path = f"{self.folder}/{self.word('outputs')}-{self.rng.digits(2)}{ending}"
        self.detail("name", path, "{}", "a new file (I have a particular filename in mind)")
        return path

    def chore(self, solution: str, result: Answer | Mapping[str, Change], look: str = "", **fields: object) -> Chore:
        wording = self.rng.pick(WORDING["chores"][self.name])
        frame = "{Do}" if wording[0].isupper() else self.rng.pick(wordings_for(self.split, WORDING["words"]["frames"]))
        texts = []
        for side in (1, 0):
            do, _, rest = wording.format(
                folder=self.folder, **fields, **{key: each[side] for key, each in self._details.items()}
            ).partition(" | ")
            texts.append(f"{frame.format(do=do, Do=do[0].upper() + do[1:])} {rest}".strip())
        look = f"cd /work && find {self.folder} ! -type d | sort" + f" && {look}" * bool(look)
        changes, answer = ({}, result) if isinstance(result, Answer) else (result, None)
        return Chore(texts[0], texts[1], look, f"cd /work && {solution}", changes, answer, self._withheld)
