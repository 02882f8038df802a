"""Reading moves from plain answers, in the forms that Sokoban prompts ask for."""

import re

from turn_envs.tasks.sokoban.board import DIRECTIONS

TAKE_BACKS = ("undo", "restart")
_MAX_ANSWER_LENGTH = 10_000
_MEANINGS = {word: word for word in (*DIRECTIONS, *TAKE_BACKS)} | {"reset": "restart"}
_INITIALS = {direction[0]: direction for direction in DIRECTIONS}
_WORD = "|".join(_MEANINGS)
_COMMAND = re.compile(rf"\b({_WORD})\b(?: ?[x×*] ?([1-9]\d?)\b| ([1-9]\d?) (?:times|steps|cells)\b)?")
_BETWEEN = r"""\\(?:text|mathrm|to|rightarrow|quad)\b|\b(?:move|go|push|then|and)\b|[-\s,;.!|>→"'`*$\[\]{}\\]"""
_NUMBERING = r"(?:(?<![^\n])|(?<=\s))(?:step )?\d{1,3}[.):]"
# CPython's re can raise on a capturing group inside a possessive one.
_UNCAPTURED = re.sub(r"\((?!\?)", "(?:", _COMMAND.pattern)
_ONLY_COMMANDS = re.compile(rf"(?:{_UNCAPTURED}|{_NUMBERING}|{_BETWEEN})++")
# Sokoban's own notation. A lone [d] is left out, since to TextArena it means right.
_LURD = re.compile(r"(?!\[d\]|[dl]ull\b)[lurd\s,|.\[\]]++")
_TAGGED = re.compile(r"<(answer|action)>([^<]*+)(?:</\1>|\Z)")
_BOXED = re.compile(r"\\boxed\s?\{((?:[^{}]|\{[^{}]*+\})*+)\}")
_BRACKETED = re.compile(rf"(?:\[\s*+(?:(?:{_WORD})\b[\s,|]*+)++\](?:[\s,;|]|then\b|and\b)*+)++")
_LABEL = re.compile(r"\b(?:answer|action|move|plan)s?(?:[*\"]*:| is\b|$)", re.MULTILINE)


def read_commands(text: str) -> list[str]:
    """Where an answer is marked more than once, the last stands. Directions that prose only mentions are no answer."""
    text = text.lower()
    if "<a" in text and (tagged := _TAGGED.findall(text)):
        text = tagged[-1][1]
    if "\\boxed" in text and (boxed := _BOXED.findall(text)):
        return bare_commands(boxed[-1])
    if commands := bare_commands(text):
        return commands
    *before, after_label = _LABEL.split(text)
    if commands := bare_commands(after_label) if before else []:
        return commands
    return bare_commands("\n".join(_closing_lines(text))) or bare_commands((_BRACKETED.findall(text) or [""])[-1])


def bare_commands(text: str) -> list[str]:
    """The commands of a lower-case text that holds nothing else."""
    if text in _MEANINGS:
        return [_MEANINGS[text]]
    if len(text) > _MAX_ANSWER_LENGTH:
        return []
    if _ONLY_COMMANDS.fullmatch(text):
        found = _COMMAND.findall(text)
        return [_MEANINGS[word] for word, times, spelled in found for _ in range(int(times or spelled or 1))]
    return [_INITIALS[each] for each in text if each in _INITIALS] if _LURD.fullmatch(text.strip()) else []


def _closing_lines(text: str) -> list[str]:
    """The lines of nothing but commands that follow the reasoning."""
    lines = text.split("\n")
    count = next((index for index, line in enumerate(reversed(lines)) if not _ONLY_COMMANDS.fullmatch(line or " ")), 0)
    return lines[len(lines) - count :]
