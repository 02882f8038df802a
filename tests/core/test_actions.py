import json
from typing import Literal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import astuple
from openai.types.chat import ChatCompletionMessage

from turn_envs import Call, tool
from turn_envs.core.actions import parse_action
from turn_envs.core.tools import Toolbox


@tool
def get_order(world, id: str, limit: int = 1):
    """Read an order."""


@tool
def move(world, directions: list[Literal["up", "down"]]):
    """Move."""


TOOLS = Toolbox.of([get_order, move])
A7 = Call("get_order", {"id": "A7"})
BODY = '{"name":"get_order","arguments":{"id":"A7"}}'


def parse(action):
    return parse_action(action, TOOLS, lambda text: [Call("move", {"directions": ["up"]})] if text == "up" else [])


@pytest.mark.parametrize(
    "text",
    [
        f"<tool_call>{BODY}</tool_call>",
        f"<tool_call>\n{BODY}\n",
        f"<tool_call>\n```json\n{BODY}\n```\n</tool_call>",
        f"{BODY}</tool_call>",
        '<tool_call>{"name":"get_order","arguments":"{\\"id\\":\\"A7\\"}"}</tool_call>',
        "<tool_call><function=get_order><parameter=id>A7</parameter></function></tool_call>",
        "<tool_call>\n<function=get_order>\n<parameter=id>\nA7\n</parameter>\n</function>\n</tool_call>",
        '<function=get_order>{"id":"A7"}</function>',
        '<|python_tag|>{"name":"get_order","parameters":{"id":"A7"}}<|eom_id|>',
        '{"name":"get_order","parameters":{"id":"A7"}}',
        f"[TOOL_CALLS] [{BODY}]",
        f"[{BODY}]",
        '[TOOL_CALLS]get_order[ARGS]{"id":"A7"}',
        'get_order{"id":"A7"}',
        '[get_order(id="A7")]',
        '<|channel|>commentary to=functions.get_order<|constrain|>json<|message|>{"id":"A7"}<|call|>',
        '<|channel|>analysis<|message|>move(["up"])<|end|><|start|>assistant<|channel|>commentary '
        'to=functions.get_order <|constrain|>json<|message|>{"id":"A7"}<|call|>',
        'analysisI should look.assistantcommentary to=functions.get_order json{"id":"A7"}',
        'commentary to=functions.get_orderjson{"id":"A7"}',
        BODY,
        f"```json\n{BODY}\n```",
        f'{{"type":"function","function":{BODY}}}',
        'get_order("A7")',
        "get_order(id='A7')\r\n",
        "get_order(A7)",
        '`get_order(id="A7")`',
        '```python\nget_order(\n    id="A7",\n)\n```',
        f'<think>move(["up"])</think><tool_call>{BODY}</tool_call>',
        f'move(["up"])\n</think>\n{BODY}',
        f'{BODY}<think>move(["up"])',
    ],
)
def test_every_form_reads_as_the_same_call(text):
    action = parse(text)
    assert (list(action.calls), action.text, action.invalid) == ([A7], "", "")


def test_several_calls_keep_their_order_and_the_text_beside_them():
    action = parse(f'One moment.\n<tool_call>{BODY}</tool_call>\nmove(["up", down])\n[get_order("B"), get_order("C")]')
    assert [call.arguments for call in action.calls] == [
        {"id": "A7"},
        {"directions": ["up", "down"]},
        {"id": "B"},
        {"id": "C"},
    ]
    assert action.text == "One moment."


def test_untyped_values_take_their_types_from_the_schema():
    text = "<function=get_order><parameter=id>02134</parameter><parameter=limit>3</parameter></function>"
    assert parse(text).calls[0].arguments == {"id": "02134", "limit": 3}
    assert parse('<function=move><parameter=directions>["up"]</parameter></function>').calls[0].arguments == {
        "directions": ["up"]
    }


@pytest.mark.parametrize("value", ["</tool_call>", "a)\nb", "{'}", "<think>", "a </think> b", "\\d", "é😀"])
def test_markup_inside_an_argument_is_only_text(value):
    call = Call("get_order", {"id": value})
    assert list(parse(str(call)).calls) == [call]


@pytest.mark.parametrize(
    "text",
    [
        "Thanks (again)",
        "Thanks(again)",
        "I will call get_order(id) for you.",
        "get_order(id) is what I would use, if I could",
        '{"message": "Hello"}',
        '{"name": "Ada", "zip": "12345"}',
        "[see(above)]",
        "analysis of your order shows a delay",
    ],
)
def test_anything_else_is_speech(text):
    action = parse(text)
    assert (action.text, list(action.calls), action.invalid) == (text, [], "")


@pytest.mark.parametrize(
    ("action", "advice"),
    [
        ("", "empty"),
        (" \n", "empty"),
        (f"<think>{BODY}</think>", "reasoning"),
        (f"<think>{BODY}", "reasoning"),
        ("x" * 100_001, "100,000"),
        ('<tool_call>{"name": "get_order", "arguments": {"id": </tool_call>', "JSON is broken"),
        ("{'name': 'get_order', 'arguments': {'id': 'A7'}}", "JSON is broken"),
        ('<tool_call>{"arguments": {}}</tool_call>', '"name"'),
        ('<tool_call>{"name": "move", "arguments": [1]}</tool_call>', "not a JSON object"),
        ("<tool_call>please</tool_call>", "no call follows"),
        ("<tool_call>" + "[" * 50_000, "nested"),
        ('<tool_call>{"name": "move", "arguments": {"a": NaN}}', "plain JSON"),
        ('<tool_call>{"name": "move", "arguments": {"a": "\\ud800"}}', "valid Unicode"),
        ('<tool_call>{"name": "no such", "arguments": {}}', "no tool named"),
        ("<function=move><parameter=directions>up", "not closed"),
        ("get_order(__import__('os').getcwd())", "plain values"),
        ("get_order(#W1)", "quotes"),
        ("get_order('a', 1, 2)", "takes 2"),
        ("get_order('a', id='b')", "twice"),
        (BODY * 26, "at most 25"),
        (7, "not int"),
        ({"role": "assistant", "content": 7}, "content"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_what_cannot_be_read_says_how_to_mend_it(action, advice):
    parsed = parse(action)
    assert advice in parsed.invalid
    assert not parsed.calls


def test_the_shorthand_is_read_only_where_no_call_is_found():
    assert parse("<think>down</think>up").calls[0].name == "move"
    assert list(parse(f"up\n{BODY}").calls) == [A7]


def test_an_assistant_message_is_read_as_a_dict_or_as_the_sdks_object():
    calls = [{"id": "x1", "type": "function", "function": {"name": "get_order", "arguments": '{"id": "A7"}'}}]
    message = {"role": "assistant", "content": "Looking.", "reasoning_content": 'move(["up"])', "tool_calls": calls}
    for form in (message, ChatCompletionMessage.model_validate(message)):
        assert astuple(parse(form)) == ("Looking.", [A7], ["x1"], "")
    assert list(parse({"role": "assistant", "content": [{"type": "text", "text": BODY}]}).calls) == [A7]


PIECES = [
    "<tool_call>",
    "</tool_call>",
    "<think>",
    "</think>",
    "[TOOL_CALLS]",
    "[ARGS]",
    "<function=move>",
    "</function>",
]
PIECES += [
    "<parameter=id>",
    "</parameter>",
    "get_order(",
    "move",
    "to=functions.",
    BODY,
    *"{}[]()\"',:=\n\\\x00\ud800",
    '"name"',
]
JSON = st.recursive(
    st.none() | st.floats() | st.text(max_size=4),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from(["content", "tool_calls", "function", "name", "arguments", "id"]), inner, max_size=3
        )
    ),
)


@settings(max_examples=600, derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=12).map("".join) | JSON)
def test_any_action_gives_something_that_can_be_sent_on(action):
    parsed = parse(action)
    assert parsed.invalid or parsed.calls or parsed.text
    assert json.dumps([parsed.text, parsed.calls, parsed.invalid], ensure_ascii=False, allow_nan=False).encode()
