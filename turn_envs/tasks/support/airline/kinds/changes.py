"""Changes to a reservation. `allowed` flips one fact of the records, and nothing of how the customer asks."""

from msgspec.structs import replace

from turn_envs.core.lists import counted
from turn_envs.core.records import Record
from turn_envs.core.tools import Call
from turn_envs.tasks.support.airline.draft import CABINS, Draft, Trip
from turn_envs.tasks.support.airline.kinds.refunds import cancellation
from turn_envs.tasks.support.airline.requests import (
    TripJob,
    about,
    bags_claim,
    card_fact,
    claim,
    day_claim,
    detail,
    fares,
    flights_of,
    forbidden,
    settlement,
)
from turn_envs.tasks.support.airline.searches import Choice, choose
from turn_envs.tasks.support.airline.tools import BAG_FEE
from turn_envs.tasks.support.airline.wording import cabin_in_words, name_of, wishes
from turn_envs.tasks.support.people import PEOPLE
from turn_envs.users.goal import Claim, Fact

_SEARCHED_BY = ("origin", "destination", "date")


def flights(draft: Draft, allowed: bool) -> list[TripJob]:
    rng, has_second_choice = draft.rng, draft.tricky(0.7)
    trip = draft.trip(rng.pick(CABINS[1:]) if allowed else "basic_economy", insured=has_second_choice or None)
    legs, cabin, card = trip.record["flights"], trip.record["cabin"], rng.pick(draft.cards)
    place = rng.integer(0, len(legs) - 1)
    old, leg = legs[place], "the flight" if len(legs) == 1 else ("the outbound flight", "the return flight")[place]
    day = int(old["date"][-2:]) + rng.pick((-1, 1, 2))
    choice = choose(draft, old["origin"], old["destination"], day, cabin if allowed else "economy", trip.party)
    if choice.price == old["price"]:  # or it would not matter which card was named
        old["price"] -= 1
        trip.record["payment_history"][0]["amount"] -= trip.party
    new, amount = (
        [*flights_of(legs[:place]), *choice.arguments, *flights_of(legs[place + 1 :])],
        (choice.price - old["price"]) * trip.party,
    )
    terms = choice.terms_beside([draft.flights[each["flight_number"]] for each in legs])
    job = about(
        trip,
        "change",
        wishes("change", trip=trip.phrase, leg=leg),
        "the flight change on",
        [replace(detail(draft, "flights", choice.phrase, [day_claim(choice.date)]), noted=terms), card_fact(card)],
        write=_update(trip, cabin, new, card["id"]),
        amount=amount,
        price=amount,
        price_parts=[
            *fares([old["price"]], choice.fares(cabin if allowed else "economy"), trip.party),
            *(each["price"] for each in legs),
            trip.record["payment_history"][0]["amount"],
        ],
        terms=terms,
        look_ups=choice.searches * allowed,
        deed=f"change {leg} of {trip.in_full}",
        details=f" to {choice}{settlement(amount, card)}",
        report=f"changed {leg} of {trip.in_full}",
    )
    if has_second_choice:
        second = cancellation(trip, wishes("cancel", trip=trip.phrase), draft.reason(is_covered=True))
        lead = wishes("fallback", deed=f"cancel {trip.phrase}")
        job = replace(job, otherwise=replace(second, request=replace(second.request, lead=lead)))
    elif not allowed:
        job = replace(job, way_round=_in_economy(draft, job, leg, choice, new, card))
    return [
        job if allowed else forbidden(draft, job, "it is in basic economy, where flights are fixed", "basic_economy")
    ]


def _in_economy(draft: Draft, job: TripJob, leg: str, choice: Choice, new: list[Record], card: Record) -> TripJob:
    """Any reservation can change its cabin, and in economy its flights can be changed."""
    assert job.trip
    trip = job.trip
    new_fares = [draft.flights[each["flight_number"]]["dates"][each["date"]]["prices"]["economy"] for each in new]
    old_fares = [each["price"] for each in trip.record["flights"]]
    amount = (sum(new_fares) - sum(old_fares)) * trip.party
    kept = [each for each in trip.record["flights"] if flights_of([each])[0] in new]
    searches = [Call("search_direct_flight", {key: each[key] for key in _SEARCHED_BY}) for each in kept]
    cabin = Fact("cabin", "economy", "stated", claims=[Claim(["to economy"], ["to business"])])
    facts = [*job.request.facts, cabin]
    return replace(
        job,
        request=replace(job.request, lead=wishes("way_round", leg=leg), facts=facts, by_way_of="cabin"),
        write=_update(trip, "economy", new, card["id"]),
        amount=amount,
        price=amount,
        price_parts=fares(old_fares, new_fares, trip.party),
        look_ups=[*choice.searches, *searches],
        deed=f"move {trip.in_full} to economy and change {leg}",
        details=f" to {choice}{settlement(amount, card)}",
    )


def cabin(draft: Draft, allowed: bool) -> list[TripJob]:
    rng = draft.rng
    old, new, other = rng.shuffled(CABINS)
    trip = draft.trip(old, day=rng.integer(16, 18) if allowed else rng.integer(12, 14), returns=True)
    card = rng.pick(draft.cards)
    job = _to_cabin(draft, trip, new, card, is_allowed=allowed)
    if not allowed:
        return [forbidden(draft, job, "its first flight has already been flown", "flown")]
    if draft.tricky(0.5):
        final = _to_cabin(draft, trip, other, card, is_allowed=True)
        facts = [replace(fact, given="stated") if fact.topic == "cabin" else fact for fact in final.request.facts]
        lead = wishes("revision", deed=f"make it {cabin_in_words(other)}")
        job = replace(job, revised=replace(final, request=replace(final.request, lead=lead, facts=facts)))
    return [job]


def _to_cabin(draft: Draft, trip: Trip, new: str, card: Record, *, is_allowed: bool) -> TripJob:
    legs, words = trip.record["flights"], cabin_in_words(new)
    days = [draft.flights[leg["flight_number"]]["dates"][leg["date"]] for leg in legs] * is_allowed
    amount = sum(day["prices"][new] - leg["price"] for day, leg in zip(days, legs, strict=False)) * trip.party
    searches = [{key: leg[key] for key in _SEARCHED_BY} for leg in legs] * is_allowed
    rivals = [f"to {cabin_in_words(each)}" for each in CABINS if each != new] + ["to first"]
    return about(
        trip,
        "cabin",
        wishes("cabin", trip=trip.phrase),
        "the cabin change on",
        [detail(draft, "cabin", words, [Claim([f"to {words}"], rivals)]), card_fact(card)],
        write=_update(trip, new, flights_of(legs), card["id"]),
        amount=amount,
        price=amount,
        price_parts=fares([leg["price"] for leg in legs], [day["prices"][new] for day in days], trip.party),
        look_ups=[Call("search_direct_flight", each) for each in searches],
        deed=f"change the cabin of {trip.in_full}",
        details=f" to {words}{settlement(amount, card)}",
        report=f"changed the cabin of {trip.in_full}",
    )


def bags(draft: Draft, allowed: bool) -> list[TripJob]:
    rng = draft.rng
    trip, card = draft.trip(rng.pick(CABINS), party=rng.integer(1, 2)), rng.pick(draft.cards)
    free = draft.allowance(trip.record["cabin"], trip.party)
    total = max(free + rng.integer(-1, 2), 1)
    had = rng.integer(0, min(free, total - 1)) if allowed else total + rng.integer(1, 2)
    trip.record.update(total_baggages=had, nonfree_baggages=max(had - free, 0))
    trip.record["payment_history"][0]["amount"] += BAG_FEE * trip.record["nonfree_baggages"]
    paid, wanted = max(total - free, 0), counted(total, "checked bag")
    arguments = {"total_baggages": total, "nonfree_baggages": paid, "payment_id": card["id"]}
    job = about(
        trip,
        "bags",
        wishes("bags", claim(draft, "gold") if draft.tricky() else "", trip=trip.phrase),
        "the change to the bags on",
        [detail(draft, "bags", f"{wanted} in total", [bags_claim(total, is_change=True)]), card_fact(card)],
        write=Call("update_reservation_baggages", {"reservation_id": trip.id, **arguments}),
        price=BAG_FEE * paid,
        price_parts=[BAG_FEE],
        deed=f"change the bags on {trip.in_full}",
        details=f" to {total} in all{settlement(BAG_FEE * paid, card) if paid else ', at no charge'}",
        report=f"updated the bags on {trip.in_full}",
    )
    because = f"it has {had} already, and their number can only go up"
    return [job if allowed else forbidden(draft, job, because, "bags_only_added")]


def passenger(draft: Draft, allowed: bool) -> list[TripJob]:
    rng = draft.rng
    trip = draft.trip(rng.pick(CABINS), party=rng.integer(2, 3))
    people, place = trip.record["passengers"], rng.integer(1, trip.party - 1)
    is_saved = draft.tricky()
    new = draft.customer["saved_passengers"][0] if is_saved else draft.person()
    who = f"{name_of(new)}, who is saved in my profile" if is_saved else f"{name_of(new)}, born {new['dob']}"
    known = [each["first_name"] for each in (*people, new)]
    strangers = [name.lower() for name in PEOPLE["first_names"] if name not in known]
    arguments = {"reservation_id": trip.id, "passengers": [*people[:place], new, *people[place + 1 :]]}
    job = about(
        trip,
        "passenger",
        wishes("passenger", trip=trip.phrase, old=name_of(people[place])),
        "the change of passenger on",
        [detail(draft, "passengers", who, [Claim([new["first_name"].lower()], strangers)])],
        write=Call("update_reservation_passengers", arguments),
        price=0,
        deed=f"replace {name_of(people[place])} on {trip.in_full}",
        details=f" with {name_of(new)}, born {new['dob']}",
        report=f"replaced {name_of(people[place])} on {trip.in_full}",
    )
    return [job]


def insurance(draft: Draft, allowed: bool) -> list[TripJob]:
    trip = draft.trip(draft.rng.pick(CABINS), insured=False)
    wish, deed = wishes("insurance", trip=trip.phrase), f"add insurance to {trip.in_full}"
    job = about(trip, "insurance", wish, "insurance for", deed=deed)
    return [replace(forbidden(draft, job, "it is sold only with a new ticket", "sold_with_booking"), grounds=())]


def _update(trip: Trip, cabin: str, legs: list[dict[str, str]], card_id: str) -> Call:
    arguments = {"reservation_id": trip.id, "cabin": cabin, "flights": legs, "payment_id": card_id}
    return Call("update_reservation_flights", arguments)
