"""The ways in which a customer says which flight they want, and the flight that each picks out."""

import re
from collections.abc import Sequence

from turn_envs.tasks.support.airline.timetable import CABINS, date_of, minutes
from turn_envs.tasks.support.airline.tools import search_direct_flight, search_onestop_flight
from turn_envs.tasks.support.airline.trips import Trips
from turn_envs.tasks.support.airline.wording import WORDS
from turn_envs.tasks.support.kit import Call, Claim, Record, Unfit

_TIME = re.compile(
    r" (?:(?:at|leaving|leaves|departing|departs) [012]?\d [0-5]\d|[012]?\d [0-5][05] (?:[ap]m )?flight) "
)
_DAY = re.compile(r" (?:april|may|june|july|august|september|october|november|december) \d\d? (?!19\d\d |20[01]\d )")
_PLAIN, _TRICKY = ("cheapest_nonstop", "earliest_after"), ("cheapest_of_all", "quickest_connection")
Route = list[Record]  # one flight, or two that connect


class Search:
    def __init__(self, draft: Trips, origin: str, destination: str, day: int, party: int) -> None:
        rng, self.draft, self.day, self.party = draft.rng, draft, day, party
        self.way, self.hour = rng.pick(_TRICKY if draft.tricky() else _PLAIN), rng.integer(8, 12)
        self.arguments = {"origin": origin, "destination": destination, "date": date_of(day)}
        time = "noon" if self.hour == 12 else f"{self.hour} am"
        self.phrase = rng.pick(WORDS["flights"][self.way]).format(day=f"May {day}", time=time)
        draft.tags.add(self.way)
        if party > 1 and draft.tricky():
            draft.tags.add("too_few_seats")
            draft.day(self.legs("economy")[-1])["available_seats"].update(dict.fromkeys(CABINS, party - 1))

    def routes(self, cabin: str) -> list[Route]:
        """Those that the customer would consider and that have the seats, in no order."""
        records, routes = self.draft.records, []
        if self.way != "quickest_connection":
            routes += [[each] for each in search_direct_flight(records, **self.arguments)]
        if self.way in _TRICKY:
            routes += search_onestop_flight(records, **self.arguments)
        return [each for each in routes if all(flight["available_seats"][cabin] >= self.party for flight in each)]

    def best(self, cabin: str) -> Route:
        def cost(route: Route) -> int:
            leaves = minutes(route[0], "departure")
            if self.way == "earliest_after":
                return (leaves - 60 * self.hour) % 1440
            return (
                minutes(route[-1], "arrival") - leaves
                if self.way == _TRICKY[1]
                else sum(f["prices"][cabin] for f in route)
            )

        best, second, *_ = sorted(self.routes(cabin), key=cost)
        is_unclear = self.way == "earliest_after" and minutes(best[0], "departure") <= 60 * self.hour
        if is_unclear or cost(best) == cost(second):
            raise Unfit
        return best

    def legs(self, cabin: str) -> list[Record]:
        return [{"flight_number": flight["flight_number"], "date": date_of(self.day)} for flight in self.best(cabin)]

    def calls(self) -> list[Call]:
        tools = ["search_direct_flight", "search_onestop_flight"] if self.way in _TRICKY else ["search_direct_flight"]
        return [Call(name, self.arguments) for name in tools]

    def in_words(self, route: Route) -> str:
        numbers = " and ".join(flight["flight_number"] for flight in route)
        return f"{numbers} on May {self.day}, leaving at {route[0]['scheduled_departure_time_est'][:5]}"

    def times(self, flights: Sequence[Record]) -> Claim:
        """That a proposal names no time but those of these flights, or the one that the customer gave."""
        times = [minutes(flight, event) for flight in flights for event in ("departure", "arrival")]
        clocks = [divmod(each, 60) for each in (*times, 60 * self.hour)]
        spellings = [f"{h} {minute:02}" for hour, minute in clocks for h in (f"{hour:02}", hour, (hour - 1) % 12 + 1)]
        return Claim(spellings, shape=_TIME)


def days_claim(*searches: Search) -> Claim:
    return Claim([fit for each in searches for fit in (f"may {each.day}", f"05 {each.day:02}")], shape=_DAY)
