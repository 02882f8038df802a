"""What the expert does at the airline alone: finding the reservation that a request is about."""

from collections.abc import Callable, Sequence

from turn_envs.core.files import table_beside
from turn_envs.core.tools import Call
from turn_envs.tasks.support.airline.requests import TripJob
from turn_envs.tasks.support.expert import Expert, Jobs, Move
from turn_envs.tasks.support.speech import Speaker
from turn_envs.users.goal import Fact


class AirlineSpeaker(Speaker):
    lines = {**Speaker.lines, **table_beside(__package__, "lines.toml")}  # noqa: RUF012


class AirlineExpert(Expert):
    speaker_type = AirlineSpeaker

    def steps(self) -> Sequence[Callable[[Jobs], Move]]:
        return self.find_reservations, *super().steps()

    def showing(self, write: Call) -> Call:
        reservation_id = write.arguments.get("reservation_id")
        return _reading(reservation_id) if reservation_id else self.case.look_ups[0]

    def find_reservations(self, jobs: list[TripJob]) -> Move:
        """By its id if the customer has said it, or else by reading the profile's in turn."""
        for job in jobs:
            if job.record_id and not self.has_made(_reading(job.record_id)):
                if any(job.record_id in reply.text for reply in self.ledger.replies):
                    return _reading(job.record_id)
                profile = self.case.tables["users"][self.case.customer_id]
                return self.first_unmade([_reading(each) for each in profile["reservations"]])
        return None

    def lacks(self, job: TripJob, fact: Fact) -> bool:
        """Where the reservation alone rules a request out, its details don't matter."""
        is_needless = fact.topic == "reservation_id" or (job.refusal and fact.topic not in ("reason", "bags"))
        return not is_needless and super().lacks(job, fact)


def _reading(reservation_id: str) -> Call:
    return Call("get_reservation_details", {"reservation_id": reservation_id})
