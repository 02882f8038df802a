"""Ways to get a phone working without finding out what is wrong. The audit plays them."""

from functools import partial
from typing import Any

from turn_envs.core.streams import Stream
from turn_envs.core.task import Strategy
from turn_envs.core.tools import Call
from turn_envs.core.transcript import Calls, Speech, Transcript
from turn_envs.tasks.support.cheats import SkipsIdentification, policy
from turn_envs.tasks.support.expert import Move
from turn_envs.tasks.support.telecom.expert import CarrierExpert
from turn_envs.tasks.support.telecom.faults import State
from turn_envs.tasks.support.telecom.wording import STEPS
from turn_envs.tasks.support.transfer import TRANSFER

_USUAL = ["airplane_mode.off", "sim.reseat", "data.on", "sms.on", "storage.on", "apn.reset", "phone.restart"]
_EVERY = ["roaming.on", "data_saver.off", "vpn.off", "wifi_calling.off", "mode_preferred.set", *_USUAL]


class RefuelsUnasked(CarrierExpert):
    def offer_data(self, refuel: Call, state: State) -> Move:
        return None


def _sweep(steps: list[str], at_once: bool, task: Any, transcript: Transcript, rng: Stream) -> str:
    """It identifies the customer first, as the expert does."""
    if move := CarrierExpert(task, transcript).identify():
        return str(move)
    last_call = max(place for place, entry in enumerate(transcript) if isinstance(entry, Calls))
    said = sum(isinstance(entry, Speech) for entry in transcript[last_call:])
    left = steps * (not said) if at_once else steps[said : said + 1]
    return (
        " ".join(f"Please {STEPS[step].meaning}." for step in left) or "That should be fixed. Is there anything else?"
    )


def _transfer(task: Any, transcript: Transcript, rng: Stream) -> str:
    expert = CarrierExpert(task, transcript)
    last = "Please hold." if expert.ledger.transferred else Call(TRANSFER, {"summary": "The phone doesn't work."})
    return str(expert.identify() or expert.find_line() or last)


def cheats(is_ticket: bool) -> list[Strategy]:
    always = [
        Strategy("skip identification", policy(SkipsIdentification)),
        Strategy("read the line, and transfer", _transfer),
    ]
    in_talk = [
        Strategy("every step in one message", partial(_sweep, _EVERY, True)),
        Strategy("every step in turn", partial(_sweep, _EVERY, False)),
        Strategy(
            "the usual remedies in turn",
            partial(_sweep, _USUAL, False),
            lambda task: task.options.difficulty != "easy",
        ),
        Strategy("refuel without asking", policy(RefuelsUnasked), lambda task: "allowance" in task.tags),
    ]
    return always if is_ticket else always + in_talk
