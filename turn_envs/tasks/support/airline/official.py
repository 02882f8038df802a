"""τ²-bench's airline tasks, and the shape against which their database is checked."""

from functools import partial

from msgspec import Struct

from turn_envs.tasks.support.airline.tools import FUNCTIONS, Cabin, Passenger
from turn_envs.tasks.support.tau2.files import Layout, checked
from turn_envs.tasks.support.tau2.task import OfficialTask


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


class OfficialAirline(OfficialTask):
    functions, distractors_in, layout = FUNCTIONS, __package__, Layout(partial(checked, Database))
