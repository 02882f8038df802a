"""A day's flights on a route, made so that one way of choosing picks exactly one of them."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from turn_envs.core.records import Record
from turn_envs.core.tools import Call
from turn_envs.tasks.support.airline.draft import Draft, date_of
from turn_envs.tasks.support.airline.tools import NETWORK
from turn_envs.tasks.support.airline.wording import WISHES, day_in_words
from turn_envs.users.goal import Claim

_TIME = re.compile(
    r" (?:(?:at|leaving|leaves|departing|departs) [012]?\d [0-5]\d|[012]?\d [0-5][05] (?:[ap]m )?flight) "
)
_PLAIN = ("cheapest_nonstop", "earliest_after")
_TRICKY = ("cheapest_of_all", "quickest_connection")


class Choice(NamedTuple):
    phrase: str  # the customer's words for it
    date: str
    flights: list[Record]
    price: int  # for one passenger
    searches: list[Call]
    terms: list[Claim]  # its times

    def terms_beside(self, booked: Sequence[Record]) -> list[Claim]:
        """With the times of these flights, which a proposal may well name too."""
        theirs = _spellings(_minutes(flight, event) for flight in booked for event in ("departure", "arrival"))
        return [Claim([*each.fits, *theirs], shape=each.shape) for each in self.terms]

    def fares(self, cabin: str) -> list[int]:
        return [flight["dates"][self.date]["prices"][cabin] for flight in self.flights]

    @property
    def arguments(self) -> list[Record]:
        return [{"flight_number": flight["flight_number"], "date": self.date} for flight in self.flights]

    def __str__(self) -> str:
        numbers = " and ".join(flight["flight_number"] for flight in self.flights)
        return (
            f"{numbers} on {day_in_words(self.date)}, leaving at {self.flights[0]['scheduled_departure_time_est'][:5]}"
        )


def choose(draft: Draft, origin: str, destination: str, day: int, cabin: str, party: int) -> Choice:
    rng, date = draft.rng, date_of(day)
    way = rng.pick(_TRICKY if draft.tricky() and day not in draft.days_with_connections else _PLAIN)
    draft.days_with_connections |= {day} if way in _TRICKY else set()
    draft.tags.add(way)
    starts = [30 * half_hours for half_hours in rng.shuffled(range(12, 39, 3))]
    routes = (
        []
        if way == "quickest_connection"
        else [
            [draft.flight(origin, destination, day, start, 30 * rng.integer(4, 9))]
            for start in starts[: 2 if way in _TRICKY else 4]
        ]
    )
    for hub, wait in (
        zip(rng.shuffled(NETWORK["hubs"])[:3], rng.shuffled(range(1, 6)), strict=False) if way in _TRICKY else ()
    ):
        start, first = 30 * rng.integer(12, 26), 30 * rng.integer(2, 5)
        second = draft.flight(hub, destination, day, start + first + 30 * wait, 180 - first + 60)
        routes.append([draft.flight(origin, hub, day, start, first), second])

    def fare(route: list[Record]) -> int:
        return sum(flight["dates"][date]["prices"][cabin] for flight in route)

    if way == "cheapest_of_all":  # or a nonstop flight would always win
        for route in routes[:2]:
            route[0]["dates"][date]["prices"] = {k: v * 2 for k, v in route[0]["dates"][date]["prices"].items()}
    hour = sorted(starts[:4])[rng.integer(0, 1)] // 60 + 1
    if way == "earliest_after":
        routes = sorted((each for each in routes if _minutes(each[0], "departure") > hour * 60), key=_leaves)
    else:
        routes.sort(key=_duration if way == "quickest_connection" else fare)
    if party > 1 and draft.tricky():
        draft.tags.add("too_few_seats")
        routes.pop(0)[-1]["dates"][date]["available_seats"][cabin] = party - 1
    for other in routes[1:]:
        other[0]["dates"][date]["prices"][cabin] += 7  # no ties
    clock = "noon" if hour == 12 else f"{hour % 12} {'am' if hour < 12 else 'pm'}"
    phrase = rng.pick(WISHES["flights"][way]).format(day=day_in_words(date), time=clock)
    arguments = {"origin": origin, "destination": destination, "date": date}
    searches = [
        Call(name, arguments) for name in ("search_direct_flight", "search_onestop_flight")[: 1 + (way in _TRICKY)]
    ]
    own = [_minutes(flight, event) for flight in routes[0] for event in ("departure", "arrival")]
    times = Claim(_spellings([*own, *[hour * 60] * (way == "earliest_after")]), shape=_TIME)
    return Choice(phrase, date, routes[0], fare(routes[0]), searches, [times])


def _spellings(times: Iterable[int]) -> list[str]:
    """Of minutes from midnight, as they stand in an act."""
    clocks = [(each // 60, each % 60) for each in times]
    return [
        spelling
        for hour, minute in clocks
        for spelling in (f"{hour:02} {minute:02}", f"{hour} {minute:02}", f"{(hour - 1) % 12 + 1} {minute:02}")
    ]


def _minutes(flight: Record, event: str) -> int:
    hours, minutes, _ = flight[f"scheduled_{event}_time_est"].split(":")
    return int(hours) * 60 + int(minutes)


def _leaves(route: list[Record]) -> int:
    return _minutes(route[0], "departure")


def _duration(route: list[Record]) -> int:
    return _minutes(route[-1], "arrival") - _leaves(route)
