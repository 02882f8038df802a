"""A task on any WSGI sites: BrowserGym's tools, in either browser."""

import copy
import importlib.util
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar, Self

from turn_envs.core.errors import ToolError
from turn_envs.core.files import table_beside
from turn_envs.core.streams import Stream
from turn_envs.core.task import Task
from turn_envs.core.tools import Call, numbers_as_text, to_json, tool
from turn_envs.tasks.web.browser.base import Browser
from turn_envs.tasks.web.browser.fast import FastBrowser
from turn_envs.tasks.web.browser.gate import Application, Gate
from turn_envs.tasks.web.options import WebOptions
from turn_envs.tasks.web.random_actions import random_call
from turn_envs.tasks.web.shorthand import read_shorthand

TEXT = table_beside(__package__, "text.toml")
_IGNORED = {"button": "left", "modifiers": [], "enable_autocomplete_menu": False}  # BrowserGym's, at their defaults


class WebTask(Task):
    """Subclass it with `sites`, `generate`, `opening`, `grade` and `expert`.

    An application finds the episode's `state` in `environ["turn_envs.state"]`, and must keep all that changes there.
    """

    sites: ClassVar[Mapping[str, Application]] = {}  # by host name, such as "notes.test"
    options_type = WebOptions
    shorthand_help = TEXT["brackets"]
    speech_tool = "send_msg_to_user"
    max_result_length = 16_000

    answer: str | None = None  # what the agent stopped with
    is_declined = False  # it reported that the task can't be done

    def __init__(self, state: Any, options: WebOptions, start: str = "") -> None:
        """`start` is the first page's URL. By default it is the root of the first site."""
        self.state, self.options = state, options
        self.browser = _browser_type(options)(Gate(_SitesOf(type(self)), state), options.view)
        self._content = copy.deepcopy(state)
        self._calls_left, self._halted = 0, False
        self.browser.goto(start or f"http://{next(iter(self.sites))}/")

    @classmethod
    def prepare(cls, options: WebOptions) -> WebOptions:
        if wrong := [host for host in cls.sites or [""] if not re.fullmatch(r"(?:[a-z0-9-]+\.)+test", host)]:
            raise ValueError(
                f"{cls.__name__}.sites needs host names in lower case that end in .test, not {wrong[0]!r}."
            )
        if options.browser == "chromium" and not all(map(importlib.util.find_spec, ("playwright", "PIL"))):
            raise ValueError(
                'browser="chromium" needs Playwright and Pillow. Install them with pip install ".[chromium]".'
            )
        return options

    def instructions(self) -> str:
        return f"{TEXT['browsing'].format(view=TEXT['views'][self.options.view])}\n{TEXT['stopping']}"

    def scene(self) -> str:
        return self.browser.observation()

    def content(self) -> object:
        return to_json(self._content), self.opening()

    def find(self, role: str, name: str) -> str | None:
        """The id of the first such element on the page, for an expert."""
        return next(
            (str(id) for id, each in self.browser.shown.items() if (each.role, each.name) == (role, name)), None
        )

    def value(self, bid: str) -> object:
        """What a field holds now, for an expert."""
        control = self.browser.shown[int(bid)]
        value = self.browser.value_of(control)
        return ", ".join(control.options[each].label for each in value) if isinstance(value, tuple) else value

    @tool
    def click(self, bid: str) -> str:
        """Click a link, a button, a checkbox or a radio button.

        Args:
            bid: The element's id.
        """
        return self.browser.click(bid)

    @tool(derived=["value"])
    def fill(self, bid: str, value: str) -> str:
        """Replace the text in a field.

        Args:
            bid: The field's id.
            value: The new text.
        """
        return self.browser.fill(bid, value)

    @tool
    def select_option(self, bid: str, options: str | list[str]) -> str:
        """Choose from a combobox or a listbox.

        Args:
            bid: The list's id.
            options: The option's text, or a list of them where several can be chosen.
        """
        return self.browser.select(bid, [options] if isinstance(options, str) else options)

    @tool
    def check(self, bid: str) -> str:
        """Make sure that a checkbox or a radio button is checked.

        Args:
            bid: Its id.
        """
        return self.browser.tick(bid, True)

    @tool
    def uncheck(self, bid: str) -> str:
        """Make sure that a checkbox is not checked.

        Args:
            bid: Its id.
        """
        return self.browser.tick(bid, False)

    @tool
    def clear(self, bid: str) -> str:
        """Empty a field.

        Args:
            bid: The field's id.
        """
        return self.browser.fill(bid, "")

    @tool(derived=["key_comb"])
    def press(self, bid: str, key_comb: str) -> str:
        """Press a key on an element. Enter in a field sends its form.

        Args:
            bid: The element's id.
            key_comb: Enter or Space.
        """
        return self.browser.press(bid, key_comb)

    @tool
    def hover(self, bid: str) -> str:
        """Move the pointer over an element.

        Args:
            bid: The element's id.
        """
        return self.browser.hover(bid)

    @tool(derived=["delta_x", "delta_y"])
    def scroll(self, delta_x: float, delta_y: float) -> str:
        """See the next or the previous part of a long page.

        Args:
            delta_x: Always 0.
            delta_y: Positive for the next part, and negative for the previous one.
        """
        return self.browser.scroll(delta_y)

    @tool
    def goto(self, url: str) -> str:
        """Open an address on one of the sites.

        Args:
            url: The address.
        """
        return self.browser.goto(url)

    @tool
    def go_back(self) -> str:
        """Go to the previous page."""
        return self.browser.go(-1)

    @tool
    def go_forward(self) -> str:
        """Go to the page that you came back from."""
        return self.browser.go(1)

    @tool
    def noop(self, wait_ms: float = 0) -> str:
        """Do nothing, and see the page again.

        Args:
            wait_ms: Ignored, since no page needs waiting for.
        """
        return ""

    @tool(derived=["text"])
    def send_msg_to_user(self, text: str) -> str:
        """Write to the user, and get their reply. It is the same as a plain message.

        Args:
            text: The message.
        """
        raise ToolError("A message must not be empty, and must be the only call of its turn.")

    @tool(writes=True, last=True, derived=["reason"])
    def report_infeasible(self, reason: str) -> str:
        """Finish by saying that what was asked can't be done.

        Args:
            reason: What you found.
        """
        return self.finish(reason, is_declined=True)

    @tool(writes=True, last=True, derived=["answer"])
    def stop(self, answer: str = "") -> str:
        """Finish, with the answer if there was a question.

        Args:
            answer: Just the value that was asked for. N/A reports that it can't be done.
        """
        return self.finish(answer, is_declined=answer.strip(" .").upper() == "N/A")

    def finish(self, answer: str, *, is_declined: bool) -> str:
        self.answer, self.is_declined, self.ended = answer, is_declined, "stopped"
        return "Stopped."

    def acted(self) -> None:
        """Called after each action in the browser."""

    @classmethod
    def shorthand(cls, text: str) -> Sequence[Call]:
        return read_shorthand(text, cls.tools)

    @classmethod
    def bind(cls, call: Call) -> Call:
        """A number may stand for text, as in click(12)."""
        given = {key: value for key, value in call.arguments.items() if key not in _IGNORED or value != _IGNORED[key]}
        return cls.tools.bind(numbers_as_text(Call(call.name, given), "bid", "value", "options", "answer"))

    def check_turn(self, calls: Sequence[Call]) -> None:
        self._calls_left, self._halted = len(calls), False

    def call(self, call: Call) -> object:
        """The page is shown once a turn. A failure, or a word from the user, drops the calls after it."""
        self._calls_left -= 1
        if self._halted:
            raise ToolError(f"This call was not run, because of what happened before it.{self._page_if_last()}")
        if self.tools[call.name].last:
            return super().call(call)
        try:
            remark = super().call(call)
        except ToolError as error:
            self._halted = True
            raise ToolError(f"{error}{self._page_if_last()}") from None
        self.acted()
        self._halted = bool(self.event) or str(remark).startswith("The form was not sent")
        return f"{remark}{self._page_if_last()}".strip() or "Done."

    def random(self, rng: Stream) -> Call:
        return random_call(self.browser, rng)

    def picture(self) -> Any:
        return self.browser.screenshot()  # type: ignore[attr-defined]

    def fork(self) -> Self:
        state = copy.deepcopy(self.state)
        kept = {id(self.state): state, id(self.browser): self.browser.fork(state), id(self._content): self._content}
        return copy.deepcopy(self, kept)

    def close(self) -> None:
        self.browser.close()

    def _page_if_last(self) -> str:
        return "" if self._calls_left > 0 else f"\n\n{self.scene()}"


class _SitesOf(Mapping[str, Application]):
    """It pickles as the task's class, where an application might not."""

    def __init__(self, kind: type[WebTask]) -> None:
        self.kind = kind

    def __getitem__(self, host: str) -> Application:
        return self.kind.sites[host]

    def __iter__(self) -> Iterator[str]:
        return iter(self.kind.sites)

    def __len__(self) -> int:
        return len(self.kind.sites)


def _browser_type(options: WebOptions) -> type[Browser]:
    if options.browser == "fast":
        return FastBrowser
    from turn_envs.tasks.web.browser.chromium import ChromiumBrowser

    return ChromiumBrowser
