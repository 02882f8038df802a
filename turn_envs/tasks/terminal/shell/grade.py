"""Judging the files. They are read by the supervisor and compared here, so nothing in the container has a say."""

import csv
import io
import json
import shlex
import tarfile
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from turn_envs.sandbox.files import File, Tree, with_folders
from turn_envs.sandbox.sandbox import Sandbox
from turn_envs.tasks.terminal.shell.draft import Change, Output
from turn_envs.tasks.terminal.shell.kinds.scripts import Trial

_MAX_SIZE = 1_000_000  # bytes of a file that is read for its meaning, unpacked
_MAX_MEMBERS = 200


def is_met(change: Change, found: File | None) -> bool:
    if not isinstance(change, Output):
        return found == change
    if found is None or found.kind != "file" or len(found.content) > _MAX_SIZE:
        return False
    if change.form == "script":
        return _passes(found, change.value)
    try:
        return bool(_READERS[change.form](found.content) == change.value)
    except Exception:  # tarfile raises all sorts on crafted input
        return False


def strays(start: Tree, changes: Mapping[str, Change], now: Tree) -> Iterator[str]:
    """A sentence for each change that nobody asked for."""
    before, wanted = with_folders(start), with_folders({path: File() for path, each in changes.items() if each})
    for path in sorted(before.keys() | now.keys()):
        old, new = before.get(path), now.get(path)
        if path in changes:
            change = changes[path]
            is_fine = new in (old, change) or (
                isinstance(change, Output) and bool(new) and (not old or _keeps_mode(change, old, new))
            )
        else:
            is_fine = old == new or (old is None and path in wanted)
        if not is_fine:
            harm = "removed" if new is None else "added" if old is None else "changed"
            yield f"{path!a:.200} was {harm}, unlike what was asked."


def _keeps_mode(change: Output, old: File, new: File | None) -> bool:
    return new is not None and (
        old.mode | 0o111 == new.mode | 0o111 if change.form == "script" else old.mode == new.mode
    )


def _members(content: bytes) -> dict[str, bytes] | None:
    members: dict[str, bytes] = {}
    unpacker = zlib.decompressobj(wbits=31)
    unpacked = unpacker.decompress(content, _MAX_SIZE)
    with tarfile.open(fileobj=io.BytesIO(unpacked), mode="r|") as archive:  # as a stream, it can't be sent backwards
        for count, entry in enumerate(archive):
            if count > _MAX_MEMBERS or not unpacker.eof:
                return None
            if entry.isdir():
                continue
            if not entry.isreg() or entry.size > _MAX_SIZE or not (stream := archive.extractfile(entry)):
                return None
            members[entry.name.removeprefix("./")] = stream.read()
    return members


_READERS: dict[str, Callable[[bytes], Any]] = {
    "lines": lambda content: content.decode().splitlines(),
    "csv": lambda content: [row for row in csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")) if row],
    "json": json.loads,
    "archive": _members,
}


def _passes(script: File, trials: Sequence[Trial]) -> bool:
    with Sandbox(timeout=5) as sandbox:
        for trial in trials:
            sandbox.reset({"script": script} | {name: File(text.encode()) for name, text in trial.files.items()})
            if sandbox.bash(f"./script {shlex.join(trial.arguments)} 2>/dev/null").output.strip() != trial.printed:
                return False
    return True
