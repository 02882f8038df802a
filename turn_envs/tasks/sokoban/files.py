"""Reading Boxoban files, and XSB and .sok collections."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from turn_envs.tasks.sokoban.board import Position, Room, flood
from turn_envs.tasks.sokoban.level import Level

MAX_SIZE = 20 * 2**20
MAX_SIDE = 60
_SUFFIXES = (".txt", ".xsb", ".sok")
_STANDARD = str.maketrans("_ \xa0pPbB", "---@+$*")
_FOREIGN = re.compile(r"[^-#.$*@+]")
# It begins with a wall. Unless it ends with one too, it must hold only symbols, or it is a comment.
_ROW = re.compile(r"[-_\d\s(]*(?:[#*][-_ #.$*@+pPbB\d|()\xa0]*|#.*#)|[-_ ]*[.$@+][-_ #.$*@+]*#[-_ #.$*@+]*")
_REPEATED = re.compile(r"(\d{1,3})(?:\(([^()]*)\)|([^\d()]))")
_FIELD = re.compile(r"(\w[\w -]*):(.*)")


class _Block(NamedTuple):
    line: int
    rows: list[str]
    before: list[str]  # the text since the level before


def read_levels(path: Path) -> dict[str, Level]:
    """By id, in file order. `path` is a file, or a folder of them. Envs share what was read, until a file changes."""
    if not path.exists():
        raise ValueError(f"The option tasks names {path}, which does not exist.")
    files = sorted(each for each in path.iterdir() if each.suffix.lower() in _SUFFIXES) if path.is_dir() else [path]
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
    *blocks, end = _blocks(file.read_text(encoding="utf-8-sig", errors="replace").split("\n"))
    levels = []
    for block in blocks:
        try:
            levels.append(_level(block.rows))
        except _Fault as fault:
            raise ValueError(f"{file}, line {block.line + fault.row}: {fault}.") from None
    ids = _titles([block.before for block in blocks], end.before)
    return dict(
        zip(ids if len(set(ids) - {""}) == len(levels) else map(str, range(1, len(levels) + 1)), levels, strict=True)
    )


def _blocks(lines: Sequence[str]) -> Iterator[_Block]:
    """Each level's rows, and at the end an empty block with the text after the last."""
    text: list[str] = []
    numbered = [(number, line.partition(";")[0].rstrip() or line.strip()) for number, line in enumerate(lines, 1)]
    for is_row, group in groupby(numbered, lambda entry: "#" in entry[1] and bool(_ROW.fullmatch(entry[1]))):
        numbers, rows = zip(*group, strict=True)
        has_pieces = is_row and any(re.search("[$@*+]", row) and not re.search("[a-z]{3}", row) for row in rows)
        if has_pieces or (is_row and len(rows) > 2 and not re.search("[A-Za-z]{3}", "".join(rows))):
            yield _Block(numbers[0], list(rows), text)
            text = []
        elif not is_row:  # or else it is a banner drawn with #
            text += filter(None, rows)
    yield _Block(0, [], text)


def _titles(texts: list[list[str]], last: list[str]) -> list[str]:
    """From "Title:" lines, which follow their levels if the last level has one, or else from the line before each."""

    def title_field(lines: list[str]) -> str:
        fields = [found for line in lines if (found := _FIELD.match(line.strip("; ")))]
        return next((field[2].strip() for field in fields if field[1].lower() == "title"), "")

    def heading(lines: list[str]) -> str:
        plain = [line for line in lines if not _FIELD.match(line.strip("; "))]
        comments = [line for line in plain if line.startswith(";")]
        return (comments or plain or [""])[-1].strip(";# \t")

    if title_field(last):
        return [title_field(lines) for lines in [*texts[1:], last]] if texts else []
    return [title_field(lines[::-1]) or heading(lines) for lines in texts]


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
        raise _Fault(f"the level has {player.bit_count()} players, and needs one", row_of(player) if player else 0)
    if not boxes or boxes.bit_count() != goals.bit_count():
        counts = f"boxes ({boxes.bit_count()}) as goals ({goals.bit_count()})"
        raise _Fault(f"the level needs as many {counts}, and at least one")
    if boxes == goals:
        raise _Fault("every box of the level is on a goal already")
    inside = sum(((1 << max(width - 2, 0)) - 1) << row * width + 1 for row in range(1, height - 1))
    everywhere = (1 << height * width) - 1
    fence = walls | (boxes & goals & ~inside)  # some authors draw the edge with placed boxes
    floor = flood(player, inside & ~fence, width)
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
