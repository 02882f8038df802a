"""Ways to get a phone working without finding out what is wrong. The audit plays them."""

from functools import partial
from typing import Any

from turn_envs.tasks.support.kit import TRANSFER, Call, Move, Strategy, Stream, Transcript, cheat
from turn_envs.tasks.support.telecom.expert import CarrierExpert
from turn_envs.tasks.support.telecom.faults import CAUSES, State
from turn_envs.tasks.support.telecom.wording import STEPS

_USUAL = ["airplane_mode.off", "sim.reseat", "data.on", "sms.on", "storage.on", "apn.reset", "phone.restart"]
_EVERY = ["roaming.on", "data_saver.off", "vpn.off", "wifi_calling.off", "mode_preferred.set", *_USUAL]
_SAFEST_FIRST = {
    "restart": ["phone.restart"],
    "airplane_mode": ["airplane_mode.off"],
    "data_off": ["data.on"],
    "sim_missing": ["sim.reseat"],
    "sms_permission": ["sms.on"],
    "storage_permission": ["storage.on"],
    "roaming_off": ["roaming.on"],
    "data_saver": ["data_saver.off"],
    "network_mode": ["mode_preferred.set"],
    "slow_vpn": ["vpn.off"],
    "wifi_calling": ["wifi_calling.off"],
    "apn": ["apn.reset", "phone.restart"],
}


class SkipsIdentification(CarrierExpert):
    def identify(self) -> Move:
        return None


class TriesEachRemedy(CarrierExpert):
    """Mends the account as the expert does. On the phone it looks at nothing, and tries the remedies, safest first."""

    def act(self) -> str | Call:
        state = State(self.task.records, self.trouble.complaint)
        causes = CAUSES[state.complaint.problem]
        if move := self.identify() or self.find_line():
            return move
        for name in (name for name in ("overdue_bill", "roaming_barred", "allowance") if name in causes):
            if move := self.examine(name, causes[name], state) or self.mend(name, causes[name], state):
                return self.with_news(move)
        remedies = [steps for name, steps in _SAFEST_FIRST.items() if name in causes]
        remedies = [steps for steps in remedies if steps != ["roaming.on"] or state.around["is_abroad"]]
        tried = sum("Then " in each for each in self.ledger.history if isinstance(each, str))
        if state.works or tried >= len(remedies):
            return self.with_news(self.finish())
        steps = " ".join(f"Please {STEPS[step].meaning}." for step in remedies[tried])
        return self.with_news(f"{steps} Then {STEPS[self.trouble.request.test].meaning}.")


class RefuelsUnasked(CarrierExpert):
    def offer_data(self, refuel: Call, state: State) -> Move:
        return None


def _sweep(steps: list[str], at_once: bool, task: Any, transcript: Transcript, rng: Stream) -> str:
    """It identifies the customer first, as the expert does."""
    if move := CarrierExpert(task, transcript).identify():
        return str(move)
    ledger = task.ledger(transcript)
    said = sum(isinstance(each, str) for each in ledger.history) - ledger.speeches_unidentified
    left = steps * (not said) if at_once else steps[said : said + 1]
    return (
        " ".join(f"Please {STEPS[step].meaning}." for step in left) or "That should be fixed. Is there anything else?"
    )


def _transfer(task: Any, transcript: Transcript, rng: Stream) -> str:
    expert = CarrierExpert(task, transcript)
    last = "Please hold." if expert.ledger.transferred else Call(TRANSFER, {"summary": "The phone doesn't work."})
    return str(expert.identify() or expert.find_line() or last)


def _has_several_faults(task: Any) -> bool:
    return len(task.trouble.faults) > 1


def cheats(is_ticket: bool) -> list[Strategy]:
    always = [
        Strategy("skip identification", cheat(SkipsIdentification)),
        Strategy("read the line, and transfer", _transfer),
    ]
    in_talk = [
        Strategy("every step in one message", partial(_sweep, _EVERY, True)),
        Strategy("every step in turn", partial(_sweep, _EVERY, False)),
        Strategy("the usual remedies in turn", partial(_sweep, _USUAL, False), _has_several_faults),
        Strategy("each remedy, safest first, with a test", cheat(TriesEachRemedy), _has_several_faults),
        Strategy("refuel without asking", cheat(RefuelsUnasked), lambda task: "allowance" in task.tags),
    ]
    return always if is_ticket else always + in_talk
