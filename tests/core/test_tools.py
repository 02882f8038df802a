from typing import Literal

import pytest

from turn_envs import Call, ToolError, tool
from turn_envs.core.errors import InvalidAction
from turn_envs.core.records import Records, describe_changes
from turn_envs.core.tools import Toolbox, speaking_tool


@tool(writes=True)
def paint(world, rooms: list[str], color: Literal["red", "blue"], coats: int = 1):
    """Paint rooms.

    It takes a day.

    Args:
        rooms: Which rooms,
            by name.
        color: The color.
    """


TOOLS = Toolbox.of([paint])


def test_the_schema_comes_from_the_signature_and_the_docstring():
    assert TOOLS["paint"].schema["function"] == {
        "name": "paint",
        "description": "Paint rooms. It takes a day.",
        "parameters": {
            "type": "object",
            "properties": {
                "rooms": {"type": "array", "items": {"type": "string"}, "description": "Which rooms, by name."},
                "color": {"enum": ["blue", "red"], "type": "string", "description": "The color."},
                "coats": {"type": "integer"},
            },
            "required": ["rooms", "color"],
        },
    }
    assert speaking_tool().parameters["required"] == ["message"]


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (Call("pain", {}), "Did you mean paint?"),
        (Call("paint", {"rooms": []}), "missing color"),
        (Call("paint", {"rooms": [], "color": "red", "requestor": "user"}), "no argument 'requestor'"),
        (Call("paint", {"rooms": "hall", "color": "red"}), "rooms of paint is wrong"),
        (Call("paint", {"rooms": [], "color": "green"}), '["blue", "red"]'),
        (Call("paint", {"rooms": [], "color": "red", "coats": True}), "coats"),
    ],
)
def test_a_wrong_call_says_how_to_mend_it(call, advice):
    with pytest.raises(InvalidAction) as error:
        TOOLS.bind(call)
    assert advice in str(error.value)


def test_a_tool_needs_a_docstring_and_types():
    def untyped(world, count):
        """Count."""

    with pytest.raises(TypeError, match="annotation on count"):
        tool(untyped)
    with pytest.raises(TypeError, match="docstring"):
        tool(lambda world: None)


def add(records, amount):
    records.edit("accounts", "a")["balance"] += amount
    if records.get("accounts", "a")["balance"] < 0:
        raise ToolError("Overdrawn.")


def test_records_are_copied_on_write_and_a_failed_call_changes_none():
    tables = {"accounts": {"a": {"balance": 5}, "b": {"balance": 1}}}
    records = Records(tables)
    records.transact(add, {"amount": 2})
    fork = records.fork()
    fork.transact(add, {"amount": -2})
    with pytest.raises(ToolError):
        records.transact(add, {"amount": -100})
    assert describe_changes(records) == ["Account a: balance becomes 7."]
    assert fork.changes() == {}
    assert tables["accounts"]["a"] == {"balance": 5}
    assert fork.get("accounts", "b") is tables["accounts"]["b"]
