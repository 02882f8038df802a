"""Removing a model's private reasoning from what it wrote."""

import contextlib
import json
import re

_TAG = re.compile(
    r"[<◁](/?)(?:think|thinking|thought|reasoning|seed:think)[>▷]|\[(/?)THINK\]|(<tool_call>\s*)(?=\{)", re.IGNORECASE
)
_MAX_PASSES = 4
_HARMONY_ANALYSIS = re.compile(
    r"<\|channel\|>analysis<\|message\|>.*?(?:<\|end\|>|(?=<\|start\|>|<\|channel\|>)|\Z)"
    r"|\Aanalysis.*?assistant(?:final|(?=commentary))",  # the same, decoded without its special tokens
    re.DOTALL,
)


def without_reasoning(text: str) -> str:
    """An unclosed tag hides the rest. A lone closing tag hides all before it: the chat template opened it."""
    for _ in range(_MAX_PASSES):  # taking one block out can join the halves of another tag
        text, before = _one_pass(text), text
        if len(text) == len(before.strip()):
            return text
    return ""


def _one_pass(text: str) -> str:
    if "analysis" in text:
        text = _HARMONY_ANALYSIS.sub("", text)
    if "think" not in (lowered := text.lower()) and "reasoning>" not in lowered and "thought>" not in lowered:
        return text.strip()
    kept: list[str] = []
    start: int | None = 0
    call_end = 0
    for tag in _TAG.finditer(text):
        if tag.start() < call_end:  # a tag in a call's arguments is only text
            continue
        if tag[3]:
            with contextlib.suppress(ValueError, RecursionError):
                call_end = json.JSONDecoder().raw_decode(text, tag.end())[1] if start is not None else 0
        elif tag[1] or tag[2]:
            if start is not None:
                kept.clear()
            start = tag.end()
        elif start is not None:
            kept.append(text[start : tag.start()])
            start = None
    if start is not None:
        kept.append(text[start:])
    return "".join(kept).strip()
