"""What both browsers do alike: number the controls, refuse what can't be done, keep the history, and show the page."""

import copy
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Self

from turn_envs.core.errors import ToolError
from turn_envs.tasks.web.browser import forms, views
from turn_envs.tasks.web.browser.fields import FORMS, sanitized
from turn_envs.tasks.web.browser.gate import Gate
from turn_envs.tasks.web.browser.page import LIST_ROLES, TEXT_ROLES, TICK_ROLES, Control, Page, Value

MAX_TEXT_LENGTH = 5_000
_UNTYPABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")
_KEYS = {"enter": "Enter", "return": "Enter", "space": "Space", " ": "Space"}


class Browser(ABC):
    """Its fields are only ever replaced, so a shallow copy is most of a fork. An action gives a remark, or ""."""

    def __init__(self, gate: Gate, view: str) -> None:
        self.gate, self.view = gate, view
        self.url, self.page = "", Page("", (), (), ())
        self.values: dict[int, Value] = {}  # by each control's key, where it may not be the default
        self.ids: dict[int, int] = {}  # by key. No id comes twice in an episode, so a stale one can be told.
        self.shown: dict[int, Control] = {}  # by id
        self.last_id = self.loads = self.part = 0
        self.focus = ""
        self.history: tuple[str, ...] = ()
        self.place = -1
        self.is_posted = False  # this page is the direct answer to a POST, so it can't be come back to

    @abstractmethod
    def _open(self, url: str) -> None: ...
    @abstractmethod
    def _click(self, control: Control) -> None: ...
    @abstractmethod
    def _fill(self, control: Control, text: str) -> None: ...
    @abstractmethod
    def _select(self, control: Control, places: tuple[int, ...]) -> None: ...
    @abstractmethod
    def _press(self, control: Control, key: str) -> None: ...

    def _hover(self, control: Control) -> None:  # noqa: B027
        """Only a script or a style could react."""

    def _scroll(self, share: float) -> None:  # noqa: B027
        """Only a screenshot could tell."""

    def close(self) -> None:  # noqa: B027
        pass

    def fork(self, state: Any) -> Self:
        fork = copy.copy(self)
        fork.gate = copy.copy(self.gate)
        fork.gate.state = state
        return fork

    def value_of(self, control: Control) -> Value:
        return self.values.get(control.key, control.default)

    def parts(self) -> list[str]:
        render = views.cleaned_html if self.view == "html" else views.tree
        return views.windows(render(self.page, self.ids, self.value_of))

    def observation(self) -> str:
        parts = self.parts()
        part = min(self.part, len(parts) - 1)
        note = f"\n(This is part {part + 1} of {len(parts)} of the page. Scroll to see the others.)" * (len(parts) > 1)
        return f"URL: {self.url[:500]}\n{parts[part]}{note}"

    def goto(self, target: str) -> str:
        target = target.strip()
        is_bare = target.partition("/")[0].lower() in self.gate.sites or re.match(
            r"www\.|[\w.-]+\.(?:com|org|net)\b", target
        )
        self._open(self.gate.resolve(self.url or target, f"http://{target}" if is_bare else target))
        return ""

    def go(self, step: int) -> str:
        """The page is loaded afresh, and a form is never sent again."""
        history, place = self.history, self.place + step + (self.is_posted and step < 0)
        if not 0 <= place < len(history):
            raise ToolError(f"There is no page to go {'back' if step < 0 else 'forward'} to.")
        self._open(history[place])
        self.history, self.place = history, place
        return ""

    def click(self, bid: str) -> str:
        control = self._find(bid)
        if control.role in LIST_ROLES:
            raise ToolError(f"{self._named(control)} is a list. Use select_option.")
        if control.type in ("file", "color"):
            raise ToolError(f"{self._named(control)} opens a dialog, which is not supported.")
        self._check_target(control, control if control.submits else None)
        self.focus, loads = bid, self.loads
        self._click(control)
        return self._why_unsent(control, control) if control.submits and loads == self.loads else ""

    def tick(self, bid: str, is_wanted: bool) -> str:
        control = self._find(bid)
        if control.role not in TICK_ROLES:
            raise ToolError(f"{self._named(control)} is no checkbox or radio button.")
        if control.role == "radio" and not is_wanted:
            raise ToolError(f"{self._named(control)} can't be unchecked. Check another of its group.")
        return self.click(bid) if self.value_of(control) != is_wanted else ""

    def fill(self, bid: str, text: str) -> str:
        control = self._find(bid)
        if control.role not in TEXT_ROLES:
            advice = "Use select_option." if control.role in LIST_ROLES else "Use click."
            raise ToolError(f"{self._named(control)} takes no text. {advice}")
        if "readonly" in control.attributes:
            raise ToolError(f"{self._named(control)} is read-only.")
        if len(text) > MAX_TEXT_LENGTH:
            raise ToolError(f"That text has {len(text):,} characters. Keep it within {MAX_TEXT_LENGTH:,}.")
        text = re.sub(r"\r\n?", "\n", _UNTYPABLE.sub("", text))
        text = text if control.tag == "textarea" else text.replace("\n", " ")
        if control.type in FORMS and sanitized(control.type, text := text.strip(), control.attributes) != text:
            raise ToolError(f"{self._named(control)} takes {FORMS[control.type]}.")
        self.focus = bid
        self._fill(control, text)
        return ""

    def select(self, bid: str, wanted: Sequence[str]) -> str:
        control = self._find(bid)
        if control.role not in LIST_ROLES:
            raise ToolError(f"{self._named(control)} has no options.{' Use click.' * (control.role in TICK_ROLES)}")
        if control.role == "combobox" and len(wanted) != 1:
            raise ToolError(f"{self._named(control)} takes exactly one option.")
        self._select(control, tuple(sorted({self._option(control, each) for each in wanted})))
        self.focus = bid
        return ""

    def press(self, bid: str, given: str) -> str:
        if not (key := _KEYS.get(given.lower())):
            raise ToolError("Only Enter and Space can be pressed. Use fill to type, and select_option to choose.")
        if not (bid or self.focus):
            raise ToolError("Nothing has the focus. Fill or click a field first.")
        control = self._find(bid or self.focus)
        activates = control.role == "button" or (
            control.role in TICK_ROLES if key == "Space" else control.role == "link"
        )
        if control.type in ("file", "color") or not (activates or (key == "Enter" and control.tag == "input")):
            raise ToolError(f"{key} does nothing useful on {self._named(control)}.")
        sends, button = (control.submits, control) if activates else forms.sent_by_enter(self.page, control)
        if sends or control.role == "link":
            self._check_target(control, button)
        loads = self.loads
        self._press(control, key)
        if loads != self.loads or (activates and not sends):
            return ""
        return self._why_unsent(control, button) if sends else "Enter sends no form from here."

    def hover(self, bid: str) -> str:
        self._hover(self._find(bid))
        return ""

    def scroll(self, distance: float) -> str:
        last = len(self.parts()) - 1
        part = min(max(self.part + (distance > 0) - (distance < 0), 0), last)
        if part == self.part:
            return "The whole page is shown already." if not last else "The page goes no further that way."
        self.part = part
        self._scroll(part / (last + 1))
        return ""

    def _arrive(self, url: str, page: Page, values: dict[int, Value], *, is_new: bool) -> None:
        if is_new:
            self.ids, self.part, self.focus, self.loads = {}, 0, "", self.loads + 1
            self.is_posted = bool(self.gate.requests) and self.gate.requests[-1].method == "POST"
        if (is_new or url != self.url) and not self.is_posted and self.history[self.place : self.place + 1] != (url,):
            self.history, self.place = (*self.history[: self.place + 1], url), self.place + 1
        self.url, self.values = url, values
        if page is not self.page:
            controls, ids = [node.control for node in page.nodes if node.control], dict(self.ids)
            for control in controls:
                if control.key not in ids:
                    ids[control.key] = self.last_id = self.last_id + 1
            self.page, self.ids, self.shown = page, ids, {ids[control.key]: control for control in controls}

    def _target(self, control: Control, button: Control | None) -> str:
        base = self.gate.resolve(self.url, self.page.base) if self.page.base else self.url
        if control.form is None:
            return self.gate.resolve(base, control.attributes["href"])
        return self.gate.resolve(base, forms.setting(self.page, control.form, button, "action") or self.url)

    def _check_target(self, control: Control, button: Control | None) -> None:
        if (control.tag == "a" and "href" in control.attributes) or (
            control.form is not None and (button or control.tag == "input")
        ):
            self._target(control, button)

    def _why_unsent(self, control: Control, button: Control | None) -> str:
        found = None if control.form is None else forms.first_fault(self.page, control.form, button, self.value_of)
        return f"The form was not sent: {self._named(found[0])} {found[1]}." if found else ""

    def _find(self, bid: str) -> Control:
        text = bid.strip(" []")
        number = int(text) if text.isdecimal() and len(text) < 10 else 0
        control = self.shown.get(number)
        if control is None:
            span = (
                f"This page's ids run from {min(self.shown)} to {max(self.shown)}."
                if self.shown
                else "This page has none."
            )
            if 0 < number <= self.last_id:
                raise ToolError(f"The id {number} is stale: that element is no longer on the page. {span}")
            raise ToolError(f"No element has the id {bid[:40]!r}. An id is a number shown beside an element. {span}")
        if control.is_disabled:
            raise ToolError(f"{self._named(control)} is disabled.")
        return control

    def _option(self, control: Control, wanted: str) -> int:
        spellings = [(each.label, each.value, each.label.casefold()) for each in control.options]
        for way, text in enumerate((wanted, wanted, " ".join(wanted.casefold().split()))):
            for place, each in enumerate(spellings):
                if each[way] == text and not control.options[place].is_disabled:
                    return place
        choices = ", ".join(repr(each.label) for each in control.options if not each.is_disabled)
        raise ToolError(f"{wanted[:100]!r} can't be chosen in {self._named(control)}. The choices are: {choices}.")

    def _named(self, control: Control) -> str:
        return f"[{self.ids.get(control.key, 'hidden')}] {control.role} {control.name[:100]!r}"
