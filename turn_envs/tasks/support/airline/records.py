"""The shapes of the airline's arguments, and of its database, against which an outside one is checked."""

from typing import Annotated, Literal, TypedDict

from msgspec import Meta, Struct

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


class Day(Struct):
    status: str
    available_seats: dict[Cabin, int] = {}
    prices: dict[Cabin, int] = {}

    def __post_init__(self) -> None:
        if self.status == "available" and len(self.available_seats) + len(self.prices) < 6:
            raise ValueError("An available flight needs seats and a price for each cabin")


class Flight(Struct):
    flight_number: str
    origin: str
    destination: str
    scheduled_departure_time_est: str
    scheduled_arrival_time_est: str
    dates: dict[str, Day]


class CreditCard(Struct, tag_field="source", tag="credit_card"):
    id: str


class GiftCard(Struct, tag_field="source", tag="gift_card"):
    amount: float


class Certificate(Struct, tag_field="source", tag="certificate"):
    amount: float


class User(Struct):
    user_id: str
    payment_methods: dict[str, CreditCard | GiftCard | Certificate]
    reservations: list[str]


class Leg(Struct):
    flight_number: str
    date: str
    price: int


class Entry(Struct):
    payment_id: str
    amount: int


class Reservation(Struct):
    user_id: str
    cabin: Cabin
    flights: list[Leg]
    passengers: list[Passenger]
    payment_history: list[Entry]
    nonfree_baggages: int


class Database(Struct):
    flights: dict[str, Flight]
    users: dict[str, User]
    reservations: dict[str, Reservation]
