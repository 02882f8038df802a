"""Changes to a reservation."""

from typing import Any, Self

from msgspec.structs import replace

from turn_envs.tasks.support.airline.refunds import Cancel
from turn_envs.tasks.support.airline.requests import OnTrip, bags_claim, fares, field, may_claim_gold, unflown
from turn_envs.tasks.support.airline.searches import Route, Search, days_claim
from turn_envs.tasks.support.airline.timetable import CABINS, date_of, day_of
from turn_envs.tasks.support.airline.tools import BAG_FEE
from turn_envs.tasks.support.airline.trips import searches
from turn_envs.tasks.support.airline.wording import WORDS, cabin_in_words, name_of
from turn_envs.tasks.support.kit import PEOPLE, Call, Check, Claim, Kind, Record, Request, counted, never


class Rebooking(OnTrip):
    tool = "update_reservation_flights"
    new_cabin = ""

    cabin = property(lambda self: self.new_cabin or self.record["cabin"])
    flights = property(lambda self: [{key: leg[key] for key in ("flight_number", "date")} for leg in self.legs()])

    def legs(self) -> list[Record]:
        return list(self.record["flights"])

    def kept(self) -> list[Record]:
        return [leg for leg in self.legs() if "price" in leg]

    def new_fares(self) -> list[int]:
        """A flight that stays as it is keeps the fare that was paid for it."""
        paid = self.kept() if self.cabin == self.record["cabin"] else []
        return [leg["price"] if leg in paid else self.draft.day(leg)["prices"][self.cabin] for leg in self.legs()]

    def price(self) -> int:
        return int((sum(self.new_fares()) - sum(leg["price"] for leg in self.record["flights"])) * self.party)

    def price_parts(self) -> list[int]:
        old, new = [leg["price"] for leg in self.record["flights"]], self.new_fares()
        changed = fares(
            [each for each in old if each not in new], [each for each in new if each not in old], self.party
        )
        return [*fares(old, new, self.party), *changed, self.record["payment_history"][0]["amount"]]

    def look_ups(self) -> list[Call]:
        return searches(self.kept()) if self.new_cabin else []


class ChangeFlights(Rebooking, words=WORDS["change_flights"]):
    action, weight = "change", 3
    rules = (
        field(
            "cabin",
            CABINS[1:],
            CABINS[:1],
            "it is in economy or business",
            "it is in basic economy, where flights are fixed",
            claims=WORDS["claims"]["changeable"],
        ),
    )
    guess: Route | None = None

    route = property(lambda self: self.guess or self.search.best(self.cabin))
    new_flight = property(lambda self: self.search.in_words(self.route))

    def draw(self) -> None:
        legs = self.record["flights"]
        self.place = self.rng.integer(0, len(legs) - 1)
        old, self.leg = (
            legs[self.place],
            "the flight" if len(legs) == 1 else f"the {('outbound', 'return')[self.place]} flight",
        )
        self.search = Search(
            self.draft, old["origin"], old["destination"], day_of(old) + self.rng.pick((-1, 1, 2)), self.party
        )
        self.tell("flights", self.search.phrase, days_claim(self.search))
        self.name_card()

    def legs(self) -> list[Record]:
        new = [{"flight_number": each["flight_number"], "date": date_of(self.search.day)} for each in self.route]
        return [*self.record["flights"][: self.place], *new, *self.record["flights"][self.place + 1 :]]

    def terms(self) -> list[Claim]:
        return [
            self.search.times(
                [*self.route, *(self.draft.flights[leg["flight_number"]] for leg in self.record["flights"])]
            )
        ]

    def look_ups(self) -> list[Call]:
        return self.search.calls() + super().look_ups()

    def request(self) -> Request:
        own = super().request()
        return replace(own, facts=[replace(f, noted=self.terms()) if f.topic == "flights" else f for f in own.facts])

    def guesses(self) -> list[Self]:
        return [self.amended("", guess=route) for route in self.search.routes(self.cabin)]

    def second_choice(self) -> Kind:
        return self.instead(Cancel, "cancel {it}")

    def way_round(self) -> Kind:
        same = {name: getattr(self, name) for name in ("place", "leg", "search", "card")}
        return self.instead(InEconomy, "move it to economy, and then change {leg}", facts=dict(self.facts), **same)


class InEconomy(ChangeFlights):
    """Any reservation can change its cabin, and in economy its flights can be changed."""

    rules, new_cabin, deed = (), "economy", "move {in_full} to economy and change {leg}"  # type: ignore[assignment]

    def draw(self) -> None:
        self.by_way_of = "cabin"
        self.tell("cabin", "economy", Claim(["to economy"], ["to business"]), given="stated", essential=False)

    def other_prices(self) -> list[int]:
        upgrade = sum(self.draft.day(leg)["prices"]["economy"] - leg["price"] for leg in self.record["flights"])
        return [upgrade * self.party, self.price() - upgrade * self.party]


def _fill_cabin(request: Any, holds: bool) -> None:
    days = [request.draft.day(leg) for leg in request.record["flights"]]
    for day in days if holds else days[-1:]:
        day["available_seats"][request.new_cabin] = request.party - (not holds)


_HAS_SEATS = Check(
    "each flight is still running, and has a seat in the new cabin for every passenger",
    test=lambda r: (
        "cancelled" not in r.statuses
        and all(r.draft.day(leg)["available_seats"][r.new_cabin] >= r.party for leg in r.record["flights"])
    ),
    make=_fill_cabin,
    can_make=lambda request: request.is_bulk,
    look_ups=lambda request: searches(request.record["flights"]),
)


class ChangeCabin(Rebooking, words=WORDS["change_cabin"]):
    action, weight, rules, in_bulk = "cabin", 2, (unflown(may_turn=True), _HAS_SEATS), ("budget", "fullest")

    wanted = property(lambda self: cabin_in_words(self.new_cabin))

    def new_record(self) -> Record:
        return self.draft.trip(returns=True)

    def draw(self) -> None:
        self.want("business" if self.is_bulk else self._another())
        self.name_card()

    def want(self, cabin: str) -> None:
        self.new_cabin, rivals = cabin, [f"to {cabin_in_words(each)}" for each in (*CABINS, "first") if each != cabin]
        self.tell(
            "cabin", self.wanted, Claim([f"to {self.wanted}"], rivals), **({"given": "stated"} if self.is_bulk else {})
        )

    def is_moot(self) -> bool:
        return super().is_moot() or self.record["cabin"] == self.new_cabin

    def change_of_mind(self) -> Self:
        other = self.amended("")
        other.want(self._another())
        other.lead = f"make it {other.wanted}"
        return other

    def together_with(self) -> Kind | None:
        """A better cabin has more free bags, so the order of the two decides what the bags cost."""
        self.draft.revise(self.drawn_record, cabin=self.rng.pick(CABINS[:2]))
        self.want("business")
        return self.instead(
            ChangeBags, card=self.card, total=self.draft.allowance("business", self.party) + self.rng.integer(0, 1)
        )

    def _another(self) -> str:
        return self.rng.pick([each for each in CABINS if each not in (self.record["cabin"], self.new_cabin)])


def _pack(request: Any, holds: bool) -> None:
    had = request.rng.integer(0, request.total - 1) if holds else request.total + request.rng.integer(1, 2)
    request.draft.revise(request.drawn_record, total_baggages=had)


_MORE_BAGS = Check(
    "their number goes up",
    "it has {record[total_baggages]} already, and their number can only go up",
    test=lambda request: request.total_baggages > request.record["total_baggages"],
    make=_pack,
    can_make=lambda request: request.total,
    topics=["bags"],
    reason="bags_only_added",
)


class ChangeBags(OnTrip, words=WORDS["change_bags"]):
    action, tool, weight, in_bulk = "bags", "update_reservation_baggages", 2, ("all",)
    rules = (_MORE_BAGS, unflown(may_turn=False))
    total = 0  # or else one more than it has

    free = property(lambda self: self.draft.allowance(self.record["cabin"], self.party))
    total_baggages = property(lambda self: self.total or self.record["total_baggages"] + 1)
    nonfree_baggages = property(lambda self: max(self.total_baggages - self.free, 0))

    def new_record(self) -> Record:
        return self.draft.trip(party=self.rng.integer(1, 2))

    def draw(self) -> None:
        if self.is_bulk:
            self.tell("bags", "one more than each has now", given="aside", essential=False)
        else:
            self.total = self.total or max(self.free + self.rng.integer(-1, 2), 1)
            self.tell("bags", f"{counted(self.total, 'checked bag')} in total", bags_claim(self.total, is_change=True))
        self.name_card()
        may_claim_gold(self)

    def price(self) -> int:
        return int(BAG_FEE * max(self.nonfree_baggages - self.record["nonfree_baggages"], 0))

    def price_parts(self) -> list[int]:
        return [BAG_FEE]


class ChangePassenger(OnTrip, words=WORDS["change_passenger"]):
    action, tool, weight = "passenger", "update_reservation_passengers", 1.5

    def new_record(self) -> Record:
        return self.draft.trip(party=self.rng.integer(2, 3))

    def draw(self) -> None:
        people, place, is_saved = self.record["passengers"], self.rng.integer(1, self.party - 1), self.draft.tricky()
        new = self.customer["saved_passengers"][0] if is_saved else self.draft.person()
        self.old, self.new = name_of(people[place]), f"{name_of(new)}, born {new['dob']}"
        self.passengers = [*people[:place], new, *people[place + 1 :]]
        known = [each["first_name"] for each in (*people, new)]
        claim = Claim(
            [new["first_name"].lower()], [name.lower() for name in PEOPLE["first_names"] if name not in known]
        )
        self.tell("passengers", f"{name_of(new)}, who is saved in my profile" if is_saved else self.new, claim)

    def price(self) -> int:
        return 0


class AddInsurance(OnTrip, words=WORDS["add_insurance"]):
    action, weight, rules = "insurance", 0.5, (never("it is sold only with a new ticket", reason="sold_with_booking"),)

    def draw(self) -> None:
        self.draft.revise(self.drawn_record, insurance="no")
