"""The files under /work, as data."""

import io
import tarfile
from collections.abc import Mapping
from typing import Literal, NamedTuple

_ROOT = "work/"
_LARGE = 4096
_TIME = 1_735_689_600  # so that listings repeat


class File(NamedTuple):
    content: bytes = b""  # of a link, its target
    mode: int = 0o644
    kind: Literal["file", "link", "folder", "other"] = "file"


Tree = Mapping[str, File]  # by path


def packed(tree: Tree) -> bytes:
    kinds = {"file": tarfile.REGTYPE, "link": tarfile.SYMTYPE, "folder": tarfile.DIRTYPE, "other": tarfile.FIFOTYPE}
    firsts: dict[int, str] = {}
    with io.BytesIO() as stream:
        with tarfile.open(fileobj=stream, mode="w") as archive:
            for path, file in sorted(with_folders(tree).items()):
                entry = tarfile.TarInfo(_ROOT + path)
                entry.type, entry.mode, entry.mtime = kinds[file.kind], file.mode, _TIME
                entry.size = len(file.content) if file.kind == "file" else 0
                entry.linkname = file.content.decode(errors="surrogateescape") if file.kind == "link" else ""
                # Hard links were unpacked as one object, and many copies of a large one would exhaust the host.
                if entry.size > _LARGE and (first := firsts.setdefault(id(file), entry.name)) != entry.name:
                    entry.type, entry.size, entry.linkname = tarfile.LNKTYPE, 0, first
                archive.addfile(entry, io.BytesIO(file.content))
        return stream.getvalue()


def unpacked(data: bytes) -> dict[str, File]:
    """Nothing of it is written to the host's disk."""
    contents: dict[str, File] = {}
    with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as archive:
        for entry in archive:
            if entry.issym():
                file = File(entry.linkname.encode(errors="surrogateescape"), 0o777, "link")
            elif entry.islnk():
                file = contents[entry.linkname] if entry.linkname in contents else File(kind="other")
            elif stream := archive.extractfile(entry):
                file = File(stream.read(), entry.mode & 0o7777)
            else:
                file = File(b"", entry.mode & 0o7777, "folder" if entry.isdir() else "other")
            contents[entry.name] = file
    return {path.removeprefix(_ROOT): file for path, file in contents.items() if path.startswith(_ROOT)}


def with_folders(tree: Tree) -> dict[str, File]:
    folders = {path[:end] for path in tree for end, character in enumerate(path) if character == "/"}
    return dict.fromkeys(sorted(folders), File(b"", 0o755, "folder")) | dict(tree)
