"""Mafia's options, and the rules that they come to."""

from collections import Counter
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from turn_envs.core.game import GameOptions
from turn_envs.core.posts import name_of

Role = Literal["mafia", "villager", "doctor", "detective"]
MIN_PLAYERS, MAX_PLAYERS = 5, 15
_PLAYERS = {"easy": 5, "medium": 7, "hard": 11}
_ROUNDS = {"rounds": 2, "open": 6}
_COUNTED: dict[str, Role] = {"mafia": "mafia", "doctors": "doctor", "detectives": "detective"}


class MafiaOptions(GameOptions, frozen=True, kw_only=True):
    players: Annotated[int, Meta(ge=MIN_PLAYERS, le=MAX_PLAYERS)] | None = None
    mafia: Annotated[int, Meta(ge=1)] | None = None
    doctors: Annotated[int, Meta(ge=0)] | None = None
    detectives: Annotated[int, Meta(ge=0)] | None = None
    first: Literal["day", "night"] = "day"
    reveal_roles: bool | None = None
    roles: list[Role | None] | dict[Any, Role] | None = None
    ties: Literal["random", "nobody", "runoff"] = "random"
    discussion: Literal["rounds", "open"] = "rounds"
    rounds: Annotated[int, Meta(ge=0, le=1000)] | None = None


class Rules(Struct, frozen=True):
    """All public."""

    players: int
    mafia: int
    doctors: int
    detectives: int
    first: str
    reveal_roles: bool
    ties: str
    discussion: str
    rounds: int
    split: Literal["train", "test"]

    @property
    def last_day(self) -> int:
        return 2 * self.players


class Prepared(MafiaOptions, frozen=True, kw_only=True):
    rules: Rules
    pinned: tuple[Role | None, ...]  # by seat


def settle(options: MafiaOptions) -> tuple[Rules, tuple[Role | None, ...]]:
    """The rules and the pinned roles, or a `ValueError` that names the options at odds."""
    pinned = _pinned(options)
    players, taken = len(pinned), Counter(pinned)
    usual = {"mafia": (players + 1) // 4, "doctors": 1, "detectives": 1}
    counts = {}
    for name, role in _COUNTED.items():
        given = getattr(options, name)
        counts[name] = given if given is not None else max(taken[role], usual[name] if taken[None] else 0)
        if taken[role] > counts[name] or (not taken[None] and taken[role] < counts[name]):
            raise ValueError(f"The option {name} is {given}, but roles has {taken[role]} of them.")
    if not 0 < 2 * counts["mafia"] < players:
        most = (players - 1) // 2
        raise ValueError(f"With {players} players, mafia must be from 1 to {most}, or the game is over at its start.")
    if sum(counts.values()) + taken["villager"] > players:
        listed = ", ".join(f"{name}={count}" for name, count in counts.items())
        beside = f", beside {taken['villager']} villagers in roles" * bool(taken["villager"])
        raise ValueError(f"{players} players are too few for {listed}{beside}.")
    rules = Rules(
        players,
        **counts,
        first=options.first,
        reveal_roles=options.difficulty != "hard" if options.reveal_roles is None else options.reveal_roles,
        ties=options.ties,
        discussion=options.discussion,
        rounds=_ROUNDS[options.discussion] if options.rounds is None else options.rounds,
        split=options.drawn_split,
    )
    return rules, pinned


def _pinned(options: MafiaOptions) -> tuple[Role | None, ...]:
    roles = options.roles
    if isinstance(roles, list):
        if len(roles) != (options.players or len(roles)) or not MIN_PLAYERS <= len(roles) <= MAX_PLAYERS:
            wanted = options.players or f"{MIN_PLAYERS} to {MAX_PLAYERS}"
            raise ValueError(f"The option roles lists {len(roles)}, but needs {wanted}: a role or None for each seat.")
        return tuple(roles)
    pinned: list[Role | None] = [None] * (options.players or _PLAYERS[options.difficulty])
    seats = {name: seat for seat in range(len(pinned)) for name in (str(seat), name_of(seat))}
    for name, role in (roles or {}).items():
        if str(name) not in seats:
            raise ValueError(f"The option roles names {name!r}. The seats are player_0 to player_{len(pinned) - 1}.")
        if pinned[seats[str(name)]]:
            raise ValueError(f"The option roles names {name_of(seats[str(name)])} twice.")
        pinned[seats[str(name)]] = role
    return tuple(pinned)
