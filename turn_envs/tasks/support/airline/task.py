"""Turn/Airline-v0: support for an airline."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from turn_envs.core.files import text_beside
from turn_envs.core.streams import Stream
from turn_envs.core.tools import Call
from turn_envs.core.transcript import Result
from turn_envs.tasks.support.airline.expert import AirlineExpert
from turn_envs.tasks.support.airline.generate import generate_case
from turn_envs.tasks.support.airline.records import Database
from turn_envs.tasks.support.airline.tools import FUNCTIONS
from turn_envs.tasks.support.case import Case
from turn_envs.tasks.support.domain import Domain
from turn_envs.tasks.support.ledger import Ledger
from turn_envs.tasks.support.options import SupportOptions
from turn_envs.tasks.support.outside import OfficialTask
from turn_envs.tasks.support.outside_files import Layout, checked


class OfficialAirline(OfficialTask):
    functions, distractors_in, layout = FUNCTIONS, __package__, Layout(partial(checked, Database))


class Airline(Domain):
    """Support for an airline: booking, changes, cancellations and compensation, by a policy that no tool enforces."""

    policy = text_beside(__package__, "policy.md")
    functions, distractors_in = FUNCTIONS, __package__
    public_tables = ("flights",)
    breaches = ("cancelled_first",)
    expert_type, official = AirlineExpert, OfficialAirline

    @classmethod
    def draw(cls, rng: Stream, options: SupportOptions) -> Case:
        return generate_case(rng, options.drawn_split, options.difficulty)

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
        """A trip that is both cancelled and compensated had a delay, which counts only once it is given up."""
        owed = [job.record_id for job in self.case.due if job.request.action == "compensate" and not job.refusal]
        due = [
            call for id in owed if (call := Call("cancel_reservation", {"reservation_id": id})) in self.case.solution
        ]
        earlier = ledger.before("send_certificate")
        is_early = earlier is not None and any(call not in earlier for call in due)
        return {"cancelled_first": ["A delay was compensated before its trip was given up."] * is_early}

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
