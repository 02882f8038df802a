"""An airline under construction: one customer, and the trips and flights that their requests turn out to need."""

from typing import NamedTuple

from turn_envs.core.records import Record
from turn_envs.core.streams import Split, Stream, pick_by_key
from turn_envs.tasks.support.airline.tools import INSURANCE_FEE, NETWORK
from turn_envs.tasks.support.airline.wording import CITIES, WISHES
from turn_envs.tasks.support.people import PEOPLE, SURNAMES

CABINS = ("basic_economy", "economy", "business")
MEMBERSHIPS = ("regular", "silver", "gold")
TODAY = 15
_LETTERS = "BCDFGJKLMNPQRSTVWXZ"
_TRIP_PHRASES = ("my trip to {city}", "my {city} trip")


class Trip(NamedTuple):
    """A reservation, and how the customer refers to it."""

    record: Record
    knows_id: bool
    states_id: bool

    @property
    def id(self) -> str:
        return str(self.record["reservation_id"])

    @property
    def city(self) -> str:
        return CITIES[self.record["destination"]]

    @property
    def party(self) -> int:
        return len(self.record["passengers"])

    @property
    def phrase(self) -> str:
        return (
            f"reservation {self.id}" if self.states_id else pick_by_key(_TRIP_PHRASES, self.id).format(city=self.city)
        )

    @property
    def in_full(self) -> str:
        """As the expert names it."""
        return f"reservation {self.id} (the {self.city} trip)"


class Draft:
    def __init__(self, rng: Stream, split: Split, trickiness: float) -> None:
        self.rng, self.trickiness = rng, trickiness
        self.flights: dict[str, Record] = {}
        self.reservations: dict[str, Record] = {}
        self.tags: set[str] = set()
        self.days_with_connections: set[int] = set()  # one trip a day, or their flights would connect with each other
        self.home: str = rng.pick(NETWORK["homes"])
        self._destinations, self._names = list(NETWORK["destinations"]), list(PEOPLE["first_names"])
        self._surnames = SURNAMES[split]
        self._misfortune: str = rng.pick(WISHES["reasons"]["covered"])
        self.me = self.person()
        self.cards = [
            {"source": "credit_card", "id": f"credit_card_{rng.digits(7)}", "brand": brand, "last_four": rng.digits(4)}
            for brand in rng.shuffled(PEOPLE["card_brands"])[:2]
        ]
        first, last = self.me["first_name"], self.me["last_name"]
        city, state, zip_start = rng.pick(PEOPLE["cities"])
        street = f"{rng.integer(11, 989)} {rng.pick(PEOPLE['streets'])} {rng.pick(PEOPLE['street_kinds'])}"
        place = {"city": city, "country": "USA", "state": state, "zip": zip_start + rng.digits(2)}
        self.customer: Record = {
            "user_id": f"{first}_{last}_{rng.digits(4)}".lower(),
            "name": {"first_name": first, "last_name": last},
            "address": {"address1": street, "address2": "", **place},
            "email": f"{first}.{last}{rng.digits(3)}@{rng.pick(PEOPLE['mail_domains'])}".lower(),
            "dob": self.me["dob"],
            "payment_methods": {card["id"]: card for card in self.cards},
            "saved_passengers": [self.person()],
            "membership": rng.pick(("regular", *MEMBERSHIPS)),
            "reservations": [],
        }

    def reason(self, is_covered: bool) -> str:
        """For cancelling. Every one that insurance covers is the same, so that the customer keeps to one story."""
        return self._misfortune if is_covered else str(self.rng.pick(WISHES["reasons"]["other"]))

    def tricky(self, weight: float = 1.0) -> bool:
        return self.rng.chance(self.trickiness * weight)

    def person(self) -> Record:
        rng = self.rng
        first = self._names.pop(rng.integer(0, len(self._names) - 1))
        born = f"{rng.integer(1950, 2004)}-{rng.integer(1, 12):02}-{rng.integer(1, 28):02}"
        return {"first_name": first, "last_name": rng.pick(self._surnames), "dob": born}

    def destination(self) -> str:
        """One that no other trip has."""
        return str(self._destinations.pop(self.rng.integer(0, len(self._destinations) - 1)))

    def voucher(self, source: str, amount: int) -> Record:
        """A gift card or a certificate, added to the profile."""
        method = {"source": source, "id": f"{source}_{self.rng.digits(7)}", "amount": float(amount)}
        self.customer["payment_methods"][method["id"]] = method
        return method

    def allowance(self, cabin: str, party: int) -> int:
        return (MEMBERSHIPS.index(self.customer["membership"]) + CABINS.index(cabin)) * party

    def flight(self, origin: str, destination: str, day: int, leaves: int, minutes: int) -> Record:
        """One that can be booked on that day of May. `leaves` is in minutes from midnight."""
        rng = self.rng
        while (number := f"HAT{rng.digits(3)}") in self.flights:
            pass
        prices = {
            "basic_economy": rng.integer(55, 99),
            "economy": rng.integer(105, 230),
            "business": rng.integer(260, 520),
        }
        seats = {cabin: rng.integer(5, 20) for cabin in CABINS}
        self.flights[number] = {
            "flight_number": number,
            "origin": origin,
            "destination": destination,
            "scheduled_departure_time_est": _clock(leaves),
            "scheduled_arrival_time_est": _clock(leaves + minutes),
            "dates": {date_of(day): {"status": "available", "available_seats": seats, "prices": prices}},
        }
        return self.flights[number]

    def trip(
        self, cabin: str, *, day: int = 0, insured: bool | None = None, returns: bool | None = None, party: int = 0
    ) -> Trip:
        """A reservation that was made days ago. Its flights before today have landed."""
        rng, destination = self.rng, self.destination()
        day, returns = day or rng.integer(17, 23), rng.chance(0.5) if returns is None else returns
        routes = [(self.home, destination, day), (destination, self.home, max(day, TODAY) + rng.integer(4, 6))]
        legs = []
        for origin, goal, when in routes[: 1 + returns]:
            flight = self.flight(
                origin, goal, when, 30 * rng.integer(33 if when == TODAY else 12, 38), 30 * rng.integer(3, 9)
            )
            price = flight["dates"][date_of(when)]["prices"][cabin] - rng.integer(1, 4)
            route = {"origin": origin, "destination": goal}
            legs.append({"flight_number": flight["flight_number"], **route, "date": date_of(when), "price": price})
            if when <= TODAY:
                self.set_status(legs[-1], "on time" if when == TODAY else "landed")
        passengers = [self.me, *(self.person() for _ in range((party or rng.pick((1, 1, 2, 3))) - 1))]
        insured = rng.chance(0.4) if insured is None else insured
        paid = (sum(leg["price"] for leg in legs) + INSURANCE_FEE * insured) * len(passengers)
        while (code := self._code()) in self.reservations:
            pass
        self.reservations[code] = {
            "reservation_id": code,
            "user_id": self.customer["user_id"],
            "origin": self.home,
            "destination": destination,
            "flight_type": "round_trip" if returns else "one_way",
            "cabin": cabin,
            "flights": legs,
            "passengers": passengers,
            "payment_history": [{"payment_id": rng.pick(self.cards)["id"], "amount": paid}],
            "created_at": f"{date_of(rng.integer(1, 8))}T{_clock(rng.integer(0, 1439))}",
            "total_baggages": rng.integer(0, min(self.allowance(cabin, len(passengers)), 2)),
            "nonfree_baggages": 0,
            "insurance": "yes" if insured else "no",
        }
        knows_id = not self.tricky(0.6)
        return Trip(self.reservations[code], knows_id, knows_id and rng.chance(0.6))

    def set_status(self, leg: Record, status: str) -> None:
        self.flights[leg["flight_number"]]["dates"][leg["date"]] = {"status": status}

    def _code(self) -> str:
        pick, digit = self.rng.pick, self.rng.integer
        return f"{pick(_LETTERS)}{digit(2, 9)}{pick(_LETTERS)}{pick(_LETTERS)}{digit(2, 9)}{pick(_LETTERS)}"


def date_of(day: int) -> str:
    return f"2024-05-{day:02}"


def _clock(minutes: int) -> str:
    return f"{minutes // 60:02}:{minutes % 60:02}:00"
