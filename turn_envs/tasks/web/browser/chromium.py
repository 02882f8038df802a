"""The same episode in real Chromium. Its only way out is a proxy that is the episode's gate."""

import contextlib
import copy
import io
import threading
import weakref
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from PIL import Image
from playwright.sync_api import Error
from playwright.sync_api import Page as Tab

from turn_envs.core.errors import InfrastructureError, ToolError
from turn_envs.core.files import text_beside
from turn_envs.tasks.web.browser.base import Browser
from turn_envs.tasks.web.browser.driver import driver
from turn_envs.tasks.web.browser.fast import TOO_MANY_REDIRECTS
from turn_envs.tasks.web.browser.gate import Gate
from turn_envs.tasks.web.browser.page import Control
from turn_envs.tasks.web.browser.parse import parse
from turn_envs.tasks.web.browser.server import Server

_EXPORT = text_beside(__package__, "export.js").rstrip(";")
_LOOP = "redirect loop"  # in place of a URL
_PATIENCE = 30_000  # milliseconds, for a page
_IS_COVERED = """element => {
  element.scrollIntoView({block: "center"});
  const box = element.getClientRects()[0];
  const top = box && document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
  return !element.contains(top);
}"""

Act = tuple[str, int | None, tuple[Any, ...]]  # a method of the tab or of an element, that element's key, and arguments


class ChromiumBrowser(Browser):
    """A fork, and a browser that has died, come back by replaying the acts on a copy of the first state."""

    def __init__(self, gate: Gate, view: str) -> None:
        super().__init__(gate, view)
        self._first_state = copy.deepcopy(gate.state)
        self._acts: tuple[Act, ...] = ()
        self._session: _Session | None = None

    def _open(self, url: str) -> None:
        self._do("goto", None, url)

    def _click(self, control: Control) -> None:
        self._do("click", control.key)

    def _fill(self, control: Control, text: str) -> None:
        self._do("fill", control.key, text)

    def _select(self, control: Control, places: tuple[int, ...]) -> None:
        self._do("select", control.key, list(places))

    def _press(self, control: Control, key: str) -> None:
        self._do("press", control.key, key)

    def _hover(self, control: Control) -> None:
        self._do("hover", control.key)

    def _scroll(self, share: float) -> None:
        self._do("evaluate", None, "share => scrollTo(0, share * document.documentElement.scrollHeight)", share)

    def screenshot(self) -> Any:
        return np.array(Image.open(io.BytesIO(self._run(lambda tab: tab.screenshot()))).convert("RGB"))

    def close(self) -> None:
        if self._session:
            session, self._session = self._session, None
            session.close()

    def __getstate__(self) -> dict[str, Any]:
        """A copy, and so a fork, leaves the session behind."""
        return vars(self) | {"_session": None}

    def _do(self, method: str, key: int | None, *arguments: Any) -> None:
        is_new, url, html = self._run(partial(_act, act=(method, key, arguments)))
        if not self.gate.holds(url):  # a script led away, or Chromium gave up
            self.close()
            raise ToolError(
                TOO_MANY_REDIRECTS if url == _LOOP else "The page tried to leave the sites, which was refused."
            )
        self._acts += ((method, key, arguments),)
        self._arrive(url, *parse(html, is_live=True), is_new=is_new)

    def _run(self, job: Callable[[Tab], Any]) -> Any:
        def work() -> Any:
            if self._session is None:
                self._session = _Session(Gate(self.gate.sites, copy.deepcopy(self._first_state)))
                for act in self._acts:
                    _act(self._session.tab, act)
                self._session.server.gate = self.gate
            result = job(self._session.tab)
            if self._session.server.outage:
                raise self._session.server.outage
            return result

        try:
            return driver().submit(work).result()
        except (Error, InfrastructureError) as error:
            self.close()
            raise InfrastructureError(f"The browser failed: {str(error).splitlines()[0]}") from None


def _act(tab: Tab, act: Act) -> tuple[bool, str, str]:
    method, key, arguments = act
    try:
        if key is None:
            getattr(tab, method)(*arguments)
        else:
            _act_on_element(tab, method, key, arguments)
        tab.wait_for_load_state()
    except Error as error:
        if "ERR_TOO_MANY_REDIRECTS" in error.message:
            return False, _LOOP, ""
        if "ERR_ABORTED" not in error.message:  # which is how a 204 ends
            raise
    is_new, url, html = tab.evaluate(_EXPORT)
    return is_new, _LOOP if "ERR_TOO_MANY_REDIRECTS" in html and url.startswith("chrome-error") else url, html


def _act_on_element(tab: Tab, method: str, key: int, arguments: tuple[Any, ...]) -> None:
    element: Any = tab.evaluate_handle("key => turnEnvs.elements[key]", key)
    if method in ("click", "hover") and element.evaluate(_IS_COVERED):  # Playwright would wait for it for ever
        element.evaluate(f"element => element.{'click' if method == 'click' else 'focus'}()")
        tab.wait_for_timeout(200)
    elif method == "select":
        element.select_option(index=arguments[0], force=True)
    elif method == "fill":
        try:
            element.fill(*arguments, force=True)
        except Error as error:
            if "Malformed value" not in error.message:
                raise
            raise ToolError("That field does not take that value.") from None
    else:
        getattr(element, method)(*arguments)


class _Session:
    def __init__(self, gate: Gate) -> None:
        browser = driver().browser()
        self.server = Server(gate, threading.Lock())
        settings: dict[str, Any] = {"viewport": {"width": 1280, "height": 720}, "locale": "en-US", "timezone_id": "UTC"}
        proxy: Any = {"server": self.server.address, "bypass": "<-loopback>"}
        context = browser.new_context(proxy=proxy, accept_downloads=False, service_workers="block", **settings)
        self.close = weakref.finalize(self, _free, driver(), context, self.server)
        context.set_default_timeout(_PATIENCE)
        self.tab = context.new_page()


def _free(owner: Any, context: Any, server: Server) -> None:
    """It doesn't wait, since the garbage collector may call it on the driver's own thread."""

    def free() -> None:
        with contextlib.suppress(Error):
            context.close()
        threading.Thread(target=server.close, daemon=True).start()

    owner.submit(free)
