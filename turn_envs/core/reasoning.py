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
_ANY_TAG = re.compile(
    r"<\|?/?(?P<angled>[a-z][\w:-]{0,30})(?: [^<>@\n]{0,80})?\|?/?>|\[/?(?P<square>[a-z][a-z_ -]{2,24})\]",
    re.IGNORECASE,
)
_PRIVATE_WORDS = "think|thought|reason|scratch|analy|reflect|monologue|internal|private|plan"
_SPEECH_WORDS = (
    "(?:(?:final|user|customer|my)[_ -]?)?(?:message|response|reply|answer|output|speech|say|final|user|customer)"
)
_PRIVATE, _SPEECH = re.compile(_PRIVATE_WORDS), re.compile(f"{_SPEECH_WORDS}|[abipu]|br|em|strong|code")
_FENCED = re.compile(rf"```(?:{_PRIVATE_WORDS})\w*.*?(?:```|\Z)", re.DOTALL | re.IGNORECASE)
_PRIVATE_HEADING = re.compile(
    r"\W{0,4}(?:here is )?(?:my )?(?:thinking|thoughts?|thought process|reasoning|scratchpad|analysis|inner monologue)"
    r"\W{0,2}[:\n]",
    re.IGNORECASE,
)
_SPEECH_HEADING = re.compile(rf"(?:^\W{{0,4}}|here is ){_SPEECH_WORDS}\W{{0,2}}[:\n]\**", re.IGNORECASE | re.MULTILINE)


def without_reasoning(text: str) -> str:
    """An unclosed tag hides the rest. A lone closing tag hides all before it: the chat template opened it."""
    for _ in range(_MAX_PASSES):  # taking one block out can join the halves of another tag
        text, before = _one_pass(text), text
        if len(text) == len(before.strip()):
            return text
    return ""


def without_scratchpad(text: str) -> str:
    """For a simulated user, which has no use for tags: any tag hides what it holds, unless it only marks the speech."""
    kept: list[str] = []
    start, opened = 0, ""
    for tag in _ANY_TAG.finditer(text):
        name, closes = (tag["angled"] or tag["square"]).lower(), "/" in tag[0][:3]
        if opened:
            start, opened = (tag.end(), "") if closes and name == opened else (start, opened)
        elif tag["square"] and not (closes or _PRIVATE.search(name) or f"[/{name}]" in text.lower()):
            continue
        elif _SPEECH.fullmatch(name) or tag[0].endswith("/>"):
            kept, start = [*kept, text[start : tag.start()]], tag.end()
        elif closes:
            kept, start = [], tag.end()
        else:
            kept, opened = [*kept, text[start : tag.start()]], name
    text = _FENCED.sub("", "".join(kept if opened else [*kept, text[start:]])).strip()
    if _PRIVATE_HEADING.match(text):
        *thoughts, text = _SPEECH_HEADING.split(text)
        return text.strip() if thoughts else ""
    return text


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
