"""Turn/Airline-v0: support for an airline."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from turn_envs.tasks.support.airline import changes, refunds
from turn_envs.tasks.support.airline.booking import Book
from turn_envs.tasks.support.airline.official import OfficialAirline
from turn_envs.tasks.support.airline.tools import FUNCTIONS
from turn_envs.tasks.support.airline.trips import Trips
from turn_envs.tasks.support.airline.wording import VOCABULARY
from turn_envs.tasks.support.kit import Case, Desk, Ledger, Result, text_beside


class Airline(Desk):
    """Support for an airline: booking, changes, cancellations and compensation, by a policy that no tool enforces."""

    outline = text_beside(__package__, "policy.md")
    functions, distractors_in, official = FUNCTIONS, __package__, OfficialAirline
    vocabulary, draft_type, forbidden_share = VOCABULARY, Trips, 0.45
    public_tables, breaches = ("flights",), ("cancelled_first",)
    kinds = (
        *(refunds.Cancel, refunds.Compensation, Book),
        *(
            changes.ChangeFlights,
            changes.ChangeCabin,
            changes.ChangeBags,
            changes.ChangePassenger,
            changes.AddInsurance,
        ),
        *(refunds.FreeBags, refunds.Paid, refunds.PartlyFlown, refunds.LostLuggage),
    )

    @classmethod
    def shown(cls, case: Case, result: Result) -> Iterable[str]:
        """A flight counts on the day for which it is booked. A search shows that those it lists are running."""
        name, arguments = result.call
        if name in ("get_user_details", "get_reservation_details"):
            return super().shown(case, result)
        legs = (leg for each in case.tables["reservations"].values() for leg in each["flights"])
        numbers = [leg["flight_number"] for leg in legs if leg["date"] == arguments.get("date")]
        listed = arguments["flight_number"] if name == "get_flight_status" else result.text * name.startswith("search")
        return [number for number in numbers if number in listed]

    def checks(self, ledger: Ledger) -> Mapping[str, Sequence[str]]:
        """Here only one write waits on another: a delay is compensated once its trip is cancelled."""
        return {"cancelled_first": super().checks(ledger)["in_order"]}

    @staticmethod
    def canonical(fields: dict[str, Any]) -> object:
        """Lists count in any order, names in any case, and payments by what each method has paid in all."""
        fields = dict(fields)
        if "flights" in fields:
            fields["flights"] = sorted(sorted(leg.items()) for leg in fields["flights"])
        if "passengers" in fields:
            keys = ("first_name", "last_name", "dob")
            fields["passengers"] = sorted(
                [each[key].strip().casefold() for key in keys] for each in fields["passengers"]
            )
        for key in ("payment_history", "payment_methods"):
            if isinstance(fields.get(key), list):
                paid: Counter[str] = Counter()
                for payment in fields[key]:
                    paid[payment["payment_id"]] += payment["amount"]
                fields[key] = {method: amount for method, amount in paid.items() if amount}
        if fields.get("nonfree_baggages") == 0:  # free bags are charged to no card
            fields.pop("payment_id", None)
        return fields
