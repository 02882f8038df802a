"""A level being played: the position, the moves used, and the way back."""

from turn_envs.tasks.sokoban.board import Position
from turn_envs.tasks.sokoban.level import Level, painted

_WALL = ord("#")
# What a cell shows once the player or a box has come onto it, or gone from it.
_WITH_PLAYER = bytes.maketrans(b"-.$*", b"@+@+")
_WITH_BOX = bytes.maketrans(b"-.", b"$*")
_VACATED = bytes.maketrans(b"@+", b"-.")
_BOXES = b"$*"


class Play:
    """The rows are kept painted, since showing them is most of what a step does."""

    __slots__ = ("boxes", "history", "is_dead", "level", "moves", "player", "rows")

    def __init__(self, level: Level) -> None:
        self.level, self.moves = level, 0
        self.restart()

    @property
    def position(self) -> Position:
        return Position(self.boxes, 1 << self.player)

    def restart(self) -> None:
        self.history: list[tuple[int, int]] = []  # the boxes, and the player's index, before each move
        self._go_to(self.level.start)

    def _go_to(self, position: Position) -> None:
        room = self.level.room
        self.boxes, self.player = position.boxes, position.player.bit_length() - 1
        self.rows = painted(room, position)
        self.is_dead = room.is_dead(position.boxes)

    def move(self, direction: str) -> str:
        """Use up a move. Gives what blocked it, or ""."""
        room, rows, player = self.level.room, self.rows, self.player
        step, width = room.steps[direction], room.width
        self.moves += 1
        target = player + step
        at_target = target + target // width
        if (found := rows[at_target]) == _WALL:
            return "a wall is in the way"
        boxes = self.boxes
        if found in _BOXES:
            beyond = target + step
            at_beyond = beyond + beyond // width
            if rows[at_beyond] == _WALL:
                return "the box has a wall behind it"
            if rows[at_beyond] in _BOXES:
                return "the box has another box behind it"
            rows[at_beyond] = _WITH_BOX[rows[at_beyond]]
            self.boxes = boxes ^ (1 << target | 1 << beyond)
            self.is_dead = room.is_dead(self.boxes)
        at_player = player + player // width
        rows[at_player], rows[at_target] = _VACATED[rows[at_player]], _WITH_PLAYER[found]
        self.history.append((boxes, player))
        self.player = target
        return ""

    def undo(self) -> None:
        boxes, player = self.history.pop()
        self._go_to(Position(boxes, 1 << player))

    def fork(self) -> "Play":
        fork = object.__new__(Play)
        for name in self.__slots__:
            setattr(fork, name, getattr(self, name))
        fork.rows, fork.history = self.rows.copy(), self.history.copy()
        return fork
