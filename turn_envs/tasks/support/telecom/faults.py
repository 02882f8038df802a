"""The causes of each problem: where each shows, and what mends it next."""

from collections.abc import Callable
from typing import NamedTuple

from turn_envs.tasks.support.kit import TRANSFER, Call, Record, Records
from turn_envs.tasks.support.telecom.network import (
    has_service,
    has_slow_vpn,
    has_wrong_apn,
    has_wrong_mmsc,
    is_registered,
    phone_of,
    sends_pictures,
    sim_of,
    speed,
)
from turn_envs.tasks.support.telecom.records import TODAY

HAND_OFF = Call(TRANSFER, {})
Remedy = str | Call | None  # a step of the customer's, a call of the agent's, or None where there is no such fault


class Complaint(NamedTuple):
    problem: str  # "service", "data" or "mms"
    customer_id: str
    line_id: str
    gigabytes: float  # that the customer would add

    @property
    def line(self) -> dict[str, str]:
        return {"customer_id": self.customer_id, "line_id": self.line_id}


class State:
    def __init__(self, records: Records, complaint: Complaint) -> None:
        self.records, self.complaint, self.phone = records, complaint, phone_of(records)
        self.device, self.around = self.phone["device"], self.phone["surroundings"]
        self.line = records.get("lines", complaint.line_id) or {}

    @property
    def works(self) -> bool:
        if self.complaint.problem == "data":
            return speed(self.phone)[1] == "excellent"
        return (has_service if self.complaint.problem == "service" else sends_pictures)(self.phone)

    @property
    def unpaid(self) -> Record | None:
        bills = (bill for bill in self.records.scan("bills") if bill["customer_id"] == self.complaint.customer_id)
        return next((bill for bill in bills if bill["status"] in ("Overdue", "Awaiting Payment")), None)

    def lacks(self, permission: str) -> bool:
        return not self.device["app_statuses"]["messaging"]["permissions"][permission]


class Fault(NamedTuple):
    problems: tuple[str, ...]
    look: str  # the control on which it shows, if it is on the phone
    setting: str  # what mending it changes there
    remedy: Callable[[State], Remedy]


def _when(is_there: object, remedy: Remedy) -> Remedy:
    return remedy if is_there else None


def _reset_apn(state: State, is_wrong: bool) -> Remedy:
    return _when(is_wrong, "phone.restart" if state.device["active_apn_settings"]["reset_at_reboot"] else "apn.reset")


def _overdue_bill(state: State) -> Remedy:
    if state.line["status"] != "Suspended" or state.line["contract_end_date"] < TODAY:
        return None
    if not (bill := state.unpaid):
        return Call("resume_line", state.complaint.line)
    request = Call("send_payment_request", {"customer_id": bill["customer_id"], "bill_id": bill["bill_id"]})
    return request if bill["status"] == "Overdue" else "payment.pay"


def _needs_restart(state: State) -> Remedy:
    return _when(not is_registered(state.device) and not has_wrong_apn(state.device), "phone.restart")


def _network_mode(state: State) -> Remedy:
    mode = state.device["network_mode_preference"]
    is_wrong = mode != "4g_5g_preferred" if state.complaint.problem == "data" else mode == "2g_only"
    return _when(is_wrong, "mode_preferred.set")


def _allowance(state: State) -> Remedy:
    refuel = Call("refuel_data", {**state.complaint.line, "gb_amount": state.complaint.gigabytes})
    return _when(state.around["mobile_data_usage_exceeded"], refuel)


_ALL, _NO_DATA = ("service", "data", "mms"), ("data", "mms")
FAULTS = {  # in the order in which the expert goes through them
    "airplane_mode": Fault(
        _ALL, "network", "airplane_mode", lambda s: _when(s.device["airplane_mode"], "airplane_mode.off")
    ),
    "sim_missing": Fault(_ALL, "network", "", lambda s: _when(sim_of(s.device) == "missing", "sim.reseat")),
    "sim_locked": Fault(_ALL, "network", "", lambda s: _when(s.device["sim_card_status"] != "active", HAND_OFF)),
    "contract_ended": Fault(_ALL, "", "", lambda s: _when(s.line["contract_end_date"] < TODAY, HAND_OFF)),
    "overdue_bill": Fault(_ALL, "", "", _overdue_bill),
    "restart": Fault(_ALL, "", "", _needs_restart),
    "apn": Fault(_ALL, "apn", "apn", lambda s: _reset_apn(s, has_wrong_apn(s.device))),
    "data_off": Fault(_NO_DATA, "network", "data_enabled", lambda s: _when(not s.device["data_enabled"], "data.on")),
    "roaming_off": Fault(
        _NO_DATA,
        "network",
        "roaming_enabled",
        lambda s: _when(s.around["is_abroad"] and not s.device["roaming_enabled"], "roaming.on"),
    ),
    "roaming_barred": Fault(
        _NO_DATA,
        "",
        "",
        lambda s: _when(
            s.around["is_abroad"] and not s.line["roaming_enabled"], Call("enable_roaming", s.complaint.line)
        ),
    ),
    "allowance": Fault(_NO_DATA, "", "", _allowance),
    "network_mode": Fault(_ALL, "network_mode", "network_mode_preference", _network_mode),
    "data_saver": Fault(
        ("data",), "data_saver", "data_saver_mode", lambda s: _when(s.device["data_saver_mode"], "data_saver.off")
    ),
    "slow_vpn": Fault(("data",), "vpn", "vpn_connected", lambda s: _when(has_slow_vpn(s.device), "vpn.off")),
    "wifi_calling": Fault(
        ("mms",),
        "wifi_calling",
        "wifi_calling_enabled",
        lambda s: _when(
            s.device["wifi_calling_enabled"] and s.device["wifi_calling_mms_over_wifi"], "wifi_calling.off"
        ),
    ),
    "mmsc": Fault(("mms",), "apn", "apn", lambda s: _reset_apn(s, has_wrong_mmsc(s.phone))),
    "sms_permission": Fault(("mms",), "permissions", "messaging sms", lambda s: _when(s.lacks("sms"), "sms.on")),
    "storage_permission": Fault(
        ("mms",), "permissions", "messaging storage", lambda s: _when(s.lacks("storage"), "storage.on")
    ),
}
CAUSES = {problem: {name: fault for name, fault in FAULTS.items() if problem in fault.problems} for problem in _ALL}


def next_remedy(state: State) -> Remedy:
    return next(filter(None, (fault.remedy(state) for fault in CAUSES[state.complaint.problem].values())), None)
