"""The rules and the board in words."""

from functools import lru_cache

from turn_envs.core.files import table_beside
from turn_envs.tasks.sokoban.board import Position, Room, each_cell
from turn_envs.tasks.sokoban.level import XSB
from turn_envs.tasks.sokoban.options import SokobanOptions

TEXT = table_beside(__package__, "text.toml")


def rules(options: SokobanOptions) -> str:
    legend = "\n".join(f"{symbol} {TEXT['names'][name]}" for name, symbol in options.legend.items())
    views = {"grid": TEXT["grid"].format(legend=legend), "coordinates": TEXT["coordinates"]}
    limit = options.max_moves_per_turn
    return str(TEXT["rules"]).format(
        moves=options.allowance,
        per_turn=TEXT["per_turn"].format(limit=limit) if limit else "",
        take_backs=TEXT["take_backs"] * options.undo,
        view="\n\n".join(text for name, text in views.items() if options.view in (name, "both")),
    )


def restyled(grid: str, room: Room, position: Position, options: SokobanOptions) -> str:
    """The board as the options want it, from its XSB rows. It ends with a line break, as they do."""
    grid = grid.translate({ord(XSB[name]): symbol for name, symbol in options.legend.items()})
    if options.view == "grid":
        return grid
    things = {"You": position.player, "Boxes": position.boxes, "Goals": room.goals}
    listing = "".join(f"{name}: {places(room, cells)}\n" for name, cells in things.items())
    if options.view == "both":
        return f"{grid}\n{listing}"
    return f"Size: {room.height} rows, {room.width} columns\n{listing}Walls: {places(room, room.walls)}\n"


def places(room: Room, cells: int) -> str:
    return _places(room.width, cells)


@lru_cache(maxsize=1024)
def _places(width: int, cells: int) -> str:
    return ", ".join(str(divmod(cell.bit_length() - 1, width)) for cell in each_cell(cells))
