"""Reading Boxoban files, and XSB and .sok collections."""

import re
from functools import lru_cache
from pathlib import Path

from turn_envs.tasks.sokoban.board import Position, Room, interior, rings_around
from turn_envs.tasks.sokoban.collection import entries
from turn_envs.tasks.sokoban.level import Level

MAX_SIZE = 20 * 2**20
MAX_SIDE = 60
_SUFFIXES = (".txt", ".xsb", ".sok")
_STANDARD = str.maketrans("_ \xa0pPbB", "---@+$*")
_FOREIGN = re.compile(r"[^-#.$*@+]")
_REPEATED = re.compile(r"(\d{1,3})(?:\(([^()]*)\)|([^\d()]))")


def read_levels(path: Path) -> dict[str, Level]:
    """By id, in file order. `path` is a file, or a folder of them. Envs share what was read, until a file changes."""
    if not path.exists():
        raise ValueError(f"The option tasks names {path}, which does not exist.")
    files = [path]
    if path.is_dir():
        files = sorted(each for each in path.iterdir() if each.suffix.lower() in _SUFFIXES and each.is_file())
    stats = [file.stat() for file in files]
    if sum(stat.st_size for stat in stats) > MAX_SIZE:
        raise ValueError(f"{path} is larger than the limit of {MAX_SIZE // 2**20} MB.")
    levels = _read(tuple(files), tuple((stat.st_ino, stat.st_mtime_ns, stat.st_size) for stat in stats))
    if not levels:
        raise ValueError(f"{path} holds no level. A level is rows of the symbols #@+$*. in UTF-8 text.")
    return levels


@lru_cache(maxsize=4)
def _read(files: tuple[Path, ...], version: object) -> dict[str, Level]:
    collections = {file.name: levels for file in files if (levels := _read_file(file))}
    return {
        f"{name}/{id}" if len(collections) > 1 else id: level
        for name, levels in collections.items()
        for id, level in levels.items()
    }


def _read_file(file: Path) -> dict[str, Level]:
    # Old collections have titles in other encodings, and the levels themselves are ASCII.
    text = file.read_bytes().decode(errors="replace")
    if "\0" in text:
        raise ValueError(f"{file} is not UTF-8 text. Save it as UTF-8.")
    levels = {}
    for id, line, rows in entries(text):
        try:
            levels[id] = _level(rows)
        except _Fault as fault:
            raise ValueError(f"{file}, line {line + fault.row}: {fault}.") from None
    return levels


class _Fault(Exception):
    def __init__(self, text: str, row: int = 0) -> None:
        super().__init__(text)
        self.row = row


def _level(lines: list[str]) -> Level:
    rows, origins = [], []
    for index, line in enumerate(lines):
        for row in _expanded(line, index).translate(_STANDARD).rstrip("|").split("|"):
            if foreign := _FOREIGN.search(row):
                raise _Fault(f"{foreign[0]!r} is not a symbol of a level", index)
            rows.append(row.rstrip("-"))
            origins.append(index)
    indent = min(len(row) - len(row.lstrip("-")) for row in rows)
    height, width = len(rows), max(map(len, rows)) - indent
    if max(height, width) > MAX_SIDE:
        raise _Fault(f"the level is {height} by {width}, and the limit is {MAX_SIDE} a side")
    cells = "".join(row[indent:].ljust(width, "-") for row in rows)[::-1]
    walls, goals, boxes, player = (int(cells.translate(_bits(each)), 2) for each in ("#", ".*+", "$*", "@+"))

    def row_of(found: int) -> int:
        return origins[(found.bit_length() - 1) // width]

    if player.bit_count() != 1:
        advice = " (a blank line goes between two levels)" * bool(player)
        raise _Fault(
            f"the level has {player.bit_count()} players, and needs one{advice}", row_of(player) if player else 0
        )
    if not boxes or boxes.bit_count() != goals.bit_count():
        counts = f"boxes ({boxes.bit_count()}) as goals ({goals.bit_count()})"
        raise _Fault(f"the level needs as many {counts}, and at least one")
    if boxes == goals:
        raise _Fault("every box of the level is on a goal already")
    inside = interior(height, width)
    everywhere = (1 << height * width) - 1
    fence = walls | (boxes & goals & ~inside)  # some authors draw the edge with placed boxes
    floor = rings_around(player, inside & ~fence, width)[-1]
    if gaps := (floor | floor << 1 | floor >> 1 | floor << width | floor >> width) & everywhere & ~inside & ~fence:
        raise _Fault("the level's wall has a gap, so the player can walk out", row_of(gaps & -gaps))
    if stranded := (boxes ^ goals) & ~floor:
        raise _Fault("a box or a goal is walled off from the player", row_of(stranded))
    return Level(Room(height, width, floor, goals & floor, walls | boxes & ~floor), Position(boxes & floor, player))


def _expanded(line: str, index: int) -> str:
    """A .sok file may write ##### as 5#, and #-#- as 2(#-)."""
    while _REPEATED.search(line):
        line = _REPEATED.sub(lambda found: (found[2] or found[3] or "") * int(found[1]), line, count=1)
        if len(line) > 2 * MAX_SIDE**2:
            raise _Fault(f"the level is over the limit of {MAX_SIDE} a side", index)
    return line


@lru_cache
def _bits(symbols: str) -> dict[int, str]:
    return {ord(each): str(int(each in symbols)) for each in "-#.$*@+"}
