"""Finding the questions and the databases in a folder as it was downloaded."""

import csv
import json
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from turn_envs.core.streams import Split

_QUESTIONS: dict[Split, tuple[str, ...]] = {
    "test": ("dev.json", "mini_dev_sqlite.json", "mini_dev.json", "test.json"),
    "train": ("train.json", "train_spider.json", "train_others.json"),
}
_DATABASES = ("database", "dev_databases", "train_databases", "test_database", "databases")
_MAX_FILE_SIZE = 500_000_000


class _Entry(msgspec.Struct):
    db_id: str
    question: str
    query: str = ""
    bird_query: str = msgspec.field(default="", name="SQL")
    question_id: int | str | None = None
    evidence: str | None = None
    instructions: str | None = None
    alternatives: list[str] = []
    difficulty: str | None = None


class Question(NamedTuple):
    database: Path
    text: str
    hint: str
    golds: Sequence[str]  # any of which is right
    tags: Sequence[str]


def read_questions(path: Path, split: Split | None) -> dict[str, Question]:
    """By id: BIRD's own, or the place in the file. Those of any file but the first have its name in front."""
    questions: dict[str, Question] = {}
    for file in _files(path.resolve(), split):
        entries, prefix = _entries(file), f"{file.stem}/" * bool(questions)
        databases = {name: _database(file, name) for name in dict.fromkeys(entry.db_id for entry in entries)}
        for place, entry in enumerate(entries):
            if not (gold := entry.query or entry.bird_query).strip():
                raise ValueError(f'Question {place} of {file} has no gold SQL, under "query" or "SQL".')
            name = f"{prefix}{place if entry.question_id is None else entry.question_id}"
            hint, tags = (entry.evidence or entry.instructions or "").strip(), [entry.db_id, entry.difficulty]
            question = Question(
                databases[entry.db_id], entry.question.strip(), hint, [gold, *entry.alternatives], [*filter(None, tags)]
            )
            questions[f"{name}#{place}" if name in questions else name] = question
    return questions


def _files(path: Path, split: Split | None) -> list[Path]:
    if not path.exists():
        raise ValueError(f"The option tasks names {path}, which does not exist.")
    if path.is_file():
        if path.suffix.lower() != ".json":
            raise ValueError(
                f"{path} is no .json file of questions. Name one, or the set's folder once it is unpacked."
            )
        if split:
            raise ValueError("The option split does not apply where tasks= names one file. Name its folder.")
        return [path]
    names = _QUESTIONS[split] if split else [name for each in _QUESTIONS.values() for name in each]
    for pattern in ("{}", "*/{}", "*/*/{}"):  # an archive unpacks into a folder of its own
        found = [file for name in names for file in sorted(path.glob(pattern.format(name)))]
        if len(folders := {file.parent.name for file in found}) > 1:
            raise ValueError(f"{path} holds several sets: {', '.join(sorted(folders))}. Name one of them.")
        if found:
            return found
    which = f" of the {split} split" * bool(split)
    raise ValueError(f"{path} holds no Spider or BIRD questions{which}. They are looked for in: {', '.join(names)}.")


def _entries(file: Path) -> list[_Entry]:
    if file.stat().st_size > _MAX_FILE_SIZE:
        raise ValueError(f"{file} is over {_MAX_FILE_SIZE // 10**6} MB, which is too large for a list of questions.")
    try:
        entries = msgspec.convert(json.loads(file.read_bytes()), list[_Entry])
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise ValueError(f"{file} is no JSON list of Spider or BIRD questions: {error}.") from None
    if not entries:
        raise ValueError(f"{file} holds no questions.")
    return entries


def _database(file: Path, name: str) -> Path:
    if Path(name).name != name or name in ("", ".."):
        raise ValueError(f"{file} has the db_id {name!r}, which is no name of a folder.")
    folders = sorted(_DATABASES, key=lambda folder: not folder.startswith(file.stem))
    places = [file.parent / folder / inner / name / f"{name}.sqlite" for folder in folders for inner in ("", folder)]
    found = next(filter(Path.is_file, places), None)
    if found is None:
        raise ValueError(
            f"{file} needs the database {name}/{name}.sqlite, which is in none of these folders beside it: "
            f"{', '.join(_DATABASES)}. If they came as a zip file, unpack it."
        )
    with found.open("rb") as stream:
        if stream.read(16) != b"SQLite format 3\0":
            raise ValueError(f"{found} is no SQLite database. Its download may not have finished.")
    if (log := found.with_name(f"{found.name}-wal")).exists() and log.stat().st_size:
        raise ValueError(f"{log} holds changes that are not yet in its database. Close the program that has it open.")
    return found


@cache
def descriptions(database: Path, table: str) -> dict[str, str]:
    """BIRD's notes on a table's columns, by their names in lower case. Some of its files are malformed."""
    files = [file for file in database.parent.glob("database_description/*.csv") if file.stem.lower() == table.lower()]
    notes = {}
    for file in files:
        with file.open(encoding="utf-8-sig", errors="replace", newline="") as stream, suppress(csv.Error):
            for row in csv.DictReader(stream):
                texts = (row.get(key) or "" for key in ("column_name", "column_description", "value_description"))
                sentences = dict.fromkeys(" ".join(text.split()).rstrip(".") + "." for text in texts if text.strip())
                notes[(row.get("original_column_name") or "").strip().lower()] = " ".join(sentences)
    return notes
