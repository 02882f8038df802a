"""The rules and the board in words."""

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
        dead=TEXT["dead"] * options.end_on_dead,
        view="\n\n".join(text for name, text in views.items() if options.view in (name, "both")),
    )


def translation(options: SokobanOptions) -> dict[int, str]:
    return {ord(XSB[name]): symbol for name, symbol in options.legend.items()} if options.symbols else {}


def with_coordinates(grid: str, room: Room, position: Position, view: str) -> str:
    """It ends with a line break, as the grid does."""
    things = {"You": position.player, "Boxes": position.boxes, "Goals": room.goals}
    listing = "".join(f"{name}: {places(room, cells)}\n" for name, cells in things.items())
    if view == "both":
        return f"{grid}\n{listing}"
    return f"Size: {room.height} rows, {room.width} columns\n{listing}Walls: {places(room, room.walls)}\n"


def places(room: Room, cells: int) -> str:
    return ", ".join(str(divmod(cell.bit_length() - 1, room.width)) for cell in each_cell(cells))
