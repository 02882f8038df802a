"""What no line of a user may be, whatever it was meant to say. Each check gives the fault, or ""."""

import re

from turn_envs.core.numbers import in_digits
from turn_envs.core.words import as_heard
from turn_envs.users.speak.chat import FAULTS
from turn_envs.users.speak.gist import SENSES, plain

_MARKUP = re.compile(r"[<>{}\[\]`]|###|\*\w|\w\*|[\x00-\x08\x0b-\x1f\x7f-\x9f]|[^\W\d_]_{2,}")
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]{1,80}@[\w-]+(?:\.[\w-]+)*|\b(?:https?://|www\.)\S+")
_FIGURE = re.compile(r"\d+(?:\.\d+)?")
_CODE = re.compile(r"\b(?=\w*\d)(?=\w*[a-z])\w{6,}|\b\w+_\w+|\b(?:hundred|thousand|million|dozen)")
_PROPER_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,}\w*|(?<=[a-z] )[A-Z]{5,}")
_COUNTING_WORDS = re.compile(r"\b(?:one|two)\b(?![ -](?:hundred|thousand|dollar))")
_STUTTER = re.compile(r"\b([a-z]{4,}(?: [a-z]+){0,3})[,.]? \1\b[,.]? \1\b|(?:\b[a-z]+, ){5}")
_PARROTED = 6  # words


def fault_in_form(line: str, agent_said: str, excused: str) -> str:
    """`excused` is text whose turns of phrase the user may share: its script, or its scenario."""
    if not any(map(str.isalnum, line)):
        return FAULTS["empty"]
    if any(mark not in excused for mark in _MARKUP.findall(line)):
        return FAULTS["markup"]
    text, excused = plain(line), plain(excused)
    if _STUTTER.search(text) and not _STUTTER.search(excused):
        return FAULTS["stutter"]
    for sense in ("reasoning", "agent"):
        if any(found[0] not in excused for found in SENSES[sense].finditer(text)):
            return FAULTS[sense]
    heard = as_heard(line)
    is_parroted = heard.count(" ") + 1 >= _PARROTED and heard in as_heard(agent_said) and heard not in as_heard(excused)
    return FAULTS["agent"] if is_parroted else ""


def fault_in_values(line: str, given: str, *, may_count_to: int = 0) -> str:
    """Every email, id, figure and proper name must be among those `given`."""
    text, known = line.lower(), given.lower()
    invented = [each for each in _EMAIL.findall(text) if each not in _EMAIL.findall(known)]
    invented += [each for each in _CODE.findall(text) if each not in known and not each[0].isdigit()]
    figures = _figures(known)
    invented += [each for each in _figures(text) - figures if not _is_count(each, text, may_count_to)]
    squashed = re.sub(r"\W", "", known)
    invented += [each for each in _PROPER_NAME.findall(line) if each.lower().removesuffix("s") not in squashed]
    return FAULTS["invented"].format(what=min(invented)) if invented else ""


def _figures(text: str) -> set[str]:
    digits = re.sub(r"(?<=\d),(?=\d{3}\b)", "", in_digits(_COUNTING_WORDS.sub("", text)))
    return {each.rstrip("0").rstrip(".") if "." in each else each for each in _FIGURE.findall(digits)}


def _is_count(figure: str, text: str, limit: int) -> bool:
    return len(figure) <= 2 and figure.isdigit() and 0 < int(figure) <= limit and f"${figure}" not in text
