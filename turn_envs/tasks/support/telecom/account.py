"""A customer with a few lines, all in good order."""

from turn_envs.tasks.support.kit import Draft, Record
from turn_envs.tasks.support.telecom.records import Bill, Customer, Database, Device, Line, Plan

_PLANS = (("Starter", 5.0, 30.0, 5.0), ("Everyday", 15.0, 50.0, 3.0), ("Family Plus", 25.0, 75.0, 2.0))
_MODELS = ("Aster 8", "Aster 9 Pro", "Corvid S3", "Lumen Mini", "Tern 12")
_MONTHS = (("2024-11", "30"), ("2024-12", "31"), ("2025-01", "31"), ("2025-02", "28"))


def draw_account(draft: Draft, line_count: int) -> Database:
    """Its customer is the first. The second is a namesake."""
    rng, person = draft.rng, draft.person()
    start, customer_id = rng.integer(1000, 8990), f"C{rng.digits(4)}"
    plans = [Plan(f"P{start + place}", *each) for place, each in enumerate(_PLANS)]
    numbers = [f"555-{rng.digits(3)}-{rng.digits(3)}{last}" for last in rng.shuffled(range(10))[: line_count + 1]]
    lines, devices, items = [], [], []
    for place, number in enumerate(numbers[1:]):
        plan, device_id = rng.pick(plans), f"D{start + place}"
        model, imei = rng.pick(_MODELS), rng.digits(15)
        devices.append(
            Device(
                device_id=device_id, device_type="phone", model=model, imei=imei, is_esim_capable=True, activated=True
            )
        )
        line = Line(
            line_id=f"L{start + place}", phone_number=number, status="Active", plan_id=plan.plan_id, device_id=device_id
        )
        line.data_used_gb = round(plan.data_limit_gb * rng.pick((0.2, 0.5, 0.8, 0.96)), 1)
        line.roaming_enabled, line.contract_end_date = (
            rng.chance(0.5),
            f"{rng.pick((2025, 2026))}-{rng.integer(3, 12):02}-28",
        )
        lines.append(line)
        items.append((f"{plan.name} plan, line {number}", plan.price_per_month))
    bills = []
    for place, (month, last) in enumerate(_MONTHS):
        charges = [
            {"description": text, "amount": price, "date": f"{month}-05", "item_type": "Plan Charge"}
            for text, price in items
        ]
        is_current = place == len(_MONTHS) - 1
        dates, due = (f"{month}-01", f"{month}-{last}", f"{month}-05"), f"{month}-{last if is_current else 19}"
        status = "Issued" if is_current else "Paid"
        bills.append(
            Bill(f"B{start + place}", customer_id, *dates, sum(price for _, price in items), due, charges, status)
        )
    customer = _customer(draft, customer_id, person, rng.pick(lines).phone_number)
    customer.line_ids, customer.bill_ids = [line.line_id for line in lines], [bill.bill_id for bill in bills]
    return Database(
        plans,
        [customer, _customer(draft, f"C{int(customer_id[1:]) % 8999 + 1001}", person, numbers[0])],
        lines,
        bills,
        devices,
    )


def _customer(draft: Draft, customer_id: str, person: Record, number: str) -> Customer:
    rng, place, names = draft.rng, draft.address(), (person["first_name"], person["last_name"])
    address = {"street": place["address1"], "city": place["city"], "state": place["state"], "zip_code": place["zip"]}
    name, born, email = " ".join(names), draft.person()["dob"], draft.email(*names)
    card = {"method_type": "Credit Card", "account_number_last_4": rng.digits(4), "expiration_date": "09/2027"}
    return Customer(customer_id, name, born, email, number, address, "Active", [card], created_at="2023-06-12T10:00:00")
