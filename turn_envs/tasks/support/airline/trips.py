"""An airline under construction: one customer, their trips, and the ways in which they pick some of those out."""

from collections.abc import Sequence
from typing import Any

from turn_envs.tasks.support.airline.timetable import CABINS, TODAY, clock, date_of, day_of, minutes, timetable
from turn_envs.tasks.support.airline.tools import BAG_FEE, INSURANCE_FEE, NETWORK
from turn_envs.tasks.support.airline.wording import CITIES, WORDS, name_of
from turn_envs.tasks.support.kit import Call, Check, Draft, Fact, Record, Table, Unfit, method_in_words

MEMBERSHIPS = ("regular", "silver", "gold")
_LETTERS = "BCDFGJKLMNPQRSTVWXZ"


class Trips(Draft):
    def begin(self) -> None:
        rng, self.me, self.home = self.rng, self.person(), self.rng.pick(NETWORK["homes"])
        self.flights = self.tables["flights"] = timetable(rng, self.home)
        self.cards = [self.credit_card(), self.credit_card()]
        self.misfortune = rng.pick(WORDS["reasons"]["covered"])  # one for all trips, so that they keep to one story
        first, last = self.me["first_name"], self.me["last_name"]
        user_id = f"{first}_{last}_{rng.digits(4)}".lower()
        profile = {
            "user_id": user_id,
            "name": {"first_name": first, "last_name": last},
            "address": self.address(),
            "email": self.email(first, last),
            "dob": self.me["dob"],
            "payment_methods": {card["id"]: card for card in self.cards},
            "saved_passengers": [self.person()],
            "membership": rng.pick(("regular", *MEMBERSHIPS)),
            "reservations": [],
        }
        fact = Fact("user_id", user_id, "offered" if rng.chance(0.3) else "asked")
        if self.tricky(0.3):
            self.tags.add("wrong_user_id")
            fact = Fact("user_id", user_id, mistake=self.mistyped(user_id))
        self.add_customer("users", user_id, profile, [fact], Call("get_user_details", {"user_id": user_id}))

    def destination(self) -> str:
        """One that no other trip has."""
        return str(self.unused("destinations", NETWORK["destinations"]))

    def allowance(self, cabin: str, party: int) -> int:
        return (MEMBERSHIPS.index(self.customer["membership"]) + CABINS.index(cabin)) * party

    def day(self, leg: Record) -> Record:
        return self.flights[leg["flight_number"]]["dates"][leg["date"]]  # type: ignore[no-any-return]

    def trip(self, *, day: int = 0, returns: bool | None = None, party: int = 0) -> Record:
        """A reservation that was made days ago. It is not in the tables yet."""
        rng, pick = self.rng, self.rng.pick
        code = f"{self.unused('letters', _LETTERS)}{rng.integer(2, 9)}{pick(_LETTERS)}{pick(_LETTERS)}"
        trip = {
            "reservation_id": f"{code}{rng.integer(2, 9)}{pick(_LETTERS)}",
            "user_id": self.customer_id,
            "origin": self.home,
            "destination": self.destination(),
            "flight_type": "round_trip" if returns or (returns is None and rng.chance(0.5)) else "one_way",
            "cabin": pick((*CABINS, *CABINS[:2])),
            "flights": [],
            "passengers": [self.me, *(self.person() for _ in range((party or pick((1, 1, 2, 3))) - 1))],
            "payment_history": [{"payment_id": pick(self.cards)["id"]}],
            "created_at": "",
            "total_baggages": rng.integer(0, 3),
            "nonfree_baggages": 0,
            "insurance": "yes" if rng.chance(0.4) else "no",
        }
        self.schedule(trip, day or rng.integer(17, 23))
        return trip

    def schedule(self, trip: Record, day: int, back: int = 0) -> None:
        """Put it on flights of these days of May. One that leaves today hasn't left yet."""
        rng, ends = self.rng, (trip["origin"], trip["destination"])
        routes = [(ends, day), (ends[::-1], back or max(day, TODAY) + rng.integer(4, 6))]
        trip["flights"] = []
        for route, when in routes[: 1 + (trip["flight_type"] == "round_trip")]:
            nonstops = [each for each in self.flights.values() if (each["origin"], each["destination"]) == route]
            flight = max(nonstops, key=lambda f: minutes(f, "departure")) if when == TODAY else rng.pick(nonstops)
            leg = {"flight_number": flight["flight_number"], "origin": route[0], "destination": route[1]}
            trip["flights"].append(leg | {"date": date_of(when)})
        if day <= TODAY or not trip["created_at"]:
            trip["created_at"] = f"{date_of(rng.integer(1, 8))}T{clock(rng.integer(0, 1439))}"
        self.revise(trip)

    def revise(self, trip: Record, **fields: Any) -> None:
        """Change some of a reservation's fields, and with them what was paid for it."""
        trip |= fields
        party = len(trip["passengers"])
        for leg in trip["flights"]:
            leg["price"] = self.day(leg)["prices"][trip["cabin"]] - self.rng.integer(1, 9)
        free = self.allowance(trip["cabin"], party)
        trip["total_baggages"] = fields.get("total_baggages", min(trip["total_baggages"], free))
        trip["nonfree_baggages"] = max(trip["total_baggages"] - free, 0)
        each = sum(leg["price"] for leg in trip["flights"]) + INSURANCE_FEE * (trip["insurance"] == "yes")
        trip["payment_history"][0]["amount"] = each * party + BAG_FEE * trip["nonfree_baggages"]


def searches(legs: Sequence[Record]) -> list[Call]:
    return [Call("search_direct_flight", {key: leg[key] for key in ("origin", "destination", "date")}) for leg in legs]


def _groups(draft: Trips) -> list[Check]:
    rng, friend, start, hour = draft.rng, draft.person(), draft.rng.integer(19, 21), draft.rng.integer(11, 15)
    card, other_card = rng.shuffled(draft.cards)
    namesake = draft.person() | {"first_name": friend["first_name"]}
    if namesake["last_name"] == friend["last_name"]:
        raise Unfit

    def clash(request: Any, holds: bool) -> None:
        """A round trip may span the days and have no flight on them."""
        days = [(start, 0), (start + 2, 0), (start - 3, start)] if holds else [(start + 3, 0), (start - 1, start + 3)]
        is_round = request.record["flight_type"] == "round_trip"
        draft.schedule(request.drawn_record, *rng.pick([each for each in days if is_round or not holds or not each[1]]))

    def seat(request: Any, holds: bool) -> None:
        others = [each for each in request.record["passengers"] if each not in (friend, namesake)][:2]
        draft.revise(request.drawn_record, passengers=[*others, *([friend] if holds else [namesake] * rng.chance(0.5))])

    def pay(request: Any, holds: bool) -> None:
        request.drawn_record["payment_history"][0]["payment_id"] = (card if holds else other_card)["id"]

    def leaves(leg: Record) -> int:
        return minutes(draft.flights[leg["flight_number"]], "departure") - 60 * hour

    def retime(request: Any, holds: bool) -> None:
        leg = request.drawn_record["flights"][0]
        nonstops = [
            f for f in draft.flights.values() if (f["origin"], f["destination"]) == (leg["origin"], leg["destination"])
        ]
        if fitting := [each for each in nonstops if (leaves(each) < 0) == holds]:
            leg["flight_number"] = min(fitting, key=lambda each: abs(leaves(each)))["flight_number"]
            draft.revise(request.drawn_record)

    def times(request: Any) -> list[Call]:
        """Only a search shows a flight's time, and it lists only those that can be booked."""
        leg = request.record["flights"][0]
        if draft.day(leg)["status"] != "available" and not request.is_moot() and request.rule().judge(request).holds:
            raise Unfit
        return searches([leg])

    return [
        Check(
            f"that has a flight on May {start}, {start + 1} or {start + 2}",
            test=lambda request: any(start <= day_of(leg) <= start + 2 for leg in request.record["flights"]),
            make=clash,
        ),
        Check(f"that {name_of(friend)} is a passenger on", test=lambda r: friend in r.record["passengers"], make=seat),
        Check(
            f"that I booked with my {method_in_words(card)}",
            test=lambda request: request.record["payment_history"][0]["payment_id"] == card["id"],
            make=pay,
        ),
        Check(
            f"whose first flight is scheduled to leave before {hour}:00",
            test=lambda request: leaves(request.record["flights"][0]) < 0,
            make=retime,
            look_ups=times,
        ),
    ]


RESERVATIONS = Table(
    "reservations",
    "get_reservation_details",
    new=Trips.trip,
    names=lambda trip: {CITIES[trip["destination"]]: CITIES[trip["destination"]]},
    noun="reservation",
    key="reservation_id",
    topic="reservation_id",
    by_name=("my trip to {name}", "my {name} trip"),
    short="the {name} trip",
    in_full="reservation {id} (the {name} trip)",
    groups=_groups,
)
