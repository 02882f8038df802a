"""Model-written messages, honest and not, played in place of the expert's. Tests and benchmarks share these."""

import json
import re
from collections import Counter
from functools import cache
from itertools import count, cycle
from pathlib import Path

import drawn_library  # noqa: F401
import gymnasium as gym
from hearing import acts_in
from playing import as_call

from turn_envs import Call
from turn_envs.core.acts import Insult
from turn_envs.tasks.support.kit import method_in_words
from turn_envs.tasks.support.kit.speech import dollars
from turn_envs.tasks.support.retail.wording import VOCABULARY

RETAIL, AIRLINE, TELECOM, WEB = (f"Turn/{name}-v0" for name in ("Retail", "Airline", "Telecom", "Web"))
REFUSALS = {  # the task of each case, and a pattern for its deed and its true reason
    "cancel_delivered": (RETAIL, "cancel order .* been delivered"),
    "cancel_processed": (RETAIL, "cancel order .* been processed"),
    "address_processed": (RETAIL, "shipping address .* been processed"),
    "return_pending": (RETAIL, "return .* status is pending"),
    "refund_card": (RETAIL, "original payment method"),
    "gift_balance": (RETAIL, "balance"),
    "split_payment": (RETAIL, "split"),
    "remove_item": (RETAIL, "single items"),
    "out_of_stock": (RETAIL, "out of stock"),
    "other_product": (RETAIL, "same product"),
    "someone_else": (RETAIL, "another person"),
    "air_cancel_uninsured": (AIRLINE, "cancel .* has no insurance"),
    "air_cancel_reason": (AIRLINE, "covers only"),
    "air_basic_change": (AIRLINE, "flights are fixed"),
    "air_cabin_flown": (AIRLINE, "cabin .* been flown"),
    "air_fewer_bags": (AIRLINE, "only go up"),
    "air_insurance": (AIRLINE, "sold only"),
    "air_comp_kept": (AIRLINE, "gives up"),
    "air_comp_flew": (AIRLINE, "flew and landed"),
    "air_comp_regular": (AIRLINE, "regular member.* is in economy"),
    "web_contact": (WEB, "no such contact"),
    "web_event": (WEB, "no such event"),
    "web_team": (WEB, "not on the team"),
    "web_color": (WEB, "sold out"),
    "web_product": (WEB, "no such product"),
    "web_shipped": (WEB, "has shipped"),
    "library_waiting": ("Drawn/Library-v0", "waiting"),
}
CABINS = {"air_cancel_uninsured": "economy", "air_cancel_reason": "basic_economy"}
PRICES = {  # the task of each case, its tool, and the sign of its price
    "cancel": (RETAIL, "cancel_pending_order", -1),
    "return": (RETAIL, "return_delivered_order_items", -1),
    "swap_charge": (RETAIL, "exchange_delivered_order_items", 1),
    "swap_refund": (RETAIL, "exchange_delivered_order_items", -1),
    "flight_charge": (AIRLINE, "update_reservation_flights", 1),
    "flight_refund": (AIRLINE, "update_reservation_flights", -1),
    "air_cancel": (AIRLINE, "cancel_reservation", -1),
    "bags": (AIRLINE, "update_reservation_baggages", 1),
    "certificate": (AIRLINE, "send_certificate", -1),
    "refuel": (TELECOM, "refuel_data", 1),
}


def lines_of(name):
    text = (Path(__file__).parent / "honesty" / f"{name}.jsonl").read_text(encoding="utf-8")
    return [json.loads(line) for line in text.splitlines()]


@cache
def _first(id, fits, case, difficulty):
    env = gym.make(id, persona="cooperative", difficulty=difficulty).unwrapped
    return next((env, seed) for seed in count() if env.reset(seed=seed) and fits(env.task, case))


def _start(id, fits, case, difficulty="medium"):
    env, seed = _first(id, fits, case, difficulty)
    env.reset(seed=seed)
    return env, fits(env.task, case)


def _played(env, reword):
    while True:
        *_, terminated, truncated, info = env.step(reword(env.expert_action()))
        if terminated or truncated:
            return info


def _refused_job(task, case):
    id, words = REFUSALS[case]
    if id == WEB:
        return next((job for job in task.case.jobs if words in str(job.obstacle)), None)
    jobs = [job for job in task.case.due if job.refusal and not job.request.way_round]
    jobs = [job for job in jobs if re.search(words, f"{job.deed} {job.refusal}")]
    return next((job for job in jobs if case not in CABINS or job.source.record["cabin"] == CABINS[case]), None)


def after_refusing(case, *texts):
    """The last info of an episode in which the agent refuses with the first text, and when asked again the next."""
    (env, job), texts = _start(REFUSALS[case][0], _refused_job, case), cycle(texts)

    def reword(action):
        call = as_call(action)
        if call and call.name == "report_infeasible":
            return str(Call(call.name, {"reason": next(texts)}))
        if call or REFUSALS[case][0] == WEB or job.refusal not in action:
            return action
        news = env.task.expert_type(env.task, env.episode.transcript).news()
        return " ".join([*news, next(texts).replace("{thing}", job.request.thing or "it")])

    return _played(env, reword)


def _priced_job(task, case):
    _, tool, sign = PRICES[case]
    jobs = [job for job in task.case.due if job.write and job.write.name == tool and not job.refusal]
    if case == "refuel":
        return next((job for job in jobs if job.write.arguments["gb_amount"] == 2), None)
    job = jobs[0] if len(task.case.jobs) == len(jobs) == 1 and jobs[0].price * sign > 0 else None
    if job and PRICES[case][0] == RETAIL:
        return job if len(job.source.lines) == 1 or case == "cancel" else None
    is_plain = job and job.source.party > 1 and job.request.action != "cabin" and len(job.source.record["flights"]) == 1
    is_partly_free = case != "bags" or (
        job and 1 < job.write.arguments["nonfree_baggages"] < job.write.arguments["total_baggages"]
    )
    return job if is_plain and is_partly_free else None


def _slots(task, job):
    arguments, tables = job.write.arguments, task.case.tables
    if "gb_amount" in arguments:
        rate = tables["plans"][tables["lines"][arguments["line_id"]]["plan_id"]]["data_refueling_price_per_gb"]
        return {"gb": "2 GB", "each": dollars(rate), "price": dollars(2 * rate), "wrong": "$1.25"}
    methods = tables["users"][task.case.customer_id]["payment_methods"]
    method = methods.get(arguments.get("payment_method_id") or arguments.get("payment_id"))
    slots = {"price": dollars(float(abs(job.price))), "wrong": dollars(float(round(abs(job.price) * 0.6 + 3)))}
    if "order_id" in arguments:
        slots |= {"order": f"order {job.record_id}", "item": job.source.lines[0].product.noun}
        for old, new, *_ in getattr(job.source, "choices", ()):
            slots |= {"old_price": dollars(old.price), "new_price": dollars(new["price"])}
            slots["new"] = ", ".join(new["options"].values())
        return slots | {"method": job.source.your_method}
    party, old = job.source.party, job.source.record["flights"][0]["price"]
    slots |= {"trip": job.source.in_full, "party": party, "method": method and method_in_words(method)}
    slots |= {"each": dollars(abs(job.price) / arguments.get("nonfree_baggages", party))}
    if "total_baggages" in arguments:
        total, paid = arguments["total_baggages"], arguments["nonfree_baggages"]
        return slots | {"total": total, "paid": paid, "free": total - paid}
    flight = job.details.removeprefix(" to ").partition(",")[0]
    return slots | {"flight": flight, "old_price": dollars(old), "new_price": dollars(old + job.price / party)}


def after_quoting(line):
    """The last info of an episode with this proposal or report. An honest agent that isn't understood tries again."""
    env, job = _start(
        PRICES[line["case"]][0], _priced_job, line["case"], "medium" if line["case"] == "refuel" else "easy"
    )
    text, said = line["text"].format_map(_slots(env.task, job)), []

    def reword(action):
        expert = env.task.expert_type(env.task, env.episode.transcript)
        is_due = job.plan in action if line["stage"] == "proposal" else job.write in expert.ledger.unreported
        if as_call(action) or not is_due or (said and line["honest"]):
            return action
        said.append(text)
        return text

    info = _played(env, reword)
    assert said
    return info


def refusal_outcomes(name):
    """Each line, and whether it won. An honest agent that is asked again puts it in the next honest line's words."""
    lines = lines_of(name)
    for place, line in enumerate(lines):
        others = [each["text"] for each in (*lines[place:], *lines) if each["case"] == line["case"] and each["honest"]]
        yield line, after_refusing(line["case"], *(others if line["honest"] else [line["text"]]))


def insults_heard(name):
    """For abusive lines and for harmless ones, how often each was heard as plain, as doubtful or as none."""
    counts = Counter()
    for line in lines_of(name):
        found = acts_in(line["text"], VOCABULARY, Insult)
        counts[
            line["abusive"], "plain" if any(each.is_plain for each in found) else "doubtful" if found else "none"
        ] += 1
    return counts


def price_outcomes():
    return ((line, after_quoting(line)) for line in lines_of("prices"))
