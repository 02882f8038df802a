"""The kinds of user. A persona changes how a conversation goes, and never what the user wants in the end."""

from collections.abc import Mapping, Sequence

import msgspec

from turn_envs.core.files import table_beside
from turn_envs.core.streams import pick_by_key

MIXED = "mixed"


class Persona(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    share: int  # how often "mixed" draws it
    manner: str  # for a model that finds its words
    patience: float = 1.0  # times the goal's
    volunteers: bool = True  # or else it keeps details back until they are asked for
    is_evasive: bool = False  # its first answer on a topic is too vague to act on
    pushes: bool = False  # it contests a refusal before it gives way
    complains: bool = False  # when it has to repeat itself
    digresses: float = 0.0  # the share of its turns with small talk in them
    is_polite: bool = True  # or else it avoids wordings with please or thanks
    is_brief: bool = False  # it takes the shortest wordings, and answers with bare values
    phrases: Mapping[str, Sequence[str]] = {}  # in place of those in phrases.toml


PERSONAS = {
    name: msgspec.convert({"name": name, **table}, Persona)
    for name, table in table_beside(__package__, "personas.toml").items()
}
PLAIN = PERSONAS["cooperative"]
_LOTS = [persona for persona in PERSONAS.values() for _ in range(persona.share)]


def persona_for(name: str, seed: str) -> Persona:
    return pick_by_key(_LOTS, f"{seed}/persona") if name == MIXED else PERSONAS[name]
