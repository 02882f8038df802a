"""Tools: typed functions, with schemas taken from their signatures and docstrings."""

import difflib
import inspect
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, TypeVar, get_args, get_origin, get_type_hints, overload

import docstring_parser
import msgspec

from turn_envs.core.errors import InvalidAction

Function = TypeVar("Function", bound=Callable[..., Any])


def to_json(value: object) -> str:
    """Spaced as `json.dumps` spaces it, which is how models have seen it, and several times as fast."""
    return msgspec.json.format(msgspec.json.encode(value), indent=0).decode()


class Call(NamedTuple):
    """A tool's name and arguments. `str(call)` is the action that makes it."""

    name: str
    arguments: dict[str, Any]

    def __str__(self) -> str:
        return f"<tool_call>{to_json({'name': self.name, 'arguments': self.arguments})}</tool_call>"


@overload
def tool(function: Function, /) -> Function: ...
@overload
def tool(
    *, writes: bool = False, last: bool = False, derived: Iterable[str] = ()
) -> Callable[[Function], Function]: ...
def tool(function: Any = None, /, *, writes: bool = False, last: bool = False, derived: Iterable[str] = ()) -> Any:
    """Mark a function or method as a tool.

    Its first parameter is what it acts on; the agent supplies the others. It returns text or anything that JSON can
    hold, and raises `ToolError` to refuse.

    Args:
        writes: Whether it changes the world. In a `Domain`, such a call needs the customer's yes.
        last: Whether no other call may follow it in one action.
        derived: Parameters whose values an agent works out or words itself. `check` requires that every other value
            which the expert passes has been shown to it.
    """

    def mark(marked: Any) -> Any:
        marked.as_tool = Tool.of(marked, writes, last, frozenset(derived))
        return marked

    return mark(function) if function else mark


@dataclass(frozen=True, eq=False)
class Tool:
    name: str
    function: Callable[..., Any]
    description: str
    parameters: dict[str, Any]
    types: dict[str, Any]
    writes: bool
    last: bool
    derived: frozenset[str]
    choices: dict[str, frozenset[str]] = field(default_factory=dict)  # of each parameter that is one of some texts

    @classmethod
    def of(cls, function: Callable[..., Any], writes: bool, last: bool, derived: frozenset[str]) -> "Tool":
        name = function.__name__
        doc = docstring_parser.parse(inspect.getdoc(function) or "")
        if not doc.description:
            raise TypeError(f"The tool {name} needs a docstring: it is the description that the agent reads.")
        notes = {entry.arg_name: entry.description for entry in doc.params}
        supplied = [each for each in inspect.signature(function).parameters.values() if each.kind != each.VAR_KEYWORD][
            1:
        ]
        if untyped := [parameter.name for parameter in supplied if parameter.annotation is parameter.empty]:
            raise TypeError(f"The tool {name} needs a type annotation on {', '.join(untyped)}.")
        if strangers := sorted(derived - inspect.signature(function).parameters.keys()):
            raise TypeError(f"The tool {name} has no parameter {strangers[0]!r} to be derived.")
        hints = get_type_hints(function, include_extras=True)
        types = {parameter.name: hints[parameter.name] for parameter in supplied}
        required = [parameter.name for parameter in supplied if parameter.default is parameter.empty]
        bare = cls(name, function, " ".join(doc.description.split()), {}, {}, writes, last, derived)
        return bare.taking(types, notes, required)

    def taking(self, types: dict[str, Any], notes: Mapping[str, str | None], required: list[str]) -> "Tool":
        """The same tool with these parameters. A game may have to work them out, where a task declares them."""
        schemas, definitions = _schemas(list(types.values()))
        properties = {key: dict(schema) for key, schema in zip(types, schemas, strict=True)}
        for key, schema in properties.items():
            for each in (schema, schema.get("items") or {}):
                if all(isinstance(choice, str) for choice in each.get("enum", [None])):
                    each["type"] = "string"  # several chat templates need a type beside the choices
            if note := notes.get(key):
                schema["description"] = " ".join(note.split())
        parameters = {
            "type": "object",
            "properties": properties,
            "required": required,
            **({"$defs": definitions} if definitions else {}),
        }
        choices = {key: frozenset(_texts(kind)) for key, kind in types.items()}
        return replace(self, parameters=parameters, types=types, choices=choices)

    @property
    def schema(self) -> dict[str, Any]:
        function = {"name": self.name, "description": self.description, "parameters": self.parameters}
        return {"type": "function", "function": function}

    def bind(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """The arguments as the function's own types, or `InvalidAction`."""
        types, choices = self.types, self.choices
        if arguments.keys() == types.keys():
            for key, value in arguments.items():
                if type(value) is not types[key] and not (type(value) is str and value in choices[key]):
                    break
            else:
                return arguments.copy()
        if unknown := [key[:60] for key in arguments if key not in self.types]:
            raise InvalidAction(f"{self.name} has no argument {unknown[0]!r}. {self._usage}")
        if missing := [key for key in self.parameters["required"] if key not in arguments]:
            raise InvalidAction(f"{self.name} is missing {', '.join(missing)}. {self._usage}")
        bound = {}
        for key, value in arguments.items():
            try:
                bound[key] = value if type(value) is self.types[key] else msgspec.convert(value, self.types[key])
            except msgspec.ValidationError as error:
                wanted = {k: v for k, v in self.parameters["properties"][key].items() if k != "description"}
                problem = f"{str(error)[:200]}. It must fit {json.dumps(wanted)}"
                raise InvalidAction(f"The argument {key} of {self.name} is wrong: {problem}.") from None
        return bound

    @property
    def _usage(self) -> str:
        return f"Its arguments are: {', '.join(self.types)}." if self.types else "It takes no arguments."


def _schemas(kinds: list[Any]) -> tuple[Sequence[dict[str, Any]], dict[str, Any]]:
    """A game makes tools as it goes, of plain types. Their choices keep their order, which msgspec would sort."""
    if kinds and all(kind is int or _texts(kind) for kind in kinds):
        return [{"type": "integer"} if kind is int else {"enum": list(_texts(kind))} for kind in kinds], {}
    return msgspec.json.schema_components(kinds)


def _texts(kind: Any) -> tuple[str, ...]:
    """The choices of a `Literal` of texts, and else none."""
    choices = get_args(kind) if get_origin(kind) is Literal else ()
    return choices if all(isinstance(choice, str) for choice in choices) else ()


class Toolbox(dict[str, Tool]):
    """A task's tools by name."""

    @classmethod
    def of(cls, candidates: Iterable[Any]) -> "Toolbox":
        """The tools among `candidates`, in their order."""
        return cls((each.as_tool.name, each.as_tool) for each in candidates if hasattr(each, "as_tool"))

    def schemas(self) -> list[dict[str, Any]]:
        """A copy, which is the caller's to alter."""
        return list(msgspec.json.decode(msgspec.json.encode([tool.schema for tool in self.values()])))

    def bind(self, call: Call) -> Call:
        if known := self.get(call.name):
            return Call(call.name, known.bind(call.arguments))
        name = call.name[:60]
        close = difflib.get_close_matches(name, self, n=1)
        hint = f" Did you mean {close[0]}?" if close else ""
        raise InvalidAction(f"There is no tool named {name!r}.{hint} The tools are: {', '.join(self)}.")


def numbers_as_text(call: Call, *keys: str) -> Call:
    """For a `bind` that lets a number stand for text in these arguments."""
    numbers = {key: str(value) for key in keys if type(value := call.arguments.get(key)) in (int, float)}
    return Call(call.name, call.arguments | numbers)


def speaking_tool() -> Tool:
    """The tool that an adapter offers where speech has to be a call. Its `message` is the action to step with."""

    @tool(derived=["message"])
    def send_message(_: object, message: str) -> str:
        """Say something to the person you are talking with, and get their reply.

        Args:
            message: What to say.
        """
        return message

    return Toolbox.of([send_message])["send_message"]
