"""What the kinds of request share: a job on a trip, and the facts that several of them have."""

import re
from collections.abc import Sequence
from typing import Any, Literal

from msgspec.structs import replace

from turn_envs.core.records import Record
from turn_envs.core.tools import Call
from turn_envs.tasks.support.airline.draft import Draft, Trip
from turn_envs.tasks.support.airline.wording import WISHES
from turn_envs.tasks.support.case import Job
from turn_envs.tasks.support.wording import method_in_words
from turn_envs.users.goal import Claim, Fact, Request

_CARD_ENDING = re.compile(r" ending (?:in |with )?\d{4} ")
_DAY, _BAGS = (
    re.compile(r" (?:april|may|june|july|august|september|october|november|december) \d\d? (?!19\d\d |20[01]\d )"),
    re.compile(r" \d+ bags? "),
)
_BAGS_IN_ALL = re.compile(r" to \d+ (?:bags?|in all|in total) ")


class TripJob(Job, frozen=True, kw_only=True):
    trip: Trip | None = None
    amount: int = 0  # the refund, or the difference in price, that the customer may ask about


def about(trip: Trip, action: str, wish: Sequence[str], noun: str, facts: Sequence[Fact] = (), **job: Any) -> TripJob:
    if trip.knows_id:
        reference = Fact("reservation_id", trip.id, "stated" if trip.states_id else "asked")
    else:
        reference = Fact("reservation_id", f"the trip to {trip.city}", "unknown")
    label = f"{noun} {f'reservation {trip.id}' if trip.states_id else f'the {trip.city} trip'}"
    targets = frozenset({trip.city, *[trip.id.lower()] * trip.knows_id})
    unchecked, thing = ("reservation",) * (not trip.knows_id), trip.id if trip.states_id else f"the {trip.city} trip"
    short = noun.rpartition(" ")[0]  # "the cancellation", without its "of"
    request = Request("", wish, label, action, [reference, *facts], targets, unchecked, noun=short, thing=thing)
    return TripJob(request=request, trip=trip, record_id=trip.id, **job)


def forbidden(draft: Draft, job: TripJob, because: str, reasons: str, *grounds: str) -> TripJob:
    """`reasons` are the vocabulary's names for it. To them is added whatever else is true of the trip."""
    assert job.trip
    record = job.trip.record
    states = [draft.flights[leg["flight_number"]]["dates"][leg["date"]]["status"] for leg in record["flights"]]
    also = {
        "uninsured": record["insurance"] == "no",
        "regular_member": draft.customer["membership"] == "regular",
        "flown": "landed" in states,
        "not_disrupted": "cancelled" not in states,
        "basic_economy": record["cabin"] == "basic_economy",
        "not_business": record["cabin"] != "business",
    }
    true = frozenset([*reasons.split(), "booked_long_ago", *(name for name, holds in also.items() if holds)])
    return replace(job, refusal=because, reasons=true, grounds=[job.record_id, *grounds])


def fares(old: Sequence[int], new: Sequence[int], party: int) -> list[int]:
    """The sums in the working of a difference in price, from each flight's fare before and after."""
    each = [*old, *new, sum(old), sum(new), abs(sum(new) - sum(old))]
    return [*each[: None if party > 1 else -1], *(fare * party for fare in each[:-1] if party > 1)]


def detail(draft: Draft, topic: str, value: str, claims: Sequence[Claim] = ()) -> Fact:
    given: Literal["asked", "offered"] = "asked" if draft.tricky(1.3) else "offered"
    return Fact(topic, value, given, claims=claims, essential=True)


def card_fact(card: Record) -> Fact:
    claim = Claim([card["last_four"], card["id"], card["brand"]], ["gift card"], _CARD_ENDING)
    return Fact("payment_method", f"my {method_in_words(card)}", claims=[claim], essential=True)


def day_claim(date: str) -> Claim:
    day = int(date[-2:])
    return Claim([f"may {day}", f"05 {day:02}"], shape=_DAY)


def bags_claim(total: int, *, is_change: bool) -> Claim:
    """A change may be put as how many are added, so there only a total can contradict it."""
    fits = [f"{total} {words}" for words in ("bag", "bags", "in all", "in total", "total")] + ["no bags"] * (not total)
    return Claim([*fits, f"to {total}"], shape=_BAGS_IN_ALL if is_change else _BAGS)


def claim(draft: Draft, kind: str) -> str:
    draft.tags.add("claim")
    return str(draft.rng.pick(WISHES["claims"][kind]))


def status_of(leg: Record) -> Call:
    return Call("get_flight_status", {"flight_number": leg["flight_number"], "date": leg["date"]})


def flights_of(legs: Sequence[Record]) -> list[Record]:
    return [{"flight_number": leg["flight_number"], "date": leg["date"]} for leg in legs]


def settlement(amount: int, card: Record) -> str:
    return f", with ${abs(amount):,} {'charged' if amount > 0 else 'refunded'} to your {method_in_words(card)}"
