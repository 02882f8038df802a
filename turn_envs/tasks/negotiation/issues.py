"""A contract's issues, as the built-in ones and a user's file both state them."""

import re
from functools import cache
from math import prod
from os.path import expanduser
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from turn_envs.core.files import table_beside

MAX_SIZE = 2**20
MAX_DEALS = 100_000

_Line = Annotated[str, Meta(min_length=1, max_length=200)]
_Points = tuple[Annotated[int, Meta(ge=0, le=10_000)], ...]


class Issue(Struct, frozen=True, forbid_unknown_fields=True):
    name: Annotated[str, Meta(min_length=1, max_length=60)]
    options: Annotated[tuple[str | int | float, ...], Meta(min_length=2, max_length=20)]  # the first party's best first
    kind: Literal["opposed", "tradable", "shared"] | None = None  # by default, the seed decides
    either_way: bool = False  # neither end of the options is naturally one party's
    points: tuple[_Points, _Points] | None = None  # fixed, for each party

    @property
    def key(self) -> str:
        return key_of(self.name)


class Contract(Struct, frozen=True, forbid_unknown_fields=True):
    subject: _Line
    parties: tuple[_Line, _Line]
    issues: Annotated[tuple[Issue, ...], Meta(min_length=1, max_length=10)]


def key_of(name: str) -> str:
    """As an argument of `offer`."""
    return re.sub(r"\W+", "_", name.casefold().replace("'", "")).strip("_")


def plainly(option: object) -> str:
    """Without what tells apart two spellings of one option."""
    return re.sub(r"[\s,$€£]", "", str(option).casefold())


@cache
def built_in() -> list[Contract]:
    return msgspec.convert(table_beside(__package__, "contracts.toml")["contracts"], list[Contract])


def read_contract(name: str) -> Contract:
    path = Path(expanduser(name))
    if not path.is_file():
        raise ValueError(f"The option issues names {path}, which is not a file.")
    if path.stat().st_size > MAX_SIZE:
        raise ValueError(f"{path} is larger than the limit of {MAX_SIZE // 2**20} MB.")
    if path.suffix.lower() not in (".toml", ".json"):
        raise ValueError(f"{path} must be a .toml or a .json file.")
    try:
        return _decode(path.read_text(encoding="utf-8-sig"), path.suffix.lower())
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise ValueError(f"{path} does not state a contract: {error}.") from None


def _decode(text: str, suffix: str) -> Contract:
    contract: Contract = (msgspec.toml if suffix == ".toml" else msgspec.json).decode(text, type=Contract)
    issues = contract.issues
    if len({issue.key for issue in issues} - {""}) < len(issues):
        raise ValueError("each issue needs a name of its own, with a letter or digit in it")
    if (deals := prod(len(issue.options) for issue in issues)) > MAX_DEALS:
        raise ValueError(f"its issues allow {deals:,} deals, and the limit is {MAX_DEALS:,}")
    if not "".join([contract.subject, *contract.parties]).isprintable():
        raise ValueError("the subject and each party must be one line")
    for issue in issues:
        if len({plainly(option) for option in issue.options} - {""}) < len(issue.options):
            raise ValueError(f"the options of {issue.name!r} must all differ")
        if not all(str(each).isprintable() and len(str(each)) <= 200 for each in (issue.name, *issue.options)):
            raise ValueError(f"the name and each option of {issue.name!r} must be one line of at most 200 characters")
        if issue.points and any(len(row) != len(issue.options) for row in issue.points):
            raise ValueError(
                f"the points of {issue.name!r} need one number for each of its {len(issue.options)} options"
            )
        if issue.points and (issue.kind or issue.either_way):
            raise ValueError(f"{issue.name!r} has points, so kind and either_way don't apply")
    if len({issue.points is None for issue in issues}) > 1:
        raise ValueError("either all issues have points, or none")
    if issues[0].points and not all(any(any(each.points[party]) for each in issues if each.points) for party in (0, 1)):
        raise ValueError("each party needs some option that is worth more than 0")
    return contract
