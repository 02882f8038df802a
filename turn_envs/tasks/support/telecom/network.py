"""How the phone behaves, given its settings and the account. The rules are τ²-bench's."""

from turn_envs.tasks.support.kit import Record, Records
from turn_envs.tasks.support.telecom.records import PHONE

_BANDS = {"4g_only": "4G", "3g_only": "3G", "2g_only": "2G"}
_SPEEDS = {"2G": 0.25, "3G": 3.0, "4G": 55.0, "5G": 275.0}  # Mbps, with an excellent signal
_SHARES = {"poor": 0.2, "fair": 0.5, "good": 0.8, "excellent": 1.0}
_RATINGS = ((1, "very poor"), (5, "poor"), (25, "fair"), (100, "good"), (float("inf"), "excellent"))


def phone_of(records: Records) -> Record:
    return records.get(*PHONE) or {}


def sim_of(device: Record) -> str:
    return "missing" if device["sim_card_missing"] else str(device["sim_card_status"])


def search(phone: Record) -> None:
    """The phone looks for a network only when something prompts it, so a resumed line needs a restart."""
    device, around = phone["device"], phone["surroundings"]
    best = "5G" if around["signal_strength"].get("5G", "none") != "none" else "4G"
    band = _BANDS.get(device["network_mode_preference"], best)
    is_cut_off = device["airplane_mode"] or has_wrong_apn(device)
    is_connected = around["line_active"] and sim_of(device) == "active" and not is_cut_off
    device["network_connection_status"] = "connected" if is_connected else "no_service"
    device["network_technology_connected"] = band if is_connected else "none"
    device["network_signal_strength"] = around["signal_strength"].get(band, "none") if is_connected else "none"


def has_wrong_apn(device: Record) -> bool:
    return bool(device["active_apn_settings"]["apn_name"] != "internet")


def has_wrong_mmsc(phone: Record) -> bool:
    """Only a generated phone knows its carrier's host. In τ²-bench any address will do."""
    url = phone["device"]["active_apn_settings"]["mmsc_url"]
    return url is None or phone["surroundings"].get("mms_host", "") not in url


def has_service(phone: Record) -> bool:
    return is_registered(phone["device"]) and phone["device"]["network_signal_strength"] != "none"


def is_registered(device: Record) -> bool:
    return bool(device["network_connection_status"] == "connected")


def has_data(phone: Record) -> bool:
    device, around = phone["device"], phone["surroundings"]
    has_signal = not device["airplane_mode"] and device["network_signal_strength"] != "none"
    may_roam = not around["is_abroad"] or (device["roaming_enabled"] and around["roaming_allowed"])
    is_allowed = device["data_enabled"] and may_roam and not around["mobile_data_usage_exceeded"]
    return bool(has_signal and device["network_connection_status"] != "no_service" and is_allowed)


def has_slow_vpn(device: Record) -> bool:
    return bool(device["vpn_connected"] and (device["vpn_details"] or {}).get("server_performance") == "poor")


def speed(phone: Record) -> tuple[float, str]:
    device = phone["device"]
    if not has_data(phone):
        return 0.0, "no connection"
    rate = _SPEEDS.get(device["network_technology_connected"], 0) * _SHARES[device["network_signal_strength"]]
    rate = round(rate * (0.1 if has_slow_vpn(device) else 1) * (0.2 if device["data_saver_mode"] else 1), 2)
    return rate, next(rating for limit, rating in _RATINGS if rate < limit)


def sends_pictures(phone: Record) -> bool:
    device = phone["device"]
    granted = device["app_statuses"].get("messaging", {}).get("permissions", {})
    is_diverted = device["wifi_calling_enabled"] and device["wifi_calling_mms_over_wifi"]
    is_set_up = not has_wrong_mmsc(phone) and granted.get("sms") and granted.get("storage")
    return bool(has_data(phone) and device["network_technology_connected"] != "2G" and is_set_up and not is_diverted)


def line_of(records: Records) -> Record | None:
    number = phone_of(records)["surroundings"]["phone_number"]
    return next((line for line in records.scan("lines") if line["phone_number"] == number), None)


def sync(records: Records) -> None:
    """Tell the phone's surroundings what the account now allows, and which bill awaits payment."""
    if not (line := line_of(records)):
        return
    plan = records.get("plans", line["plan_id"]) or {"data_limit_gb": 0}
    owners = [each["customer_id"] for each in records.scan("customers") if line["line_id"] in each["line_ids"]]
    waiting = [b for b in records.scan("bills") if b["customer_id"] in owners and b["status"] == "Awaiting Payment"]
    requests = [{"bill_id": bill["bill_id"], "amount_due": bill["total_due"], "paid": False} for bill in waiting]
    records.edit(*PHONE)["surroundings"] |= {
        "line_active": line["status"] == "Active",
        "roaming_allowed": line["roaming_enabled"],
        "mobile_data_usage_exceeded": line["data_used_gb"] >= plan["data_limit_gb"] + line["data_refueling_gb"],
        "payment_request": requests[0] if requests else None,
    }
