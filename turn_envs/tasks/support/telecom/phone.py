"""The customer's tools. Their names, arguments and effects are τ²-bench's. Each gives what the screen then shows."""

from turn_envs.tasks.support.kit import Record, Records, Toolbox, ToolError, tool
from turn_envs.tasks.support.telecom.network import has_data, phone_of, search, sends_pictures, sim_of, speed, sync
from turn_envs.tasks.support.telecom.records import PHONE, Apn, Mode, as_record

_SIMS = {
    "active": "active",
    "missing": "not detected",
    "locked_pin": "locked by a PIN",
    "locked_puk": "locked by a PUK",
}
_MODES = {"4g_5g_preferred": "4G/5G preferred", "4g_only": "4G only", "3g_only": "3G only", "2g_only": "2G only"}
_NO_WIFI = {"wifi_connected": False, "wifi_ssid": None, "wifi_signal_strength": "none"}


@tool
def check_status_bar(records: Records) -> str:
    """Look at the icons at the top of the screen."""
    device = _device(records)
    strength, has_network = device["network_signal_strength"], device["network_technology_connected"] != "none"
    icons = {
        "airplane mode": device["airplane_mode"],
        f"{strength.replace('none', 'no')} signal": not device["airplane_mode"],
        device["network_technology_connected"]: has_network,
        f"mobile data {_way(device['data_enabled'])}": has_network,
        "Data Saver": has_network and device["data_enabled"] and device["data_saver_mode"],
        "Wi-Fi": device["wifi_enabled"] and device["wifi_connected"],
        "VPN": device["vpn_connected"],
    }
    return (
        f"Status bar: {', '.join(icon for icon, shows in icons.items() if shows)}, battery {device['battery_level']}%"
    )


@tool
def check_network_status(records: Records) -> str:
    """Open the network page: airplane mode, the SIM, the signal, mobile data, data roaming and Wi-Fi."""
    device = _device(records)
    signal = f"Signal: {device['network_signal_strength']}; Network: {device['network_technology_connected']}"
    data = f"Mobile data: {_way(device['data_enabled'])}; Data roaming: {_way(device['roaming_enabled'])}"
    first = f"Airplane mode: {_way(device['airplane_mode'])}; {check_sim_status(records)}"
    return f"{first}; {signal}; {data}; {check_wifi_status(records)}"


@tool
def check_network_mode_preference(records: Records) -> str:
    """See which kinds of network the phone may use."""
    return f"Network mode: {_MODES[_device(records)['network_mode_preference']]}"


@tool(writes=True, derived=["mode"])
def set_network_mode_preference(records: Records, mode: Mode) -> str:
    """Choose which kinds of network the phone may use."""
    _edit(records)["network_mode_preference"] = mode
    return _searched(records, check_network_mode_preference(records))


@tool
def run_speed_test(records: Records) -> str:
    """Measure the speed of mobile data, with a rating from very poor to excellent."""
    rate, rating = speed(phone_of(records))
    return f"Speed test: {rate:g} Mbps ({rating})" if rate else "Speed test: no connection"


@tool(writes=True)
def toggle_airplane_mode(records: Records) -> str:
    """Turn airplane mode on or off. Turning it on drops Wi-Fi and any VPN."""
    device = _edit(records)
    device |= _NO_WIFI | ({} if device["airplane_mode"] else {"vpn_connected": False, "vpn_details": None})
    return _searched(records, _flip(records, "airplane_mode", "Airplane mode"))


@tool
def check_sim_status(records: Records) -> str:
    """See whether the SIM is active, not detected or locked."""
    device = _device(records)
    return f"SIM: {'unknown' if device['airplane_mode'] and device.get('radio_reads_sim') else _SIMS[sim_of(device)]}"


@tool(writes=True)
def reseat_sim_card(records: Records) -> str:
    """Take the SIM out and put it back."""
    _edit(records)["sim_card_missing"] = False
    return _searched(records, check_sim_status(records))


@tool(writes=True)
def toggle_data(records: Records) -> str:
    """Turn mobile data on or off."""
    return _searched(records, _flip(records, "data_enabled", "Mobile data"))


@tool(writes=True)
def toggle_roaming(records: Records) -> str:
    """Turn the phone's data roaming on or off."""
    return _searched(records, _flip(records, "roaming_enabled", "Data roaming"))


@tool
def check_data_restriction_status(records: Records) -> str:
    """See whether Data Saver is on."""
    return f"Data Saver: {_way(_device(records)['data_saver_mode'])}"


@tool(writes=True)
def toggle_data_saver_mode(records: Records) -> str:
    """Turn Data Saver on or off."""
    return _flip(records, "data_saver_mode", "Data Saver")


@tool
def check_apn_settings(records: Records) -> str:
    """See the access point's name, and its address for picture messages."""
    apn = _device(records)["active_apn_settings"]
    return f"APN: {apn['apn_name']}; MMSC URL: {apn['mmsc_url'] or 'not set'}"


@tool(writes=True, derived=["apn_settings"])
def set_apn_settings(records: Records, apn_settings: Apn) -> str:
    """Enter the access point's settings by hand."""
    _edit(records)["active_apn_settings"] = as_record(apn_settings)
    return _searched(records, check_apn_settings(records))


@tool(writes=True)
def reset_apn_settings(records: Records) -> str:
    """Have the access point's settings go back to their defaults at the next restart."""
    _edit(records)["active_apn_settings"]["reset_at_reboot"] = True
    return _searched(records, "The APN settings will be reset at the next restart")


@tool
def check_wifi_status(records: Records) -> str:
    """See whether Wi-Fi is on, and what it is connected to."""
    device = _device(records)
    joined = f", connected to {device['wifi_ssid']}" if device["wifi_connected"] else ", not connected"
    return f"Wi-Fi: {_way(device['wifi_enabled'])}{joined * device['wifi_enabled']}"


@tool(writes=True)
def toggle_wifi(records: Records) -> str:
    """Turn Wi-Fi on or off."""
    if _device(records)["airplane_mode"]:
        raise ToolError("Wi-Fi can't be changed in airplane mode.")
    _edit(records).update(_NO_WIFI)
    return _flip(records, "wifi_enabled", "Wi-Fi")


@tool
def check_wifi_calling_status(records: Records) -> str:
    """See whether Wi-Fi Calling is on, and whether it takes over picture messages."""
    device = _device(records)
    use = "calls and picture messages" if device["wifi_calling_mms_over_wifi"] else "calls only"
    return f"Wi-Fi Calling: {_way(device['wifi_calling_enabled'])}" + f", for {use}" * bool(
        device["wifi_calling_enabled"]
    )


@tool(writes=True)
def toggle_wifi_calling(records: Records) -> str:
    """Turn Wi-Fi Calling on or off."""
    _flip(records, "wifi_calling_enabled", "")
    return check_wifi_calling_status(records)


@tool
def check_vpn_status(records: Records) -> str:
    """See whether a VPN is connected, and how well its server performs."""
    device = _device(records)
    details = device["vpn_details"] or {}
    if not device["vpn_connected"]:
        return "VPN: off"
    if "latency_ms" not in details:
        return f"VPN: connected; Server performance: {details.get('server_performance', 'unknown')}"
    latency = f"{details['latency_ms']} ms" if has_data(phone_of(records)) else "no reply"
    return f"VPN: connected; Latency: {latency}"


@tool(writes=True)
def connect_vpn(records: Records) -> str:
    """Connect to the VPN."""
    if not _device(records)["vpn_connected"]:
        _edit(records).update(vpn("excellent"))
    return check_vpn_status(records)


@tool(writes=True)
def disconnect_vpn(records: Records) -> str:
    """Disconnect from the VPN."""
    _edit(records).update(vpn_connected=False, vpn_details=None)
    return check_vpn_status(records)


@tool
def check_installed_apps(records: Records) -> str:
    """List the apps on the phone."""
    return f"Apps: {', '.join(_device(records)['app_statuses'])}"


@tool(derived=["app_name"])
def check_app_status(records: Records, app_name: str) -> str:
    """Open an app's page in the settings.

    Args:
        app_name: Such as "messaging".
    """
    return f"Installed. {check_app_permissions(records, app_name)}"


@tool(derived=["app_name"])
def check_app_permissions(records: Records, app_name: str) -> str:
    """See which permissions an app has.

    Args:
        app_name: Such as "messaging".
    """
    granted = [name for name, is_granted in _permissions(_device(records), app_name).items() if is_granted]
    return f"Permissions of the {app_name} app: {', '.join(granted) or 'none'}"


@tool(writes=True, derived=["app_name", "permission"])
def grant_app_permission(records: Records, app_name: str, permission: str) -> str:
    """Give an app a permission.

    Args:
        app_name: Such as "messaging".
        permission: One of sms, storage, phone and network.
    """
    if permission.lower() not in (permissions := _permissions(_edit(records), app_name)):
        raise ToolError(f"The permissions are: {', '.join(permissions)}.")
    permissions[permission.lower()] = True
    return check_app_permissions(records, app_name)


@tool
def can_send_mms(records: Records) -> str:
    """Try to send a picture message."""
    return "Picture message sent" if sends_pictures(phone_of(records)) else "Picture message could not be sent"


@tool(writes=True)
def reboot_device(records: Records) -> str:
    """Restart the phone."""
    if (device := _edit(records))["active_apn_settings"]["reset_at_reboot"]:
        device["active_apn_settings"] = as_record(Apn())
    return _searched(records, "Restarted")


@tool
def check_payment_request(records: Records) -> str:
    """See whether the carrier has sent a request to pay a bill."""
    request = phone_of(records)["surroundings"]["payment_request"]
    return (
        f"Payment request: ${request['amount_due']:.2f} for bill {request['bill_id']}"
        if request
        else "No payment request"
    )


@tool(writes=True)
def make_payment(records: Records) -> str:
    """Pay the request that the carrier has sent."""
    if not (request := phone_of(records)["surroundings"]["payment_request"]):
        raise ToolError("There is no payment request.")
    records.edit("bills", request["bill_id"])["status"] = "Paid"
    sync(records)
    return f"Paid: ${request['amount_due']:.2f} for bill {request['bill_id']}"


PHONE_TOOLS = Toolbox.of(list(globals().values()))


def vpn(performance: str) -> Record:
    details = {"server_address": "192.168.1.1", "protocol": "OpenVPN", "server_performance": performance}
    return {"vpn_connected": True, "vpn_details": details}


def _device(records: Records) -> Record:
    device: Record = phone_of(records)["device"]
    return device


def _edit(records: Records) -> Record:
    device: Record = records.edit(*PHONE)["device"]
    return device


def _way(is_on: bool) -> str:
    return "on" if is_on else "off"


def _flip(records: Records, setting: str, label: str) -> str:
    device = _edit(records)
    device[setting] = not device[setting]
    return f"{label}: {_way(device[setting])}"


def _searched(records: Records, shown: str) -> str:
    search(records.edit(*PHONE))
    return f"{shown}. {check_status_bar(records)}"


def _permissions(device: Record, app_name: str) -> Record:
    if app_name not in device["app_statuses"]:
        raise ToolError(f"There is no such app. The apps are: {', '.join(device['app_statuses'])}.")
    permissions: Record = device["app_statuses"][app_name]["permissions"]
    return permissions
