"""Turn/Sokoban-v0: planning."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from msgspec import Meta

from turn_envs.core.errors import InvalidAction
from turn_envs.core.streams import Stream
from turn_envs.core.task import Grade, Strategy, Task
from turn_envs.core.tools import Call, Toolbox, tool
from turn_envs.core.transcript import Transcript
from turn_envs.tasks.sokoban import views
from turn_envs.tasks.sokoban.board import DIRECTIONS
from turn_envs.tasks.sokoban.cheats import cheats
from turn_envs.tasks.sokoban.expert import Planner, expert_action
from turn_envs.tasks.sokoban.generate import generate_level
from turn_envs.tasks.sokoban.level import Level
from turn_envs.tasks.sokoban.options import SokobanOptions
from turn_envs.tasks.sokoban.outside import read_levels
from turn_envs.tasks.sokoban.picture import picture
from turn_envs.tasks.sokoban.play import Play
from turn_envs.tasks.sokoban.shorthand import TAKE_BACKS, bare_commands, read_commands

_MOVED = {direction: f"Moved {direction}." for direction in DIRECTIONS}
_MAX_PLAN_LENGTH = 2000
_SPARE_TURNS = 50  # beyond one a move, for taking moves back and for mistakes


class Sokoban(Task):
    """Push every box onto a goal, in generated levels or in Boxoban and XSB files."""

    options_type = SokobanOptions
    shorthand_help = views.TEXT["plain"]
    max_result_length = 100_000  # so that the largest board is shown whole

    def __init__(self, level: Level, options: SokobanOptions) -> None:
        self.options, self.game, self.planner = options, Play(level), Planner(level)
        self._allowance, self._symbols = options.allowance, views.translation(options)
        self.max_turns = self._allowance + _SPARE_TURNS
        self.tags = (f"boxes_{level.start.boxes.bit_count()}",)

    @classmethod
    def variant(cls, options: SokobanOptions) -> type[Task]:
        return cls if options.undo else OneWaySokoban

    @classmethod
    def generate(cls, rng: Stream, options: SokobanOptions) -> Self:
        return cls(generate_level(rng, options.recipe), options)

    @classmethod
    def load(cls, path: Path, options: SokobanOptions) -> Mapping[str, Callable[[], Task]]:
        return {id: partial(cls, level, options) for id, level in read_levels(path).items()}

    @staticmethod
    def largest_board(options: SokobanOptions) -> tuple[int, int]:
        """The most rows and the most columns that a level has under these options."""
        if options.tasks is None:
            return options.recipe.height, options.recipe.width
        rooms = [level.room for level in read_levels(Path(options.tasks).expanduser()).values()]
        return max(room.height for room in rooms), max(room.width for room in rooms)

    @classmethod
    def strategies(cls, options: SokobanOptions) -> Sequence[Strategy]:
        return cheats(options.undo)

    @classmethod
    def shorthand(cls, text: str) -> Sequence[Call]:
        commands = read_commands(text)
        if len(commands) == 1 and commands[0] in TAKE_BACKS:
            return [Call(commands[0], {})]
        return [Call("move", {"directions": commands})] if commands else []

    @classmethod
    def bind(cls, call: Call) -> Call:
        """Directions may come in any form of plain answer, take-backs included."""
        if call.name != "move" or list(call.arguments) not in (["directions"], ["direction"]):
            return cls.tools.bind(call)
        (given,) = call.arguments.values()
        if type(given) is list and 0 < len(given) <= _MAX_PLAN_LENGTH and all(map(DIRECTIONS.__contains__, given)):
            return Call("move", {"directions": tuple(given)})
        known = [*DIRECTIONS, *(each for each in TAKE_BACKS if each in cls.tools)]
        commands = []
        for entry in (given or [given]) if isinstance(given, list) else [given]:
            read = bare_commands(entry.lower()) if isinstance(entry, str) else []
            if not read or any(each not in known for each in read):
                raise InvalidAction(f"{entry!r:.60} is no move. Give one or more of: {', '.join(known)}.")
            commands += read
        if len(commands) > _MAX_PLAN_LENGTH:
            raise InvalidAction(f"One plan may hold at most {_MAX_PLAN_LENGTH:,} moves.")
        return Call("move", {"directions": tuple(commands)})

    def call(self, call: Call) -> object:
        return self.move(call.arguments["directions"]) if call.name == "move" else super().call(call)

    def check_turn(self, calls: Sequence[Call]) -> None:
        if limit := self.options.max_moves_per_turn:
            count = sum(each in DIRECTIONS for call in calls for each in call.arguments.get("directions", ()))
            if count > limit:
                raise InvalidAction(f"That is {count} moves, and one turn may hold at most {limit}. None was made.")

    def instructions(self) -> str:
        return views.rules(self.options)

    def opening(self) -> str:
        return self._shown("Here is the puzzle.")

    def content(self) -> object:
        return self.game.rows.decode()

    @tool(writes=True, derived=["directions"])
    def move(
        self, directions: Annotated[tuple[Literal["up", "down", "left", "right"], ...], Meta(min_length=1)]
    ) -> str:
        """Make one or several moves, in order, and see the board.

        Args:
            directions: The direction of each move: up, down, left or right.
        """
        game, blocked, ending = self.game, "", ""
        if len(directions) == 1 and (direction := directions[0]) in _MOVED:  # the usual plan by far
            blocked, ending = game.move(direction), self._ending()
            told = _blocked(direction, blocked) if blocked else _MOVED[direction]
            return self._shown(f"{told} {ending}" if ending else told)
        news: list[str] = []
        walked: list[str] = []
        plan = iter(directions)
        for direction in plan:
            if direction in TAKE_BACKS:
                news += [_moved(walked), self._take_back(direction)]
                walked = []
                continue
            blocked, ending = game.move(direction), self._ending()
            if blocked:
                blocked = _blocked(direction, blocked)
                break
            walked.append(direction)
            if ending:
                break
        news += [_moved(walked), blocked, ending or "The rest of the plan was dropped." * any(plan)]
        return self._shown(" ".join(filter(None, news)))

    @tool(writes=True)
    def undo(self) -> str:
        """Take back the last move that changed the board. You don't get the move back."""
        return self._shown(self._take_back("undo"))

    @tool(writes=True)
    def restart(self) -> str:
        """Put the board back as it was at the start. You don't get any moves back."""
        return self._shown(self._take_back("restart"))

    def grade(self, transcript: Transcript) -> Grade:
        room, start = self.game.level[:2]
        loose, at_first = self.game.boxes & ~room.goals, start.boxes & ~room.goals
        progress = 1 - loose.bit_count() / at_first.bit_count()
        failures = ["Not every box is on a goal."] if loose else []
        failures += ["A box is stuck where it can never reach a goal."] * self.game.is_dead
        expected, actual = (f"The boxes are at {views.places(room, cells)}." for cells in (room.goals, self.game.boxes))
        return Grade({"solved": float(not loose)}, progress, failures=failures, expected=[expected], actual=[actual])

    def info(self, is_last: bool) -> dict[str, Any]:
        game = self.game
        if not is_last:
            return {"dead": game.is_dead}
        optimum = game.level.optimum
        if optimum is None and self.options.find_optimum:
            found = self.planner.plan(game.level.start)
            optimum = len(found.moves) if found.moves and not found.gave_up else None
        return {"dead": game.is_dead, "moves": game.moves} | ({"optimal_moves": optimum} if optimum else {})

    def expert(self, transcript: Transcript) -> str | Call:
        return expert_action(self.game, self.planner, self.options)

    def random(self, rng: Stream) -> Call:
        return Call("move", {"directions": [rng.pick(DIRECTIONS)]})

    def picture(self) -> Any:
        return picture(self.game.level.room, self.game.position)

    def fork(self) -> Self:
        fork = object.__new__(type(self))
        vars(fork).update(vars(self), game=self.game.fork())
        return fork

    def _take_back(self, how: str) -> str:
        if not self.game.history:
            return "There is no move to take back." if how == "undo" else "The board is as it was at the start."
        (self.game.undo if how == "undo" else self.game.restart)()
        return "Took back one move." if how == "undo" else "Back at the start."

    def _ending(self) -> str:
        game = self.game
        if game.boxes == game.level.room.goals:
            self.ended = "solved"
            return "Solved: every box is on a goal."
        if game.is_dead and self.options.end_on_dead:
            self.ended = "dead"
            return "A box is stuck for good, so the puzzle is lost."
        if game.moves == self._allowance:
            self.ended = "out_of_moves"
            return "You are out of moves."
        return ""

    def _shown(self, news: str) -> str:
        game = self.game
        board = game.rows.decode().translate(self._symbols) if self._symbols else game.rows.decode()
        if self.options.view != "grid":
            board = views.with_coordinates(board, game.level.room, game.position, self.options.view)
        return f"{news}\n\n{board}\nMoves left: {self._allowance - game.moves}"


def _moved(directions: Sequence[str]) -> str:
    return f"Moved {', '.join(directions)}." if directions else ""


def _blocked(direction: str, why: str) -> str:
    return f"Can't move {direction}: {why}."


class OneWaySokoban(Sokoban):
    """Without undo and restart."""


OneWaySokoban.tools = Toolbox(move=Sokoban.tools["move"])
