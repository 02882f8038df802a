"""What a field may hold, by the rules that Chromium follows."""

import contextlib
import re
from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction

import ada_url

from turn_envs.tasks.web.browser.page import Attributes, Control, Value

_NUMBER = re.compile(r"-?(?:\d{1,40}(?:\.\d{1,40})?|\.\d{1,40})(?:[eE][-+]?\d)?", re.ASCII)
_LABEL = r"[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?"
_EMAIL = re.compile(rf"[\w.!#$%&'*+/=?^`{{|}}~-]+@{_LABEL}(?:\.{_LABEL})*", re.ASCII | re.IGNORECASE)
_TIME = re.compile(r"(?:[01]\d|2[0-3]):[0-5]\d", re.ASCII)
FORMS = {
    "number": "a number",
    "range": "a number on its scale",
    "date": "a date as YYYY-MM-DD",
    "time": "a time as HH:MM, such as 09:30 or 16:00",
}


def sanitized(kind: str, text: str, attributes: Attributes) -> str:
    """The value that an input of this type has, when it is given `text`."""
    if kind == "hidden":
        return text
    if kind == "range":
        low, high, step = (
            _number(attributes, "min", 0),
            _number(attributes, "max", 100),
            _number(attributes, "step", 1) or 1,
        )
        value = min(max(Decimal(text), low), high) if _NUMBER.fullmatch(text) else (low + high) / 2
        value = low + ((value - low) / step).to_integral_value(ROUND_HALF_UP) * step
        return f"{(value - step if value > high else value).normalize():f}"
    if kind in FORMS:
        return text if _is_well_formed(kind, text) else ""
    text = text.replace("\n", "").replace("\r", "")
    if kind == "email" and "@" in text:
        user, _, domain = text.strip(" \t").rpartition("@")
        with contextlib.suppress(UnicodeError):
            if _EMAIL.fullmatch(coded := f"{user}@{domain.encode('idna').decode()}"):
                return coded
    return text.strip(" \t") if kind in ("email", "url") else text


def cut_to_length(control: Control, text: str) -> str:
    """It counts in UTF-16."""
    limit = control.attributes.get("maxlength", "")
    if control.type in FORMS or not limit.isdecimal():
        return text
    return text.encode("utf-16-le")[: 2 * int(limit)].decode("utf-16-le", errors="ignore")


def fault(control: Control, value: Value, is_group_ticked: bool) -> str:
    """Why the form can't be sent with this value, or ""."""
    attributes = control.attributes
    if control.is_disabled or control.role == "button" or control.type == "hidden" or "readonly" in attributes:
        return ""
    if isinstance(value, tuple):
        is_empty = not value or (control.role == "combobox" and value == (0,) and not control.options[0].value)
    else:
        is_empty = not (value or is_group_ticked)
    if is_empty or not isinstance(value, str):
        return "is required" * (is_empty and "required" in attributes)
    if control.type in FORMS:
        return _out_of_range(control, value)
    if control.type == "email":
        addresses = [each.strip() for each in value.split(",")] if "multiple" in attributes else [value]
        if not all(map(_EMAIL.fullmatch, addresses)):
            return "must be an email address"
    if control.type == "url" and not ada_url.check_url(value):
        return "must be a URL"
    if value != control.default and len(value) < _number(attributes, "minlength", 0):
        return f"needs at least {attributes['minlength']} characters"
    with contextlib.suppress(re.error):  # a browser ignores a pattern that it can't read
        if control.tag == "input" and not re.fullmatch(attributes.get("pattern", ".*"), value):
            return f"must match the pattern {attributes['pattern']!r}"
    return ""


def _out_of_range(control: Control, value: str) -> str:
    attributes, is_number = control.attributes, control.type in ("number", "range")
    for key, word, sign in (("min", "least", 1), ("max", "most", -1)):
        if _is_well_formed("number" if is_number else control.type, limit := attributes.get(key, "")):
            order = Decimal(value).compare(Decimal(limit)) if is_number else (value > limit) - (value < limit)
            if order * sign < 0:
                return f"must be at {word} {limit}"
    if control.type == "number" and attributes.get("step") != "any":
        step, start = _number(attributes, "step", 1) or 1, _number(attributes, "min", _number(attributes, "value", 0))
        if Fraction(Decimal(value) - start) % Fraction(step):
            return f"goes in steps of {step}"
    return ""


def _is_well_formed(kind: str, text: str) -> bool:
    if kind != "date":
        return bool((_TIME if kind == "time" else _NUMBER).fullmatch(text))
    try:
        return date.fromisoformat(text).isoformat() == text
    except ValueError:
        return False


def _number(attributes: Attributes, key: str, otherwise: Decimal | int) -> Decimal:
    return Decimal(attributes[key] if _NUMBER.fullmatch(attributes.get(key, "")) else otherwise)
