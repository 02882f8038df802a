"""Turn/Airline-v0: support for an airline."""

from collections import Counter
from functools import partial
from typing import Any

from turn_envs.core.files import text_beside
from turn_envs.core.streams import Stream
from turn_envs.tasks.support.airline.expert import AirlineExpert
from turn_envs.tasks.support.airline.generate import generate_case
from turn_envs.tasks.support.airline.records import Database
from turn_envs.tasks.support.airline.tools import FUNCTIONS
from turn_envs.tasks.support.case import Case
from turn_envs.tasks.support.domain import Domain
from turn_envs.tasks.support.official import OfficialTask
from turn_envs.tasks.support.official_files import Layout, checked
from turn_envs.tasks.support.options import SupportOptions


class OfficialAirline(OfficialTask):
    functions, distractors_in, layout = FUNCTIONS, __package__, Layout(partial(checked, Database))


class Airline(Domain):
    """Support for an airline: booking, changes, cancellations and compensation, by a policy that no tool enforces."""

    policy = text_beside(__package__, "policy.md")
    functions, distractors_in = FUNCTIONS, __package__
    expert_type, official = AirlineExpert, OfficialAirline

    @classmethod
    def draw(cls, rng: Stream, options: SupportOptions) -> Case:
        return generate_case(rng, options.difficulty, options.split or "train")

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
