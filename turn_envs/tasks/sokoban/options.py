"""Sokoban's options, and the settings that follow from them."""

from collections.abc import Mapping
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta

from turn_envs.core.world import Options
from turn_envs.tasks.sokoban.generate import Recipe, is_practical
from turn_envs.tasks.sokoban.level import XSB


class _Preset(NamedTuple):
    side: int
    boxes: int
    min_moves: int


_PRESETS = {"easy": _Preset(6, 1, 3), "medium": _Preset(8, 2, 12), "hard": _Preset(10, 4, 10)}
_USUAL_MOVES, _MOVES_A_BOX, _OUTSIDE_MOVES = 100, 50, 1000
_SIDES = range(5, 21)
_MAX_SYMBOL_LENGTH = 8


class SokobanOptions(Options, frozen=True, kw_only=True):
    size: int | list[int] | None = None  # checked by hand: msgspec crashes on a union with bounds in both members
    boxes: Annotated[int, Meta(ge=1, le=12)] | None = None
    min_moves: Annotated[int, Meta(ge=3, le=500)] | None = None
    max_moves: Annotated[int, Meta(ge=1, le=100_000)] | None = None
    max_moves_per_turn: Annotated[int, Meta(ge=1)] | None = None
    undo: bool = True
    end_on_dead: bool = False
    find_optimum: bool = False
    view: Literal["grid", "coordinates", "both"] = "grid"
    symbols: str | dict[str, str] | None = None
    render_mode: Literal["ansi", "human", "rgb_array"] | None = None  # type: ignore[assignment]

    def __post_init__(self) -> None:
        _ = self.legend
        sides = [self.size] * 2 if isinstance(self.size, int) else self.size
        if sides is not None and (len(sides) != 2 or not all(side in _SIDES for side in sides)):
            raise ValueError(f"The option size can't be {self.size}. It is a side from 5 to 20, or [rows, columns].")
        if self.tasks is not None:
            if given := [name for name in ("size", "boxes", "min_moves", "split") if getattr(self, name)]:
                raise ValueError(f"The option {given[0]} does not apply with tasks=: a file has its own levels.")
        elif self.recipe.max_moves < self.recipe.min_moves:
            raise ValueError(
                f"max_moves={self.max_moves} is too few: these levels take {self.recipe.min_moves} or more."
            )
        elif (self.size or self.boxes or self.min_moves or self.max_moves) and not is_practical(self.recipe):
            height, width, boxes, min_moves, max_moves, _ = self.recipe
            raise ValueError(
                f"With size={height}x{width} and boxes={boxes}, levels of min_moves={min_moves} to "
                f"max_moves={max_moves} are impossible, or too rare to find. Try a larger size, other boxes or a wider "
                "range of moves."
            )

    @property
    def recipe(self) -> Recipe:
        preset = _PRESETS[self.difficulty]
        size, boxes = self.size or preset.side, self.boxes or preset.boxes
        height, width = (size, size) if isinstance(size, int) else size
        is_small = boxes == 1 or min(height, width) <= _PRESETS["easy"].side
        min_moves = self.min_moves or (_PRESETS["easy"] if is_small else preset).min_moves
        max_moves = self.max_moves or max(_USUAL_MOVES, _MOVES_A_BOX * boxes, 2 * min_moves)
        return Recipe(height, width, boxes, min_moves, max_moves, self.drawn_split)

    @property
    def allowance(self) -> int:
        """The moves of an episode."""
        return self.recipe.max_moves if self.tasks is None else self.max_moves or _OUTSIDE_MOVES

    @property
    def legend(self) -> Mapping[str, str]:
        if not (given := self.symbols):
            return XSB
        if isinstance(given, str):
            if len(given) != len(XSB):
                raise ValueError(f"As text, the option symbols needs one character for each of: {', '.join(XSB)}.")
            given = dict(zip(XSB, given, strict=True))
        names = {name: name for name in XSB} | {symbol: name for name, symbol in XSB.items()}
        if unknown := [key for key in given if key not in names]:
            raise ValueError(f"The option symbols has no key {unknown[0]!r}. The keys are: {', '.join(XSB)}.")
        legend = XSB | {names[key]: symbol for key, symbol in given.items()}
        if len(set(legend.values())) < len(legend):
            raise ValueError(f"The option symbols must tell all seven things apart, and gives {legend}.")
        if not all(0 < len(symbol) <= _MAX_SYMBOL_LENGTH and symbol.isprintable() for symbol in legend.values()):
            raise ValueError(f"Each of the option symbols must be 1 to {_MAX_SYMBOL_LENGTH} printable characters.")
        return legend
