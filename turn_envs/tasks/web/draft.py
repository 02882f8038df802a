"""A task while it is being composed, and the ways to find things on its sites."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date, timedelta
from typing import Any, NamedTuple, TypeVar

from turn_envs.core.answers import MONTHS
from turn_envs.core.files import table_beside
from turn_envs.core.streams import Split, Stream, Unfit, pick_if_any, wordings_for
from turn_envs.tasks.web.case import Job
from turn_envs.tasks.web.routes import Hop, Leg
from turn_envs.tasks.web.sites.blocks import url
from turn_envs.tasks.web.sites.content import letter
from turn_envs.tasks.web.sites.mail import messages_for, monday_of, week_url
from turn_envs.tasks.web.sites.shop import newest_first, products_for
from turn_envs.tasks.web.sites.store import MAIL, SHOP, TODAY, TRACKER, Record, Store
from turn_envs.tasks.web.sites.tracker import issues_for

T = TypeVar("T")
_EITHER = re.compile("«(.*?)¦(.*?)»")  # the words with a detail, and without it
WORDING: dict[str, Any] = table_beside(__package__, "wishes.toml")


class Kind(NamedTuple):
    make: Callable[["Draft"], Job]
    level: int  # the first difficulty that has it, from 0
    areas: frozenset[str]  # the tables that it reads or changes. No two requests of a task share one.
    weight: float


KINDS: list[Kind] = []


def kind(level: int, areas: str, weight: float = 1.0) -> Callable[[Callable[["Draft"], Job]], Callable[["Draft"], Job]]:
    def add(make: Callable[["Draft"], Job]) -> Callable[["Draft"], Job]:
        KINDS.append(Kind(make, level, frozenset(areas.split()), weight))
        return make

    return add


class Draft:
    def __init__(self, rng: Stream, store: Store, strangers: Sequence[Record], split: Split, reticence: float) -> None:
        self.rng, self.store, self.strangers, self.split, self.reticence = rng, store, strangers, split, reticence
        self.withheld: dict[str, str] = {}  # of the request in hand
        self.topics: set[str] = set()  # left out of earlier ones

    def pick(self, choices: Iterable[T]) -> T:
        return pick_if_any(self.rng, choices)

    def other(self, choices: Iterable[T], *than: T) -> T:
        return self.pick(each for each in choices if each not in than)

    def where(self, table: str, test: Callable[[Any], object] = bool) -> tuple[Any, Record]:
        return self.pick((id, each) for id, each in self.store[table].items() if test(each))

    def best(self, ids: Sequence[T], score: Callable[[T], float]) -> T:
        """Of two or more, with no tie."""
        ranked = sorted(ids, key=score, reverse=True)
        if len(ranked) < 2 or score(ranked[0]) == score(ranked[1]):
            raise Unfit
        return ranked[0]

    def word(self, key: str) -> str:
        return str(self.rng.pick(wordings_for(self.split, WORDING["words"][key])))

    def detail(self, topic: str, value: str, stated: str, unstated: str = "") -> str:
        """Words for the request. Where the user leaves the value out, it is plain that something is missing."""
        if topic in self.topics or len(self.withheld) > 1 or not self.rng.chance(self.reticence):
            return stated.format(value)
        self.withheld[topic] = value
        return f"«{stated.format(value)}¦{unstated}»"

    def job(self, name: str, fields: Mapping[str, object], legs: Sequence[Leg], *effects: Any, **parts: Any) -> Job:
        """A wording in lower case is something to do, and gets a frame."""
        entry = WORDING["jobs"][name]
        text = self.rng.pick(wordings_for(self.split, entry["says"])).format(**fields)
        if text[0].islower():
            first, dot, rest = text.partition(" | ")
            text = self.word("frames").format(do=first, Do=first[0].upper() + first[1:]) + " " * bool(dot) + rest
        whole, said = (_EITHER.sub(side, text).strip() for side in (r"\1", r"\2"))
        return Job(name, said, whole, entry.get("label", "").format(**fields), legs, effects, **parts)

    def plant(self, sender: Record, subject: str, body: str, days_ago: int) -> int:
        return self.store.add("messages", **letter(sender, subject, body, str(TODAY - timedelta(days_ago))))

    def pages(self, first: Leg, path: str, query: Mapping[str, str], count: int) -> list[Leg]:
        legs = [first]
        for page in range(2, (count - 1) // self.store.look.per_page + 2):
            legs.append(legs[-1].then(url(path, {**query, "page": page})))
        return legs

    def product_pages(self, **query: str) -> list[Leg]:
        first = Leg(SHOP, [Hop("/products"), Hop("/products", query)])
        return self.pages(first, "/products", query, len(products_for(self.store, query)))

    def to_product(self, id: int, **query: str) -> Leg:
        query = query or {"q": self.store["products"][id]["name"]}
        return self._to(self.product_pages(**query), products_for(self.store, query), "/products", id)

    def order_pages(self) -> list[Leg]:
        return self.pages(Leg(SHOP, [Hop("/orders")]), "/orders", {}, len(self.store["orders"]))

    def to_order(self, id: int) -> Leg:
        return self._to(self.order_pages(), newest_first(self.store, "orders"), "/orders", id)

    def mail_pages(self, words: str) -> list[Leg]:
        first = Leg(MAIL, [Hop("/folders/Inbox"), Hop("/search", {"q": words})])
        return self.pages(first, "/search", {"q": words}, len(messages_for(self.store, query=words)))

    def to_message(self, id: int, words: str = "") -> Leg:
        """The results are short enough that a message sent meanwhile can't push it off the page."""
        words = words or self.store["messages"][id]["subject"]
        if len(messages_for(self.store, query=words)) >= self.store.look.per_page:
            raise Unfit
        return self.mail_pages(words)[0].then(f"/messages/{id}")

    def issue_pages(self, **query: str) -> list[Leg]:
        first = Leg(TRACKER, [Hop("/issues"), Hop("/issues", query)])
        return self.pages(first, "/issues", query, len(issues_for(self.store, query)))

    def to_issue(self, id: int, **query: str) -> Leg:
        query = query or {"q": self.store["issues"][id]["title"]}
        if len(issues_for(self.store, query)) > self.store.look.per_page:
            raise Unfit
        return self.issue_pages(**query)[0].then(f"/issues/{id}")

    def _to(self, pages: Sequence[Leg], ids: Sequence[int], path: str, id: int) -> Leg:
        return pages[ids.index(id) // self.store.look.per_page].then(f"{path}/{id}")


CONTACTS = Leg(MAIL, [Hop("/contacts")])


def to_week(day: str) -> Leg:
    weeks = (monday_of(date.fromisoformat(day)) - TODAY).days // 7
    return Leg(MAIL, [Hop(week_url(TODAY + timedelta(7 * each))) for each in range(weeks + 1)])


def spoken_day(day: str) -> str:
    return f"{MONTHS[int(day[5:7]) - 1]} {int(day[8:])}"


def spoken_time(start: str) -> str:
    hour, minute = int(start[:2]), start[3:]
    return f"{(hour - 1) % 12 + 1}{f':{minute}' * (minute != '00')} {'am' if hour < 12 else 'pm'}"
