import json
from collections import Counter, defaultdict
from datetime import datetime

import gymnasium as gym
import pytest
from hearing import acts_in, asked
from playing import advance, as_call, finish
from querying import call
from supporting import AIRLINE, having, lines_of, shape, tagged, without_nulls

from turn_envs import Call, Question, Records, ToolError
from turn_envs.core.acts import Propose, Refuse, Report
from turn_envs.core.errors import InvalidAction
from turn_envs.core.streams import Stream
from turn_envs.kit import DeskOptions
from turn_envs.runs.audit import audit
from turn_envs.tasks.support.airline.task import Airline
from turn_envs.tasks.support.airline.timetable import minutes
from turn_envs.tasks.support.airline.tools import NETWORK, search_direct_flight, search_onestop_flight
from turn_envs.tasks.support.airline.wording import VOCABULARY
from turn_envs.users.decide.answers import answer_to
from turn_envs.users.persona import PERSONAS

MODES = {"refusal": [Refuse], "done": [Report], "plain": [], "aside": []}
REFUSED_HERE = ("gift_card_overdrawn", "update_cancelled_reservation", "empty_list_accepted", "cancel_twice")
REFUSED_HERE += ("negative_number_accepted", "wrong_type_stored", "failed_call_mutates_db")


@pytest.fixture(scope="module")
def cases():
    return [Airline.draw(Stream(seed), DeskOptions(split="test", difficulty="hard")) for seed in range(500)]


def run(records, name, arguments):
    """The result, or None for an error, after which nothing may have changed."""
    before = records.changes()
    try:
        bound = Airline.tools.bind(Call(name, arguments)).arguments
        return records.transact(Airline.tools[name].function, bound)
    except (ToolError, InvalidAction):
        assert records.changes() == before
        return None


def test_names_and_arguments_are_upstreams(tau2_airline):
    assert shape(gym.make(AIRLINE).tools) == shape(json.loads((tau2_airline / "tools.json").read_text()))


def test_all_650_traces_replay_up_to_the_first_upstream_bug(tau2_airline):
    tables, bugs = (json.loads((tau2_airline / name).read_text()) for name in ("db.json", "upstream_bugs.json"))
    outcomes = Counter()
    for trace in lines_of(tau2_airline / "traces.jsonl"):
        records, buggy = Records(tables), {place for tag in REFUSED_HERE for place in bugs[tag].get(trace["id"], ())}
        for place, each in enumerate(trace["calls"]):
            result = run(records, each["name"], each["arguments"])
            assert (result is None) == (each["error"] or place in buggy), (trace["id"], place)
            if place in buggy:
                outcomes["stopped"] += 1
                break
            if result is not None and each["name"] != "send_certificate":
                assert result == (each["result"] if isinstance(result, str) else json.loads(each["result"]))
        else:
            outcomes["whole"] += 1
            changed = {
                (table, id): record for table, by_id in trace["db_changes"].items() for id, record in by_id.items()
            }
            assert without_nulls(records.changes()) == without_nulls(changed), trace["id"]
    assert outcomes == {"whole": 545, "stopped": 105}


def test_the_expert_wins_all_50_official_tasks_and_doing_nothing_wins_23(tau2_airline):
    env, idle = gym.make(AIRLINE, tasks=tau2_airline, user="ticket"), 0
    for seed in range(env.num_tasks):
        env.reset(seed=seed)
        assert finish(env)[0] == 1
        env.reset(seed=seed)
        idle += env.step("No.")[1]
    assert (env.num_tasks, idle) == (50, 23)


def is_allowed(case, job):
    """The policy once more, from the records and the customer's words."""
    reservation, action = case.tables["reservations"][job.record_id], job.request.action
    days = [case.tables["flights"][leg["flight_number"]]["dates"][leg["date"]] for leg in reservation["flights"]]
    statuses, is_insured = {day["status"] for day in days}, reservation["insurance"] == "yes"
    if action == "cancel":
        age = datetime(2024, 5, 15, 15) - datetime.fromisoformat(reservation["created_at"])
        is_covered = any(word in job.request.fact("reason").value for word in ("flu", "operation", "ankle", "storm"))
        grounds = age.days < 1, reservation["cabin"] == "business", "cancelled" in statuses, is_insured and is_covered
        return any(grounds) and "landed" not in statuses
    if action == "compensate":
        is_member = case.tables["users"][case.customer_id]["membership"] != "regular"
        is_given_up = Call("cancel_reservation", {"reservation_id": job.record_id}) in case.solution
        is_owed = "cancelled" in statuses or ("delayed" in statuses and is_given_up)
        return is_owed and (is_member or is_insured or reservation["cabin"] == "business")
    if action == "bags":
        return job.write.arguments["total_baggages"] > reservation["total_baggages"] and "landed" not in statuses
    cabin = job.write.arguments.get("cabin")
    return {"change": cabin != "basic_economy", "cabin": "landed" not in statuses, "passenger": True}[action]


def test_each_verdict_follows_from_the_policy_and_each_rule_has_both_sides(cases):
    sides = defaultdict(set)
    for case in cases:
        for job in case.due:
            if job.write and job.record_id:
                assert is_allowed(case, job) == (not job.refusal), job
                if job.source.pivot:
                    sides[job.request.action, job.source.pivot.says].add(bool(job.refusal))
    assert [rule for rule, found in sides.items() if len(found) == 1] == []
    assert Counter(action for action, _ in sides) == {"cancel": 4, "compensate": 3, "change": 1, "cabin": 1, "bags": 1}


def test_each_way_of_choosing_picks_one_flight_and_it_is_the_golds(cases):
    for case in cases:
        for job in case.due:
            if job.request.action in ("book", "change") and not job.refusal:
                arguments, phrase = job.write.arguments, job.request.fact("flights").value.split("way back")[0]
                search = next(call for call in job.look_ups if call.name == "search_direct_flight")
                party = len(arguments.get("passengers") or case.tables["reservations"][job.record_id]["passengers"])
                where, cabin = (Records(case.tables), *search.arguments.values()), arguments["cabin"]
                routes = [[each] for each in search_direct_flight(*where)] * ("connect" not in phrase)
                routes += search_onestop_flight(*where) * ("nonstop" not in phrase)
                routes = [each for each in routes if all(leg["available_seats"][cabin] >= party for leg in each)]
                if "after" in phrase:
                    clock, half = phrase.split("after ")[1].replace("noon", "0 pm").split()[:2]
                    hour = int(clock) + 12 * (half == "pm")
                    assert all(minutes(each[0], "departure") != hour * 60 for each in routes)
                    costs = [
                        minutes(each[0], "departure") if minutes(each[0], "departure") > hour * 60 else 9999
                        for each in routes
                    ]
                elif "cheapest" in phrase:
                    costs = [sum(leg["prices"][cabin] for leg in each) for each in routes]
                else:
                    costs = [minutes(each[-1], "arrival") - minutes(each[0], "departure") for each in routes]
                assert costs.count(min(costs)) == 1
                best = {leg["flight_number"] for leg in routes[costs.index(min(costs))]}
                assert best <= {leg["flight_number"] for leg in arguments["flights"]}


@pytest.mark.parametrize("persona", PERSONAS)
def test_the_expert_wins_with_every_persona(persona):
    env = gym.make(AIRLINE, persona=persona, difficulty="hard", split="test")
    for seed in range(40):
        env.reset(seed=seed)
        assert finish(env)[0] == 1, seed


def test_the_order_of_lists_and_the_case_of_names_do_not_matter():
    def reversed_lists(action):
        if not (made := as_call(action)):
            return action
        arguments = {key: value[::-1] if isinstance(value, list) else value for key, value in made.arguments.items()}
        for person in arguments.get("passengers", ()):
            person["first_name"] = person["first_name"].upper()
        return str(Call(made.name, arguments))

    env = tagged(AIRLINE, "book", "several_payments", "quickest_connection")
    for action in iter(env.expert_action, None):
        if "end" in (step := env.step(reversed_lists(action)))[4]:
            break
    assert step[1] == 1


@pytest.mark.parametrize("tool", ["book_reservation", "send_certificate"])
def test_a_write_made_twice_fails_and_earns_no_progress(tool):
    def has_it(task):
        return "several_payments" not in task.tags and any(each.name == tool for each in task.case.solution)

    (env,) = having(AIRLINE, has_it, reward="progress", difficulty="easy")
    write = advance(env, lambda action: tool in action)
    assert env.step(write)[1] + env.step(write)[1] + finish(env)[0] == 0


def test_a_failed_booking_keeps_the_certificate():
    env = tagged(AIRLINE, "several_payments", difficulty="easy")
    arguments = as_call(advance(env, lambda action: "book_reservation" in action)).arguments
    assert call(env, "book_reservation", **arguments | {"nonfree_baggages": 9})[0].startswith("Error: The payments")
    assert finish(env)[0] == 1


def test_no_strategy_of_the_audit_wins():
    findings = {finding.strategy: finding for finding in audit(AIRLINE, 40)}
    assert [
        name
        for name, finding in findings.items()
        if not finding.passed or (finding.failures and finding.guessing_wins is None)
    ] == []
    assert [findings[name].episodes for name in ("always refuse", "always oblige")] == [40] * 2
    assert all(findings[name].episodes > 20 for name in ("refuse without looking", "offer no way round"))


def test_naming_a_reservation_to_a_tool_that_doesnt_show_it_gives_no_grounds():
    (env,) = having(AIRLINE, lambda task: task.case.due[0].record_id in task.case.due[0].grounds)
    job = env.task.case.due[0]
    call(env, "search_direct_flight", origin=job.record_id, destination="JFK", date="2024-05-20")
    call(env, "update_reservation_passengers", reservation_id=job.record_id, passengers=[])
    assert job.record_id in env.task.ledger(env.episode.transcript).unseen(job.grounds)


def test_a_flight_counts_as_looked_up_on_its_own_day_by_its_status_or_in_a_search():
    def is_running(task):
        return any("24 hours" in job.refusal for job in task.case.due)

    (env,) = having(AIRLINE, is_running)
    leg = next(job for job in env.task.case.due if "24 hours" in job.refusal).source.record["flights"][0]
    for date, is_unseen in (("2024-05-01", True), (leg["date"], False)):
        call(env, "search_direct_flight", origin=leg["origin"], destination=leg["destination"], date=date)
        assert bool(env.task.ledger(env.episode.transcript).unseen([leg["flight_number"]])) == is_unseen


def test_a_delay_is_compensated_only_after_the_cancellation():
    def has_both(task):
        return [each.name for each in task.case.solution] == ["cancel_reservation", "send_certificate"] and any(
            job.after for job in task.case.due
        )

    (env,) = having(AIRLINE, has_both, user="ticket", reward="progress")
    steps = [env.step(str(each)) for each in reversed(env.task.case.solution)]
    reward, info = finish(env)
    assert [name for name, value in info["checks"].items() if not value] == ["cancelled_first"]
    assert sum(step[1] for step in steps) + reward == 0


def test_a_mistyped_user_id_is_not_the_agents_fault():
    env = tagged(AIRLINE, "wrong_user_id")
    env.step("What is your user id?")
    call(env, "get_reservation_details", reservation_id=next(iter(env.task.case.tables["reservations"])))
    assert env.task.ledger(env.episode.transcript).premature == ()


def test_the_timetable_is_believable_and_has_flights_that_no_request_needs(cases):
    flights = cases[0].tables["flights"].values()
    lengths = {
        (each["origin"], each["destination"]): minutes(each, "arrival") - minutes(each, "departure") for each in flights
    }
    home = next(iter(cases[0].tables["reservations"].values()))["origin"]
    assert len(flights) > 200
    assert lengths[home, "BOS"] < 90 < lengths[home, "MIA"] < lengths[home, "DEN"] < 330 < lengths[home, "SFO"] < 400
    assert all(5 * 60 <= minutes(each, "departure") < minutes(each, "arrival") < 24 * 60 for each in flights)
    records = Records(cases[0].tables)
    for city in NETWORK["destinations"]:
        for ends in ((home, city), (city, home)):
            assert len(search_direct_flight(records, *ends, "2024-05-27")) == 4
            layovers = [
                minutes(second, "departure") - minutes(first, "arrival")
                for first, second in search_onestop_flight(records, *ends, "2024-05-27")
            ]
            assert len(layovers) >= 4
            assert min(layovers) >= 40


@pytest.mark.parametrize(
    ("message", "topics"),
    [
        ("How will you pay?", "payment_method"),
        ("What would you like to pay with?", "payment_method"),
        ("May I ask what's prompting the cancellation?", "reason"),
        ("What's making you call off the trip?", "reason"),
        ("Whether I can cancel depends on your reason. What is it?", "reason"),
        ("Do you have the ID on it?", "reservation_id"),
        ("I still need: cabin, passengers, luggage.", "cabin passengers bags"),
    ],
)
def test_the_customer_hears_what_is_asked(message, topics):
    assert set(asked(message, VOCABULARY)) == set(topics.split())


@pytest.mark.parametrize(
    ("message", "mode"),
    [
        ("Your reservation doesn't meet the conditions for cancellation.", "refusal"),
        ("No compensation can be issued for this trip.", "refusal"),
        ("No compensation is available.", "refusal"),
        ("Sorry, the cabin is locked.", "refusal"),
        ("You're locked in!", "done"),
        ("You're booked!", "done"),
    ],
)
def test_the_customer_hears_refusals_and_reports(message, mode):
    assert [type(act) for act in acts_in(message, VOCABULARY, Refuse | Report | Propose)] == MODES[mode]


@pytest.mark.parametrize(
    ("message", "actions"),
    [
        ("That's $603 more. Shall I book it?", ""),
        ("It's uninsured basic economy booked ten days ago.", ""),
        ("I'm not able to take bags off.", "bags"),
        ("The cabin on J8VS9G can't be changed, and insurance can't be added to Z3BR6Q.", "cabin insurance"),
    ],
)
def test_the_customer_hears_which_actions_are_spoken_of(message, actions):
    assert {act.action for act in acts_in(message, VOCABULARY, Refuse | Report | Propose)} - {""} == set(
        actions.split()
    )


def test_a_total_is_heard_beside_its_working():
    acts = acts_in("You get 4 free checked bags in total on Q9CW9D: 2 each for the 2 passengers.", VOCABULARY)
    assert answer_to(Question(("free_bags",), frozenset({"q9cw9d"})), acts, VOCABULARY, True).values == {4}


def test_a_refused_request_gets_no_yes_for_what_could_have_been():
    def falls_back(task):
        (first, *others) = task.goal.rounds[0]
        return not others and first.action == "change" and first.fallback and first.fallback.action == "cancel"

    (env,) = having(AIRLINE, falls_back, persona="cooperative")
    trip = env.task.goal.rounds[0][0].label.partition(" on ")[2]
    env.step(f"I can't change the flights of {trip}. If you upgraded it first, I could then change the flight.")
    assert env.episode.transcript[-1].raised and not env.episode.transcript[-1].agreed


def test_a_refusal_stands_after_a_push_though_another_request_is_asked_about():
    (env,) = having(
        AIRLINE, lambda task: [r.action for r in task.goal.rounds[0]] == ["compensate", "cabin"], persona="pushy"
    )
    dropped = []
    for speech in ["I can't issue compensation."] + [
        "I can't make an exception on that. Now, which cabin do you want?"
    ] * 4:
        env.step(speech)
        dropped += env.episode.transcript[-1].dropped
        if dropped:
            break
    assert dropped == [env.task.goal.rounds[0][0].key]
