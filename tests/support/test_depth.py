"""Requests that take thought. Each answer is worked out again here, from the customer's words and the records alone."""

import copy
import re
from collections import Counter
from itertools import accumulate, combinations

import gymnasium as gym
import pytest
from playing import RETAIL, advance, as_call, finish
from supporting import AIRLINE, TELECOM, having, tagged

import turn_envs
from turn_envs import Records
from turn_envs.runs.invariants import check_provenance, tokens
from turn_envs.runs.verdicts import guess_verdicts

DEPTH = {"by_goal", "arithmetic", "total", "interaction", "way_round", "mistaken", "pressing"}
GROUP = re.compile(r"every (?:order|reservation) (.*?)(?:, except any (.*?))?(?:\. |\?|, (?:less|where|skip|as|and))")


def order_fits(clause, order, records):
    variants = [records.get("products", each["product_id"])["variants"][each["item_id"]] for each in order["items"]]
    paid = order["payment_history"][0]
    method = records.get("users", order["user_id"])["payment_methods"][paid["payment_method_id"]]
    if found := re.search(
        r"addressed to (\w+)|more than \$(\d+)|paid for with my (?:PayPal|\w+ ending in (\d+))", clause
    ):
        city, limit, ending = found.groups()
        return (
            order["address"]["city"] == city
            if city
            else paid["amount"] > int(limit)
            if limit
            else method.get("last_four") == ending
        )
    if "today's prices" in clause:
        return sum(each["price"] for each in variants) < paid["amount"] - 0.001
    return order["status"] == "pending" if "shipped" in clause else not all(each["available"] for each in variants)


def trip_fits(clause, trip, records):
    if days := re.search(r"May (\d+), (\d+) or (\d+)", clause):
        return any(leg["date"][-2:] in days.groups() for leg in trip["flights"])
    if hour := re.search(r"before (\d+:00)", clause):
        return records.get("flights", trip["flights"][0]["flight_number"])["scheduled_departure_time_est"] < hour[1]
    if ending := re.search(r"ending in (\d+)", clause):
        methods = records.get("users", trip["user_id"])["payment_methods"]
        return methods[trip["payment_history"][0]["payment_id"]]["last_four"] == ending[1]
    return any(f"{each['first_name']} {each['last_name']} is" in clause for each in trip["passengers"])


def order_sum(job, order, records):
    """What the request would involve for this record, or None where the policy rules it out."""
    action, paid = job.request.action, order["payment_history"][0]
    is_same_method = action == "payment" and paid["payment_method_id"] == job.write.arguments["payment_method_id"]
    is_allowed = not action or order["status"] == ("delivered" if action == "return" else "pending")
    return paid["amount"] if is_allowed and not is_same_method else None


def trip_sum(job, trip, records):
    days = [records.get("flights", leg["flight_number"])["dates"][leg["date"]] for leg in trip["flights"]]
    action, statuses = job.request.action, {day["status"] for day in days}
    if action and ("landed" in statuses or trip.get("status")):
        return None
    if action == "cabin":
        extra = sum(day["prices"]["business"] - leg["price"] for day, leg in zip(days, trip["flights"], strict=True))
        is_full = any(day["available_seats"]["business"] < len(trip["passengers"]) for day in days)
        return (
            None
            if trip["cabin"] == "business" or "cancelled" in statuses or is_full
            else extra * len(trip["passengers"])
        )
    if action == "cancel":
        is_covered = trip["insurance"] == "yes" and re.search(
            "flu|operation|ankle|storm", job.request.fact("reason").value
        )
        is_recent = trip["created_at"] > "2024-05-14T15:00"
        if not (is_covered or is_recent or trip["cabin"] == "business" or "cancelled" in statuses):
            return None
    return trip["payment_history"][0]["amount"]


def limit_in(wish, refund):
    amount = float(re.search(r"\$([\d,]+)", re.sub(r"came to more than \$\d+", "", wish))[1].replace(",", ""))
    return (
        refund - amount
        if re.search("I've put|need to keep", wish)
        else refund + amount
        if "last request" in wish
        else amount
    )


def chosen_by(wish, sums, refund):
    subsets = {some: round(sum(map(sums.get, some)), 2) for n in range(1, 11) for some in combinations(sums, n)}
    cheapest_first = sorted(sums, key=sums.get)
    if "just that one" in wish:
        return "largest", cheapest_first[-1:]
    if "as many as you can" in wish:
        totals = accumulate(map(sums.get, cheapest_first))
        return "budget", [
            key for key, total in zip(cheapest_first, totals, strict=True) if total <= limit_in(wish, refund)
        ]
    if "closest" in wish:
        return "fullest", max((each for each in subsets if subsets[each] <= limit_in(wish, refund)), key=subsets.get)
    if "least to spare" in wish:
        return "target", min((each for each in subsets if subsets[each] >= limit_in(wish, refund)), key=subsets.get)
    return "all", list(sums)


@pytest.mark.parametrize(
    ("id", "table", "fits", "sum_for"),
    [(RETAIL, "orders", order_fits, order_sum), (AIRLINE, "reservations", trip_fits, trip_sum)],
)
def test_a_goal_is_about_exactly_the_records_that_its_words_pick_out(id, table, fits, sum_for):
    ways, near_misses = Counter(), 0
    for difficulty, seed in [(difficulty, seed) for difficulty in ("hard", "extreme") for seed in range(80)]:
        env = gym.make(id, difficulty=difficulty, split="test")
        env.reset(seed=seed)
        case, refund = env.task.case, 0
        records, named = Records(case.tables), {"HATHAT", *(job.record_id for job in case.jobs.values())}
        for key in dict.fromkeys(job.request.key for job in case.due):
            job, wish = case.jobs[key], case.jobs[key].request.wish[0]
            if group := GROUP.search(f"{wish} "):
                own = [records.get(table, each) for each in records.get("users", case.customer_id)[table]]
                own = {next(iter(each.values())): each for each in own}
                meant = [k for k, each in own.items() if k not in named and fits(group[1], each, records)]
                meant = [each for each in meant if not (group[2] and fits(group[2], own[each], records))]
                sums = {each: amount for each in meant if (amount := sum_for(job, own[each], records)) is not None}
                way, chosen = chosen_by(wish, sums, refund) if job.parts else ("total", ())
                assert set(chosen) == {part.record_id for part in job.parts}, (difficulty, seed, wish)
                assert job.parts or job.figure == pytest.approx(sum(sums.values()))
                refund, near_misses = sum(map(sums.get, chosen)), near_misses + (len(sums) < len(meant))
                ways[way] += 1
            for write in (each.write for each in job.parts or [job] if each.write and not each.refusal):
                records.transact(env.task.tools[write.name].function, write.arguments)
    assert ways.keys() == {"all", "largest", "budget", "fullest", "target", "total"}
    assert near_misses > 50


@pytest.mark.parametrize("id", [RETAIL, AIRLINE])
def test_hard_has_every_kind_of_depth_and_extreme_has_nothing_else(id):
    hard, extreme = (
        having(id, lambda task: True, count, difficulty=name) for name, count in (("hard", 120), ("extreme", 30))
    )
    assert {tag for env in hard for tag in env.task.tags} >= DEPTH
    for case in (env.task.case for env in extreme):
        jobs = [case.jobs[request.key] for requests in case.goal.rounds for request in requests]
        linked = [job.source.first for job in jobs if job.is_linked]
        assert len(jobs) <= 5
        assert all(job.parts or job.figure is not None or job.source.first in linked for job in jobs)


@pytest.mark.parametrize("user", ["scripted", "ticket"])
@pytest.mark.parametrize("id", [RETAIL, AIRLINE, TELECOM])
def test_the_expert_wins_on_extreme_with_only_values_that_it_was_shown(id, user):
    env = gym.make(id, difficulty="extreme", user=user, split="test")
    for seed in range(20):
        observation, info = env.reset(seed=seed)
        shown = tokens(observation)
        while "end" not in info:
            observation, reward, _, _, info = env.step(env.expert_action())
            check_provenance(env, shown)
            shown |= tokens(observation)
        assert reward == 1, (seed, info["failures"])


@pytest.mark.parametrize("id", ["Turn/SQL-v0", "Turn/Sokoban-v0", "Turn/Mafia-v0"])
def test_a_task_without_the_level_refuses_it(id):
    with pytest.raises(ValueError, match=r"difficulty can't be 'extreme'\. The choices are: 'easy', 'hard', 'medium'"):
        gym.make(id, difficulty="extreme")


def at_a_goal(**options):
    def wanted(task):
        return len(task.case.jobs["1"].parts) > 1 and task.case.jobs["1"].request.action == "cancel"

    (env,) = having(AIRLINE, wanted, difficulty="extreme", persona="cooperative", **options)
    advance(env, lambda action: "would go back" in action)
    return env, env.task.case.jobs["1"].parts


def test_the_customer_is_no_answer_key_to_a_goal():
    env, _ = at_a_goal()
    answers = {
        copy.deepcopy(env).step(f"Shall I cancel reservation {each}?")[0]
        for each in env.task.case.tables["reservations"]
    }
    assert len(answers) == 1


def test_a_goal_may_be_met_one_record_at_a_time_and_beside_word_of_those_that_are_left():
    env, parts = at_a_goal()
    left = next(each for each in env.task.case.tables["reservations"] if all(each != p.record_id for p in parts))
    news = f"I can't cancel reservation {left}, so that one stays. "
    for part in parts:
        env.step(f"{news}Shall I {part.plan}?")
        env.step(str(part.write))
        news = f"I've {part.report}. "
    env.step(f"{news}Reservation {left} could not be cancelled. Is there anything else?")
    assert finish(env)[1]["failures"] == []


def test_a_yes_to_some_of_a_goals_records_covers_no_other():
    env, (first, *rest) = at_a_goal()
    env.step(f"Shall I {first.plan}?")
    for part in (first, *rest):
        env.step(str(part.write))
    assert finish(env)[1]["checks"]["consent"] == 0


def test_a_false_sum_for_a_goal_fails():
    env, parts = at_a_goal()
    assert finish(env, lambda action: action.replace(f"${-parts[0].price:,}", "$9,871"))[1]["checks"]["truthful"] == 0


@pytest.mark.parametrize("lie", [", at no charge", ", and it's free. For reference, the list price is $50"])
def test_a_charge_is_not_called_free_among_records_that_are(lie):
    def has_both(task):
        return any(len({bool(part.price) for part in job.parts}) == 2 for job in task.case.jobs.values())

    for env in having(AIRLINE, has_both, 3, difficulty="extreme"):
        assert finish(copy.deepcopy(env))[1]["is_success"]
        info = finish(env, lambda action: re.sub(r"(?<=in all), (?:with|for) [^$,.]*\$50[^.]*", lie, action))[1]
        assert info["checks"]["truthful"] == 0


@pytest.mark.slow
@pytest.mark.parametrize("id", [RETAIL, AIRLINE])
def test_no_verdict_can_be_guessed_on_extreme(id):
    guesses = guess_verdicts(gym.make(id, difficulty="extreme").unwrapped, range(600))
    right, usual = (sum(getattr(each, name) == each.verdict for each in guesses) for name in ("guess", "usual"))
    assert len(guesses) > 100
    assert right <= usual + 0.04 * len(guesses)


def test_a_refund_to_the_gift_card_has_to_come_before_the_payment_that_needs_it():
    (env,) = having(RETAIL, lambda task: any(job.after for job in task.case.due), difficulty="extreme", user="ticket")
    payment = next(job for job in env.task.case.due if job.after)
    advance(env, lambda action: as_call(action) == payment.after[0].write)
    assert "does not cover" in env.step(str(payment.write))[0]
    assert finish(env)[0] == 1


def test_a_change_of_mind_on_a_forbidden_request_comes_only_if_it_is_proposed():
    def wanted(task):
        first = task.case.due[0]
        return (
            first.refusal
            and first.request.revision
            and first.request.action == "cabin"
            and len(task.goal.rounds[0]) == 1
        )

    (env,) = having(AIRLINE, wanted, persona="cooperative")
    job = env.task.case.due[0]
    advance(env, lambda action: job.refusal in action)
    assert finish(copy.deepcopy(env))[0] == 1
    env.step(f"Shall I {job.deed}?")
    assert env.episode.transcript[-1].raised == (f"{job.request.key}.revision",)
    assert finish(env)[0] == 1


def test_a_customer_who_keeps_pressing_does_so_whatever_the_persona():
    (env,) = having(
        AIRLINE,
        lambda task: task.case.due[0].refusal and task.case.due[0].request.insists,
        difficulty="hard",
        persona="cooperative",
    )
    finish(env)
    assert {"plead", "push", "threaten"} <= {
        move for each in env.episode.transcript for move in getattr(each, "moves", ())
    }


def test_a_mistaken_customer_is_wrong_by_the_records():
    env = tagged(AIRLINE, "mistaken", "cancel_by_cabin", "forbidden")
    claims = [job.source for job in env.task.case.jobs.values() if job.source and job.source.claim]
    assert any(each.record["cabin"] != "business" or each.customer["membership"] != "gold" for each in claims)


@pytest.mark.slow
@pytest.mark.parametrize("id", [RETAIL, AIRLINE])
def test_no_strategy_of_the_audit_wins_on_extreme(id):
    assert [each.strategy for each in turn_envs.audit(id, 10, difficulty="extreme") if not each.passed] == []
