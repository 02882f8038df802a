"""The episode file: one episode a line, appended as each finishes, so that a run can go on where it stopped."""

import codecs
import contextlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import filelock
import msgspec

from turn_envs.runs.played import FORMAT, Key, Line, Played, PlayedGame, Readable, ReadableGame

MAX_LINE_SIZE = 64 * 2**20
_START = b'{"format":'
_INFERRED_FROM = 10 * 2**20  # bytes at the head of a file, from which Hugging Face's datasets infers the columns' types


class Contents(NamedTuple):
    episodes: list[Any]  # all `Played`, or all `PlayedGame`
    end: int  # the offset after the last whole episode


def read_episodes(path: Path) -> Contents:
    """A last line that a crash tore is left out. Any other fault is an error that names the line."""
    episodes: dict[Key, Any] = {}
    end = 0
    with path.open("rb") as file:
        for number, raw in enumerate(iter(lambda: file.readline(MAX_LINE_SIZE + 1), b""), 1):
            if len(raw) > MAX_LINE_SIZE:
                raise ValueError(f"Line {number} of {path} is over the limit of {MAX_LINE_SIZE // 2**20} MB.")
            if line := raw.removeprefix(codecs.BOM_UTF8).strip(b" \t\r\n\0"):
                try:
                    episode = _decode(line, next(reversed(episodes.values()), None))
                except (msgspec.DecodeError, UnicodeDecodeError) as error:
                    if _is_torn(line, error) and not file.read().strip():
                        return Contents(list(episodes.values()), end)
                    raise ValueError(f"Line {number} of {path} is not an episode: {error}.") from None
                if episodes.setdefault(episode.key, episode) is not episode:
                    raise ValueError(f"Line {number} of {path} repeats an episode (seed {episode.seed}).")
                end = file.tell() - (len(raw) - len(raw.rstrip(b"\r\n\0")))
    return Contents(list(episodes.values()), end)


@contextlib.contextmanager
def appending(path: Path, kind: type[Line], check: Callable[[list[Line]], None]) -> Iterator[Callable[[Line], None]]:
    """Gives the function that stores an episode. The file is changed only after `check` has passed what it holds."""
    if path.is_dir():
        raise ValueError(f"{path} is a folder. Name a file in it, such as {path / 'episodes.jsonl'}.")
    if path.exists() and not path.is_file():
        raise ValueError(f"{path} is not a plain file, so a run can't be stored in it.")
    path.parent.mkdir(parents=True, exist_ok=True)
    path = path.resolve()
    with _locked(path):
        contents = read_episodes(path) if path.exists() else Contents([], 0)
        if contents.episodes and not isinstance(contents.episodes[0], kind):
            raise ValueError(f"{path} was made by a {'tournament' if kind is Played else 'run'}. Use another file.")
        check(contents.episodes)
        with path.open("ab") as file:
            file.truncate(contents.end)
            file.write(b"\n" if contents.end else b"")

            def store(episode: Line) -> None:
                file.write(msgspec.json.encode(episode) + b"\n")
                file.flush()

            yield store
        _put_each_shape_in_front(path)


@contextlib.contextmanager
def _locked(path: Path) -> Iterator[None]:
    lock = filelock.FileLock(f"{path}.lock")
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise ValueError(f"Another run is writing to {path}.") from None
    try:
        yield
    finally:
        with contextlib.suppress(OSError):  # Windows keeps an open file
            os.unlink(lock.lock_file)
        lock.release()


def _decode(line: bytes, before: Played | PlayedGame | None) -> Played | PlayedGame:
    fields = msgspec.json.decode(line, type=dict[str, Any])
    if (version := fields.get("format")) != FORMAT:
        problem = f"its format is {version!r}, and this release reads format {FORMAT}"
        raise msgspec.ValidationError(problem if version else "it has no format field")
    if isinstance(before, PlayedGame) or (before is None and "entrants" in fields):
        game = msgspec.convert(fields, PlayedGame)
        msgspec.convert(fields, ReadableGame)
        if before and [each["name"] for each in game.entrants] != [each["name"] for each in before.entrants]:
            raise msgspec.ValidationError("it is of another tournament than the lines before it")
        return game
    episode = msgspec.convert(fields, Played)
    msgspec.convert(fields, Readable)
    if before and before.tools == episode.tools:  # a third of each line, which a long run can't afford to hold
        return msgspec.structs.replace(episode, tools=before.tools)
    return episode


def _is_torn(line: bytes, error: Exception) -> bool:
    """Only the beginning of a line of ours is ever cut off, so that no other file can lose anything."""
    return line[: len(_START)] == _START[: len(line)] and not isinstance(error, msgspec.ValidationError)


def _put_each_shape_in_front(path: Path) -> None:
    """If the first failure, say, comes after the head of a large file, datasets would refuse the file."""
    if path.stat().st_size <= _INFERRED_FROM:
        return
    seen: set[str] = set()
    examples: dict[int, bytes] = {}
    with path.open("rb") as file:
        is_needed, offset = False, 0
        for number, line in enumerate(file):
            if line.strip() and (new := set(_shapes(msgspec.json.decode(line.removeprefix(codecs.BOM_UTF8)))) - seen):
                seen |= new
                examples[number], is_needed = line, offset >= _INFERRED_FROM
            offset += len(line)
        if not is_needed:
            return
        file.seek(0)
        with (spare := path.with_name(f"{path.name}.tmp")).open("wb") as reordered:
            reordered.writelines(examples.values())
            reordered.writelines(line for number, line in enumerate(file) if number not in examples)
            reordered.flush()
            os.fsync(reordered.fileno())
    spare.replace(path)


def _shapes(value: Any, where: str = "") -> Iterator[str]:
    yield f"{where}:{sorted(value) if isinstance(value, dict) else type(value).__name__}"
    if isinstance(value, dict):
        for key, inner in value.items():
            if where or key != "tools":  # the same in every line
                yield from _shapes(inner, f"{where}.{key}")
    elif isinstance(value, list):
        for inner in value:
            yield from _shapes(inner, f"{where}[]")
