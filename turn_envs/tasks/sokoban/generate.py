"""From a seed to a level. It is made backwards from its solved position, so it is solvable by construction."""

from functools import lru_cache
from typing import NamedTuple

from turn_envs.core.streams import Split, Stream, held_out
from turn_envs.tasks.sokoban.board import Position, Room, each_cell, interior, rings_around, shifted
from turn_envs.tasks.sokoban.level import Level
from turn_envs.tasks.sokoban.search import Sweep, solve

_SWEPT_BOXES = 2  # with no more boxes than this, all positions can be put in order of their distance from solved
_GOAL_DRAWS = 12
_RUNS_A_BOX = 7  # of pulls
_MOVES_A_BOX, _FIRST_WALK = 45, 15  # at most, in the solution that the pulls give
_PROOF_LIMIT = 60_000
_ROOM_EFFORT = 40  # what drawing a room costs, in layouts searched
_TRIAL_EFFORT, _TRIAL_LEVELS = 1_500_000, 5


class Recipe(NamedTuple):
    height: int
    width: int
    boxes: int
    min_moves: int
    max_moves: int
    split: Split


def generate_level(rng: Stream, recipe: Recipe) -> Level:
    """`is_practical` has shown that attempts succeed often enough for this to end soon."""
    while not (level := _attempt(rng, recipe)[0]):
        pass
    return level


@lru_cache(maxsize=64)
def is_practical(recipe: Recipe) -> bool:
    rng, effort, made = Stream("trial"), 0, 0
    while made < _TRIAL_LEVELS and effort < _TRIAL_EFFORT:
        level, cost = _attempt(rng, recipe)
        effort, made = effort + cost + _ROOM_EFFORT, made + bool(level)
    return made == _TRIAL_LEVELS


def _attempt(rng: Stream, recipe: Recipe) -> tuple[Level | None, int]:
    """A level, if this room has one, and the effort spent on it."""
    room = _draw_room(rng, recipe)
    if room is None:
        return None, 0
    return _by_sweep(rng, room, recipe) if recipe.boxes <= _SWEPT_BOXES else _by_pulls(rng, room, recipe)


def _draw_room(rng: Stream, recipe: Recipe) -> Room | None:
    height, width = recipe.height, recipe.width
    inside = interior(height, width)
    floor = inside & (rng.bits(height * width) | rng.bits(height * width))
    across, along = floor & (floor << 1 | floor >> 1), floor & (floor << width | floor >> width)
    roomy = across & along
    floor = rings_around(roomy & -roomy, floor, width)[-1]
    if floor.bit_count() < max(inside.bit_count() * 0.55, 3 * recipe.boxes + 3):
        return None
    # A box can be pulled off a goal only where two cells are free in a line.
    twos, stacks = floor & floor << 1, floor & floor << width
    sites = [*each_cell(floor & (twos << 1 | twos >> 2 | stacks << width | stacks >> 2 * width))]
    places = [divmod(index, width) for index, bit in enumerate(reversed(f"{floor:b}")) if bit == "1"]
    rows, columns = sum(row for row, _ in places), sum(column for _, column in places)
    count = len(places)
    spread = count * sum(row * row + column * column for row, column in places) - rows * rows - columns * columns
    for _ in range(_GOAL_DRAWS if len(sites) >= recipe.boxes else 0):
        goals = [sites.pop(rng.integer(0, len(sites) - 1)) for _ in range(recipe.boxes)]
        sites += goals
        # The split follows from the room's size and spread and the goals' distances from its middle. No turn,
        # reflection or shift changes those.
        offsets = (divmod(goal.bit_length() - 1, width) for goal in goals)
        distances = sorted((count * row - rows) ** 2 + (count * column - columns) ** 2 for row, column in offsets)
        if held_out(f"{count} {spread} {distances}") == (recipe.split == "test"):
            return Room(height, width, floor, sum(goals))
    return None


def _by_sweep(rng: Stream, room: Room, recipe: Recipe) -> tuple[Level | None, int]:
    """A position at a chosen distance from solved, or as near to that as the room allows, with no box on a goal."""
    wanted = min(recipe.min_moves + rng.integer(0, 3 + 4 * recipe.boxes), recipe.max_moves)
    sweep = Sweep(room)
    while len(sweep.layers) <= wanted and sweep.advance():
        pass
    effort = sum(map(len, sweep.layers))
    for moves in range(len(sweep.layers) - 1, recipe.min_moves - 1, -1):
        if layouts := [boxes for boxes in sweep.layers[moves] if not boxes & room.goals]:
            # A level that is long by its pushes, and not by its walks, is far harder to solve by luck.
            rings = rings_around(room.goals, room.floor, room.width)
            boxes = max(rng.shuffled(layouts), key=lambda each: sum(_ring(box, rings) for box in each_cell(each)))
            return Level(room, Position(boxes, rng.pick([*each_cell(sweep.layers[moves][boxes])])), moves), effort
    return None, effort


def _by_pulls(rng: Stream, room: Room, recipe: Recipe) -> tuple[Level | None, int]:
    """Drag boxes away from the goals in straight runs, and keep the position in which they lie farthest from them."""
    width, floor = room.width, room.floor
    rings = rings_around(room.goals, floor, width)
    boxes, player = room.goals, rng.pick([*each_cell(floor ^ room.goals)])
    pushes: list[tuple[int, str]] = []
    moves, best, best_distance = 0, None, 0
    for _ in range(_RUNS_A_BOX * recipe.boxes):
        free = floor ^ boxes
        walks = rings_around(player, free, width)
        runs = {}
        for direction, step in room.steps.items():
            for cell in each_cell(walks[-1] & shifted(boxes, -step) & shifted(free, step)):
                box = shifted(cell, step)
                runs[cell, direction] = (
                    8.0 if box & room.goals else 3.0 if _ring(cell, rings) > _ring(box, rings) else 0.3
                )
        if not runs:
            break
        player, direction = rng.weighted(runs)
        moves += _ring(player, walks)
        for _ in range(rng.integer(1, 3)):
            if behind := shifted(player, -room.steps[direction]) & free:
                boxes, player = boxes ^ shifted(player, room.steps[direction]) | player, behind
                pushes.append((player, direction))
                moves += 1
        if moves > _MOVES_A_BOX * recipe.boxes:
            break
        if not boxes & room.goals and (distance := sum(_ring(box, rings) for box in each_cell(boxes))) >= best_distance:
            best, best_distance = (Position(boxes, player), len(pushes), moves), distance
    effort = 40 * recipe.boxes**2
    if best is None or best_distance < min(2.5 * recipe.boxes, recipe.min_moves):
        return None, effort
    (boxes, player), count, moves = best
    walks = rings_around(player, floor ^ boxes, width)[:_FIRST_WALK]
    level = Level(room, Position(boxes, rng.pick([*each_cell(walks[-1])])), None, tuple(reversed(pushes[:count])))
    # Each box needs at least as many pushes as it is cells from a goal, and the pulls in reverse are a solution.
    is_long_enough, is_short_enough = best_distance >= recipe.min_moves, moves + _FIRST_WALK <= recipe.max_moves
    if is_long_enough and is_short_enough:
        return level, effort
    found = solve(room, level.start, _PROOF_LIMIT, recipe.min_moves - 1 if is_short_enough else recipe.max_moves)
    fits = len(found.moves) >= recipe.min_moves if found.moves else is_short_enough and not found.gave_up
    return level if fits else None, effort + found.effort


def _ring(cell: int, rings: list[int]) -> int:
    for steps, cells in enumerate(rings):
        if cells & cell:
            return steps
    return len(rings)
