"""What a page is made of. The template lays each kind of block out as the episode's look says."""

from collections.abc import Mapping, Sequence
from typing import ClassVar
from urllib.parse import urlencode

from msgspec import Struct


class Link(Struct):
    kind: ClassVar[str] = "link"
    text: str
    href: str


class Field(Struct):
    name: str
    label: str
    type: str = "text"  # an input's, or "textarea", "select", "choice" (as the look has it) or "checkbox"
    value: str | Sequence[str] = ""
    options: Mapping[str, str] = {}  # the text for each value
    required: bool = False
    limits: Mapping[str, int] = {}  # further attributes


class Form(Struct):
    kind: ClassVar[str] = "form"
    action: str
    button: str
    fields: Sequence[Field] = ()
    method: str = "post"
    title: str = ""


class Text(Struct):
    kind: ClassVar[str] = "text"
    text: str
    is_heading: bool = False


class Facts(Struct):
    kind: ClassVar[str] = "facts"
    facts: Mapping[str, str | Link]


class Links(Struct):
    kind: ClassVar[str] = "links"
    links: Sequence[Link]
    label: str = "Actions"


class Listing(Struct):
    kind: ClassVar[str] = "listing"
    columns: Sequence[str]
    rows: Sequence[Sequence[str | Link]]


Block = Form | Text | Facts | Links | Listing


def url(path: str, query: Mapping[str, object]) -> str:
    given = {key: value for key, value in query.items() if value and (key, value) != ("page", 1)}
    return f"{path}?{urlencode(given)}" if given else path


def same(values: Sequence[str], blank: str = "") -> dict[str, str]:
    """Options that are their own text, after one for no choice."""
    return ({"": blank} if blank else {}) | {value: value for value in values}
