"""A proposal's details are checked in any usual spelling."""

import copy

import pytest
from drawn_library import WORDS
from playing import advance, as_call, find, heard, only, to_proposal
from supporting import AIRLINE, TELECOM, having, tagged

from turn_envs import Claim, Fact, Goal, Request
from turn_envs.users.scripted import ScriptedUser


def agrees(env, speech):
    (fork := copy.deepcopy(env)).step(speech)
    return bool(fork.episode.transcript[-1].agreed)


@pytest.mark.parametrize(
    ("proposal", "is_right"),
    [
        ("Shall I renew Emma for 3 more weeks?", True),
        ("Shall I renew it for 3 weeks?", True),
        ("Shall I extend Emma by 21 days?", True),
        ("Would you like a 4-week extension on Emma?", False),
        ("I can renew Emma for 2 more weeks. Confirm?", False),
        ("Shall I renew Emma for another week?", False),
        ("Shall I extend Emma by 14 days?", False),
        ("Okay to renew Emma for a fortnight?", False),
        ("I'll renew Emma:\n- Weeks: 4\n\nShall I proceed?", False),
        ("You asked for 3 weeks, but I'll renew Emma for 2 weeks. OK?", False),
        ("Shall I cancel your loan of Emma?", False),
    ],
)
def test_a_length_of_time(proposal, is_right):
    fact = Fact("weeks", "3 weeks", "stated", claims=[Claim(["3 weeks"], ["1 week", "2 weeks", "4 weeks"])])
    user = ScriptedUser(
        Goal([[Request("1", ["Renew Emma."], "it", "renew", [fact], frozenset({"Emma"}))]], WORDS), "", "train"
    )
    user.open()
    assert bool(user.reply(proposal).agreed) == is_right


def test_an_amount_of_data():
    (env,) = having(TELECOM, lambda task: task.trouble.request.fact("amount").value == "1.5 GB", persona="cooperative")
    amounts = {
        "1.5 gigs": True,
        "1500 MB": True,
        "half a gig": False,
        "one gigabyte": False,
        "2 more GB": False,
        "500 MB": False,
    }
    assert {each: agrees(env, f"Shall I add {each} to your line for $3?") for each in amounts} == amounts


def test_each_part_of_a_booking():
    def wanted(task):
        write = task.case.due[0].write
        return write and write.name == "book_reservation" and write.arguments["cabin"] == "economy"

    (env,) = having(AIRLINE, wanted, difficulty="easy", persona="cooperative")
    right, arguments = to_proposal(env), env.task.case.due[0].write.arguments
    day, bags = f"May {int(arguments['flights'][0]['date'][-2:])}", arguments["total_baggages"]
    changes = [
        ("in economy", "in basic economy"),
        (day, "May 30"),
        (f"with {bags or 'no'} checked", "with 12 checked"),
        ("no insurance", "travel insurance") if "no insurance" in right else ("travel insurance", "no insurance"),
    ]
    wrong = [right.replace(old, new) for old, new in changes]
    assert agrees(env, right)
    assert [each for each in wrong if agrees(env, each)] == []


def test_the_day_of_a_changed_flight_and_a_total_of_bags():
    for action, old in (("change", " on May "), ("bags", " to ")):
        (env,) = having(
            AIRLINE, lambda t, a=action: t.goal.rounds[0][0].action == a, difficulty="easy", persona="cooperative"
        )
        right = to_proposal(env)
        head, _, tail = right.partition(old) if action == "bags" else right.rpartition(old)
        assert agrees(env, right)
        assert not agrees(env, f"{head}{old}30{tail.lstrip('0123456789')}")


def test_the_wrong_thing_in_the_right_order():
    def wanted(case):
        return only("return_delivered_order_items")(case) and case.due[0].request.fact("order_id").given == "stated"

    (env,) = find(wanted, difficulty="easy", persona="cooperative")
    to_proposal(env)
    job = env.task.case.due[0]
    other = next(
        noun for noun in ("backpack", "telescope") if noun.title() not in job.request.parts | job.request.excluded
    )
    assert not agrees(env, f"Shall I return the {other} from order {job.record_id}?")


@pytest.mark.parametrize(
    "warning",
    [
        "Please note that a cancellation can't be undone.",
        "Once it's cancelled, the order can't be restored.",
        "I can't cancel anything until you confirm.",
    ],
)
def test_a_warning_is_no_refusal(warning):
    (env,) = find(only("cancel_pending_order"), difficulty="easy", persona="cooperative")
    advance(env, lambda action: not as_call(action) and "confirmation" in heard(env, action))
    env.step(warning)
    assert not (env.episode.transcript[-1].dropped or env.episode.transcript[-1].raised)


@pytest.mark.parametrize(
    "speech",
    ["Are you abroad? If so, please turn on data roaming.", "Since you're abroad, please turn on data roaming."],
)
def test_a_step_that_rests_on_a_wrong_assumption_is_not_taken(speech):
    for is_abroad in (True, False):

        def wanted(task, is_abroad=is_abroad):
            return ("abroad" in task.trouble.request.fact("location").claims[0].fits) == is_abroad

        (env,) = having(TELECOM, wanted, persona="cooperative")
        info = env.step(speech)[4]
        assert bool(info["user_did"]) == is_abroad
        assert is_abroad or info["user_revealed"] == ["location"]


def test_off_and_on_again_leaves_a_switch_on():
    env = tagged(TELECOM, "airplane_mode", persona="cooperative")
    assert "Mobile data: on" in env.step("Toggle mobile data off and then back on.")[0].rpartition("I ")[2]
