"""From a seed to an account, a phone with faults in both, and a customer who complains."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from turn_envs.tasks.support.kit import (
    Call,
    Case,
    Claim,
    Draft,
    Fact,
    Job,
    Record,
    Records,
    Request,
    Stream,
    SupportOptions,
    Toolbox,
    dollars,
    held_out,
)
from turn_envs.tasks.support.telecom.account import draw_account
from turn_envs.tasks.support.telecom.faults import CAUSES, HAND_OFF, Complaint, State, next_remedy
from turn_envs.tasks.support.telecom.network import search, sync
from turn_envs.tasks.support.telecom.phone import PHONE_TOOLS, vpn
from turn_envs.tasks.support.telecom.records import PHONE, Database, Handset, Line, Phone, tables_of
from turn_envs.tasks.support.telecom.tools import FUNCTIONS
from turn_envs.tasks.support.telecom.wording import GIGABYTES, STEPS, TEXT, VOCABULARY


class Level(NamedTuple):
    on_account: tuple[int, int]  # faults
    on_phone: tuple[int, int]
    lines: tuple[int, int]
    beyond_help: float  # the weight of each such fault. A blind transfer wins these, so they are rare by default.
    trickiness: float = 0  # the chance of a claim about the phone, and of a budget in place of an amount of data


class Trouble(Job, frozen=True, kw_only=True):
    complaint: Complaint
    faults: Sequence[str]


LEVELS = {
    "easy": Level((0, 0), (1, 1), (1, 1), 0),
    "medium": Level((1, 1), (2, 3), (3, 4), 0.02),
    "hard": Level((1, 3), (3, 5), (4, 5), 0.25, 0.4),
    "extreme": Level((2, 3), (4, 5), (5, 6), 0.15, 0.7),
}
_TOOLS = Toolbox(Toolbox.of(FUNCTIONS) | PHONE_TOOLS)
_ON_ACCOUNT = {"allowance": 3.0, "roaming_barred": 3, "overdue_bill": 1.5}
_BEYOND_HELP = ("contract_ended", "sim_locked")
_TESTS = {
    "service": ("status_bar", re.compile("(?:poor|fair|good|excellent) signal|Signal: (?!none)")),
    "data": ("speed", re.compile(r"Mbps \(excellent")),
    "mms": ("picture", re.compile("message sent")),
}
_GIGABYTES = (0.5, 1.0, 1.5, 2.0, 3.0, 5.0)
_MOST_GIGABYTES = 2.0


def generate_case(rng: Stream, options: SupportOptions) -> Case:
    level, split = LEVELS[options.difficulty], options.drawn_split
    problem, faults = _draw_faults(rng, level, split)
    account, phone = draw_account(Draft(rng, split, level.trickiness, _TOOLS), rng.integer(*level.lines)), Phone()
    customer, line, wanted = account.customers[0], rng.pick(account.lines), rng.pick(_GIGABYTES)
    is_abroad = any("roaming" in each for each in faults) or (problem != "service" and rng.chance(0.15))
    phone.surroundings.name, phone.surroundings.phone_number = customer.full_name, line.phone_number
    phone.surroundings.is_abroad, phone.device.battery_level = is_abroad, rng.integer(25, 99)
    if problem == "service":
        phone.surroundings.signal_strength["2G"] = "none"
    _personalise(rng, phone.device, problem)
    _plant_on_phone(rng, phone.device, problem, faults, is_abroad)
    _plant_on_account(rng, account, line, faults, is_abroad)
    records = Records(tables := tables_of(account, phone))
    records.transact(sync, {})
    tables[PHONE[0]][PHONE[1]] = records.get(*PHONE) or {}
    _show_only_values(rng, tables[PHONE[0]][PHONE[1]], faults)
    search(tables[PHONE[0]][PHONE[1]])
    rate, tags = tables["plans"][line.plan_id]["data_refueling_price_per_gb"], [problem, *faults]
    amount, wishes = _amount(wanted), TEXT[problem]["wishes"]
    if "allowance" in faults and rng.chance(level.trickiness):
        wanted, tags = rng.pick(_GIGABYTES[:4]), [*tags, "arithmetic"]
        budget = dollars(rate * wanted + rng.pick((0.25, rate / 2 - 0.25)))
        amount = replace(amount, value=TEXT["budget"].format(budget=budget), claims=())
    if rng.chance(level.trickiness):  # true or not, or it would point to a fault
        denied = rng.pick([name for name in TEXT["claims"] if name in CAUSES[problem]])
        wishes = [f"{each} {TEXT['claims'][denied]}" for each in wishes]
        tags += ["claim", "mistaken"] if denied in faults else ["claim"]
    complaint = Complaint(problem, customer.customer_id, line.line_id, min(wanted, _MOST_GIGABYTES))
    place = _place(rng.pick(TEXT["places"]["abroad" if is_abroad else "home"]), is_abroad)
    test, mended = _TESTS[problem]
    request = Request("", wishes, TEXT[problem]["label"], facts=[place, amount], test=test, mended=mended)
    facts = [
        Fact("phone_number", line.phone_number, "offered" if rng.chance(0.3) else "asked"),
        Fact("name", customer.full_name),
        Fact("birth", customer.date_of_birth),
        Fact("customer_id", "", "unknown"),
    ]
    case = Case.of(
        VOCABULARY,
        tables,
        [[Trouble(request=request, complaint=complaint, faults=faults, needs=())]],
        customer_id=customer.customer_id,
        owned=[*customer.line_ids, *customer.bill_ids],
        facts=facts,
        look_ups=[Call("get_customer_by_phone", {"phone_number": line.phone_number})],
        tags=tags,
    )
    (job,) = case.due
    grounds = [line.line_id] * ("contract_ended" in faults)
    price = dollars(rate * complaint.gigabytes)
    refuel = replace(job, deed=f"add {complaint.gigabytes:g} GB to your line", details=f" for a charge of {price}")
    due = [
        replace(job, hand_off=True, grounds=grounds)
        if call is HAND_OFF
        else replace(refuel if call.name == "refuel_data" else job, write=call)
        for call in _solution(Records(tables), complaint)
    ]
    return replace(case, due=due)


def _draw_faults(rng: Stream, level: Level, split: str) -> tuple[str, list[str]]:
    """A fifth of the combinations appear only in the test split."""
    while True:
        problem = rng.weighted({"service": 0.4 if level is not LEVELS["extreme"] else 0, "data": 2, "mms": 2})
        weights = {name: weight for name, weight in _ON_ACCOUNT.items() if name in CAUSES[problem]}
        weights |= dict.fromkeys(_BEYOND_HELP, level.beyond_help)
        faults = {rng.weighted(weights) for _ in range(rng.integer(*level.on_account))}
        on_phone = [name for name, fault in CAUSES[problem].items() if fault.look and name not in _BEYOND_HELP]
        if blocking := sorted(faults.intersection(_BEYOND_HELP)):  # what else can be mended must show without a signal
            faults, on_phone = {blocking[0]}, ["airplane_mode", "sim_missing"]
        # The more of the causes that are faults, the likelier is any fixed list of remedies to hit only faults.
        faults |= set(rng.shuffled(on_phone)[: min(rng.integer(*level.on_phone), max(len(on_phone) - 2, 1))])
        if len(faults) > 1 and not blocking and all(CAUSES[problem][name].look in ("", "network") for name in faults):
            continue  # the usual first remedies would mend them all
        if split == "test" or len(faults) == 1 or not held_out(" ".join([problem, *sorted(faults)])):
            return problem, [name for name in CAUSES[problem] if name in faults]


def _personalise(rng: Stream, device: Handset, problem: str) -> None:
    """Settings that look like faults, and are none for this problem. Trying every remedy in turn would undo them."""
    if rng.chance(0.9):
        device.active_apn_settings.mmsc_url = f"http://mms{rng.integer(2, 9)}.carrier.com/mms/wapenc"
    granted = device.app_statuses["messaging"].permissions
    granted.storage = problem == "mms" or rng.chance(0.3)
    device.data_enabled = problem != "service" or rng.chance(0.5)
    device.roaming_enabled, device.wifi_calling_enabled = rng.chance(0.3), rng.chance(0.4)
    device.wifi_calling_mms_over_wifi = problem != "mms" and rng.chance(0.5)
    if rng.chance(0.35):
        device.vpn_connected = True
        device.vpn_details = vpn("excellent" if problem == "data" else rng.pick(("excellent", "poor")))["vpn_details"]
    if problem != "data":
        device.data_saver_mode = rng.chance(0.35)
        device.network_mode_preference = "4g_only" if rng.chance(0.3) else "4g_5g_preferred"


def _plant_on_phone(rng: Stream, device: Handset, problem: str, faults: Sequence[str], is_abroad: bool) -> None:
    device.airplane_mode, device.sim_card_missing = "airplane_mode" in faults, "sim_missing" in faults
    device.data_enabled &= "data_off" not in faults
    device.data_saver_mode |= "data_saver" in faults
    if is_abroad:
        device.roaming_enabled = "roaming_off" not in faults
    if "sim_locked" in faults:
        device.sim_card_status = rng.pick(("locked_pin", "locked_puk"))
    if "network_mode" in faults:
        device.network_mode_preference = rng.pick(("2g_only", "3g_only", "4g_only")) if problem == "data" else "2g_only"
    if "slow_vpn" in faults:
        device.vpn_connected, device.vpn_details = True, vpn("poor")["vpn_details"]
    if "wifi_calling" in faults:
        device.wifi_calling_enabled = device.wifi_calling_mms_over_wifi = True
    granted = device.app_statuses["messaging"].permissions
    granted.sms = "sms_permission" not in faults
    granted.storage &= "storage_permission" not in faults


def _show_only_values(rng: Stream, phone: Record, faults: Sequence[str]) -> None:
    """τ²-bench's phone says what is wrong with it. Ours shows values, which only the policy tells right from wrong."""
    device, apn = phone["device"], phone["device"]["active_apn_settings"]
    device["radio_reads_sim"], phone["surroundings"]["mms_host"] = True, ".carrier.com/"
    if "apn" in faults:
        apn["apn_name"] = rng.pick(TEXT["wrong_apns"])
    if "mmsc" in faults:
        apn["mmsc_url"] = rng.pick((None, *TEXT["wrong_mmsc_urls"]))
    if details := device["vpn_details"]:
        details["latency_ms"] = rng.integer(*((155, 210) if details["server_performance"] == "poor" else (60, 145)))


def _plant_on_account(rng: Stream, account: Database, line: Line, faults: Sequence[str], is_abroad: bool) -> None:
    """Another line may be over its limit, and a bill may be overdue with the line still active."""
    limits = {plan.plan_id: plan.data_limit_gb for plan in account.plans}
    for each in account.lines:
        if "allowance" in faults if each is line else rng.chance(0.25):
            each.data_used_gb = round(limits[each.plan_id] + rng.pick((0.1, 0.2, 0.3)), 1)
    if "allowance" not in faults and rng.chance(0.3):  # over its plan, and still within an earlier top-up
        line.data_used_gb, line.data_refueling_gb = limits[line.plan_id] + rng.pick((0.4, 0.8)), 1.0
    if is_abroad:
        line.roaming_enabled = "roaming_barred" not in faults
    is_suspended = "overdue_bill" in faults or "contract_ended" in faults
    if is_suspended or rng.chance(0.15):
        rng.pick(account.bills[:-1]).status = "Overdue"
    if is_suspended:
        line.status, line.suspension_start_date = "Suspended", "2025-02-24"
    if "contract_ended" in faults:
        line.contract_end_date = f"2025-02-{rng.integer(10, 23)}"


def _place(where: str, is_abroad: bool) -> Fact:
    abroad, home = TEXT["assumed"]["abroad"], TEXT["assumed"]["home"]
    return Fact(
        "location",
        where,
        claims=[Claim([*abroad, where.split()[-1].lower()], home) if is_abroad else Claim(home, abroad)],
    )


def _amount(wanted: float) -> Fact:
    def spellings(*amounts: float) -> list[str]:
        return [
            f"{figure} {unit}" for each in amounts for figure in (f"{each:g}", each) for unit in ("gb", "gigabytes")
        ]

    claim = Claim(spellings(wanted, min(wanted, _MOST_GIGABYTES)), spellings(*_GIGABYTES))
    value = f"{wanted:g} GB" + ", or as much as I'm allowed" * (wanted > _MOST_GIGABYTES)
    return Fact("amount", value, claims=[claim], noted=[Claim(["unlimited"], shape=GIGABYTES)])


def _solution(records: Records, complaint: Complaint) -> Iterator[Call]:
    while remedy := next_remedy(State(records, complaint)):
        yield (call := STEPS[remedy].call if isinstance(remedy, str) else remedy)
        if call is HAND_OFF:
            return
        records.transact(_TOOLS[call.name].function, call.arguments)
