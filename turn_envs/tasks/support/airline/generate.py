"""From a seed to a customer, their trips and a goal."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from turn_envs.core.lists import counted
from turn_envs.core.streams import Split, Stream, held_out
from turn_envs.core.tools import Call
from turn_envs.tasks.support.airline.draft import CABINS, Draft
from turn_envs.tasks.support.airline.kinds import booking, changes, refunds
from turn_envs.tasks.support.airline.requests import TripJob, about, claim
from turn_envs.tasks.support.airline.wording import VOCABULARY, wishes
from turn_envs.tasks.support.case import Case
from turn_envs.users.goal import Fact, Question


class Level(NamedTuple):
    requests: tuple[int, ...]
    trickiness: float
    extras: float  # the chance of a question, and half that of a hand-off


LEVELS = {"easy": Level((1,), 0.15, 0), "medium": Level((2, 3, 3), 0.42, 0.3), "hard": Level((4, 5), 0.6, 0.5)}
_KINDS: dict[str, Callable[[Draft, bool], list[TripJob]]] = {
    "cancel": refunds.cancel,
    "compensation": refunds.compensation,
    "change_flights": changes.flights,
    "change_cabin": changes.cabin,
    "change_bags": changes.bags,
    "change_passenger": changes.passenger,
    "add_insurance": changes.insurance,
    "book": booking.book,
}
_TWINS = {"cancel": 5.0, "compensation": 2.5, "change_flights": 3, "change_cabin": 2, "change_bags": 2}
_WEIGHTS = {True: _TWINS | {"change_passenger": 1.5, "book": 5}, False: _TWINS | {"add_insurance": 0.7}}


def generate_case(rng: Stream, split: Split, difficulty: str) -> Case:
    level = LEVELS[difficulty]
    kinds, draft = _draw_kinds(rng, level, split), Draft(rng, split, level.trickiness)
    draft.tags.update(kinds)
    rounds: list[list[TripJob]] = []
    for kind, allowed in kinds.items():
        first, *later = _KINDS[kind](draft, allowed)
        if (
            rounds
            and len(rounds[-1]) == 1
            and not later
            and "book" not in (kind, rounds[-1][0].request.action)
            and rng.chance(0.3)
        ):
            rounds[-1].append(first)
        else:
            rounds += [[first], *([job] for job in later)]
    if rng.chance(level.extras):
        _add_question(draft, rounds)
    if rng.chance(level.extras / 2):
        draft.tags.add("hand_off")
        rounds.append([refunds.hand_off(draft)])
    for _ in range(rng.integer(0, 2)):
        draft.trip(rng.pick(CABINS))
    if any(job.trip and not job.trip.knows_id for jobs in rounds for job in jobs):
        draft.tags.add("unknown_reservation_id")
    user_id, draft.customer["reservations"] = draft.customer["user_id"], rng.shuffled(draft.reservations)
    tables = {
        "flights": dict(sorted(draft.flights.items())),
        "users": {user_id: draft.customer},
        "reservations": draft.reservations,
    }
    facts = [_user_id(draft)]
    first_call = Call("get_user_details", {"user_id": user_id})
    return Case.of(
        VOCABULARY,
        tables,
        rounds,
        customer_id=user_id,
        owned=draft.reservations,
        facts=facts,
        look_ups=[first_call],
        tags=draft.tags,
    )


def _draw_kinds(rng: Stream, level: Level, split: Split) -> dict[str, bool]:
    """Each, and whether it is allowed. Of several, one is and one isn't. A fifth of the sets are for testing."""
    while True:
        kinds: dict[str, bool] = {}
        for place in range(count := rng.pick(level.requests)):
            allowed = place == 0 or (place > 1 and rng.chance(0.65))
            # A kind that is always allowed would give away which of the first two is not.
            weights = _TWINS if place < 2 <= count else _WEIGHTS[allowed]
            kinds[rng.weighted({kind: weight for kind, weight in weights.items() if kind not in kinds})] = allowed
        if split == "test" or len(kinds) == 1 or not held_out(" ".join(sorted(kinds))):
            return dict(rng.shuffled(kinds.items()))


def _user_id(draft: Draft) -> Fact:
    right, rng = draft.customer["user_id"], draft.rng
    if draft.tricky(0.3):
        draft.tags.add("wrong_user_id")
        return Fact("user_id", right, mistake=f"{right[:-1]}{(int(right[-1]) + rng.integer(1, 9)) % 10}")
    return Fact("user_id", right, "offered" if rng.chance(0.3) else "asked")


def _add_question(draft: Draft, rounds: list[list[TripJob]]) -> None:
    rng = draft.rng
    draft.tags.add("question")
    settled = [
        (place, job)
        for place, jobs in enumerate(rounds)
        for job in jobs
        if job.amount and not (job.refusal or job.revised)
    ]
    if settled and rng.chance(0.5):
        place, job = rng.pick(settled)
        assert job.trip
        kind, figure, trip = "refund" if job.request.action == "cancel" else "difference", abs(job.amount), job.trip
        said, quantities, noun = "", (kind, "refund"), f"the {kind} for"
        report = f"The {kind} for {trip.in_full} is ${figure:,} in total."
    else:
        place, trip = rng.integer(-1, len(rounds) - 1), draft.trip(rng.pick(CABINS[1:]))
        kind, figure = "free_bags", draft.allowance(trip.record["cabin"], trip.party)
        said, quantities, noun = claim(draft, "gold") if draft.tricky() else "", (kind, kind), "the free bags on"
        bags = counted(figure, "free checked bag")
        report = f"As a {draft.customer['membership']} member, you get {bags} in total on {trip.in_full}."
    job = about(trip, "", wishes(kind, said, trip=trip.phrase), noun, figure=figure, report=report)
    rounds.insert(
        place + 1, [replace(job, request=replace(job.request, question=Question(quantities, job.request.targets)))]
    )
