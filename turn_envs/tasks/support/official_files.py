"""Reading a domain's folder in τ²-bench's layout."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec
from msgspec import Struct

from turn_envs.core.records import Record

MAX_FILE_SIZE = 200 * 2**20
_FILES = ("db.json", "policy.md", "tasks.json", "split_tasks.json")


class Instructions(Struct, frozen=True):
    reason_for_call: str
    domain: str = ""
    known_info: str | None = None
    unknown_info: str | None = None
    task_instructions: str | None = None


class Scenario(Struct, frozen=True):
    instructions: Instructions | str
    persona: str | None = None


class GoldCall(Struct, frozen=True):
    name: str
    arguments: dict[str, Any]


class Criteria(Struct, frozen=True):
    actions: list[GoldCall] | None = None
    communicate_info: list[str] | None = None
    nl_assertions: list[str] | None = None
    reward_basis: tuple[Literal["DB", "COMMUNICATE", "NL_ASSERTION"], ...] = ("DB", "COMMUNICATE")


class Spec(Struct, frozen=True):
    id: str | int
    user_scenario: Scenario
    evaluation_criteria: Criteria
    initial_state: None = None


class Folder(NamedTuple):
    path: Path
    tables: Mapping[str, Mapping[str, Record]]
    policy: str
    specs: list[Spec]
    splits: Mapping[str, list[str | int]]


def read_folder(path: Path, database_type: type) -> Folder:
    """`path` is the folder or a file in it. Envs of one process share what was read, until a file changes."""
    if not path.exists():
        raise ValueError(f"The option tasks names {path}, which does not exist.")
    folder = (path.parent if path.is_file() else path).resolve()
    if missing := [name for name in _FILES[:3] if not (folder / name).is_file()]:
        raise ValueError(f"{folder} is not the folder of a τ²-bench domain: it has no {' and no '.join(missing)}.")
    stats = [(folder / name).stat() for name in _FILES if (folder / name).is_file()]
    return _read(folder, database_type, tuple((stat.st_mtime_ns, stat.st_size) for stat in stats))


@lru_cache(maxsize=4)
def _read(folder: Path, database_type: type, version: object) -> Folder:
    database, policy, tasks, splits = (folder / name for name in _FILES)
    tables = _decode(database, dict[str, Any])
    try:
        msgspec.convert(tables, database_type)
    except msgspec.ValidationError as error:
        raise ValueError(f"{database} is not this domain's database: {error}.") from None
    specs = _decode(tasks, list[Spec])
    if len({str(spec.id) for spec in specs}) < len(specs):
        raise ValueError(f"{tasks} gives the same id to more than one task.")
    named_splits = _decode(splits, dict[str, list[str | int]]) if splits.is_file() else {}
    return Folder(folder, tables, _text(policy).strip(), specs, named_splits)


def read_guidelines(folder: Folder) -> str:
    """τ²-bench's own prompt for its user, from where its layout has it."""
    file = folder.path.parent.parent / "user_simulator" / "simulation_guidelines.md"
    if not file.is_file():
        raise ValueError(f'protocol="tau2" needs τ²-bench\'s simulator guidelines, and there is no {file}.')
    return _text(file)


def _decode(file: Path, kind: Any) -> Any:
    try:
        return msgspec.json.decode(_text(file), type=kind)
    except msgspec.DecodeError as error:
        raise ValueError(f"{file} can't be read: {error}.") from None


def _text(file: Path) -> str:
    if file.stat().st_size > MAX_FILE_SIZE:
        raise ValueError(f"{file} is larger than the limit of {MAX_FILE_SIZE // 2**20} MB.")
    try:
        return file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise ValueError(f"{file} is not UTF-8 text (byte {error.start}). Save it as UTF-8.") from None
