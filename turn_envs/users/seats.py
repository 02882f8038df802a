"""From the options `user` and `persona` to whoever plays the user."""

from collections.abc import Mapping
from typing import Any, cast

from turn_envs.core.files import own_code
from turn_envs.core.streams import Split
from turn_envs.llm.spec import ModelSpec
from turn_envs.users.goal import Goal
from turn_envs.users.listen import builtin
from turn_envs.users.listen.protocol import Listener
from turn_envs.users.persona import MIXED, PERSONAS, persona_for
from turn_envs.users.scripted import BUILT_IN, Parts, ScriptedUser
from turn_envs.users.simulator import Simulator
from turn_envs.users.speak.scenario import ScenarioUser
from turn_envs.users.ticket import TicketUser
from turn_envs.users.user import Guest, Human, User

_KEYS = ("listen", "say", "check", "opening")
_CHOICES = """'scripted', 'ticket', 'human', a model spec, {"listen": ..., "say": ...}, or 'module:name'"""
NEEDS_WORDS = 'A scenario in free text can\'t be played from a script. Pass a model spec as user, or user="ticket".'


class Seat:
    """Making one checks the options. It holds nothing of an episode."""

    def __init__(self, user: str | Mapping[str, Any], persona: str) -> None:
        self.persona, self.is_ticket = persona, user == "ticket"
        self.parts = BUILT_IN
        self.guest: type[User] | None = None
        if not isinstance(user, str):
            self.parts = _parts(user)
        elif user not in ("scripted", "ticket"):
            self.guest = Human if user == "human" else _own(user)
        if persona != MIXED and persona not in PERSONAS:
            choices = ", ".join(map(repr, [MIXED, *PERSONAS]))
            raise ValueError(f"The option persona can't be {persona!r}. The choices are: {choices}.")
        if persona != MIXED and (self.is_ticket or self.guest):
            raise ValueError(f"The option persona does not apply with user={user!r}: it needs the script or a model.")

    @property
    def runs_own_code(self) -> bool:
        return bool(self.guest) or not (
            self.parts.listener is builtin.listen or isinstance(self.parts.listener, ModelSpec)
        )

    @property
    def plays_free_text(self) -> bool:
        return bool(self.is_ticket or self.guest or self.parts.voice)

    def fill(self, goal: Goal | str, seed: str, split: Split) -> Simulator:
        if self.is_ticket:
            return TicketUser(goal, seed, split)
        if self.guest:
            return Guest(self.guest, goal, seed, split)
        persona = persona_for(self.persona, seed)
        if isinstance(goal, str):
            if self.parts.voice is None:
                raise ValueError(NEEDS_WORDS)
            return ScenarioUser(goal, seed, persona, self.parts.voice, self.parts.listener, self.parts.reader)
        return ScriptedUser(goal, seed, split, persona, self.parts)


def _parts(user: Mapping[str, Any]) -> Parts:
    if user.keys().isdisjoint(_KEYS):
        spec = ModelSpec.read(user, "user")
        return Parts(spec, spec, spec)
    if extra := [key for key in user if key not in _KEYS]:
        raise ValueError(f"The option user can't have {extra[0]!r} beside 'listen', 'say', 'check' and 'opening'.")
    listener, say = _listener(user.get("listen", "scripted")), user.get("say", "scripted")
    if say == "scripted":
        if needless := [key for key in ("check", "opening") if key in user]:
            raise ValueError(f"The user's {needless[0]!r} applies only where 'say' is a model spec.")
        return Parts(listener)
    if not isinstance(say, Mapping):
        raise ValueError(f"The user's say step can't be {say!r}. The choices are: 'scripted', a model spec.")
    check, opening = user.get("check", True), user.get("opening", "scripted")
    if not isinstance(check, bool | Mapping):
        raise ValueError(f"The user's check step can't be {check!r}. The choices are: true, false, a model spec.")
    if opening not in ("scripted", "model"):
        raise ValueError(f"The user's opening can't be {opening!r}. The choices are: 'scripted', 'model'.")
    reader = None if check is False else ModelSpec.read(say if check is True else check, "user")
    return Parts(listener, ModelSpec.read(say, "user"), reader, opening == "model")


def _listener(given: object) -> Listener | ModelSpec:
    if isinstance(given, Mapping):
        return ModelSpec.read(given, "user")
    if given == "scripted":
        return builtin.listen
    if not (isinstance(given, str) and ":" in given):
        choices = "'scripted', a model spec, 'module:name'"
        raise ValueError(f"The user's listen step can't be {given!r}. The choices are: {choices}.")
    own = own_code(given, "The user's listen step")
    listener = own() if isinstance(own, type) else own
    if not callable(listener):
        raise TypeError(f"The user's listen step names {given!r}, which can't be called with a message and a context.")
    return cast(Listener, listener)


def _own(name: str) -> type[User]:
    if ":" not in name:
        raise ValueError(f"The option user can't be {name!r}. The choices are: {_CHOICES}.")
    kind = own_code(name, "The option user")
    if not (isinstance(kind, type) and issubclass(kind, User)):
        raise TypeError(f"The option user names {name!r}, which is not a subclass of turn_envs.User.")
    return kind
