"""Reading moves from plain answers, in the forms that Sokoban prompts ask for."""

import re

from turn_envs.tasks.sokoban.board import DIRECTIONS

TAKE_BACKS = ("undo", "restart")
_COMMAND = "|".join((*DIRECTIONS, *TAKE_BACKS))
_COMMANDS = re.compile(rf"\b(?:{_COMMAND})\b")
_BETWEEN = r"""\\(?:text|mathrm|to|rightarrow|quad)\b|\b(?:move|go|push|then|and)\b|[-\s,;.!|>→"'`*\[\]{}\\]"""
_ONLY_COMMANDS = re.compile(rf"(?:\b(?:{_COMMAND})\b|{_BETWEEN})++")
_TAGGED = re.compile(r"<(answer|action)>([^<]*+)(?:</\1>|\Z)")
_BOXED = re.compile(r"\\boxed\s?\{((?:[^{}]|\{[^{}]*+\})*+)\}")
_BRACKETED = re.compile(rf"(?:\[\s*+(?:(?:{_COMMAND})\b[\s,|]*+)++\](?:[\s,;|]|then\b|and\b)*+)++")
_LABELLED = re.compile(r"^\W{0,4}(?:final |my )?(?:answer|action|move|plan)s?\**:(.*)\Z", re.MULTILINE)


def read_commands(text: str) -> list[str]:
    """Where an answer is marked more than once, the last stands. Directions that prose only mentions are no answer."""
    text = text.lower()
    if "<a" in text and (tagged := _TAGGED.findall(text)):
        text = tagged[-1][1]
    if "\\boxed" in text and (boxed := _BOXED.findall(text)):
        text = boxed[-1]
    elif not _ONLY_COMMANDS.fullmatch(text):
        text = (_LABELLED.findall(text) or _BRACKETED.findall(text) or [""])[-1]
    return _COMMANDS.findall(text) if _ONLY_COMMANDS.fullmatch(text) else []
