"""What the three applications share: the page around their blocks, notices, paging and reading forms."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date
from typing import Any, TypeVar
from urllib.parse import quote, unquote

import jinja2
from flask import Flask, Response, abort, request
from werkzeug.exceptions import HTTPException

from turn_envs.core.files import text_beside
from turn_envs.tasks.web.browser.fields import sanitized
from turn_envs.tasks.web.browser.gate import STATE
from turn_envs.tasks.web.sites.blocks import Block, Form, Link, Links, Listing, Text, url
from turn_envs.tasks.web.sites.store import MAIL, ME, SHOP, TODAY, TRACKER, Id, Record, Store

T = TypeVar("T")
SITE_NAMES = {SHOP: "Shop", MAIL: "Mail", TRACKER: "Tracker"}
_DAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_NOTICE = "notice"  # a cookie, which carries it across a redirect


def shown_day(day: str) -> str:
    return f"{_DAYS[date.fromisoformat(day).weekday()]} {day}"


def _details(columns: Sequence[str], row: Sequence[object]) -> list[str]:
    return [f"{name}: {value}" for name, value in zip(columns[1:], row[1:], strict=True) if value]


_TEMPLATE = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True).from_string(
    text_beside(__package__, "page.html"),
    {"details": _details, "sites": SITE_NAMES, "me": ME, "today": shown_day(str(TODAY))},
)


class Site(Flask):
    def __init__(self, host: str, menu: Callable[[Mapping[str, str]], Sequence[Link]]) -> None:
        super().__init__(__name__)
        self.host, self.menu = host, menu
        self.config["PROPAGATE_EXCEPTIONS"] = True
        self.before_request(_forget_the_last_page)
        self.register_error_handler(HTTPException, self._refusal)

    def page(self, title: str, *blocks: Block | None, error: str = "", status: int = 200) -> Response:
        look, notice = current().look, unquote(request.cookies.get(_NOTICE, ""))
        html = _TEMPLATE.render(
            title=title,
            blocks=filter(None, blocks),
            notice=error or notice,
            is_error=bool(error),
            look=look,
            hue=look.hue + 120 * list(SITE_NAMES).index(self.host),
            host=self.host,
            links=self.menu(look.labels),
        )
        response = Response(html, 422 if error and status == 200 else status)
        if notice:
            response.delete_cookie(_NOTICE)
        return response

    def listing(
        self,
        title: str,
        filters: Form | None,
        columns: Sequence[str],
        items: Sequence[T],
        row: Callable[[T], Any],
        *more: Block,
    ) -> Response:
        """One page of a list."""
        look = current().look
        last = max((len(items) - 1) // look.per_page + 1, 1)
        page = min(max(request.args.get("page", 1, int), 1), last)
        start = (page - 1) * look.per_page
        rows = [row(item) for item in items[start : start + look.per_page]]
        pages = {look.labels["previous"]: page - 1, look.labels["next"]: page + 1}
        pages = {f"Page {each}": each for each in range(1, last + 1)} if look.pager == "numbers" else pages
        query = request.args.to_dict()
        links = [
            Link(text, url(request.path, query | {"page": n}))
            for text, n in pages.items()
            if 0 < n <= last and n != page
        ]
        blocks: list[Block | None] = [Listing(columns, rows)]
        blocks += [Text(f"Page {page} of {last}"), Links(links, "Pages")] if links else []
        blocks.insert(0 if look.search_first else len(blocks), filters)
        return self.page(title, *blocks, *more)

    def _refusal(self, error: HTTPException) -> Response:
        is_ours = error.code == 422
        text = str(error.description) if is_ours else "There is no such page."
        return self.page("That didn't work" if is_ours else "Not found", error=text, status=error.code or 400)


def current() -> Store:
    store: Store = request.environ[STATE]
    return store


def _forget_the_last_page() -> None:
    if request.endpoint != "static" and request.path != "/favicon.ico":
        current().seen = frozenset()


def record(table: str, id: Id) -> Record:
    return current()[table].get(id) or abort(404)


def see_other(address: str, notice: str = "") -> Response:
    response = Response(status=303, headers={"Location": address})
    if notice:
        response.set_cookie(_NOTICE, quote(notice, safe=""))
    return response


def read(form: Form) -> dict[str, Any]:
    """The values sent for its fields. A browser has checked them already, but a server can't count on that."""
    values: dict[str, Any] = {}
    for field in form.fields:
        if field.type == "checkbox":
            values[field.name] = [each for each in field.options if each in request.form.getlist(field.name)]
            continue
        text = values[field.name] = request.form.get(field.name, "").replace("\r\n", "\n").strip()[:4_000]
        is_fit = (
            text in field.options
            if field.options
            else field.type not in ("date", "time") or sanitized(field.type, text, {}) == text
        )
        if field.type == "number":
            is_fit = text.isdecimal() and field.limits["min"] <= int(text) <= field.limits["max"]
            values[field.name] = int(text) if is_fit else 0
        if (field.required and not text) or (text and not is_fit):
            abort(422, f"{field.label} is missing or wrong. Go back and mend it.")
    return values
