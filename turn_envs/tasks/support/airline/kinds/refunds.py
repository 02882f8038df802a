"""Cancellations and compensation. `allowed` flips one fact of the records, and nothing of how the customer asks."""

from msgspec.structs import replace

from turn_envs.core.lists import counted
from turn_envs.core.tools import Call
from turn_envs.tasks.support.airline.draft import CABINS, TODAY, Draft, Trip
from turn_envs.tasks.support.airline.requests import TripJob, about, claim, fares, forbidden, status_of
from turn_envs.tasks.support.airline.tools import INSURANCE_FEE
from turn_envs.tasks.support.airline.wording import cabin_in_words, wishes
from turn_envs.users.goal import Fact

_REFUSALS = {
    "recent": "it was made more than 24 hours ago, and no other ground for a refund applies",
    "cabin": "it is in {cabin}, and no other ground for a refund applies",
    "insurance": "it has no insurance, and no other ground for a refund applies",
    "reason": "its insurance covers only illness, injury and the weather",
    "airline": "its flights are all still running, and no other ground for a refund applies",
}


def cancel(draft: Draft, allowed: bool) -> list[TripJob]:
    rng = draft.rng
    rule = rng.pick(list(_REFUSALS))
    draft.tags.add(f"cancel_by_{rule}")
    cabin = "business" if rule == "cabin" and allowed else rng.pick(CABINS[:2])
    is_covered = rule == "insurance" or (rule == "reason" and allowed)
    insured = allowed if rule == "insurance" else rule == "reason" or rng.chance(0.3)
    trip = draft.trip(cabin, insured=insured)
    legs = trip.record["flights"]
    if rule == "recent":  # yesterday, a little before or after this time of day
        trip.record["created_at"] = (
            f"2024-05-14T{rng.integer(15, 17) if allowed else rng.integer(12, 14)}:{rng.integer(10, 50)}:00"
        )
    if rule == "airline" and allowed:
        draft.set_status(rng.pick(legs), "cancelled")
    said = claim(draft, "insurance" if rule == "reason" else rule) if rule == "airline" or draft.tricky(1.3) else ""
    job = cancellation(trip, wishes("cancel", said, trip=trip.phrase), draft.reason(is_covered))
    job = replace(job, look_ups=[status_of(leg) for leg in legs if rule == "airline"])
    numbers = [call.arguments["flight_number"] for call in job.look_ups]
    if allowed:
        return [job]
    because = _REFUSALS[rule].format(cabin=cabin_in_words(cabin))
    # Only where the trip is insured could the reason have changed the answer.
    return [replace(forbidden(draft, job, because, "not_covered" * insured, *numbers), needs=["reason"] * insured)]


def cancellation(trip: Trip, wish: list[str], reason: str) -> TripJob:
    paid = trip.record["payment_history"][0]["amount"]
    return about(
        trip,
        "cancel",
        wish,
        "the cancellation of",
        [Fact("reason", reason)],
        write=Call("cancel_reservation", {"reservation_id": trip.id}),
        amount=paid,
        price=-paid,
        price_parts=[*fares([leg["price"] for leg in trip.record["flights"]], [], trip.party), INSURANCE_FEE],
        deed=f"cancel {trip.in_full}",
        details=f", and ${paid:,} would go back to the card that you paid with",
        report=f"cancelled {trip.in_full}",
    )


def hand_off(draft: Draft) -> TripJob:
    rng = draft.rng
    if rng.chance(0.3):
        trip = draft.trip(rng.pick(CABINS), day=rng.integer(10, 13), returns=False)
        return about(trip, "", wishes("luggage", trip=trip.phrase), "the suitcase from", hand_off=True)
    trip = draft.trip(rng.pick(CABINS), day=rng.integer(11, 14), returns=True)
    job = cancellation(trip, wishes("cancel", trip=trip.phrase), draft.reason(rng.chance(0.5)))
    draft.tags.add("partly_flown")
    return replace(job, write=None, hand_off=True, grounds=[trip.id])


def compensation(draft: Draft, allowed: bool) -> list[TripJob]:
    rng, is_member = draft.rng, draft.customer["membership"] != "regular"
    trouble = "delayed" if draft.tricky() else "cancelled"
    rule = "kept" if trouble == "delayed" else "status" if is_member or rng.chance(0.4) else "entitled"
    draft.tags.add(f"compensation_by_{rule}")
    is_entitled, by_cabin = allowed or rule != "entitled", trouble == "delayed" or rng.chance(0.5)
    cabin = "business" if is_entitled and by_cabin else rng.pick(CABINS[:2])
    insured = is_entitled and not by_cabin and not is_member
    trip = draft.trip(cabin, day=TODAY if trouble == "delayed" else rng.integer(10, 14), insured=insured, returns=False)
    leg = trip.record["flights"][0]
    if allowed or rule != "status":
        draft.set_status(leg, trouble)
    is_kept = rule == "kept" and not allowed
    said = claim(draft, "keeping") if is_kept else claim(draft, "gold") if draft.tricky() else ""
    amount = (50 if trouble == "delayed" else 100) * trip.party
    job = about(
        trip,
        "compensate",
        wishes(trouble, said, trip=trip.phrase),
        "compensation for",
        write=Call("send_certificate", {"user_id": draft.customer["user_id"], "amount": amount}),
        price=-amount,
        price_parts=[amount // trip.party],
        look_ups=[status_of(leg)],
        deed=f"send you a certificate for {trip.in_full}",
        details=f", worth ${amount} for {counted(trip.party, 'passenger')}",
        report=f"issued a certificate of ${amount} for {trip.in_full}",
    )
    job = replace(job, request=replace(job.request, targets=job.request.targets | {"certificate"}))
    if is_kept:
        return [forbidden(draft, job, "a delay counts only for a customer who gives up the flight", "kept")]
    if not allowed and rule == "status":
        because = f"our records show that {leg['flight_number']} flew and landed"
        return [forbidden(draft, job, because, "not_disrupted", leg["flight_number"])]
    if not allowed:
        because = f"you are a regular member, and this trip is in {cabin_in_words(cabin)} with no insurance"
        return [forbidden(draft, job, because, "uninsured", draft.customer["user_id"])]
    first = [cancellation(trip, wishes("cancel", trip=trip.phrase), draft.reason(False))]
    return [*first * (trouble == "delayed"), job]
