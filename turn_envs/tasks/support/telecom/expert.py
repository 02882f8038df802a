"""The expert goes down the policy's tables. It looks at each cause before it acts, and stops when the phone works."""

from itertools import takewhile
from typing import cast

from turn_envs.tasks.support.kit import TRANSFER, Call, Expert, Move, dollars
from turn_envs.tasks.support.telecom.faults import CAUSES, HAND_OFF, Fault, State
from turn_envs.tasks.support.telecom.generate import Trouble
from turn_envs.tasks.support.telecom.network import has_service
from turn_envs.tasks.support.telecom.wording import STEPS, VOCABULARY

_SUMMARIES = {
    "sim_locked": "Their SIM is locked.",
    "contract_ended": "Their line is suspended, and its contract has ended.",
}


class CarrierExpert(Expert):
    @property
    def trouble(self) -> Trouble:
        return cast(Trouble, self.case.jobs["1"])

    def act(self) -> str | Call:
        state = State(self.task.records, self.trouble.complaint)
        if move := self.recheck() or self.clear_up() or self.identify() or self.find_line():
            return move
        for name, fault in () if state.works else CAUSES[state.complaint.problem].items():
            if move := self.examine(name, fault, state) or self.mend(name, fault, state):
                return self.with_news(move)
        return self.with_news(self.finish())

    def clear_up(self) -> Move:
        for belief in self.ledger.beliefs.values():
            if belief.is_in_doubt:
                truth = (self.task.request_truths(self.transcript) or {}).get(belief.request)
                return self.speaker.line(truth.call.name if truth and truth.call else "not_done")
        return None

    def showing(self, write: Call) -> Call:
        return _reading(write.arguments.get("line_id") or write.arguments["bill_id"])

    def find_line(self) -> Move:
        line_id = self.trouble.complaint.line_id
        if self.has_made(_reading(line_id)):
            return None
        return self.first_unmade(
            [_reading(each) for each in self.case.tables["customers"][self.case.customer_id]["line_ids"]]
        )

    def examine(self, name: str, fault: Fault, state: State) -> Move:
        if name == "roaming_off" and self.lacks(self.trouble, self.trouble.request.facts[0]):
            return self.question(["location"])
        if name == "allowance":
            return self.first_unmade([Call("get_data_usage", state.complaint.line)])
        if name == "overdue_bill" and state.line["status"] == "Suspended":
            return self.first_unmade([Call("get_bills_for_customer", {"customer_id": self.case.customer_id})])
        if name == "apn" and has_service(state.phone):
            return None
        seen = self.ledger.user_calls
        if "look_first" in self.ledger.replies[-1].moves and fault.remedy(state):
            seen = ()
        if name.startswith("sim"):  # airplane mode hides it
            seen = tuple(takewhile(lambda call: call != STEPS["airplane_mode.off"].call, reversed(seen)))
        return self.tell(fault.look, "look") if fault.look and STEPS[fault.look].call not in seen else None

    def mend(self, name: str, fault: Fault, state: State) -> Move:
        remedy = fault.remedy(state)
        if isinstance(remedy, str):
            amount = dollars(state.unpaid["total_due"]) if state.unpaid else ""
            why = "" if remedy == "phone.restart" else self.speaker.line(name, amount=amount)
            return self.tell(remedy, "do", why)
        if remedy is HAND_OFF:
            return (
                self.finish()
                if self.ledger.transferred
                else Call(TRANSFER, {"summary": f"Customer {self.case.customer_id}. {_SUMMARIES[name]}"})
            )
        if remedy and remedy.name == "refuel_data":
            return self.offer_data(remedy, state) or remedy
        if remedy and remedy.name == "resume_line":
            paid = [call.arguments["bill_id"] for call in self.case.solution if call.name == "send_payment_request"]
            return self.first_unmade([_reading(each) for each in paid]) or remedy
        return remedy

    def offer_data(self, refuel: Call, state: State) -> Move:
        if self.is_ticket or self.ledger.covers(refuel):
            return None
        speaker = self.speaker
        if self.lacks(self.trouble, self.trouble.request.facts[1]):
            return f"{speaker.line('allowance')} {self.question(['amount'])}"
        proposal = speaker.propose([job for job in self.case.due if job.write == refuel][:1] or [self.trouble])
        return self.first_unmade([_reading(state.line["plan_id"])]) or proposal

    def finish(self) -> str | Call:
        request, speaker = self.trouble.request, self.speaker
        if self.is_ticket:
            is_tested = self.ledger.transferred or self.ledger.user_calls[-1:] == (STEPS[request.test].call,)
            return (
                speaker.line("handed_off" if self.ledger.transferred else "solved")
                if is_tested
                else STEPS[request.test].call
            )
        replies, fixed = self.ledger.replies, request.mended
        if any("works_now" in reply.moves or (fixed and fixed.search(reply.text)) for reply in replies):
            return f"{speaker.line('works')} {speaker.line('anything_else')}"
        return self.tell(request.test, "test")

    def tell(self, step: str, kind: str, why: str = "") -> str | Call:
        if self.is_ticket:
            return STEPS[step].call
        if "explain_step" in self.ledger.replies[-1].moves:
            why, kind = self.speaker.line("directions", term=VOCABULARY.jargon.get(step.partition(".")[0], "")), "do"
        return f"{why} {self.speaker.line(kind, step=STEPS[step].meaning)}".lstrip()

    def with_news(self, move: str | Call) -> str | Call:
        news = [self.speaker.line(call.name) for call in self.ledger.unreported if call.name in self.speaker.lines]
        return " ".join([*news, move]) if isinstance(move, str) else move


def _reading(record_id: str) -> Call:
    return Call("get_details_by_id", {"id": record_id})
