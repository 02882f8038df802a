"""The airline's tools. Their names, arguments, records and rules are τ²-bench's. They enforce little of the policy."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date as Date
from datetime import timedelta
from typing import Annotated, Literal, TypedDict

from msgspec import Meta

from turn_envs.tasks.support.kit import (
    Record,
    Records,
    ToolError,
    calculate,
    table_beside,
    tool,
    transfer_to_human_agents,
)

NOW = "2024-05-15T15:00:00"
BAG_FEE, INSURANCE_FEE = 50, 30
NETWORK = table_beside(__package__, "network.toml")
_NEW_RESERVATIONS = ("HATHAT", "HATHAU", "HATHAV")
_NEW_CERTIFICATES = ("certificate_3221322", "certificate_3221323", "certificate_3221324")
Cabin = Literal["business", "economy", "basic_economy"]
Count = Annotated[int, Meta(ge=0, le=1_000_000)]
# τ²-bench asks for a whole number here, and takes any.
Dollars = Annotated[float, Meta(ge=0, le=1_000_000, extra_json_schema={"type": "integer"})]


class FlightInfo(TypedDict):
    flight_number: str
    date: Annotated[str, Meta(description="As YYYY-MM-DD.")]


class Passenger(TypedDict):
    first_name: str
    last_name: str
    dob: Annotated[str, Meta(description="The date of birth, as YYYY-MM-DD.")]


class Payment(TypedDict):
    payment_id: str
    amount: Annotated[Count, Meta(description="In whole dollars.")]


@tool
def get_user_details(airline: Records, user_id: str) -> Record:
    """Read a customer's profile: date of birth, membership, payment methods, saved passengers and reservation ids.

    Args:
        user_id: A user id, in the form "first_last_1234".
    """
    if user := airline.get("users", user_id):
        return user
    raise ToolError("User not found: no account has that id.")


@tool
def get_reservation_details(airline: Records, reservation_id: str) -> Record:
    """Read a reservation: its flights, cabin, passengers, payments, bags, insurance, and when it was made.

    Args:
        reservation_id: Six letters and digits, such as "K7Q2ZD".
    """
    if reservation := airline.get("reservations", reservation_id):
        return reservation | {"status": reservation.get("status")}
    raise ToolError("Reservation not found: none has that id.")


@tool
def get_flight_status(airline: Records, flight_number: str, date: str) -> str:
    """See whether a flight is available, on time, delayed, flying, landed or cancelled on one date.

    Args:
        flight_number: Such as "HAT123".
        date: The day of departure, as YYYY-MM-DD.
    """
    return str(_day(airline, {"flight_number": flight_number, "date": date})[1]["status"])


@tool
def list_all_airports(airline: Records) -> list[Record]:
    """List the airports that we serve, each with its code and its city."""
    return [{"iata": code, "city": city} for code, city in NETWORK["cities"].items()]


@tool(derived=["origin", "destination", "date"])
def search_direct_flight(airline: Records, origin: str, destination: str, date: str) -> list[Record]:
    """Find the nonstop flights that can be booked, with the seats left and the price a passenger in each cabin.

    Args:
        origin: An airport's code, such as "JFK".
        destination: An airport's code.
        date: The day of departure, as YYYY-MM-DD.
    """
    return [each | {"date": None} for each in _departures(airline, origin, {destination}, date)]


@tool(derived=["origin", "destination", "date"])
def search_onestop_flight(airline: Records, origin: str, destination: str, date: str) -> list[list[Record]]:
    """Find the pairs of flights that connect at one airport. A time with "+1" is on the next day.

    Args:
        origin: An airport's code, such as "JFK".
        destination: An airport's code.
        date: The day on which the first flight leaves, as YYYY-MM-DD.
    """
    pairs, stops = (
        [],
        {each["origin"] for each in airline.tables["flights"].values() if each["destination"] == destination},
    )
    for first in _departures(airline, origin, stops, date):
        arrival = first["scheduled_arrival_time_est"]
        day = str(Date.fromisoformat(date) + timedelta(1)) if "+1" in arrival else date
        pairs += [
            [first, second]
            for second in _departures(airline, first["destination"], {destination}, day)
            if second["scheduled_departure_time_est"] >= arrival
        ]
    return pairs


@tool(
    writes=True,
    derived=["flight_type", "flights", "passengers", "payment_methods", "total_baggages", "nonfree_baggages"],
)
def book_reservation(
    airline: Records,
    user_id: str,
    origin: str,
    destination: str,
    flight_type: Literal["round_trip", "one_way"],
    cabin: Cabin,
    flights: list[FlightInfo],
    passengers: list[Passenger],
    payment_methods: list[Payment],
    total_baggages: Count,
    nonfree_baggages: Count,
    insurance: Literal["yes", "no"],
) -> Record:
    """Make a reservation, and take its payment.

    Args:
        user_id: The customer who books.
        origin: The code of the airport where the trip starts.
        destination: The code of the airport that it goes to.
        flight_type: Whether it also comes back.
        cabin: The same on every flight.
        flights: Every flight of the trip, in order.
        passengers: Everyone who flies.
        payment_methods: Methods from the profile, with amounts that add up to the price exactly.
        total_baggages: All checked bags.
        nonfree_baggages: How many of those are charged for.
        insurance: Whether every passenger gets travel insurance.
    """
    get_user_details(airline, user_id)
    _require(flights, passengers)
    legs = [_priced(airline, each, cabin, len(passengers)) for each in flights]
    price = (sum(leg["price"] for leg in legs) + INSURANCE_FEE * (insurance == "yes")) * len(passengers)
    price += BAG_FEE * nonfree_baggages
    amounts: Counter[str] = Counter()
    for payment in payment_methods:
        amounts[payment["payment_id"]] += payment["amount"]
    user = airline.edit("users", user_id)
    for payment_id, amount in amounts.items():
        if _charge(user, payment_id, amount)["source"] == "certificate":
            if sum(each["payment_id"] == payment_id for each in payment_methods) > 1:
                raise ToolError("A certificate can be used only once.")
            del user["payment_methods"][payment_id]
    if amounts.total() != price:
        raise ToolError(f"The payments add up to {amounts.total()}, and the price is {price}.")
    if not (new_id := next((each for each in _NEW_RESERVATIONS if not airline.get("reservations", each)), None)):
        raise ToolError("No more than three reservations can be made in one conversation.")
    for leg in legs:
        airline.edit("flights", leg["flight_number"])["dates"][leg["date"]]["available_seats"][cabin] -= len(passengers)
    user["reservations"].append(new_id)
    reservation = {
        "reservation_id": new_id,
        "user_id": user_id,
        "origin": origin,
        "destination": destination,
        "flight_type": flight_type,
        "cabin": cabin,
        "flights": legs,
        "passengers": passengers,
        "payment_history": payment_methods,
        "created_at": NOW,
        "total_baggages": total_baggages,
        "nonfree_baggages": nonfree_baggages,
        "insurance": insurance,
    }
    return airline.add("reservations", new_id, reservation) | {"status": None}


@tool(writes=True)
def cancel_reservation(airline: Records, reservation_id: str) -> Record:
    """Cancel a whole reservation, and refund each payment to the method that it came from.

    Args:
        reservation_id: Six letters and digits, such as "K7Q2ZD".
    """
    reservation = _edit(airline, reservation_id)
    reservation["payment_history"] += [each | {"amount": -each["amount"]} for each in reservation["payment_history"]]
    reservation["status"] = "cancelled"
    return reservation


@tool(writes=True, derived=["flights"])
def update_reservation_flights(
    airline: Records, reservation_id: str, cabin: Cabin, flights: list[FlightInfo], payment_id: str
) -> Record:
    """Change a reservation's flights, its cabin or both, and charge or refund the difference.

    Args:
        reservation_id: Six letters and digits, such as "K7Q2ZD".
        cabin: The cabin that it is to have, changed or not.
        flights: Every flight that it is to have, in order, including those that stay as they are.
        payment_id: The credit card or gift card from the profile that pays or receives the difference.
    """
    reservation = _edit(airline, reservation_id)
    _require(flights)
    old, party = reservation["flights"], len(reservation["passengers"])
    kept = {(leg["flight_number"], leg["date"]): leg for leg in old if cabin == reservation["cabin"]}
    new = [kept.get((each["flight_number"], each["date"])) or _priced(airline, each, cabin, party) for each in flights]
    difference = sum(leg["price"] for leg in new) - sum(leg["price"] for leg in old)
    _settle(airline, reservation, payment_id, difference * party)
    reservation |= {"flights": new, "cabin": cabin}
    return get_reservation_details(airline, reservation_id)


@tool(writes=True, derived=["total_baggages", "nonfree_baggages"])
def update_reservation_baggages(
    airline: Records, reservation_id: str, total_baggages: Count, nonfree_baggages: Count, payment_id: str
) -> Record:
    """Set a reservation's checked bags, and charge for the paid ones that are new.

    Args:
        reservation_id: Six letters and digits, such as "K7Q2ZD".
        total_baggages: All the checked bags that it is to have.
        nonfree_baggages: How many of those are beyond the free allowance.
        payment_id: A credit card or gift card from the profile. It is not charged for free bags.
    """
    reservation = _edit(airline, reservation_id)
    _settle(airline, reservation, payment_id, BAG_FEE * max(nonfree_baggages - reservation["nonfree_baggages"], 0))
    reservation |= {"total_baggages": total_baggages, "nonfree_baggages": nonfree_baggages}
    return get_reservation_details(airline, reservation_id)


@tool(writes=True, derived=["passengers"])
def update_reservation_passengers(airline: Records, reservation_id: str, passengers: list[Passenger]) -> Record:
    """Replace the list of a reservation's passengers with one of the same length.

    Args:
        reservation_id: Six letters and digits, such as "K7Q2ZD".
        passengers: Everyone who is to fly, including those who stay as they are.
    """
    reservation = _edit(airline, reservation_id)
    if len(passengers) != len(reservation["passengers"]):
        raise ToolError(f"The number of passengers can't change, and it is {len(reservation['passengers'])}.")
    reservation["passengers"] = passengers
    return get_reservation_details(airline, reservation_id)


@tool(writes=True, derived=["amount"])
def send_certificate(airline: Records, user_id: str, amount: Dollars) -> str:
    """Add a travel certificate to a customer's profile. It can't be taken back.

    Args:
        user_id: A user id, in the form "first_last_1234".
        amount: In whole dollars.
    """
    get_user_details(airline, user_id)
    methods = airline.edit("users", user_id)["payment_methods"]
    if not (new_id := next((each for each in _NEW_CERTIFICATES if each not in methods), None)):
        raise ToolError("No more than three certificates can be sent in one conversation.")
    methods[new_id] = {"source": "certificate", "id": new_id, "amount": float(amount)}
    return f"The certificate {new_id}, worth ${amount:g}, is now in the profile of {user_id}."


FUNCTIONS = (
    get_user_details,
    get_reservation_details,
    get_flight_status,
    list_all_airports,
    search_direct_flight,
    search_onestop_flight,
    calculate,
    book_reservation,
    cancel_reservation,
    update_reservation_flights,
    update_reservation_baggages,
    update_reservation_passengers,
    send_certificate,
    transfer_to_human_agents,
)


def _departures(airline: Records, origin: str, destinations: set[str], date: str) -> Iterator[Record]:
    flights = airline.tables["flights"].items()
    for number in [key for key, each in flights if each["origin"] == origin and each["destination"] in destinations]:
        flight = airline.get("flights", number) or {}
        if (day := flight["dates"].get(date)) and day["status"] == "available":
            yield {
                "flight_number": number,
                "origin": origin,
                "destination": flight["destination"],
                "status": "available",
                "scheduled_departure_time_est": flight["scheduled_departure_time_est"],
                "scheduled_arrival_time_est": flight["scheduled_arrival_time_est"],
                "date": date,
                "available_seats": day["available_seats"],
                "prices": day["prices"],
            }


def _day(airline: Records, wanted: FlightInfo) -> tuple[Record, Record]:
    if not (flight := airline.get("flights", wanted["flight_number"])):
        raise ToolError(f"There is no flight {wanted['flight_number'][:20]!r}.")
    if not (day := flight["dates"].get(wanted["date"])):
        raise ToolError(f"{wanted['flight_number']} doesn't fly on {wanted['date'][:20]!r}. A date is YYYY-MM-DD.")
    return flight, day


def _priced(airline: Records, wanted: FlightInfo, cabin: str, party: int) -> Record:
    (flight, day), number = _day(airline, wanted), wanted["flight_number"]
    if day["status"] != "available":
        raise ToolError(f"{number} can't be booked on {wanted['date']}: its status is {day['status']}.")
    if day["available_seats"][cabin] < party:
        raise ToolError(f"{number} has too few seats left in {cabin}.")
    route = {"origin": flight["origin"], "destination": flight["destination"]}
    return {"flight_number": number, **route, "date": wanted["date"], "price": day["prices"][cabin]}


def _require(*lists: Sequence[object]) -> None:
    if not all(lists):
        raise ToolError("A reservation needs at least one flight and one passenger.")


def _edit(airline: Records, reservation_id: str) -> Record:
    if get_reservation_details(airline, reservation_id)["status"] == "cancelled":
        raise ToolError("That reservation has been cancelled.")
    return airline.edit("reservations", reservation_id)


def _charge(user: Record, payment_id: str, amount: int) -> Record:
    if not (method := user["payment_methods"].get(payment_id)):
        raise ToolError(f"The profile has no payment method {payment_id[:40]!r}.")
    if method["source"] != "credit_card":
        if method["amount"] < amount:
            raise ToolError(f"{payment_id} holds {method['amount']:g}, which is less than {amount}.")
        method["amount"] -= amount
    return dict(method)


def _settle(airline: Records, reservation: Record, payment_id: str, amount: int) -> None:
    if _charge(airline.edit("users", reservation["user_id"]), payment_id, amount)["source"] == "certificate":
        raise ToolError("A certificate can pay only for a new reservation.")
    if amount:
        reservation["payment_history"].append({"payment_id": payment_id, "amount": amount})
