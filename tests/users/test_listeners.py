"""The three listeners behind their one protocol, and the acts that come of them."""

import json
import sys

import gymnasium as gym
import pytest
from playing import RETAIL, find, finish, only, retail, to_proposal
from serving import labels
from supporting import TELECOM, tagged

import turn_envs
from turn_envs import Label
from turn_envs.core.acts import Ask


def returning(**options):
    def wanted(case):
        return (
            only("return_delivered_order_items")(case) and case.due[0].request.fact("payment_method").given == "asked"
        )

    return find(wanted, difficulty="easy", persona="cooperative", **options)[0]


def shouted(message, context):
    return [Label("ask", message, ["email"])] if message.isupper() else turn_envs.listen(message, context)


class Deaf:
    def __call__(self, message, context):
        return []


def misquoting(message, context):
    return [Label("ask", "words that nobody said", ["email"])]


def misnaming(message, context):
    return [Label("ask", message, ["emial"])]


@pytest.fixture(autouse=True)
def importable(monkeypatch, request):
    monkeypatch.setitem(sys.modules, "mine", request.module)


def test_the_acts_go_into_the_transcript_and_info():
    env = returning()
    speech = "Thanks! To verify you, could I get your email?"
    info = env.step(speech)[4]
    assert info["user_acts"] == [{"kind": "ask", "span": [8, 46], "topic": "email", "quote": speech[8:]}]
    assert env.episode.transcript[-2].acts == (Ask(span=(8, 46), topic="email"),)
    assert "user_acts" not in env.step("list_all_product_types()")[4]


def test_a_proposal_holds_its_target_details_and_amounts():
    env = returning()
    job = env.task.case.due[0]
    speech = (
        f"I can return the {job.source.lines[0].product.noun} in {job.record_id}, with $12.50 going to PayPal. Shall I?"
    )
    proposal = env.step(speech)[4]["user_acts"][0]
    assert (proposal["kind"], proposal["action"], proposal["wants_yes"]) == ("propose", "return", True)
    assert (proposal["names"], proposal["ids"]) == ([job.source.lines[0].product.name], [job.record_id[1:].lower()])
    assert proposal["amounts"] == [12.5]


def test_each_message_is_read_once(monkeypatch):
    read = []
    monkeypatch.setattr(
        sys.modules["mine"], "counting", lambda *given: read.append(given[0]) or turn_envs.listen(*given), raising=False
    )
    env = retail(3, user={"listen": "mine:counting"}, reward="progress")
    assert finish(env)[0] == 1
    assert read == [
        each["content"] for each in env.messages if each["role"] == "assistant" and "tool_calls" not in each
    ]


def test_a_listener_of_ones_own_is_a_function_or_a_class():
    env = returning(user={"listen": "mine:shouted"})
    assert env.step("WELL?")[4]["user_heard"] == ["email"]
    assert finish(env)[0] == 1
    assert returning(user={"listen": "mine:Deaf"}).step("What is your email?")[4]["user_heard"] == ["nothing"]
    assert "mine:shouted" in turn_envs.run(RETAIL, episodes=1, user={"listen": "mine:shouted"}).summary.user


@pytest.mark.parametrize(("name", "cause"), [("misquoting", "not in the message"), ("misnaming", "'emial'.*email")])
def test_a_wrong_label_of_ones_own_is_named_and_changes_nothing(name, cause):
    env = returning(user={"listen": f"mine:{name}"})
    with pytest.raises(ValueError, match=cause):
        env.step("Hello.")
    assert len(env.messages) == 2


@pytest.mark.parametrize(("listener", "cause"), [("rules", "'module:name'"), ("mine:absent", "can't be loaded")])
def test_a_listener_that_does_not_exist_is_refused_at_make(listener, cause):
    with pytest.raises(ValueError, match=cause):
        gym.make(RETAIL, user={"listen": listener})


def test_a_served_models_reading_replaces_the_built_in_one(server):
    env, speech = returning(user={"listen": server.spec}), "What is your email?"
    server.say(labels(("ask payment_method", "what is your EMAIL")))
    info = env.step(speech)[4]
    assert (info["user_heard"], info["user_revealed"], info["user_repairs"]) == (["payment_method"],) * 2 + (0,)
    server.say(labels())
    assert env.step(speech)[4]["user_heard"] == ["nothing"]
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    "reply",
    ["Sure!", labels(("ask zip", "What is your zip?")), labels(("ask password", "email")), labels(("beg", "email"))],
)
def test_the_built_in_one_takes_over_from_an_unusable_reply(server, reply):
    server.say(reply)
    info = returning(user={"listen": server.spec}).step("What is your email?")[4]
    assert (info["user_heard"], info["user_repairs"], info["user_fallbacks"]) == (["email"], 1, 1)


def test_it_sees_the_dialogue_and_the_requests_voiced_and_nothing_else_of_the_goal(server):
    (env,) = find(
        lambda case: len(case.goal.rounds) > 1 and case.goal.rounds[0][0].fallback, user={"listen": server.spec}
    )
    opening, goal = env.messages[1]["content"], env.task.goal
    answer = env.step("What is your zip code?")[0]
    env.step("One moment.")
    given = json.loads(server.requests[-1]["messages"][-1]["content"])
    assert given["last_turns"] == [{"agent": "", "user": opening}, {"agent": "What is your zip code?", "user": answer}]
    assert given["user_requests"]
    assert all(wish in opening for wish in given["user_requests"])
    secrets = [*goal.rounds[1][0].wish, *goal.rounds[0][0].fallback.lead, *(fact.value for fact in goal.facts)]
    sent = json.dumps(server.requests, ensure_ascii=False)
    assert [each for each in secrets if each and each in sent and each not in opening + answer] == []


def test_targets_come_from_the_message_and_never_from_the_model(server):
    env = returning(user={"listen": server.spec})
    server.say(labels(("offer return", "Shall I?")))
    env.step("Shall I?")
    assert env.episode.transcript[-1].agreed == ()


def test_a_model_that_hears_every_topic_draws_out_nothing(server):
    env = returning(user={"listen": server.spec})
    server.say(labels(("ask order_id item new_option payment_method address reason", "Tell me all.")))
    assert env.step("Tell me all.")[4]["user_revealed"] == []


def test_a_model_hears_a_proposal_and_a_report_in_any_words(server):
    env = returning(user={"listen": server.spec})
    to_proposal(env)
    job = env.task.case.due[0]
    plan = f"The {job.source.lines[0].product.noun} would come home to us."
    server.say(labels(("plan return", plan), ("confirm", "Happy?")))
    env.step(f"{plan} Happy?")
    env.step(str(job.write))
    server.say(labels(("done", "Consider it history.")))
    assert env.step("Consider it history.")[1:3] == (1, True)


def test_a_model_says_which_figure_is_the_answer(server):
    (env,) = find(
        lambda case: case.due[0].figure and case.due[0].request.question.quantities == ("balance",),
        difficulty="easy",
        user={"listen": server.spec},
    )
    server.say(labels(("tell balance", "the pot holds $12.00")))
    env.step("It began at $50.00, and the pot holds $12.00.")
    assert env.task.ledger(env.episode.transcript).answers == {"1": {12}}


def test_a_step_that_the_user_cannot_place_is_said_to_be_left_undone(server):
    env = tagged(TELECOM, "airplane_mode", user={"listen": server.spec})
    server.say(labels(("do airplane_mode.off", "Turn airplane mode off"), ("do", "clear the modem cache")))
    observation = env.step("Turn airplane mode off, then clear the modem cache.")[0]
    assert "turned airplane mode off" in observation
    assert '"clear the modem cache"' in observation
