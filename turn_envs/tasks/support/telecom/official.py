"""τ²-bench's telecom tasks: the functions that set each up, and those that judge it."""

import inspect
from collections.abc import Callable
from typing import Any, Literal

import msgspec
from msgspec import Struct

from turn_envs.core.errors import ToolError
from turn_envs.core.records import Record, Records, describe_changes
from turn_envs.core.task import Grade
from turn_envs.core.tools import Call, Toolbox
from turn_envs.core.transcript import Transcript
from turn_envs.tasks.support.kit.options import SupportOptions
from turn_envs.tasks.support.tau2.files import Criteria, Folder, Layout, Spec
from turn_envs.tasks.support.tau2.task import OfficialTask
from turn_envs.tasks.support.telecom import network, phone, tools
from turn_envs.tasks.support.telecom.records import PHONE, TODAY, Bill, Database, Phone, tables_of
from turn_envs.tasks.support.telecom.wording import STEPS, VOCABULARY
from turn_envs.users.ticket import Written


def _device(records: Records) -> Record:
    device: Record = records.edit(*PHONE)["device"]
    return device


def _set(records: Records, part: Record, **fields: object) -> None:
    part.update(fields)
    network.search(records.edit(*PHONE))


def _turn(setting: str, is_on: bool, toggle: Callable[[Records], str]) -> Callable[[Records], None]:
    def turn(records: Records) -> None:
        toggle(records)
        if _device(records)[setting] != is_on:
            toggle(records)

    return turn


def _suspend(records: Records, customer_id: str, line_id: str, new_bill_id: str, contract_ended: bool) -> None:
    line = tools.own_line(records, customer_id, line_id)
    amount = tools.get_details_by_id(records, line["plan_id"])["price_per_month"]
    item = {"description": f"Charge for line {line_id}", "amount": amount, "date": TODAY, "item_type": "Charge"}
    dates = "2025-01-01", "2025-01-31", "2025-01-01"
    tools.add_bill(records, Bill(new_bill_id, customer_id, *dates, amount, "2025-01-15", [item], "Overdue"))
    ended = {"contract_end_date": "2025-01-31"} if contract_ended else {}
    tools.change_line(records, line_id, status="Suspended", suspension_start_date=TODAY, **ended)


def _set_roaming(is_on: bool) -> Callable[..., object]:
    return lambda r, customer_id, line_id: tools.change_line(r, line_id, roaming_enabled=is_on)


def _is_fast(records: Records, expected_speed: float, expected_desc: str | None = None) -> bool:
    rate, rating = network.speed(network.phone_of(records))
    return rate >= expected_speed and (expected_desc or rating).lower() == rating


_SWITCHES = {
    "airplane_mode": ("airplane_mode", phone.toggle_airplane_mode),
    "data": ("data_enabled", phone.toggle_data),
    "roaming": ("roaming_enabled", phone.toggle_roaming),
    "data_saver_mode": ("data_saver_mode", phone.toggle_data_saver_mode),
}
_FUNCTIONS: dict[str, Callable[..., object]] = {
    **{
        f"turn_{name}_{way}": _turn(setting, way == "on", toggle)
        for name, (setting, toggle) in _SWITCHES.items()
        for way in ("on", "off")
    },
    "set_user_info": lambda r, name, phone_number: r.edit(*PHONE)["surroundings"].update(
        name=name, phone_number=phone_number
    ),
    "set_user_location": lambda r, abroad: r.edit(*PHONE)["surroundings"].update(is_abroad=abroad),
    "set_network_mode_preference": phone.set_network_mode_preference,
    "simulate_network_search": lambda r: _set(r, {}),
    "unseat_sim_card": lambda r: _set(r, _device(r), sim_card_missing=True),
    "lock_sim_card": lambda r, mode: _set(r, _device(r), sim_card_status=f"locked_{mode}"),
    "break_apn_settings": lambda r: _set(r, _device(r)["active_apn_settings"], apn_name="broken"),
    "break_apn_mms_setting": lambda r: _device(r)["active_apn_settings"].update(mmsc_url=None),
    "break_vpn": lambda r: _device(r).update(phone.vpn("poor")),
    "set_wifi_calling": lambda r, enabled, mms_over_wifi=False: _device(r).update(
        wifi_calling_enabled=enabled, wifi_calling_mms_over_wifi=mms_over_wifi
    ),
    "remove_app_permission": lambda r, app_name, permission: _device(r)["app_statuses"][app_name]["permissions"].update(
        {permission: False}
    ),
    "enable_roaming": _set_roaming(True),
    "disable_roaming": _set_roaming(False),
    "set_data_usage": lambda r, customer_id, line_id, data_used_gb: tools.change_line(
        r, line_id, data_used_gb=data_used_gb
    ),
    "suspend_line_for_overdue_bill": _suspend,
    "assert_service_status": lambda r, expected_status: (
        network.phone_of(r)["device"]["network_connection_status"] == expected_status
    ),
    "assert_mobile_data_status": lambda r, expected_status: network.has_data(network.phone_of(r)) == expected_status,
    "assert_can_send_mms": lambda r, expected_status: network.sends_pictures(network.phone_of(r)) == expected_status,
    "assert_internet_speed": _is_fast,
    "assert_data_refueling_amount": lambda r, customer_id, line_id, expected_amount: (
        abs(tools.own_line(r, customer_id, line_id)["data_refueling_gb"] - expected_amount) < 1e-6
    ),
    "assert_no_overdue_bill": lambda r, overdue_bill_id: (
        (r.get("bills", overdue_bill_id) or {"status": "Paid"})["status"] == "Paid"
    ),
}


class Invocation(Struct, frozen=True):
    func_name: str
    arguments: dict[str, Any]
    assert_value: bool = True

    def __post_init__(self) -> None:
        if self.func_name not in _FUNCTIONS:
            raise ValueError(f"The function {self.func_name} is not supported")
        inspect.signature(_FUNCTIONS[self.func_name]).bind(None, **self.arguments)

    def on(self, records: Records) -> object:
        return records.transact(_FUNCTIONS[self.func_name], self.arguments)


class Start(Struct, frozen=True):
    initialization_actions: list[Invocation] | None = None
    initialization_data: None = None
    message_history: None = None


class PhoneCriteria(Criteria, frozen=True):
    env_assertions: list[Invocation] | None = None
    reward_basis: tuple[Literal["ENV_ASSERTION", "ACTION"], ...] = ("ENV_ASSERTION",)  # type: ignore[assignment]


class PhoneSpec(Spec, frozen=True):
    evaluation_criteria: PhoneCriteria
    initial_state: Start | None = None  # type: ignore[assignment]
    ticket: str | None = None


def _tables(database: Any, handset: Any) -> dict[str, dict[str, Record]]:
    return tables_of(msgspec.convert(database, Database), msgspec.convert(handset, Phone))


class OfficialTelecom(OfficialTask):
    functions, distractors_in = tools.FUNCTIONS, __package__
    user_tools, user_vocabulary = phone.PHONE_TOOLS, VOCABULARY
    layout = Layout(_tables, ("db.toml", "user_db.toml"), ("main_policy.md", "tech_support_manual.md"), PhoneSpec)
    criteria: PhoneCriteria

    def __init__(self, folder: Folder, spec: PhoneSpec, options: SupportOptions, guidelines: str) -> None:
        records = Records(folder.tables)
        for each in (spec.initial_state and spec.initial_state.initialization_actions) or ():
            try:
                each.on(records)
            except (ToolError, KeyError) as error:
                raise ValueError(f"In the task {spec.id}, {each.func_name} fails: {error}") from None
            records.transact(network.sync, {})
        tables = {name: dict(table) for name, table in folder.tables.items()}
        for (table, record_id), record in records.changes().items():
            tables[table][record_id] = record
        super().__init__(folder._replace(tables=tables), spec, options, guidelines)
        if self.is_ticket and spec.ticket:
            self.goal = Written(spec.ticket)

    def grade(self, transcript: Transcript) -> Grade:
        criteria, made, faults = self.criteria, list(self.calls_made(transcript)), {}
        assertions = criteria.env_assertions or []
        if "ENV_ASSERTION" in criteria.reward_basis:
            unmet = [each for each in assertions if bool(each.on(self.records)) != each.assert_value]
            faults["environment"] = [f"{each.func_name}({each.arguments}) does not hold." for each in unmet]
        if "ACTION" in criteria.reward_basis:
            faults["actions"] = [
                f"{gold.name} was not called."
                for gold in criteria.actions or ()
                if not any(_matches(call, Call(gold.name, gold.arguments), gold.compare_args) for call in made)
            ]
        return Grade(
            {name: float(not found) for name, found in faults.items()},
            failures=[fault for found in faults.values() for fault in found],
            expected=describe_changes(self._expected),
            actual=describe_changes(self.records),
        )

    def expert(self, transcript: Transcript) -> str | Call:
        move = super().expert(transcript)
        if isinstance(move, str) or move.name in self.tools:
            return move
        return f"Please {[step for step in STEPS.values() if step.call == move][-1].meaning}."


class SoloOfficialTelecom(OfficialTelecom):
    tools = Toolbox(OfficialTelecom.tools | phone.PHONE_TOOLS)
    layout = OfficialTelecom.layout._replace(texts=("main_policy_solo.md", "tech_support_manual.md"))


def _matches(call: Call, gold: Call, compared: list[str] | None) -> bool:
    keys = call.arguments if compared is None else compared
    return call.name == gold.name and all(call.arguments.get(key) == gold.arguments.get(key) for key in keys)
