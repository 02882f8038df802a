"""The shapes of the carrier's records and of the phone, with the defaults that τ²-bench's files leave out."""

from typing import Any, Literal

import msgspec
from msgspec import Struct, field

from turn_envs.tasks.support.kit import Record

TODAY = "2025-02-25"
PHONE = "phones", "customer"  # its table and its id
Mode = Literal["4g_5g_preferred", "4g_only", "3g_only", "2g_only"]
Strength = Literal["none", "poor", "fair", "good", "excellent"]


class Plan(Struct):
    plan_id: str
    name: str
    data_limit_gb: float
    price_per_month: float
    data_refueling_price_per_gb: float


class Device(Struct, kw_only=True):
    device_id: str
    device_type: str
    model: str
    imei: str | None = None
    is_esim_capable: bool
    activated: bool = False
    activation_date: str | None = None
    last_esim_transfer_date: str | None = None


class Line(Struct, kw_only=True):
    line_id: str
    phone_number: str
    status: str = "Pending Activation"
    plan_id: str
    device_id: str | None = None
    data_used_gb: float = 0.0
    data_refueling_gb: float = 0.0
    roaming_enabled: bool = False
    contract_end_date: str | None = None
    last_plan_change_date: str | None = None
    last_sim_replacement_date: str | None = None
    suspension_start_date: str | None = None


class Bill(Struct):
    bill_id: str
    customer_id: str
    period_start: str
    period_end: str
    issue_date: str
    total_due: float
    due_date: str
    line_items: list[Record] = []
    status: str = "Draft"


class Customer(Struct):
    customer_id: str
    full_name: str
    date_of_birth: str
    email: str
    phone_number: str
    address: Record
    account_status: str = "Pending Verification"
    payment_methods: list[Record] = []
    line_ids: list[str] = []
    bill_ids: list[str] = []
    created_at: str = "2025-01-01"
    last_extension_date: str | None = None
    goodwill_credit_used_this_year: float = 0.0


class Database(Struct):
    plans: list[Plan]
    customers: list[Customer]
    lines: list[Line]
    bills: list[Bill]
    devices: list[Device]


class Apn(Struct, forbid_unknown_fields=True):
    apn_name: Literal["internet", "broken"] = "internet"
    reset_at_reboot: bool = False
    mms_apn: str | None = "mms"
    mmsc_url: str | None = "http://mms.carrier.com/mms/wapenc"
    mms_proxy: str | None = None
    mms_port: int | None = None


class Permissions(Struct):
    sms: bool = False
    storage: bool = False
    phone: bool = False
    network: bool = False


class App(Struct):
    app_name: str
    permissions: Permissions = field(default_factory=Permissions)


def _apps() -> dict[str, App]:
    messaging, browser = Permissions(sms=True, storage=True, phone=True), Permissions(storage=True, network=True)
    return {"messaging": App("messaging", messaging), "browser": App("browser", browser)}


class Handset(Struct):
    sim_card_status: Literal["active", "missing", "locked_pin", "locked_puk"] = "active"
    sim_card_missing: bool = False
    airplane_mode: bool = False
    network_signal_strength: Strength = "good"
    network_technology_connected: Literal["none", "2G", "3G", "4G", "5G"] = "5G"
    network_connection_status: str = "connected"
    battery_level: int = 80
    data_enabled: bool = True
    roaming_enabled: bool = False
    network_mode_preference: Mode = "4g_5g_preferred"
    active_apn_settings: Apn = field(default_factory=Apn)
    wifi_enabled: bool = False
    wifi_connected: bool = False
    wifi_ssid: str | None = None
    wifi_signal_strength: Strength = "none"
    wifi_calling_enabled: bool = False
    wifi_calling_mms_over_wifi: bool = False
    data_saver_mode: bool = False
    vpn_enabled_setting: bool = False
    vpn_connected: bool = False
    vpn_details: Record | None = None
    app_statuses: dict[str, App] = field(default_factory=_apps)


class Surroundings(Struct):
    name: str | None = None
    phone_number: str | None = None
    is_abroad: bool = False
    roaming_allowed: bool = False
    signal_strength: dict[str, Strength] = field(
        default_factory=lambda: {"2G": "poor", "3G": "fair", "4G": "good", "5G": "excellent"}
    )
    mobile_data_usage_exceeded: bool = False
    line_active: bool = True
    payment_request: Record | None = None


class Phone(Struct):
    device: Handset = field(default_factory=Handset)
    surroundings: Surroundings = field(default_factory=Surroundings)


def as_record(shape: Struct) -> Record:
    return dict(msgspec.to_builtins(shape))


def tables_of(database: Database, phone: Phone) -> dict[str, dict[str, Record]]:
    lists: dict[str, list[Any]] = msgspec.to_builtins(database)
    tables = {name: {each[f"{name[:-1]}_id"]: each for each in records} for name, records in lists.items()}
    return tables | {PHONE[0]: {PHONE[1]: as_record(phone)}}
