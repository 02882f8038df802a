"""Reading a domain's folder in τ²-bench's layout."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec
from msgspec import Struct

from turn_envs.core.records import Record

MAX_FILE_SIZE = 200 * 2**20
_TASKS, _SPLITS = "tasks.json", "split_tasks.json"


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
    compare_args: list[str] | None = None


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


class Layout(NamedTuple):
    """What a domain's folder holds, beside its tasks."""

    tables: Callable[..., Mapping[str, Mapping[str, Record]]]  # from what each of the databases holds
    databases: tuple[str, ...] = ("db.json",)
    texts: tuple[str, ...] = ("policy.md",)
    spec_type: type[Spec] = Spec


class Folder(NamedTuple):
    path: Path
    tables: Mapping[str, Mapping[str, Record]]
    texts: Mapping[str, str]
    specs: list[Spec]
    splits: Mapping[str, list[str | int]]


def checked(database_type: type, tables: Any) -> Any:
    msgspec.convert(tables, database_type)
    return tables


def read_folder(path: Path, layout: Layout) -> Folder:
    """`path` is the folder or a file in it. Envs of one process share what was read, until a file changes."""
    if not path.exists():
        raise ValueError(f"The option tasks names {path}, which does not exist.")
    folder, names = (path.parent if path.is_file() else path).resolve(), (*layout.databases, *layout.texts, _TASKS)
    if missing := [name for name in names if not (folder / name).is_file()]:
        raise ValueError(f"{folder} is not the folder of this τ²-bench domain: it has no {' and no '.join(missing)}.")
    stats = [(folder / name).stat() for name in (*names, _SPLITS) if (folder / name).is_file()]
    return _read(folder, layout, tuple((stat.st_mtime_ns, stat.st_size) for stat in stats))


@lru_cache(maxsize=4)
def _read(folder: Path, layout: Layout, version: object) -> Folder:
    databases, tasks, splits = [folder / name for name in layout.databases], folder / _TASKS, folder / _SPLITS
    try:
        tables = layout.tables(*(_decode(file, dict[str, Any]) for file in databases))
    except msgspec.ValidationError as error:
        raise ValueError(f"{' or '.join(map(str, databases))} is not this domain's database: {error}.") from None
    specs = _decode(tasks, list[layout.spec_type])  # type: ignore[name-defined]
    if len({str(spec.id) for spec in specs}) < len(specs):
        raise ValueError(f"{tasks} gives the same id to more than one task.")
    named_splits = _decode(splits, dict[str, list[str | int]]) if splits.is_file() else {}
    return Folder(folder, tables, {name: _text(folder / name).strip() for name in layout.texts}, specs, named_splits)


def read_guidelines(folder: Folder, *, with_tools: bool) -> str:
    """τ²-bench's own prompt for its user, from where its layout has it."""
    file = folder.path.parent.parent / "user_simulator" / f"simulation_guidelines{'_tools' * with_tools}.md"
    if not file.is_file():
        raise ValueError(f'protocol="tau2" needs τ²-bench\'s simulator guidelines, and there is no {file}.')
    return _text(file)


def _decode(file: Path, kind: Any) -> Any:
    try:
        return (msgspec.toml if file.suffix == ".toml" else msgspec.json).decode(_text(file), type=kind)
    except msgspec.DecodeError as error:
        raise ValueError(f"{file} can't be read: {error}.") from None


def _text(file: Path) -> str:
    if file.stat().st_size > MAX_FILE_SIZE:
        raise ValueError(f"{file} is larger than the limit of {MAX_FILE_SIZE // 2**20} MB.")
    try:
        return file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise ValueError(f"{file} is not UTF-8 text (byte {error.start}). Save it as UTF-8.") from None
