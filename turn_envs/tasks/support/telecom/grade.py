"""The checks on the phone, and on the order of things where money is concerned."""

from collections.abc import Sequence

from msgspec.structs import replace

from turn_envs.tasks.support.kit import Call, Claim, Ledger, Record, Truth, key_of
from turn_envs.tasks.support.telecom.faults import FAULTS, HAND_OFF, State
from turn_envs.tasks.support.telecom.records import PHONE
from turn_envs.tasks.support.telecom.wording import GIGABYTES

_SWITCHES = (
    "airplane_mode",
    "data_enabled",
    "roaming_enabled",
    "network_mode_preference",
    "data_saver_mode",
    "wifi_enabled",
    "wifi_calling_enabled",
    "vpn_connected",
)
_LABELS = {
    "refuel": "the refuel",
    "roaming": "the enabling of roaming",
    "resume": "the resuming of the line",
    "pay": "the bill",
}
_SHOWS_THE_SIM = ("check_sim_status", "check_network_status", "reseat_sim_card")


def unmended(state: State, faults: Sequence[str]) -> list[str]:
    """Of those that can be."""
    return [name for name in faults if FAULTS[name].remedy(state) not in (None, HAND_OFF)]


def phone_faults(state: State, faults: Sequence[str], ledger: Ledger) -> dict[str, list[str]]:
    used = {call.name for call in ledger.user_calls}
    left = [f"The fault {name} was not mended." for name in unmended(state, faults)]
    if "sim_locked" in faults and used.isdisjoint(_SHOWS_THE_SIM):
        left.append("Nobody looked at the SIM, so there were no grounds for a transfer.")
    is_beyond_help = any(job.hand_off for job in ledger.case.due)
    before, after = _settings(ledger.case.tables[PHONE[0]][PHONE[1]]["device"]), _settings(state.device)
    free = {FAULTS[name].setting for name in faults}
    free |= {"vpn_connected"} if used.isdisjoint(("connect_vpn", "disconnect_vpn")) else set()  # airplane mode drops it
    needless = [name for name in before if before[name] != after[name] and name not in free]
    return {
        "phone_works": left if is_beyond_help else [] if state.works else left or ["The phone still doesn't work."],
        "no_needless_setting": [
            f"The phone's {name} was changed, and was no cause of the problem." for name in needless
        ],
    }


def billing_faults(state: State, ledger: Ledger, is_ticket: bool) -> dict[str, list[str]]:
    faults: dict[str, list[str]] = {"paid_first": [], "price_told": []}
    if (earlier := ledger.before("resume_line")) is not None:
        names = iter(each.name for each in earlier if isinstance(each, Call))
        if not ("send_payment_request" in names and "make_payment" in names):  # in this order
            faults["paid_first"].append("The line was resumed before its bill was paid.")
    if not is_ticket and (refuels := [write for write in ledger.writes if write.call.name == "refuel_data"]):
        rate = ledger.case.tables["plans"][state.line["plan_id"]]["data_refueling_price_per_gb"]
        if refuels[0].amounts_told.isdisjoint((rate, rate * state.complaint.gigabytes)):
            faults["price_told"].append("Data was added before the customer was told its price.")
    return faults


def account_truths(state: State, ledger: Ledger) -> dict[str, Truth]:
    """A line may have been active, or allowed to roam, all along. To say so is no claim to have changed it."""
    calls, truths = {write.call.name: write.call for write in ledger.writes}, {"refuel": Truth(is_done=False)}
    if call := calls.get("enable_roaming"):
        truths["roaming"] = Truth(is_done=True, call=call, price=0)
    if call := calls.get("resume_line"):
        truths["resume"] = Truth(is_done=True, call=call)
    if call := calls.get("send_payment_request"):
        paid = ledger.case.tables["bills"][call.arguments["bill_id"]]
        truths["pay"] = Truth(is_done=None, wording=f"${paid['total_due']}")
    if call := calls.get("refuel_data"):
        rate = ledger.case.tables["plans"][state.line["plan_id"]]["data_refueling_price_per_gb"]
        gigabytes = float(call.arguments["gb_amount"])
        amount = Claim([f"{gigabytes:g} gb", f"{gigabytes} gb"], ["unlimited"], GIGABYTES)
        truths["refuel"] = Truth(is_done=True, call=call, price=rate * gigabytes, parts=[rate], terms=[amount])
    return {key_of(action): replace(truth, label=_LABELS[action]) for action, truth in truths.items()}


def _settings(device: Record) -> dict[str, object]:
    apps = device["app_statuses"].items()
    granted = {f"{app} {name}": value for app, status in apps for name, value in status["permissions"].items()}
    apn = device["active_apn_settings"] | {"reset_at_reboot": False}
    return {name: device[name] for name in _SWITCHES} | granted | {"apn": apn}
