"""A loaded page: what it shows, and its controls. It never changes, so forks share it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct

Attributes = Mapping[str, str]
Value = str | bool | tuple[int, ...]  # text, whether it is checked, or which options are selected

TEXT_ROLES = ("textbox", "searchbox", "spinbutton", "slider")
LIST_ROLES = ("combobox", "listbox")
TICK_ROLES = ("checkbox", "radio")


class Option(NamedTuple):
    value: str
    label: str
    is_disabled: bool


class Control(Struct, eq=False, gc=False):
    tag: str
    type: str
    role: str
    name: str
    attributes: Attributes
    default: Value = ""
    form: int | None = None
    is_disabled: bool = False
    options: Sequence[Option] = ()
    key: int = 0  # the same for as long as the element lives

    @property
    def submits(self) -> bool:
        return self.type in ("submit", "image") and self.form is not None


class Node(Struct, gc=False):
    depth: int
    tag: str
    role: str
    name: str = ""
    control: Control | None = None


class Page(Struct):
    title: str
    nodes: Sequence[Node]
    controls: Sequence[Control]  # hidden ones too, in the document's order
    forms: Sequence[Attributes]
    base: str = ""

    def fields(self, form: int | None) -> list[Control]:
        return [control for control in self.controls if control.form == form and control.tag != "a"]
