"""Removing a model's private reasoning from what it wrote."""

import contextlib
import json
import re

_TAG = re.compile(
    r"[<◁](?P<slash>/?)(?P<name>think|thinking|thought|reasoning|seed:think) {0,3}[>▷]|\[(?P<square>/?)THINK\]"
    r"|<\|(?:begin_of_thought|start_thinking|(?P<end>end_of_thought|end_thinking))\|>"
    r"|<\|channel>thought|(?P<shut><channel\|>)|(?P<call><tool_call>\s*)(?=\{)",
    re.IGNORECASE,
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
    if "<" not in text and "[" not in text and "◁" not in text:
        return text.strip()
    kept: list[str] = []
    start: int | None = 0
    call_end, opened = 0, ""
    for tag in _TAG.finditer(text):
        if tag.start() < call_end:  # a tag in a call's arguments is only text
            continue
        if tag["call"]:
            with contextlib.suppress(ValueError, RecursionError):
                call_end = json.JSONDecoder().raw_decode(text, tag.end())[1] if start is not None else 0
        elif tag["slash"] or tag["square"] or tag["end"] or tag["shut"]:
            if start is not None:
                kept.clear()
            if start is not None or _family(tag) == opened:
                start = tag.end()
        elif start is not None:
            kept.append(text[start : tag.start()])
            start, opened = None, _family(tag)
    if start is not None:
        kept.append(text[start:])
    return "".join(kept).strip()


def _family(tag: re.Match[str]) -> str:
    """A block ends only at a tag of its own kind. Models do close <thinking> with </think>."""
    return (tag["name"] or "").lower().replace("thinking", "think")
