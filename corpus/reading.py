"""Reading the corpus's files, whose format labelling.md describes."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from turn_envs.users.listen.protocol import Context, Exchange, Label
from turn_envs.users.vocabulary import Vocabulary

ROOT = Path(__file__).parent
BUILT_IN = {
    "retail": "support.retail.wording",
    "airline": "support.airline.wording",
    "telecom": "support.telecom.wording",
    "sql": "sql.goal",
    "web": "web.goal",
    "terminal": "terminal.wording",
}
_HEADER = re.compile(r"(\w+) \| wants:(.*?)\| voice: (.+)")
_MARK = re.compile(r"\[\[([a-z]+)(?: ([\w.,]+))?: (.+?)\]\]", re.DOTALL)


class Example(NamedTuple):
    """One labelled message."""

    domain: str
    file: str
    message: str
    context: Context
    labels: list[Label]


@cache
def vocabulary_of(domain: str) -> Vocabulary:
    if domain in BUILT_IN:
        vocabulary: Vocabulary = import_module(f"turn_envs.tasks.{BUILT_IN[domain]}").VOCABULARY
        return vocabulary
    (file,) = ROOT.glob(f"**/domains/{domain}.toml")
    table = tomllib.loads(file.read_text(encoding="utf-8"))
    names = table.pop("names", None)
    return Vocabulary(table, names)


def read_part(part: str) -> list[Example]:
    """The messages of "train" or "sealed"."""
    return [example for file in sorted((ROOT / part).glob("*.txt")) for example in read_file(file)]


def read_file(file: Path) -> Iterator[Example]:
    for piece in re.split(r"^=== ", file.read_text(encoding="utf-8"), flags=re.MULTILINE)[1:]:
        head, _, body = piece.partition("\n")
        if not (header := _HEADER.fullmatch(head.strip())):
            raise ValueError(f"{file.name} has a piece whose first line is not 'domain | wants: | voice:': {head}")
        domain, wanted = header[1], re.findall(r"\w+", header[2])
        dialogue: list[Exchange] = []
        message = ""
        parts = re.split(r"^([UA]): ?", body, flags=re.MULTILINE)
        for speaker, text in zip(parts[1::2], map(str.strip, parts[2::2]), strict=True):
            if speaker == "U":
                dialogue.append(Exchange(message, text))
                continue
            message, labels = unmarked(text)
            wishes = [each.user for each in dialogue[:1] if not each.agent]
            yield Example(
                domain, file.stem, message, Context(vocabulary_of(domain), dialogue[-3:], wishes, wanted), labels
            )


def unmarked(text: str) -> tuple[str, list[Label]]:
    """The message without its marks, and the labels that they stand for."""
    labels = [Label(kind, quote, names.split(",") if names else []) for kind, names, quote in _MARK.findall(text)]
    return _MARK.sub(r"\3", text), labels
