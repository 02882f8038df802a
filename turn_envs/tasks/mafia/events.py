"""What a player is told, as data for its bot."""

from typing import Literal, NamedTuple

from turn_envs.tasks.mafia.options import Role, Rules

Phase = Literal["talk", "vote", "plot", "night"]


class Knowledge(NamedTuple):
    rules: Rules
    seat: int
    role: Role
    mafia: tuple[int, ...]  # empty, unless the player is one of them


class Prompt(NamedTuple):
    phase: Phase
    round: int = 0
    targets: tuple[int, ...] = ()


class Dusk(NamedTuple):
    night: int


class Dawn(NamedTuple):
    day: int


class Ballots(NamedTuple):
    cast: tuple[tuple[int, int | None], ...]  # each voter with its target, or None if it abstained


class Death(NamedTuple):
    player: int
    by_night: bool
    role: Role | None


class Finding(NamedTuple):
    player: int
    is_mafia: bool
