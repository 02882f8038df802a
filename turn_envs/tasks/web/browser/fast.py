"""The browser in the process. It follows links and sends forms, and runs no script."""

from email.utils import parsedate

from turn_envs.core.errors import ToolError
from turn_envs.tasks.web.browser import forms
from turn_envs.tasks.web.browser.base import Browser
from turn_envs.tasks.web.browser.fields import cut_to_length, sanitized
from turn_envs.tasks.web.browser.gate import REDIRECTS, Gate, Request, Response
from turn_envs.tasks.web.browser.page import Control
from turn_envs.tasks.web.browser.parse import parse

_MAX_REDIRECTS = 20
_THIS_YEAR = 2025  # there is no clock, so a cookie that expired before this is taken as deleted, and no other expires
TOO_MANY_REDIRECTS = "The site redirected too many times."


class FastBrowser(Browser):
    def __init__(self, gate: Gate, view: str) -> None:
        super().__init__(gate, view)
        self.cookies: dict[tuple[str, str, str], str] = {}  # by host, path and name

    def _open(self, url: str) -> None:
        self._send(Request("GET", url))

    def _click(self, control: Control) -> None:
        if control.tag == "a" and "href" in control.attributes:
            self._open(self._target(control, None))
        elif control.submits:
            self._submit(control, control)
        elif control.type == "checkbox":
            self.values = self.values | {control.key: not self.value_of(control)}
        elif control.type == "radio":
            self.values = self.values | {each.key: each is control for each in forms.group_of(self.page, control)}
        elif control.type == "reset" and control.form is not None:
            self.values = self.values | {each.key: each.default for each in self.page.fields(control.form)}

    def _fill(self, control: Control, text: str) -> None:
        text = cut_to_length(control, text)
        value = text if control.tag == "textarea" else sanitized(control.type, text, control.attributes)
        self.values = self.values | {control.key: value}

    def _select(self, control: Control, places: tuple[int, ...]) -> None:
        self.values = self.values | {control.key: places}

    def _press(self, control: Control, key: str) -> None:
        if key == "Space" or control.role in ("button", "link"):
            self._click(control)
        elif (sent := forms.sent_by_enter(self.page, control))[0]:
            self._submit(control, sent[1])

    def _submit(self, control: Control, button: Control | None) -> None:
        assert control.form is not None
        if not forms.first_fault(self.page, control.form, button, self.value_of):
            self._send(forms.request_for(self.page, control.form, button, self.value_of, self._target(control, button)))

    def _send(self, request: Request) -> None:
        address, mark, fragment = request.url.partition("#")
        if request.method == "GET" and mark and address == self.url.partition("#")[0]:
            return self._arrive(request.url, self.page, self.values, is_new=False)
        for _ in range(_MAX_REDIRECTS):
            request = request._replace(url=address, cookie=self._cookie(address))
            response = self.gate.load(request)
            self._keep_cookies(address, response)
            if response.status == 204:
                return None
            if response.status not in REDIRECTS or not (target := response.header("location")):
                return self._arrive(address + mark + fragment, *parse(response.body.decode()), is_new=True)
            address, new_mark, new_fragment = self.gate.resolve(address, target).partition("#")
            mark, fragment = (new_mark, new_fragment) if new_mark else (mark, fragment)
            request = request if response.status > 303 else Request("GET", address)
        raise ToolError(TOO_MANY_REDIRECTS)

    def _cookie(self, url: str) -> str:
        host, path = _host_and_path(url)
        keys = [key for key in self.cookies if key[0] == host and f"{path}/".startswith(key[1].removesuffix("/") + "/")]
        return "; ".join(f"{key[2]}={self.cookies[key]}" for key in sorted(keys, key=lambda key: -len(key[1])))

    def _keep_cookies(self, url: str, response: Response) -> None:
        for line in (value for key, value in response.headers if key.lower() == "set-cookie"):
            (name, _, value), *rest = (part.strip().partition("=") for part in line.split(";"))
            settings, (host, path) = {key.lower(): text for key, _, text in rest}, _host_and_path(url)
            key = host, settings.get("path") or path.rpartition("/")[0] or "/", name
            age, expiry = settings.get("max-age"), parsedate(settings.get("expires"))
            is_gone = age.startswith(("-", "0")) if age else bool(expiry and expiry[0] < _THIS_YEAR)
            if "secure" not in settings:
                self.cookies = {
                    each: text for each, text in (self.cookies | {key: value}).items() if each != key or not is_gone
                }


def _host_and_path(url: str) -> tuple[str, str]:
    host, _, path = url.removeprefix("http://").partition("?")[0].partition("/")
    return host, f"/{path}"
