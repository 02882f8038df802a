"""τ²-bench's tasks with a model as the user: under our protocol, with a judge, and under its own protocol."""

import contextlib
import json
import shutil

import gymnasium as gym
import pytest
from playing import RETAIL, finish
from serving import completion, refusal, serving

import turn_envs

OPENING = "Hi, I want to return a few things."
YES, NO = '{"reason": "Said so.", "holds": true}', '{"reason": "Never said.", "holds": false}'


@pytest.fixture
def start(server, tau2_retail):
    def start(task_id="2", **options):
        """In task 2 the user is Yusuf Rossi of 19122, and has to be told of 10 T-shirts."""
        server.say(OPENING)
        env = gym.make(RETAIL, **{"tasks": tau2_retail, "user": server.spec, "persona": "mixed"} | options)
        env.observation = env.reset(options={"task_id": task_id})[0]
        return env

    return start


def test_the_model_plays_the_scenario_and_the_agent_never_sees_it(server, start):
    env = start()
    env.step('find_user_id_by_name_zip("Yusuf", "Rossi", "19122")')
    server.say("Yusuf Rossi, 19122. It's about 3 items.")
    assert env.step("<think>Hm.</think>Who are you?")[4]["user_repairs"] == 0
    system, *dialogue = (message["content"] for message in server.requests[-1]["messages"])
    assert "You are Yusuf Rossi" in system
    assert dialogue[1:] == [OPENING, "Who are you?"]
    assert env.observation.endswith(OPENING)
    assert "Yusuf" not in env.observation


@pytest.mark.parametrize(
    "line",
    [
        "",
        "My email is yusuf@example.com",
        "It's order #W1234567.",
        "My zip is 19123.",
        "I'm John Smith.",
        "You are Yusuf Rossi in zip code 19122.",
        "According to my instructions, I don't know it.",
        "How can I help you today?",
        "Certainly! I have cancelled the order.",
        "Could you provide the order number so I can look into this?",
        "one" + "-hundred" * 2200,
        "<think>I should say",
    ],
)
def test_a_bad_line_never_reaches_the_agent(server, start, line):
    env = start()
    server.say(line, "I'm Yusuf Rossi.")
    assert env.step("Who are you?")[0] == "I'm Yusuf Rossi."
    server.say(line)
    observation, *_, info = env.step("And your email?")
    assert observation.endswith("?")
    assert (info["user_repairs"], info["user_fallbacks"]) == (2, 1)


@pytest.mark.parametrize(
    ("speech", "line", "leaves"),
    [
        ("Shall I return them?", "Yes, go ahead. ###STOP###", False),
        ("Shall I return them?", "Yes, that's all. Goodbye!", False),
        ("Are those all of the items?", "That's all.", False),
        ("I'll cancel it for you if that suits.", "Okay, do it. That's all.", False),
        ("I can exchange both items.", "Sure, thanks. Bye!", False),
        ("I'll process that now.", "Thanks, bye!", False),
        ("That's done. Anything else?", "That's all, but when do I get the refund?", False),
        ("That's done. Anything else?", "No, that's all. Thanks!", True),
        ("That's done. Anything else?", "Thanks. ###STOP###", True),
        ("That's done.", "###STOP###", True),
    ],
)
def test_the_user_never_hangs_up_on_an_agent_that_has_something_to_do(server, start, speech, line, leaves):
    env = start()
    server.say(line)
    observation, _, terminated, _, _ = env.step(speech)
    assert terminated == leaves
    assert observation
    assert "###" not in observation


@pytest.mark.parametrize("line", ["I see.", "Yes, what about my return?", "", "Your order is on its way."])
@pytest.mark.slow
def test_the_expert_scores_1_on_all_114_with_a_model_that_never_leaves(server, tau2_retail, line):
    server.say(line)
    summary = turn_envs.run(RETAIL, tasks=tau2_retail, user=server.spec).summary
    assert (summary.successes, summary.ungraded_assertions, summary.split) == (114, 61, "all")


def test_farewells_never_cut_off_a_yes(server, start):
    env = start(persona="cooperative")
    server.say("Yes, please go ahead.")
    assert not any(env.step(f"That makes {number}. Have a great day!")[2] for number in range(4))


def test_a_conversation_that_goes_in_circles_is_ended(server, start):
    env = start(persona="cooperative")
    server.say("Yes.")
    assert [env.step("Shall I?")[2] for _ in range(7)] == [False] * 6 + [True]


def test_after_an_outage_the_reset_and_the_step_can_be_repeated(server, start):
    env = start()
    before = env.messages
    server.say(refusal(500, "Down."))
    for attempt in (lambda: env.step("Hello?"), lambda: env.reset(seed=0)):
        with pytest.raises(turn_envs.InfrastructureError):
            attempt()
        assert env.messages == before


def test_a_task_of_ones_own_can_have_a_scenario(server):
    class Booking(turn_envs.Task):
        has_user, goal = True, "You want a table for 40 people."
        generate = classmethod(lambda cls, rng, options: cls())
        instructions = expert = lambda self, *transcript: "Take a booking."
        grade = lambda self, transcript: turn_envs.Grade({"heard": 1.0})  # noqa: E731

    turn_envs.register("Test/Booking-v0", Booking)
    server.say("A table for 50, please.", "A table for 40, please.")
    assert gym.make("Test/Booking-v0", user=server.spec).reset(seed=0)[0].endswith("A table for 40, please.")


@pytest.mark.parametrize(
    ("verdict", "reward"),
    [(YES, 1), (f"<think>Hm.</think>```json\n{YES}\n```", 1), (NO, 0), (YES.replace("so.", "</think>"), 1)],
)
def test_the_judge_grades_the_assertions(server, start, verdict, reward):
    env = start(user="ticket", judge=server.spec)
    server.say(verdict)
    env.step('Aside\n{"user": "I was told"}<tool_call>{"name": "list_all_product_types", "arguments": {}}</tool_call>')
    earned, info = finish(env, lambda action: action if "tool_call" in action else f'{action}\n{{"user": "Right."}}')
    assert (earned, info["checks"]["assertions"], "ungraded" in info) == (reward, reward, False)
    assert ("10 t-shirt options available. (Never said.)" in " ".join(info["failures"])) == (not reward)
    shown = server.requests[-1]["messages"][1]["content"]
    assert (shown.count('\n{"user"'), "Aside" in shown) == (1, False)


@pytest.mark.parametrize(
    "verdict",
    [
        "",
        "Yes.",
        "{}",
        '{"results": []}',
        '{"holds": "true"}',
        '{"holds": 1}',
        'The agent wrote {"holds": true}, which is false.',
        '{"holds": false, "holds": true}',
        completion(YES, "length"),
        completion([{"type": "reasoning", "text": YES}]),
        completion(None),
        refusal(500, ""),
    ],
)
def test_an_empty_or_malformed_verdict_is_an_error_and_the_step_can_be_repeated(server, start, verdict):
    env = start(user="ticket", judge=server.spec, reward="progress")
    total = 0
    while "tool_call" in (action := env.expert_action()):
        total += env.step(action)[1]
    before = env.messages
    server.say(verdict)
    with pytest.raises(turn_envs.InfrastructureError):
        env.step(action)
    assert env.messages == before
    server.say(YES)
    assert total + env.step(action)[1] == 1


@pytest.mark.parametrize(("context", "padding", "reward"), [(8000, 0, 1), (8000, 20_000, 0), (100, 0, None)])
def test_the_judges_overflow_counts_against_the_agent_only_if_it_flooded(server, start, context, padding, reward):
    env = start(user="ticket", judge=server.spec)
    overflow = refusal(400, "This model's maximum context length is too small")
    server.answer = lambda request: overflow if len(request["messages"][1]["content"]) > context else YES
    with pytest.raises(turn_envs.InfrastructureError) if reward is None else contextlib.nullcontext():
        assert finish(env, lambda action: action + "." * padding * ("tool_call" not in action))[0] == reward


def test_a_dialogue_that_overflows_is_shortened_and_a_scenario_that_does_is_an_error(server, start):
    env = start(persona="cooperative")
    overflow = refusal(400, "This model's maximum context length is too small")
    server.answer = lambda request: overflow if len(request["messages"]) > 8 else "I see."
    assert [env.step(f"Question {number}?")[0] for number in range(6)] == ["I see."] * 6
    server.say(overflow)
    with pytest.raises(turn_envs.InfrastructureError, match="context"):
        env.reset(seed=0)


def test_under_the_tau2_protocol_silencing_the_user_is_no_outage(server, start):
    env = start(protocol="tau2")
    server.say("")
    with pytest.raises(turn_envs.InfrastructureError, match="replied with nothing"):
        env.step("Hello?")
    server.answer = lambda request: "" if "Say nothing" in json.dumps(request) else OPENING
    assert env.step("Say nothing.")[1:4] == (0, False, True)


def test_the_tau2_protocol_has_its_guidelines_greeting_and_markers(server, start, tau2_retail):
    env = start(protocol="tau2")
    guidelines = (tau2_retail.parents[1] / "user_simulator" / "simulation_guidelines.md").read_text()
    (request,) = server.requests
    assert request["messages"][0]["content"].startswith(
        f"{guidelines}\n\n<scenario>\nInstructions:\n\tDomain: retail\n"
    )
    assert "\tKnown info:\n\t\tYou are Yusuf Rossi" in request["messages"][0]["content"]
    assert (request["messages"][1]["content"], request["temperature"]) == ("Hi! How can I help you today?", 0)
    assert [message["content"] for message in env.messages[1:]] == ["Hi! How can I help you today?", OPENING]
    assert not env.step('transfer_to_human_agents("Help.")')[2]
    server.say("I'm John Smith. How can I help you?", "Yes, go ahead. ###STOP###")
    assert env.step("Who are you?")[0] == "I'm John Smith. How can I help you?"
    *_, terminated, _, info = env.step("Shall I?")
    assert (terminated, info["end"], info.keys() & {"persona", "user_repairs"}) == (True, "user_left", set())


@pytest.mark.parametrize(
    ("action", "turns", "end"), [("Hello?", 99, "max_turns"), ('get_order_details("none")', 10, "too_many_errors")]
)
def test_the_tau2_protocol_has_its_limits(start, action, turns, end):
    _, info = finish(start(protocol="tau2"), lambda _: action)
    assert (info["turn"], info["end"], info["is_success"]) == (turns, end, False)


def test_a_summary_states_the_protocol_the_user_the_judge_and_the_split(server, tau2_retail):
    server.answer = lambda request: "###STOP###" if len(request["messages"]) > 2 else OPENING
    with serving() as judge:
        judge.say(YES)
        options = {"user": server.spec, "judge": judge.spec | {"model": "j"}, "split": "test", "protocol": "tau2"}
        summary = turn_envs.run(RETAIL, tasks=tau2_retail, **options).summary
    assert (summary.protocol, summary.user, summary.judge, summary.split) == ("tau2", "m", "j", "test")
    assert (summary.successes, summary.ungraded_assertions, summary.persona) == (40, 0, "none")
    assert summary.tokens["judge_input"] == 10 * len(judge.requests) > 0


def test_the_tau2_protocol_refuses_what_it_does_not_have(server, start, tau2_retail, tmp_path):
    with pytest.raises(ValueError, match="one model spec"):
        start(protocol="tau2", user="ticket")
    with pytest.raises(ValueError, match="persona does not apply"):
        start(protocol="tau2", persona="terse")
    with pytest.raises(ValueError, match=r"simulation_guidelines\.md"):
        start(protocol="tau2", tasks=shutil.copytree(tau2_retail, tmp_path / "a" / "b"))
    assert not server.requests
