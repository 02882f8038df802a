"""Cancellations, compensation, questions, and the cases for a human."""

from dataclasses import replace
from typing import Any

from turn_envs.tasks.support.airline.booking import Book
from turn_envs.tasks.support.airline.requests import (
    CALLED_OFF,
    IN_BUSINESS,
    INSURED,
    RECENT,
    OnTrip,
    fares,
    may_claim_gold,
    status_checks,
    unflown,
)
from turn_envs.tasks.support.airline.timetable import TODAY
from turn_envs.tasks.support.airline.tools import INSURANCE_FEE
from turn_envs.tasks.support.airline.wording import WORDS
from turn_envs.tasks.support.kit import Check, Kind, Record, Unfit, counted

_COVERED = Check(
    "the reason is illness, injury or the weather",
    "its insurance covers only illness, injury and the weather",
    test=lambda request: request.is_covered,
    topics=["reason"],
    reason="not_covered",
)
_MEMBER = Check(
    "the customer is a silver or gold member",
    "you are a regular member",
    test=lambda request: request.customer["membership"] != "regular",
    look_ups=lambda request: request.draft.look_ups,
)
_DELAYED = Check(
    "its flight is delayed",
    "its flight flew and landed",
    test=lambda request: "delayed" in request.statuses,
    look_ups=status_checks,
)
_GIVEN_UP = Check(
    "the reservation has since been cancelled",
    "a delay counts only for a customer who gives up the flight",
    test=lambda request: request.is_moot(),
    reason="kept",
)


class Cancel(OnTrip, words=WORDS["cancel"]):
    action, tool, weight, needs = "cancel", "cancel_reservation", 5, ("reason",)
    rules = (unflown(may_turn=False), RECENT | IN_BUSINESS | (INSURED & _COVERED) | CALLED_OFF)
    in_bulk = ("all", "largest", "target")

    def draw(self) -> None:
        self.is_covered = self.rng.chance(0.5)
        reason = self.draft.misfortune if self.is_covered else self.rng.pick(WORDS["reasons"]["other"])
        self.tell("reason", reason, given="asked", essential=False)

    def price(self) -> int:
        return -int(self.record["payment_history"][0]["amount"])

    def price_parts(self) -> list[int]:
        return [*fares([leg["price"] for leg in self.record["flights"]], [], self.party), INSURANCE_FEE]

    def followed_by(self) -> Kind | None:
        """Its flight is delayed, which is compensated only if the cancellation goes through."""
        if not self.reserves("certificate"):
            return None
        self.drawn_record["flight_type"] = "one_way"
        self.draft.schedule(self.drawn_record, TODAY)
        self.draft.day(self.record["flights"][0])["status"] = "delayed"
        return self.instead(Compensation, wishes=WORDS["delayed"])


class Compensation(OnTrip, words=WORDS["compensation"]):
    action, tool, weight = "compensate", "send_certificate", 2.5
    rules = (replace(CALLED_OFF, claims=()) | (_DELAYED & _GIVEN_UP), _MEMBER | INSURED | IN_BUSINESS)

    passengers = property(lambda self: counted(self.party, "passenger"))

    def new_record(self) -> Record:
        return self.draft.trip(day=self.rng.integer(10, 14), returns=False)

    def draw(self) -> None:
        if not self.reserves("certificate"):  # two would both be sent to the one profile
            raise Unfit
        may_claim_gold(self)

    def arguments(self) -> dict[str, Any]:
        return {"user_id": self.draft.customer_id, "amount": -self.price()}

    def price(self) -> int:
        return -(50 if "delayed" in self.statuses else 100) * int(self.party)

    def price_parts(self) -> list[int]:
        return [-self.price() // self.party]

    def targets(self) -> frozenset[str]:
        return super().targets() | {"certificate"}

    def followed_by(self) -> Kind | None:
        """The certificate, if there is one, goes towards a new trip."""
        return Book(self.draft, first=self, uses_vouchers=True) if self.reserves("booking") else None


class FreeBags(OnTrip, words=WORDS["free_bags"]):
    name, quantities, comes_last = "question", ("free_bags",), True

    def draw(self) -> None:
        self.draft.revise(self.drawn_record, cabin=self.rng.pick(("economy", "business")))
        may_claim_gold(self)

    def figure(self) -> int:
        return self.draft.allowance(self.record["cabin"], self.party)


class Paid(OnTrip, words=WORDS["paid"]):
    name, quantities, weight, in_bulk = "question", ("price",), 0.5, ("total",)

    def figure(self) -> float:
        return float(self.record["payment_history"][0]["amount"])


class PartlyFlown(OnTrip):
    name, action, hand_off, rules = "hand_off", "cancel", True, (unflown(may_turn=False),)
    wishes, label = Cancel.wishes, Cancel.label

    def new_record(self) -> Record:
        self.draft.tags.add("partly_flown")
        self.tell(
            "reason", self.rng.pick([self.draft.misfortune, *WORDS["reasons"]["other"]]), given="asked", essential=False
        )
        return self.draft.trip(day=self.rng.integer(11, 14), returns=True)


class LostLuggage(OnTrip, words=WORDS["luggage"]):
    name, hand_off, weight = "hand_off", True, 0.4

    def new_record(self) -> Record:
        return self.draft.trip(day=self.rng.integer(10, 13), returns=False)
