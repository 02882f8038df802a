"""From the options `user` and `persona` to whoever plays the user."""

from collections.abc import Mapping
from typing import Any

from turn_envs.core.files import own_code
from turn_envs.core.streams import Split
from turn_envs.llm.spec import ModelSpec
from turn_envs.users.goal import Goal
from turn_envs.users.models.modelled import ModelledUser
from turn_envs.users.models.scenario import ScenarioUser
from turn_envs.users.persona import MIXED, PERSONAS, persona_for
from turn_envs.users.scripted import ScriptedUser
from turn_envs.users.simulator import Simulator
from turn_envs.users.ticket import TicketUser
from turn_envs.users.user import Guest, Human, User

_STEPS = ("listen", "say")
_CHOICES = """'scripted', 'ticket', 'human', a model spec, {"listen": ..., "say": ...}, or 'module:name'"""
NEEDS_WORDS = 'A scenario in free text can\'t be played from a script. Pass a model spec as user, or user="ticket".'


class Seat:
    """Making one checks the options. It holds nothing of an episode."""

    def __init__(self, user: str | Mapping[str, Any], persona: str) -> None:
        self.persona, self.is_ticket = persona, user == "ticket"
        self.listen: ModelSpec | None = None
        self.say: ModelSpec | None = None
        self.guest: type[User] | None = None
        if not isinstance(user, str):
            self.listen, self.say = _models(user)
        elif user not in ("scripted", "ticket"):
            self.guest = Human if user == "human" else _own(user)
        if persona != MIXED and persona not in PERSONAS:
            choices = ", ".join(map(repr, [MIXED, *PERSONAS]))
            raise ValueError(f"The option persona can't be {persona!r}. The choices are: {choices}.")
        if persona != MIXED and (self.is_ticket or self.guest):
            raise ValueError(f"The option persona does not apply with user={user!r}: it needs the script or a model.")

    @property
    def plays_free_text(self) -> bool:
        return bool(self.is_ticket or self.guest or self.say)

    def fill(self, goal: Goal | str, seed: str, split: Split) -> Simulator:
        if self.is_ticket:
            return TicketUser(goal, seed, split)
        if self.guest:
            return Guest(self.guest, goal, seed, split)
        persona = persona_for(self.persona, seed)
        if isinstance(goal, str):
            if self.say is None:
                raise ValueError(NEEDS_WORDS)
            return ScenarioUser(goal, seed, persona, self.say)
        if self.listen or self.say:
            return ModelledUser(goal, seed, split, persona, self.listen, self.say)
        return ScriptedUser(goal, seed, split, persona)


def _models(user: Mapping[str, Any]) -> tuple[ModelSpec | None, ModelSpec | None]:
    if user.keys().isdisjoint(_STEPS):
        return (ModelSpec.read(user, "user"),) * 2
    if extra := [key for key in user if key not in _STEPS]:
        raise ValueError(f"The option user can't have {extra[0]!r} beside 'listen' and 'say'.")
    listen, say = (_model(step, user.get(step, "scripted")) for step in _STEPS)
    return listen, say


def _model(step: str, given: object) -> ModelSpec | None:
    if isinstance(given, Mapping):
        return ModelSpec.read(given, "user")
    if given != "scripted":
        raise ValueError(f"The user's {step} step can't be {given!r}. The choices are: 'scripted', a model spec.")
    return None


def _own(name: str) -> type[User]:
    if ":" not in name:
        raise ValueError(f"The option user can't be {name!r}. The choices are: {_CHOICES}.")
    kind = own_code(name, "The option user")
    if not (isinstance(kind, type) and issubclass(kind, User)):
        raise TypeError(f"The option user names {name!r}, which is not a subclass of turn_envs.User.")
    return kind
