"""Sending a form, as Chromium does."""

import re
from collections.abc import Callable, Iterator
from urllib.parse import quote_plus

from turn_envs.tasks.web.browser.fields import fault
from turn_envs.tasks.web.browser.gate import Request
from turn_envs.tasks.web.browser.page import TEXT_ROLES, TICK_ROLES, Control, Page, Value

ValueOf = Callable[[Control], Value]
_BOUNDARY = "----TurnEnvsFormBoundary7MA4YWxkTrZu0gW"


def setting(page: Page, form: int, button: Control | None, name: str) -> str | None:
    """A button can override its form's action, method, enctype and novalidate."""
    return (button.attributes if button else {}).get(f"form{name}", page.forms[form].get(name))


def sent_by_enter(page: Page, field: Control) -> tuple[bool, Control | None]:
    """Whether Enter in this field sends its form, and with which button."""
    if field.form is None:
        return False, None
    fields = page.fields(field.form)
    if button := next((each for each in fields if each.submits), None):
        return not button.is_disabled, button
    typed = [
        each
        for each in fields
        if each.tag == "input" and each.role in TEXT_ROLES and each.type not in ("hidden", "range")
    ]
    return typed == [field], None


def group_of(page: Page, radio: Control) -> list[Control]:
    name = radio.attributes.get("name")
    return [
        each
        for each in page.fields(radio.form)
        if each.type == "radio" and name and each.attributes.get("name") == name
    ] or [radio]


def first_fault(page: Page, form: int, button: Control | None, value_of: ValueOf) -> tuple[Control, str] | None:
    if setting(page, form, button, "novalidate") is not None:
        return None
    for control in page.fields(form):
        is_ticked = control.type == "radio" and any(map(value_of, group_of(page, control)))
        if found := fault(control, value_of(control), is_ticked):
            return control, found
    return None


def request_for(page: Page, form: int, button: Control | None, value_of: ValueOf, url: str) -> Request:
    pairs = [(name, re.sub(r"\r\n?|\n", "\r\n", text)) for name, text in _entries(page, form, button, value_of)]
    query = "&".join(f"{_encoded(name)}={_encoded(text)}" for name, text in pairs)
    if (setting(page, form, button, "method") or "").lower() != "post":
        address, mark, fragment = url.partition("#")
        return Request("GET", f"{address.partition('?')[0]}?{query}{mark}{fragment}")
    if setting(page, form, button, "enctype") != "multipart/form-data":
        return Request("POST", url, query.encode(), "application/x-www-form-urlencoded")
    parts = [
        f'--{_BOUNDARY}\r\nContent-Disposition: form-data; name="{name}"\r\n\r\n{text}\r\n' for name, text in pairs
    ]
    return Request(
        "POST", url, f"{''.join(parts)}--{_BOUNDARY}--\r\n".encode(), f"multipart/form-data; boundary={_BOUNDARY}"
    )


def _entries(page: Page, form: int, button: Control | None, value_of: ValueOf) -> Iterator[tuple[str, str]]:
    for control in page.fields(form):
        name, value = control.attributes.get("name"), value_of(control)
        if not name or control.is_disabled:
            continue
        if isinstance(value, tuple):
            yield from ((name, control.options[each].value) for each in value if not control.options[each].is_disabled)
        elif control.role in TICK_ROLES:
            yield from [(name, control.attributes.get("value", "on"))] * bool(value)
        elif control is button:
            yield name, control.attributes.get("value", "Submit" * (control.tag == "input"))
        elif control.role != "button" or control.type == "file":
            yield name, str(value)


def _encoded(text: str) -> str:
    return quote_plus(text, safe="*").replace("~", "%7E")
