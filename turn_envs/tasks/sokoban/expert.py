"""The expert: the fewest moves from where the game stands, or the way back to a position that can still be solved."""

from collections.abc import Iterator

from turn_envs.core.call_forms import MAX_CALLS
from turn_envs.core.tools import Call
from turn_envs.tasks.sokoban.board import DIRECTIONS, Position, rings_around, shifted
from turn_envs.tasks.sokoban.level import Level
from turn_envs.tasks.sokoban.options import SokobanOptions
from turn_envs.tasks.sokoban.play import Play
from turn_envs.tasks.sokoban.search import SEARCH_LIMIT, Outcome, solve

_PUSHES_TAKEN_BACK = 3  # at most; after that it restarts


class Planner:
    """Remembers what it has found for one level. All forks of an episode share it."""

    def __init__(self, level: Level) -> None:
        self.level = level
        self._found: dict[Position, Outcome] = {}

    def plan(self, position: Position) -> Outcome:
        if position not in self._found:
            outcome = solve(self.level.room, position)
            if outcome.gave_up and position == self.level.start and self.level.pushes:
                outcome = outcome._replace(moves=tuple(_as_made(self.level)))
            self._found[position] = outcome
            self._note_the_way(position, outcome)
        return self._found[position]

    def _note_the_way(self, position: Position, outcome: Outcome) -> None:
        """So that a plan played in parts is searched for once. A position that comes twice keeps the shorter rest."""
        moves = outcome.moves or ()
        for index, direction in enumerate(moves, 1):
            position = self.level.room.after(position, direction)
            known = self._found.get(position)
            if not (known and known.moves is not None and len(known.moves) <= len(moves) - index):
                self._found[position] = outcome._replace(moves=moves[index:])


def expert_action(game: Play, planner: Planner, options: SokobanOptions) -> str | Call:
    moves_left = options.allowance - game.moves
    has_given_up = False
    for way_back, position in _ways_back(game) if options.undo else [("", game.position)]:
        if has_given_up and position != game.level.start:  # one long search is enough
            continue
        moves, has_given_up, _ = planner.plan(position)
        if moves and len(moves) <= moves_left:
            return way_back or Call("move", {"directions": list(moves[: options.max_moves_per_turn])})
    outcome = planner.plan(game.position)
    if outcome.gave_up and not outcome.moves:
        return f"I found no solution within the search limit of {SEARCH_LIMIT:,} layouts."
    return f"The puzzle can't be solved {'in the moves that remain' if outcome.moves else 'from here'}."


def _ways_back(game: Play) -> Iterator[tuple[str, Position]]:
    """The position as it is, those before the last few pushes, and the start, each with the action that gets there."""
    yield "", game.position
    later, pushes = game.boxes, 0
    for count, (boxes, player) in enumerate(reversed(game.history[-MAX_CALLS:]), 1):
        if boxes != later and (pushes := pushes + 1) <= _PUSHES_TAKEN_BACK:
            yield "\n".join([str(Call("undo", {}))] * count), Position(boxes, 1 << player)
        later = boxes
    yield str(Call("restart", {})), game.level.start


def _as_made(level: Level) -> Iterator[str]:
    """The solution that the level was made with. It is not the shortest."""
    room, position = level.room, level.start
    for stand, push in level.pushes:
        rings = rings_around(stand, room.floor & ~position.boxes, room.width)
        for ring in reversed([ring for ring in rings if not ring & position.player]):
            direction = next(each for each in DIRECTIONS if shifted(position.player, room.steps[each]) & ring)
            position = room.after(position, direction)
            yield direction
        position = room.after(position, push)
        yield push
