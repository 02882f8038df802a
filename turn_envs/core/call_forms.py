"""Finding tool calls in text, in each of the forms that models write them."""

import ast
import json
import re
from itertools import islice
from typing import Any

from turn_envs.core.errors import InvalidAction
from turn_envs.core.expressions import parse_expression
from turn_envs.core.tools import Call, Toolbox

MAX_CALLS = 25
_MAX_BITS = 2_000  # Python reads a longer number in hexadecimal, but may refuse to write it out
CANONICAL = '<tool_call>{"name": "...", "arguments": {...}}</tool_call>'

Found = tuple[list[Call], int]  # the calls, and where their text ends

# Far quicker than _START, since each branch begins with a rare character. Speech and plain answers seldom pass it.
_MAY_HOLD_CALLS = re.compile(
    r"<(?:/?tool_call|\||function=)|\[(?:TOOL_CALLS|ARGS)|\{(?!(?<=\\boxed\{)|(?<=\\text\{))|\((?<=\w\()"
)
_START = re.compile(
    r"(?P<marker><tool_call>|<\|python_tag\|>|\[TOOL_CALLS\])"
    r"|<function=(?P<xml>[^<>\n]{0,100})>"
    r"|(?:commentary )?to=functions\.(?P<harmony>[\w-]+)[^{]{0,100}"
    r"|(?P<json>(?:\[\s{0,20})?\{\s*[\"'](?:name|arguments|parameters|type|function|id)[\"'])"
    r"|^[ \t]{0,20}(?P<python>`?\[?(?P<callee>\w{1,64})\()"
    r"|^(?P<named>\w{1,64})(?:\[ARGS\])?(?=\{)",
    re.MULTILINE,
)
_AFTER_MARKER = re.compile(
    r"\s*(?:```\w*\s*)?(?:<function=(?P<xml>[^<>\n]{0,100})>|(?P<python>\[?(?P<callee>\w+)\()|(?P<json>[\[{])"
    r"|(?P<named>[\w-]+)(?:\[CALL_ID\]\w*)?(?:\[ARGS\])?\s*(?=\{))"
)
_PARAMETER = re.compile(r"\s*<parameter=([^<>\n]+)>\n?(.*?)\n?</parameter>", re.DOTALL)
_FUNCTION_END = re.compile(r"\s*(?:</function>|(?=</tool_call>)|\Z)")
_BRACE = re.compile(r"\s*(?=\{)")
_PYTHON_END = re.compile(r"\)[ \t\n,]{0,20}\]|\)")
_END_OF_LINE = re.compile(r"[`;]?[ \t\r]*(?:$|</tool_call>|<\|)", re.MULTILINE)
_SPECIAL_TOKEN = re.compile(r"<\|start\|>assistant|<\|channel\|>(?:final|commentary)?|<\|\w+\|>")
_WRAPPING = re.compile(r"</tool_call>|```\w*|^[;,\s]+$")
_JSON_NAMES = {"true": True, "false": False, "null": None}
_DECODER = json.JSONDecoder(strict=False)  # models leave real line breaks inside strings


def find_calls(text: str, tools: Toolbox) -> tuple[list[Call], str]:
    """The calls in `text`, in order, and the text beside them."""
    if text.startswith("<tool_call>{") and text.endswith("}</tool_call>") and text.count("</tool_call>") == 1:
        value, end = _json_at(text, len("<tool_call>"))  # a lone call is read without a search
        if end == len(text) - len("</tool_call>"):
            return [call_from_json(value)], ""
    if not _MAY_HOLD_CALLS.search(text):
        return [], text
    calls: list[Call] = []
    beside: list[str] = []
    position = kept_from = 0
    while len(calls) <= MAX_CALLS and (start := _START.search(text, position)):
        found, position = _read(text, start, tools)
        if found:
            calls += found
            beside.append(text[kept_from : start.start()])
            kept_from = position
    beside.append(text[kept_from:])
    if calls:
        beside = [_WRAPPING.sub("", piece) for piece in beside if piece not in ("", "</tool_call>")]
    elif "</tool_call>" in text:
        raise _malformed("it has a closing tag but no call")
    return calls, _SPECIAL_TOKEN.sub("", "".join(beside)).strip()


def call_from_json(value: Any) -> Call:
    """A call from `{"name": ..., "arguments": ...}`, where the arguments may themselves be JSON text."""
    if isinstance(value, dict) and isinstance(value.get("function"), dict):
        value = value["function"]
    if not isinstance(value, dict) or not isinstance(value.get("name"), str):
        raise _malformed('it has no "name"')
    arguments = value.get("arguments", value.get("parameters"))
    if isinstance(arguments, str):
        text = arguments.strip() or "{}"
        arguments, end = _json_at(text, 0)
        if end < len(text):
            raise _malformed("more text follows its arguments")
    if not isinstance(arguments, dict | None):
        raise _malformed('its "arguments" are not a JSON object')
    return Call(value["name"], arguments or {})


def _read(text: str, start: re.Match[str], tools: Toolbox) -> Found:
    marked = start["marker"] is not None
    form = _AFTER_MARKER.match(text, start.end()) if marked else start
    if form is None:
        raise _malformed(f"no call follows {start['marker']}")
    if form["xml"] is not None:
        return _xml_call(text, form.end(), form["xml"].strip(), tools)
    if form["json"]:
        return _json_calls(text, form.start("json"), tools, marked)
    if form["python"]:
        return _python_calls(text, form, tools, marked)
    name = form["named"] or form["harmony"]
    if form["named"] and not marked and name not in tools:
        return [], form.end()
    arguments, end = _json_at(text, form.end())
    return [
        call_from_json({"name": name.removesuffix("json") if name not in tools else name, "arguments": arguments})
    ], end


def _json_at(text: str, position: int) -> tuple[Any, int]:
    try:
        return _DECODER.raw_decode(text, position)
    except json.JSONDecodeError as error:
        raise _malformed(f"its JSON is broken ({error.msg})") from None
    except (RecursionError, ValueError):
        raise _malformed("its JSON is nested too deeply or holds too long a number") from None


def _json_calls(text: str, position: int, tools: Toolbox, marked: bool) -> Found:
    """Without a marker, JSON that is no call is speech: some models wrap their replies in it."""
    try:
        value, end = _json_at(text, position)
    except InvalidAction:
        if marked or re.search(r"[\"'](?:arguments|parameters)[\"']\s*:", text):
            raise
        return [], len(text)
    entries = value if isinstance(value, list) else [value]
    if not entries:
        raise _malformed("its list of calls is empty")
    if marked or all(_looks_like_call(entry, tools) for entry in entries):
        return [call_from_json(entry) for entry in entries], end
    return [], end


def _looks_like_call(value: Any, tools: Toolbox) -> bool:
    if not isinstance(value, dict):
        return False
    if isinstance(value.get("function"), dict):
        return "name" in value["function"]
    name = value.get("name")
    return isinstance(name, str) and (name in tools or "arguments" in value or "parameters" in value)


def _xml_call(text: str, position: int, name: str, tools: Toolbox) -> Found:
    arguments: dict[str, Any] = {}
    if brace := _BRACE.match(text, position):
        arguments, position = _json_at(text, brace.end())
    properties = tools[name].parameters["properties"] if name in tools else {}
    while parameter := _PARAMETER.match(text, position):
        key = parameter[1].strip()
        arguments[key] = _typed(parameter[2], properties.get(key, {}))
        position = parameter.end()
    if not (end := _FUNCTION_END.match(text, position)):
        raise _malformed("a <parameter> or the <function> is not closed")
    return [Call(name, arguments)], end.end()


def _typed(raw: str, schema: dict[str, Any]) -> Any:
    """This form's values carry no types, so the schema says whether `12345` is text or a number."""
    if any(option.get("type") == "string" for option in schema.get("anyOf", [schema])):
        return raw
    try:
        return _literal(parse_expression(raw))
    except InvalidAction:
        return raw


def _python_calls(text: str, form: re.Match[str], tools: Toolbox, marked: bool) -> Found:
    position = form.start("python") + form["python"].startswith("`")
    known = marked or form["callee"] in tools
    if not known and text[position] != "[":
        return [], form.end()
    line_end = text.find("\n", position) % (len(text) + 1)
    line = text[position:line_end]
    # Only a call that is left open runs on past its line, so that reading many lines of near-calls stays linear.
    runs_on = known and (marked or line.count("(") + line.count("[") > line.count(")") + line.count("]"))
    ends = _PYTHON_END.finditer(text, position, len(text) if runs_on else line_end)
    for end in islice((end for end in ends if _END_OF_LINE.match(text, end.end())), 50):
        tree = parse_expression(text[position : end.end()])
        nodes = tree.elts if isinstance(tree, ast.List | ast.Tuple) else [tree]
        calls = [node for node in nodes if isinstance(node, ast.Call)]
        if len(calls) == len(nodes) and (known or all(call.keywords for call in calls)):
            return [_python_call(call, tools) for call in calls], end.end() + text.startswith("`", end.end())
    if runs_on or (known and line.rstrip(" \t\r`;]").endswith(")")):
        raise _malformed("its quotes or brackets don't match, or a text value has no quotes")
    return [], form.end()


def _python_call(node: ast.Call, tools: Toolbox) -> Call:
    if not isinstance(node.func, ast.Name) or any(keyword.arg is None for keyword in node.keywords):
        raise _malformed("it is not a plain call")
    name = node.func.id
    order = list(tools[name].types) if name in tools else []
    if name in tools and len(node.args) > len(order):
        raise InvalidAction(f"{name} was given {len(node.args)} arguments, but takes {len(order)}.")
    pairs = [*zip(order, node.args, strict=False), *((str(keyword.arg), keyword.value) for keyword in node.keywords)]
    if len(dict(pairs)) < len(pairs):
        raise _malformed("an argument is given twice")
    return Call(name, {key: _literal(value) for key, value in pairs})


def _literal(node: ast.expr | None) -> Any:
    match node:
        case ast.Constant(value=int() as number) | ast.UnaryOp(operand=ast.Constant(value=int() as number)) if (
            number.bit_length() > _MAX_BITS
        ):
            raise _malformed("it holds too long a number")
        case ast.Constant(value=str() | int() | float() | None):
            return node.value
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float() as number)):
            return -number
        case ast.Name(id=word):
            return _JSON_NAMES.get(word, word)
        case ast.List(elts=elements) | ast.Tuple(elts=elements):
            return [_literal(element) for element in elements]
        case ast.Dict(keys=keys, values=values):
            return {str(_literal(key)): _literal(value) for key, value in zip(keys, values, strict=True)}
    raise _malformed("its arguments must be plain values, with text in quotes")


def _malformed(reason: str) -> InvalidAction:
    return InvalidAction(f"The tool call could not be read: {reason}. Write it as {CANONICAL}.")
