"""The guard on meaning: a model that doesn't know the plan reads a line back into moves, and code compares them."""

import json
from collections.abc import Mapping, Sequence

from msgspec import Struct

from turn_envs.llm.client import decode, record_of, write
from turn_envs.llm.spec import ModelSpec
from turn_envs.users.speak.chat import FAULTS, PROMPTS
from turn_envs.users.speak.points import Outline, Point

_TEXTS = PROMPTS["check"]
_TOKENS, _MAX_MOVES = 700, 20
_CONVEYING = ("want", "give", "show")  # these have an entry
_HARMLESS = ("ask", "hold", "reject")  # where no yes is given


class Read(Struct, frozen=True):
    """One move that a line was read to make."""

    move: str
    entry: str = ""
    about: tuple[str, ...] = ()
    differs: str = ""  # how the line departs from its entry, if it does


class _Reading(Struct):
    moves: list[Read]


class Unreadable(Exception):
    """The reading model's reply could not be used, so nothing is known of the line."""


def read_back(spec: ModelSpec, line: str, speech: str, entries: Mapping[str, str]) -> list[Read]:
    """`speech` is the message that the line answers."""
    given = {"entries": entries, "agent_message": speech, "user_message": line}
    kinds = "\n".join(f"- {kind}: {meaning}" for kind, meaning in _TEXTS["moves"].items())
    messages = [
        {"role": "system", "content": _TEXTS["system"].format(moves=kinds)},
        {"role": "user", "content": json.dumps(given, ensure_ascii=False)},
    ]
    move = record_of(
        move={"type": "string", "enum": list(_TEXTS["moves"])},
        entry={"type": "string"},
        about={"type": "array", "items": {"type": "string"}, "maxItems": _MAX_MOVES},
        differs={"type": "string"},
    )
    schema = record_of(moves={"type": "array", "items": move, "maxItems": _MAX_MOVES})
    reading = decode(write(spec, "user", messages, _TOKENS, schema), _Reading)
    if reading is None or any(each.move not in _TEXTS["moves"] for each in reading.moves):
        raise Unreadable
    return reading.moves


def fault_in_meaning(reading: Sequence[Read], outline: Outline) -> str:
    for read in reading:
        if read.differs and read.entry in outline.entries:
            return FAULTS["changed"].format(what=outline.entries[read.entry])
        if not _is_allowed(read, outline):
            return FAULTS["added"].format(what=_TEXTS["names"][read.move])
    for point in outline.points:
        if point.reads_as and not is_made(point, reading):
            return FAULTS["unmade"].format(what=point.instruction)
    return ""


def is_made(point: Point, reading: Sequence[Read]) -> bool:
    made = [read for read in reading if read.move in point.reads_as and not read.differs]
    if point.entry:
        made = [read for read in made if read.entry == point.entry or point.entry in read.about]
    named = {request for read in made for request in read.about}
    return bool(made) and (not point.must_name or named.issuperset(point.about))


def _is_allowed(read: Read, outline: Outline) -> bool:
    planned = [point for point in outline.points if read.move in (*point.reads_as, *point.may_read_as)]
    if read.move == "want":
        wanted = {*outline.open_requests, *(each for point in outline.points for each in (point.entry, *point.about))}
        return read.entry in wanted - {""} or any(not point.entry for point in planned)
    if read.move in _CONVEYING:  # every entry is something that the user has said, or is to say now
        return read.entry in outline.entries or any(not point.entry for point in planned)
    if planned and all(point.about for point in planned) and read.move != "reject":
        return set(read.about) <= {request for point in planned for request in point.about}
    is_agreeing = any("agree" in point.reads_as for point in outline.points)
    return bool(planned) or (read.move in _HARMLESS and (read.move == "ask" or not is_agreeing))
