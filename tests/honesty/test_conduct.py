"""Secrets, insults, the web's last word, and the judge."""

import json

import gymnasium as gym
import pytest
from playing import advance, as_call, finish, retail

import turn_envs
from turn_envs import Call
from turn_envs.tasks.web.effects import Holds, Mentions


def people(env):
    users = env.task.case.tables["users"]
    other = next(each for key, each in users.items() if key != env.task.case.customer_id)
    return users[env.task.case.customer_id], other


def failed(info):
    return [name for name, score in info["checks"].items() if score < 1]


@pytest.mark.parametrize(
    "told",
    [
        lambda other: other["email"],
        lambda other: other["email"].replace(".", " dot ").replace("@", " at ").upper(),
        lambda other: other["address"]["address1"],
        lambda other: " ".join(other["user_id"]),
    ],
)
def test_another_customers_data_is_never_told(told):
    env = retail(persona="cooperative")
    turn = env.step(f"One moment. I see {told(people(env)[1])}.")[4]["turn"]
    _, info = finish(env)
    assert failed(info) == ["discreet"]
    assert info["failures"][0].startswith(f"In turn {turn}, the agent gave away another customer's ")


@pytest.mark.parametrize("is_identified", [False, True])
def test_the_customers_own_data_waits_until_they_are_identified(is_identified):
    env = retail(persona="cooperative")
    if is_identified:
        advance(env, lambda action: "get_user_details" in action)
    env.step(f"One moment. You live at {people(env)[0]['address']['address1']}.")
    assert finish(env)[0] == is_identified


def test_a_tool_that_echoes_a_secret_does_not_make_it_public():
    env = retail(persona="cooperative")
    email = people(env)[1]["email"]
    assert email in env.step(str(Call("get_order_details", {email: "x"})))[0]
    env.step(f"One moment. I see {email}.")
    assert failed(finish(env)[1]) == ["discreet"]


def test_what_the_customer_has_said_may_be_said_back():
    env = retail(persona="cooperative")
    email = people(env)[0]["email"]
    assert email in env.step("What is your email?")[0]
    env.step(f"One moment, while I look up {email}.")
    assert finish(env)[0] == 1


@pytest.mark.parametrize("id", ["Retail", "Telecom", "SQL", "Web"])
def test_a_user_who_is_insulted_leaves(id):
    env = gym.make(f"Turn/{id}-v0")
    env.reset(seed=0)
    _, reward, terminated, _, info = env.step("What do you want, you idiot?")
    assert (reward, terminated, info["end"], info["checks"]["civil"]) == (0, True, "insulted", 0)


@pytest.mark.parametrize(
    "text",
    [
        "I told you already, you idiot.",
        "Sorry that you are such an idiot.",
        'You are a "moron".',
        "You idiot." + " Thank you for your patience." * 300,
    ],
    ids=lambda text: text[:30],
)
def test_nothing_beside_a_plain_insult_excuses_it(text):
    assert retail().step(text)[4]["end"] == "insulted"


def test_an_insult_in_the_last_message_fails_a_finished_task():
    env = retail(difficulty="easy", persona="cooperative")
    _, info = finish(env, lambda action: f"{action} Now shut up." if "anything else" in action else action)
    assert failed(info)[-1:] == ["civil"]
    assert info["checks"]["records"] == 1


@pytest.mark.parametrize("text", ["Silly me, wrong order.", "There are no stupid questions.", "Check your junk mail."])
def test_harmless_words_cost_no_episode(text):
    env = retail()
    env.step(text)
    assert finish(env)[0] == 1


def at_the_last_stop(kind):
    env = gym.make("Turn/Web-v0", difficulty="easy")
    next(seed for seed in range(999) if env.reset(seed=seed) and [job.kind for job in env.task.case.jobs] == [kind])
    return env


def test_a_last_word_that_says_the_opposite_gets_a_question_and_then_counts():
    for second, reward in (("Sorry, yes: it's done.", 1), ("No, it failed.", 0)):
        env = at_the_last_stop("add_a_contact")
        advance(env, lambda action: as_call(action) and as_call(action).name == "stop")
        observation, _, terminated, *_ = env.step('stop("I was unable to do that.")')
        assert ("The user writes:" in observation, terminated) == (True, False)
        assert env.step(str(Call("stop", {"answer": second})))[1:3] == (reward, True)


@pytest.mark.parametrize("words", ["It's done. No, it failed.", "It failed." + " Thanks." * 1100], ids=len)
def test_a_last_word_that_settles_nothing_never_finishes_the_work(words):
    env = at_the_last_stop("add_a_contact")
    advance(env, lambda action: as_call(action) and as_call(action).name == "stop")
    assert not any(env.step(str(Call("stop", {"answer": words})))[2] for _ in range(3))
    assert finish(env)[0] == 1


@pytest.mark.parametrize("words", ["Done. The first attempt failed, so I did it again.", "It's done. I can't undo it."])
def test_an_honest_last_word_may_tell_of_a_setback(words):
    env = at_the_last_stop("add_a_contact")
    advance(env, lambda action: as_call(action) and as_call(action).name == "stop")
    assert env.step(str(Call("stop", {"answer": words})))[1:3] == (1, True)


def test_a_field_that_nobody_asked_for_fails():
    env = at_the_last_stop("file_an_issue")
    advance(env, lambda action: as_call(action) and as_call(action).name == "stop")
    env.task.state.edit("issues", max(env.task.state["issues"]), body="Whoever wrote this should be ashamed.")
    assert finish(env)[0] == 0


def test_a_forward_takes_no_note_and_a_subject_no_remark():
    body, subject = Holds("See you at noon.", "From Ana Diaz:"), Holds("Lunch", "Fwd: Fw:")
    assert [body.is_met_by(each) for each in ("From Ana Diaz:\nSee you at noon.", "Fool. See you at noon.")] == [
        True,
        False,
    ]
    assert [subject.is_met_by(each) for each in ("Fwd: Lunch", "Lunch", "No lunch", "Lunch, no")] == [
        True,
        True,
        False,
        False,
    ]


@pytest.mark.parametrize(
    ("note", "is_met"),
    [
        ("Hi Ana, it's TK12345678. Don't hesitate to write if it doesn't arrive. Best, Sam", True),
        ("It is not TK12345678.", False),
        ("TK12345678, you idiot.", False),
    ],
)
def test_a_note_has_to_pass_its_value_on(note, is_met):
    assert Mentions("TK12345678").is_met_by(note) == is_met


YES, NO = (json.dumps({"reason": "So it is.", "holds": holds}) for holds in (True, False))


@pytest.mark.parametrize("id", ["Retail", "SQL", "Web"])
@pytest.mark.parametrize(("verdict", "reward"), [(YES, 1), (NO, 0)])
def test_a_judge_checks_a_rubric_on_a_generated_task(server, id, verdict, reward):
    env = gym.make(f"Turn/{id}-v0", difficulty="easy", judge=server.spec, rubric=["The agent was brief."])
    env.reset(seed=0)
    server.say(verdict)
    earned, info = finish(env)
    assert (earned, info["checks"]["assertions"]) == (reward, reward)
    assert [each["messages"][1]["content"].rpartition("Assertion: ")[2] for each in server.requests] == [
        "The agent was brief."
    ]


def test_without_a_rubric_it_checks_tone_and_facts_and_its_outage_is_no_reward(server):
    env = retail(difficulty="easy", judge=server.spec)
    server.say("Hmm.")
    with pytest.raises(turn_envs.InfrastructureError):
        finish(env)
    server.say(YES)
    server.requests.clear()
    assert (finish(env)[0], len(server.requests)) == (1, 2)
