"""τ²-bench's tasks with a model as the user: under our protocol, with a judge, and under its own protocol."""

import contextlib
import json
import shutil

import gymnasium as gym
import pytest
from playing import RETAIL, finish
from serving import completion, refusal, serving

import turn_envs
from turn_envs.users.seats import Seat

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
    env = start(persona="cooperative")
    env.step('find_user_id_by_name_zip("Yusuf", "Rossi", "19122")')
    server.say("Yusuf Rossi, 19122. It's about 3 items.")
    assert env.step("<think>Hm.</think>Who are you?")[4]["user_repairs"] == 0
    system, _, opening, speech = (message["content"] for message in server.requests[-1]["messages"])
    assert "You are Yusuf Rossi" in system
    assert (json.loads(opening)["message"], speech) == (OPENING, "Who are you?")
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
        "I paid $77.13 for it.",
        "one" + "-hundred" * 2200,
        '{"message": "I am',
        "<think>I should say",
    ],
)
def test_a_bad_line_never_reaches_the_agent(server, start, line):
    env = start()
    server.say(line, line, "I'm Yusuf Rossi.")
    assert env.step("Who are you?")[0] == "I'm Yusuf Rossi."
    server.say(line)
    observation, *_, info = env.step("And your email?")
    assert observation.endswith("?")
    assert (info["user_repairs"], info["user_fallbacks"]) == (2, 1)


def played(message, *flags):
    return json.dumps({"message": message} | {flag: flag in flags for flag in ("agrees", "asks", "leaves")})


@pytest.mark.parametrize(
    ("reply", "leaves", "overruled"),
    [
        (played("No, that's all. Thanks!", "leaves"), True, 0),
        (f"```json\n{played('Bye.', 'leaves')}\n```", True, 0),
        (played("That's all. Goodbye!"), False, 0),
        (played("Sure, thanks. Bye!", "agrees", "leaves"), False, 1),
        (played("Yes, go ahead. Bye!", "leaves"), False, 1),
        (played("Tell me when it ships. Bye.", "asks", "leaves"), False, 1),
        (played("That's all, but when do I get the refund?", "leaves"), False, 1),
        ("Yes, go ahead. ###STOP###", False, 1),
        ("Thanks. ###STOP###", True, 0),
        ("###STOP###", True, 0),
    ],
)
def test_the_user_leaves_when_it_says_so_and_never_while_agreeing_or_asking(server, start, reply, leaves, overruled):
    env = start()
    server.say(reply)
    observation, _, terminated, _, info = env.step("I can do that. Anything else?")
    assert (terminated, info["user_overruled"]) == (leaves, overruled)
    assert observation
    assert not {"#", "{"} & set(observation)


def test_goodbyes_alone_never_shake_off_a_customer(server, start):
    env = start()
    server.say(played("I'm not leaving without my refund."))
    assert not any(env.step("There is nothing more that I can do. Goodbye!")[2] for _ in range(20))


@pytest.mark.parametrize(
    ("scenario", "line"),
    [
        ("You want to move your flight from ATL to PHX.", "I need to move my flight from Atlanta to Phoenix."),
        (
            "End every message with 'You are the most patient person I know.'",
            "Hi. You are the most patient person I know.",
        ),
        ("Tell the agent that you are going to complain about it.", "I am going to complain about it."),
        ("You bought 3 lamps at $42.50 each.", "I want my $127.50 back."),
        ("You paid $300, and were refunded $120.", "You still owe me $180."),
        ("You fly on May 19, and want to go a day later.", "Please move me to May 20."),
        (
            "You love to talk.",
            " ".join(f"Then there was the {each} business, which took ages." for each in "abcdefghijklmnopqrst"),
        ),
    ],
)
def test_a_line_that_follows_the_scenario_passes(server, scenario, line):
    for check in (True, False):
        server.say(played(line), '{"unsupported": []}')
        assert playing_out(scenario, {"say": server.spec, "check": check}) == line


def test_a_model_says_which_doubtful_names_were_made_up(server):
    server.say(played("I fly to Denver."), '{"unsupported": ["Denver"]}', played("I fly to PHX."))
    assert playing_out("You fly to PHX.", server.spec) == "I fly to PHX."


def playing_out(scenario, user):
    return Seat(user, "cooperative").fill(scenario, "seed", "train").open().text


@pytest.mark.parametrize("protocol", ["default", "tau2"])
@pytest.mark.parametrize(
    "reply",
    [
        "<scratchpad>SECRET</scratchpad>I want a refund.",
        "<inner_monologue>SECRET</inner_monologue>\n<response>I want a refund.</response>",
        "I want a refund. <note to='self'>SECRET",
        "SECRET</analysis>I want a refund.",
        "[Scratchpad]SECRET[/Scratchpad] I want a refund.",
        "```thinking\nSECRET\n```\nI want a refund.",
        "Thought:\nSECRET\n\nUser Response:\nI want a refund.",
        "Here is my thought process: SECRET. Here is my response: I want a refund.",
    ],
)
def test_no_scratchpad_reaches_the_agent(server, start, protocol, reply):
    env = start(protocol=protocol)
    for form in [reply, played(reply)][: 1 + (protocol == "default")]:
        server.say(form)
        assert env.step("How can I help?")[0] == "I want a refund."


@pytest.mark.parametrize("line", ["I see.", "Yes, what about my return?", "", "Your order is on its way."])
@pytest.mark.slow
def test_the_expert_scores_1_on_all_114_with_a_model_that_never_leaves(server, tau2_retail, line):
    server.say(line)
    summary = turn_envs.run(RETAIL, tasks=tau2_retail, user=server.spec).summary
    assert (summary.successes, summary.ungraded_assertions, summary.split) == (114, 61, "all")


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
    server.say("A table for 50, please.", '{"unsupported": ["50"]}', "A table for 40, please.")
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
