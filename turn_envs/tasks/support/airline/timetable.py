"""An airline's flights from one home airport. Times and fares follow the distances, and a seed varies them."""

import math
from collections.abc import Iterator
from functools import cache
from typing import Any

from turn_envs.tasks.support.airline.tools import NETWORK
from turn_envs.tasks.support.kit import Record, Stream

CABINS = ("basic_economy", "economy", "business")
TODAY, _NOW = 15, 15 * 60
_DAYS = range(8, 32)
_NONSTOPS = 4  # a day, in each direction
_HUBS_EACH = 2  # through which a destination can also be reached
# Flights reach a hub before these times, and leave it after them, so that every connection can be made.
_WAVES = (12 * 60 + 30, 18 * 60)
_FARES = dict(zip(CABINS, (0.55, 1, 2.3), strict=True))


def timetable(rng: Stream, home: str) -> dict[str, Record]:
    key, flights = rng.digits(15), dict[str, Record]()
    for number, (origin, destination, earliest, latest, minutes) in enumerate(_slots(home), 101):
        leaves = 5 * rng.integer(earliest // 5, latest // 5)
        flight = _Flight(flight_number=f"HAT{number}", origin=origin, destination=destination)
        flight |= {"scheduled_departure_time_est": clock(leaves), "scheduled_arrival_time_est": clock(leaves + minutes)}
        flight.key, flights[flight["flight_number"]] = key, flight
    return flights


@cache
def _slots(home: str) -> list[tuple[str, str, int, int, int]]:
    """Each flight's route, the earliest and the latest that it may leave, and its length, all in minutes."""

    def spokes(city: str, hub: str) -> Iterator[tuple[str, str, int, int, int]]:
        minutes = _flying_time(city, hub)
        for wave in _WAVES:
            yield city, hub, wave - minutes - 90, wave - minutes - 40, minutes
            yield hub, city, wave, wave + 45, minutes

    slots = [slot for hub in NETWORK["hubs"] for slot in spokes(home, hub)]
    for city in NETWORK["destinations"]:
        minutes = _flying_time(home, city)
        step = (17 * 60 - minutes) // _NONSTOPS
        for start in range(6 * 60, 6 * 60 + step * _NONSTOPS, step):
            slots += [(one, two, start + 5, start + step - 45, minutes) for one, two in ((home, city), (city, home))]
        hubs = sorted(NETWORK["hubs"], key=lambda hub: _miles(home, hub) + _miles(hub, city))[:_HUBS_EACH]
        slots += [slot for hub in hubs for slot in spokes(city, hub)]
    return Stream(home).shuffled(slots)


class _Flight(dict[str, Any]):
    """A flight's record. Its days are drawn when they are first read, and don't depend on when that is."""

    __slots__ = ("key",)
    key: str

    def __missing__(self, field: str) -> Record:
        if field != "dates":
            raise KeyError(field)
        rng, route = Stream(self.key, self["flight_number"]), (self["origin"], self["destination"])
        # Each half of a connection is priced lower, or a nonstop flight would always be the cheapest.
        usual = (95 + _miles(*route) / 16) * (1 if set(route).isdisjoint(NETWORK["hubs"]) else 0.55)
        today = (
            "on time"
            if minutes(self, "departure") > _NOW
            else "flying"
            if minutes(self, "arrival") > _NOW
            else "landed"
        )
        self[field] = {}
        for day in _DAYS:
            fare, seats = usual * (0.75 + 0.6 * rng.random()), rng.integer(4, 9)
            self[field][date_of(day)] = {
                "status": "available" if day > TODAY else today if day == TODAY else "landed",
                "available_seats": {"basic_economy": seats + 5, "economy": 2 * seats + 1, "business": seats},
                "prices": {cabin: round(fare * share) for cabin, share in _FARES.items()},
            }
        return self[field]  # type: ignore[no-any-return]


def _miles(origin: str, destination: str) -> float:
    return math.dist(NETWORK["places"][origin], NETWORK["places"][destination])


def _flying_time(origin: str, destination: str) -> int:
    return 5 * round((45 + _miles(origin, destination) / 8.6) / 5)


def minutes(flight: Record, event: str) -> int:
    """From midnight to its "departure" or its "arrival"."""
    hours, rest, _ = flight[f"scheduled_{event}_time_est"].split(":")
    return int(hours) * 60 + int(rest)


@cache
def clock(minutes: int) -> str:
    return f"{minutes // 60:02}:{minutes % 60:02}:00"


@cache
def date_of(day: int) -> str:
    return f"2024-05-{day:02}"


def day_of(leg: Record) -> int:
    return int(leg["date"][-2:])
