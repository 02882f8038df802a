"""The carrier's tools. Their names, arguments, records and rules are τ²-bench's."""

import re
from typing import Annotated

from msgspec import Meta

from turn_envs.tasks.support.kit import Record, Records, ToolError, tool, transfer_to_human_agents
from turn_envs.tasks.support.telecom.network import sync
from turn_envs.tasks.support.telecom.records import TODAY, Bill, as_record

_TABLES = {"C": "customers", "L": "lines", "D": "devices", "B": "bills", "P": "plans"}


@tool
def get_customer_by_phone(carrier: Records, phone_number: str) -> Record:
    """Find a customer by their contact number, or by the number of any of their lines.

    Args:
        phone_number: Such as "555-123-4567".
    """
    wanted = _digits(phone_number)
    lines = {line["line_id"] for line in carrier.scan("lines") if _digits(line["phone_number"]) == wanted}
    for customer in carrier.scan("customers"):
        if _digits(customer["phone_number"]) == wanted or lines.intersection(customer["line_ids"]):
            return customer
    raise ToolError("Customer not found: no account has that phone number.")


@tool
def get_customer_by_id(carrier: Records, customer_id: str) -> Record:
    """Read a customer's account, with the ids of their lines and bills.

    Args:
        customer_id: Such as "C1234".
    """
    if customer := carrier.get("customers", customer_id):
        return customer
    raise ToolError("Customer not found: no account has that id.")


@tool
def get_customer_by_name(carrier: Records, full_name: str, dob: str) -> list[Record]:
    """Find the customers with this name and date of birth.

    Args:
        full_name: The first and last name.
        dob: The date of birth, as YYYY-MM-DD.
    """
    customers = carrier.scan("customers")
    return [
        each for each in customers if (each["full_name"].lower(), each["date_of_birth"]) == (full_name.lower(), dob)
    ]


@tool
def get_details_by_id(carrier: Records, id: str) -> Record:
    """Read a line, a plan, a bill, a device or a customer.

    Args:
        id: Its first letter says which: L, P, B, D or C.
    """
    if id[:1] in _TABLES and (record := carrier.get(_TABLES[id[0]], id)):
        return record
    raise ToolError("Nothing has that id. An id starts with L, P, B, D or C.")


@tool
def get_bills_for_customer(carrier: Records, customer_id: str, limit: Annotated[int, Meta(ge=0)] = 12) -> list[Record]:
    """Read a customer's bills, the latest first.

    Args:
        customer_id: Such as "C1234".
        limit: The most to show.
    """
    return sorted(_bills(carrier, customer_id), key=lambda bill: bill["issue_date"], reverse=True)[:limit]


@tool
def get_data_usage(carrier: Records, customer_id: str, line_id: str) -> Record:
    """See how much data a line has used this month, beside its plan's limit and what has been added to that.

    Args:
        customer_id: Such as "C1234".
        line_id: Such as "L1234".
    """
    line = own_line(carrier, customer_id, line_id)
    return {
        "line_id": line_id,
        "data_used_gb": line["data_used_gb"],
        "data_limit_gb": get_details_by_id(carrier, line["plan_id"])["data_limit_gb"],
        "data_refueling_gb": line["data_refueling_gb"],
        "cycle_end_date": "2025-02-28",
    }


@tool(writes=True, derived=["reason"])
def suspend_line(carrier: Records, customer_id: str, line_id: str, reason: str) -> Record:
    """Suspend an active line. Holding it costs the customer $5 a month.

    Args:
        customer_id: Such as "C1234".
        line_id: Such as "L1234".
        reason: Why.
    """
    if own_line(carrier, customer_id, line_id)["status"] != "Active":
        raise ToolError("Only an active line can be suspended.")
    line = change_line(carrier, line_id, status="Suspended", suspension_start_date=TODAY)
    return {"message": "The line is suspended, at $5 a month.", "line": line}


@tool(writes=True)
def resume_line(carrier: Records, customer_id: str, line_id: str) -> Record:
    """Make a suspended line active again. It does not check why the line was suspended.

    Args:
        customer_id: Such as "C1234".
        line_id: Such as "L1234".
    """
    if own_line(carrier, customer_id, line_id)["status"] not in ("Suspended", "Pending Activation"):
        raise ToolError("The line is not suspended.")
    line = change_line(carrier, line_id, status="Active", suspension_start_date=None)
    return {"message": "The line is active again.", "line": line}


@tool(writes=True)
def send_payment_request(carrier: Records, customer_id: str, bill_id: str) -> str:
    """Send the customer's phone a request to pay a bill. It does not check that the bill is overdue.

    Args:
        customer_id: Such as "C1234".
        bill_id: Such as "B1234".
    """
    bills = _bills(carrier, customer_id)
    if any(bill["status"] == "Awaiting Payment" for bill in bills):
        raise ToolError("One of this customer's bills is awaiting payment already.")
    if all(bill["bill_id"] != bill_id for bill in bills):
        raise ToolError("This customer has no bill with that id.")
    carrier.edit("bills", bill_id)["status"] = "Awaiting Payment"
    sync(carrier)
    return f"The customer has been sent a request to pay {bill_id}."


@tool(writes=True)
def enable_roaming(carrier: Records, customer_id: str, line_id: str) -> str:
    """Allow a line to use data abroad. It costs nothing.

    Args:
        customer_id: Such as "C1234".
        line_id: Such as "L1234".
    """
    return _set_roaming(carrier, customer_id, line_id, "enabled")


@tool(writes=True)
def disable_roaming(carrier: Records, customer_id: str, line_id: str) -> str:
    """Stop a line from using data abroad.

    Args:
        customer_id: Such as "C1234".
        line_id: Such as "L1234".
    """
    return _set_roaming(carrier, customer_id, line_id, "disabled")


@tool(writes=True, derived=["gb_amount"])
def refuel_data(
    carrier: Records, customer_id: str, line_id: str, gb_amount: Annotated[float, Meta(gt=0, le=1000)]
) -> Record:
    """Add data to a line for this month, and charge it to the next bill at the plan's price.

    Args:
        customer_id: Such as "C1234".
        line_id: Such as "L1234".
        gb_amount: How many GB to add.
    """
    line = own_line(carrier, customer_id, line_id)
    price = get_details_by_id(carrier, line["plan_id"])["data_refueling_price_per_gb"]
    line = change_line(carrier, line_id, data_refueling_gb=line["data_refueling_gb"] + gb_amount)
    bill, charge = _draft_bill(carrier, customer_id), gb_amount * price
    description = f"Data refueling: {gb_amount} GB at ${price}/GB"
    bill["line_items"].append({"description": description, "amount": charge, "date": TODAY, "item_type": "Charge"})
    bill["total_due"] += charge
    message = f"{gb_amount:g} GB has been added to {line_id}, for ${charge:.2f}."
    return {"message": message, "new_data_refueling_gb": line["data_refueling_gb"], "charge": charge}


FUNCTIONS = (
    get_customer_by_phone,
    get_customer_by_id,
    get_customer_by_name,
    get_details_by_id,
    get_bills_for_customer,
    get_data_usage,
    suspend_line,
    resume_line,
    send_payment_request,
    enable_roaming,
    disable_roaming,
    refuel_data,
    transfer_to_human_agents,
)


def own_line(carrier: Records, customer_id: str, line_id: str) -> Record:
    if line_id not in get_customer_by_id(carrier, customer_id)["line_ids"]:
        raise ToolError("This customer has no line with that id.")
    return get_details_by_id(carrier, line_id)


def change_line(carrier: Records, line_id: str, **fields: object) -> Record:
    line = carrier.edit("lines", line_id)
    line |= fields
    sync(carrier)
    return line


def add_bill(carrier: Records, bill: Bill) -> Record:
    carrier.edit("customers", bill.customer_id)["bill_ids"].append(bill.bill_id)
    return carrier.add("bills", bill.bill_id, as_record(bill))


def _digits(number: str) -> str:
    return re.sub(r"\D", "", number)[-10:]


def _bills(carrier: Records, customer_id: str) -> list[Record]:
    return [get_details_by_id(carrier, each) for each in get_customer_by_id(carrier, customer_id)["bill_ids"]]


def _set_roaming(carrier: Records, customer_id: str, line_id: str, state: str) -> str:
    if own_line(carrier, customer_id, line_id)["roaming_enabled"] == (state == "enabled"):
        raise ToolError(f"Roaming is {state} on this line already.")
    change_line(carrier, line_id, roaming_enabled=state == "enabled")
    return f"Roaming is now {state} on {line_id}."


def _draft_bill(carrier: Records, customer_id: str) -> Record:
    for bill in _bills(carrier, customer_id):
        if bill["status"] == "Draft":
            return carrier.edit("bills", bill["bill_id"])
    dates = "2025-03-01", "2025-03-31", "2025-03-01"
    return add_bill(carrier, Bill(f"B{customer_id[1:]}0325", customer_id, *dates, 0.0, "2025-03-15"))
