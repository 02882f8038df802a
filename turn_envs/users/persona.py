"""The kinds of user. A persona changes how a conversation goes, and never what the user wants in the end."""

from collections.abc import Mapping, Sequence

import msgspec

from turn_envs.core.files import table_beside
from turn_envs.core.streams import pick_by_key
from turn_envs.users.moves import Tactic

MIXED = "mixed"


class Persona(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    share: int  # how often "mixed" draws it
    manner: str  # for a model that finds its words
    patience: float = 1.0  # times the goal's
    volunteers: bool = True  # or else it keeps details back until they are asked for
    is_evasive: bool = False  # its first answer on a topic is too vague to act on
    # The ways in which it may contest a refusal before it gives way, each with a tactic a turn. One is drawn a request.
    presses: Sequence[Sequence[Tactic]] = ((),)
    asks_back: bool = False  # for the reason of a bare refusal, and for a price that a proposal leaves out
    is_novice: bool = False  # with a device: it doesn't know the terms, and describes screens loosely
    quotes_screens: bool = False  # or else it says what they show in its own words
    complains: bool = False  # when it has to repeat itself
    digresses: float = 0.0  # the share of its turns with small talk in them, where that would not jar
    typos: float = 0.0  # the share of its turns with a typo in them
    bare_answers: float = 0.0  # the share of its answers that are only the value
    is_polite: bool = True  # or else it avoids wordings with please or thanks
    is_brief: bool = False  # it takes the shorter wordings
    phrases: Mapping[str, Sequence[str]] = {}  # in place of those in phrases.toml


PERSONAS = {
    name: msgspec.convert({"name": name, **table}, Persona)
    for name, table in table_beside(__package__, "personas.toml").items()
}
PLAIN = PERSONAS["cooperative"]
_LOTS = [persona for persona in PERSONAS.values() for _ in range(persona.share)]


def persona_for(name: str, seed: str) -> Persona:
    return pick_by_key(_LOTS, f"{seed}/persona") if name == MIXED else PERSONAS[name]
