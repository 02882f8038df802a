"""What the airline's kinds of request share: the checks on a reservation, and the facts about a card or bags."""

import re
from collections.abc import Sequence
from typing import Any

from turn_envs.tasks.support.airline.timetable import CABINS, TODAY, day_of
from turn_envs.tasks.support.airline.trips import RESERVATIONS, Trips
from turn_envs.tasks.support.airline.wording import WORDS, cabin_in_words
from turn_envs.tasks.support.kit import Call, Check, Claim, Kind, Record, method_in_words

_CARD_ENDING = re.compile(r" ending (?:in |with )?\d{4} ")
_BAGS, _BAGS_IN_ALL = re.compile(r" \d+ bags? "), re.compile(r" to \d+ (?:bags?|in all|in total) ")


class OnTrip(Kind):
    table, repeats = RESERVATIONS, False
    draft: Trips
    card: Any = None  # that the customer names

    party = property(lambda self: len(self.record["passengers"]))
    its_cabin = property(lambda self: cabin_in_words(self.record["cabin"]))
    statuses = property(lambda self: [self.draft.day(leg)["status"] for leg in self.record["flights"]])
    payment_id = property(lambda self: self.card["id"])

    @property
    def settlement(self) -> str:
        if not (price := self.price()):
            return ", at no charge"
        return f", with {self.amount} {'charged' if price > 0 else 'refunded'} to your {method_in_words(self.card)}"

    def name_card(self) -> None:
        self.card = self.card or self.rng.pick(self.draft.cards)
        self.tell(
            "payment_method", f"my {method_in_words(self.card)}", card_claim(self.card, "gift card"), given="asked"
        )

    def is_moot(self) -> bool:
        return bool(self.record.get("status") == "cancelled")

    def true_reasons(self) -> list[str]:
        record = self.record
        facts = {
            "uninsured": record["insurance"] == "no",
            "regular_member": self.customer["membership"] == "regular",
            "flown": "landed" in self.statuses,
            "not_disrupted": "cancelled" not in self.statuses,
            "basic_economy": record["cabin"] == "basic_economy",
            "not_business": record["cabin"] != "business",
            "booked_long_ago": not RECENT.test(self),
        }
        return [name for name, holds in facts.items() if holds]


def may_claim_gold(request: Kind) -> None:
    if not request.is_bulk and request.draft.tricky():
        request.claim = request.rng.pick(WORDS["claims"]["gold"])
        request.draft.tags.update(["mistaken"] if request.customer["membership"] != "gold" else [])


def card_claim(card: Record, *rivals: str) -> Claim:
    return Claim([card["last_four"], card["id"], card["brand"]], rivals, _CARD_ENDING)


def bags_claim(total: int, *, is_change: bool) -> Claim:
    """A change may be put as how many are added, so there only a total can contradict it."""
    fits = [f"{total} {words}" for words in ("bag", "bags", "in all", "in total", "total")] + ["no bags"] * (not total)
    return Claim([*fits, f"to {total}"], shape=_BAGS_IN_ALL if is_change else _BAGS)


def fares(old: Sequence[int], new: Sequence[int], party: int) -> list[int]:
    """The sums in the working of a difference in price, from each flight's fare before and after."""
    each = [*old, *new, sum(old), sum(new), abs(sum(new) - sum(old))]
    return [*each[: None if party > 1 else -1], *(fare * party for fare in each[:-1] if party > 1)]


def field(name: str, allowed: Sequence[str], others: Sequence[str], says: str, unmet: str, **more: Any) -> Check:
    """As `one_of`, for a field that bears on what was paid."""

    def make(request: OnTrip, holds: bool) -> None:
        request.draft.revise(request.drawn_record, **{name: request.rng.pick(allowed if holds else others)})

    return Check(says, unmet, test=lambda request: request.record[name] in allowed, make=make, **more)


def status_checks(request: OnTrip) -> list[Call]:
    return [
        Call("get_flight_status", {key: leg[key] for key in ("flight_number", "date")})
        for leg in request.record["flights"]
    ]


def _book_yesterday(request: OnTrip, holds: bool) -> None:
    """A little after this time of day, or a little before."""
    hour = request.rng.integer(15, 17) if holds else request.rng.integer(12, 14)
    request.drawn_record["created_at"] = f"2024-05-14T{hour}:{request.rng.integer(10, 50)}:00"


def _call_off(request: OnTrip, holds: bool) -> None:
    for place, leg in enumerate(reversed(request.record["flights"])):
        day, usual = request.draft.day(leg), "available" if day_of(leg) > TODAY else "landed"
        day["status"] = "cancelled" if holds and not place else usual if day["status"] == "cancelled" else day["status"]


def unflown(*, may_turn: bool) -> Check:
    """Unless it `may_turn` a single request, only a trip among several may have begun."""
    return Check(
        "none of its flights has been flown",
        "its first flight has already been flown",
        test=lambda request: day_of(request.record["flights"][0]) >= TODAY,
        make=lambda r, holds: r.draft.schedule(
            r.drawn_record, r.rng.integer(16, 18) if holds else r.rng.integer(12, 14)
        ),
        can_make=lambda request: may_turn or request.is_bulk,
        reason="flown",
    )


_CLAIMS = WORDS["claims"]
RECENT = Check(
    "it was made within the last 24 hours",
    "it was made more than 24 hours ago",
    test=lambda request: request.record["created_at"] > "2024-05-14T15",
    make=_book_yesterday,
    can_make=lambda request: day_of(request.record["flights"][0]) >= TODAY,
    claims=_CLAIMS["recent"],
    tag="recent",
)
IN_BUSINESS = field(
    "cabin", CABINS[2:], CABINS[:2], "it is in business", "it is in {its_cabin}", claims=_CLAIMS["cabin"], tag="cabin"
)
INSURED = field(
    "insurance",
    ["yes"],
    ["no"],
    "it has insurance",
    "it has no insurance",
    claims=_CLAIMS["insurance"],
    tag="insurance",
)
CALLED_OFF = Check(
    "we have cancelled one of its flights",
    "we have not cancelled any of its flights",
    test=lambda request: "cancelled" in request.statuses,
    make=_call_off,
    can_make=lambda request: "delayed" not in request.statuses,
    look_ups=status_checks,
    claims=_CLAIMS["airline"],
    tag="airline",
)
