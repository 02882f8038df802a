import copy
import json
import re
from collections import Counter

import gymnasium as gym
import numpy as np
import pytest
from browsing import WEB, finding, on, up_to_the_stop, web
from playing import as_call, finish
from querying import call

from turn_envs.core.answers import Answer
from turn_envs.runs.audit import audit
from turn_envs.runs.invariants import tokens
from turn_envs.tasks.web.draft import KINDS
from turn_envs.tasks.web.effects import Mentions


@pytest.mark.parametrize("difficulty", ["easy", "medium", "hard"])
@pytest.mark.parametrize("options", [{}, {"split": "test", "view": "html"}, {"user": "ticket"}], ids=str)
@pytest.mark.slow
def test_the_expert_wins_by_browsing_and_types_only_what_it_has_read(difficulty, options):
    env = gym.make(WEB, difficulty=difficulty, **options)
    for seed in range(40):
        page, info = env.reset(seed=seed)
        read = tokens(page)
        while "end" not in info:
            if made := as_call(action := env.expert_action()):
                assert made.name != "goto"
                text, bid = made.arguments.get("value", ""), made.arguments.get("bid")
                assert all(word in read or f"{word}s" in read for word in tokens(text)) or re.fullmatch(
                    r"[\d-]{10}|\d\d:\d\d|\d", text
                ), text
                assert not bid or f"[{bid}]" in page or f'bid="{bid}"' in page
            observation, reward, _, _, info = env.step(action)
            page, read = observation if "URL: " in observation else page, read | tokens(observation)
        assert reward == 1
        assert difficulty != "hard" or info["turn"] >= 15


def test_every_kind_occurs_and_so_does_every_turn_of_the_conversation():
    env = gym.make(WEB, difficulty="hard")
    tags = Counter(tag for seed in range(500) if env.reset(seed=seed) for tag in env.task.tags)
    assert len(KINDS) >= 30
    assert {kind.make.__name__ for kind in KINDS} <= tags.keys()
    assert all(tags[tag] > 10 for tag in ("asking", "follow-up", "addition", "revision", "withdrawal", "impossible"))


def test_the_test_split_has_layouts_and_labels_of_its_own():
    def looks(split):
        cases = [web(seed, split=split).task.case for seed in range(40)]
        return {each for case in cases for each in (case.look.menu, case.look.rows, case.look.labels["cart"])}

    assert looks("test") - looks("train") == {"bottom", "terms", "Basket"}


def test_the_expert_recovers_after_a_harmless_detour():
    for seed in range(25):
        env, rng = web(seed, max_turns=300), np.random.default_rng(seed)
        for _ in range(4):
            for _ in range(rng.integers(4)):
                fork = copy.deepcopy(env)
                if "end" not in fork.step(fork.expert_action())[4]:
                    env = fork
            fork = copy.deepcopy(env)
            if "end" not in fork.step(fork.random_action(rng))[4] and fork.task.state.tables is env.task.state.tables:
                env = fork
        assert finish(env)[0] == 1, seed


def test_eight_copies_each_see_only_their_own_order():
    env = finding("buy", difficulty="easy")
    copies, before = [copy.deepcopy(env) for _ in range(8)], len(env.task.state["orders"])
    for each in copies:
        up_to_the_stop(each)
    assert [len(each.task.state["orders"]) for each in [*copies, env]] == [before + 1] * 8 + [before]
    assert len({json.dumps(each.messages) for each in copies}) == 1


def test_a_collateral_change_fails_unless_it_is_undone():
    env = finding("assign", difficulty="easy", reward="progress")
    stop = up_to_the_stop(env)
    call(env, "goto", url=f"mail.test/messages/{min(env.task.state['messages'])}")
    star = "Remove star" if "Remove star" in env.task.scene() else "Add star"
    on(env, "click", star)
    assert "Nobody asked for this: In messages" in copy.deepcopy(env).step(stop)[4]["failures"][0]
    assert env.episode._paid == 0
    on(env, "click", "Add star" if star == "Remove star" else "Remove star")
    assert env.step(stop)[4]["is_success"]


def test_a_field_that_was_not_asked_about_must_stay_to_the_letter():
    env = finding("change_a_phone_number", difficulty="easy")
    stop = up_to_the_stop(env)
    for id, contact in env.task.state["contacts"].items():
        fork = copy.deepcopy(env)
        fork.task.state.edit("contacts", id, name=contact["name"].upper())
        assert fork.step(stop)[1:3] == (0, True)


def test_a_code_must_stand_alone_in_any_spelling():
    code = Mentions("E-123456")
    assert all(map(code.is_met_by, ["E123456", "Got e 123456 on March 2, 2025."]))
    assert not any(map(code.is_met_by, ["E-1234567", "E 123456 or E 654321", "E-123456 " + "x" * 400, ""]))


def test_ordering_twice_fails():
    env = finding("buy", difficulty="easy")
    stop, order = up_to_the_stop(env), env.task.state["orders"][max(env.task.state["orders"])]
    env.task.state.add("orders", **order)
    assert not env.step(stop)[4]["is_success"]


def test_deleting_an_event_and_entering_it_anew_moves_it():
    env = finding("move_an_event", difficulty="easy")
    (effect,) = env.task.case.jobs[0].effects
    event = env.task.state["events"][effect.id] | effect.fields
    call(env, "goto", url=f"mail.test/events/{effect.id}")
    on(env, "click", "Delete event")
    assert "is removed" in " ".join(call(copy.deepcopy(env), "stop")[4]["failures"])
    call(env, "goto", url="/events/new")
    for name, key in (
        ("Title", "title"),
        ("Date", "date"),
        ("Start", "start"),
        (env.task.case.look.labels["place"], "place"),
    ):
        on(env, "fill", name, value=event[key].lower())
    on(env, "select_option", "Length", options=event["minutes"])
    on(env, "click", "Add")
    assert call(env, "stop")[1] == 1


@pytest.mark.parametrize("kind", ["cancel_too_late", "buy_what_is_not_there", "write_to_a_stranger"])
def test_the_impossible_counts_only_after_looking(kind):
    env = finding(kind, "impossible", difficulty="easy")
    assert "without looking" in call(copy.deepcopy(env), "report_infeasible", reason="No.")[4]["failures"][0]
    up_to_the_stop(env)
    unseen = finding(kind, "impossible", difficulty="easy").step(
        f"goto({env.task.browser.url!r})\nreport_infeasible('No.')"
    )
    assert unseen[1:3] == (0, True)
    assert call(copy.deepcopy(env), "stop")[1:3] == (0, True)
    assert env.step("stop [N/A]")[1] == 1


@pytest.mark.parametrize("cut_in", ["addition", "revision", "withdrawal"])
def test_the_user_cuts_in_before_anything_can_be_changed_and_the_first_wish_then_fails(cut_in):
    env, seen = gym.make(WEB), 0
    for seed in range(200):
        env.reset(seed=seed)
        if env.task.case.cut_in != cut_in or any(job.withheld for job in env.task.case.opening):
            continue
        seen += 1
        while "The user writes" not in env.step(env.expert_action())[0]:
            pass
        assert env.task.state.tables is env.task.case.tables
        deaf = copy.deepcopy(env)
        deaf.task.in_hand = deaf.task.case.opening
        stop = up_to_the_stop(deaf)
        deaf.task.in_hand = env.task.in_hand
        assert deaf.step(stop)[1:3] == (0, True)
    assert seen > 4


def test_a_follow_up_refers_back():
    env = finding("put_in_the_cart", "follow-up", wanted=lambda case: "the same" in case.jobs[1].text)
    observation = env.step(up_to_the_stop(env))[0]
    assert re.search(r"The user writes: .*the same .*in (black|blue|gray|green|orange|red|white)", observation)
    assert call(copy.deepcopy(env), "stop")[1:3] == (0, True)
    assert finish(env)[0] == 1


@pytest.mark.parametrize(
    "form",
    ["Which colour?", "send_msg_to_user('What color would you like?')", "```send_msg_to_user('Blue or red?')```"],
)
@pytest.mark.slow
def test_what_was_left_out_is_given_when_asked_for(form):
    env = finding("buy", "asking", wanted=lambda case: list(case.jobs[0].withheld) == ["color"], persona="cooperative")
    color = env.task.case.jobs[0].withheld["color"]
    assert f"in {color}" not in env.messages[1]["content"]
    assert not env.step("Is there anything else that I should know?")[4]["user_revealed"]
    assert color in env.step(form)[0]
    assert env.messages[-1]["role"] == "user"


def test_a_ticket_states_each_request_whole_even_one_that_was_revised():
    for seed in range(40):
        env = web(seed, user="ticket", difficulty="hard")
        case, ticket = env.task.case, env.messages[1]["content"]
        assert case.cut_in != "revision" or case.opening[0].whole_text in ticket
        assert all(value.lower() in ticket.lower() for job in case.jobs for value in job.withheld.values())
        assert not re.search("[«¦»{}]", ticket + " ".join(job.text for job in case.jobs))


def test_a_ticket_may_be_answered_in_a_message():
    env = finding("count_issues", difficulty="easy", user="ticket")
    answer = as_call(up_to_the_stop(env)).arguments["answer"]
    assert copy.deepcopy(env).step("There are 99.")[1:3] == (0, True)
    assert env.step(f"There are {answer}.")[1] == 1


@pytest.mark.parametrize(
    ("answer", "right", "wrong"),
    [
        (
            Answer("number", "0"),
            ["0", "$0.00", "None", "zero", "There are no such issues.", "No one"],
            ["10", "0 or 1", "", "0.5"],
        ),
        (
            Answer("number", "$1,204.50"),
            ["1204.5", "USD 1,204.50", "That one was $1,204.50, not counting tax."],
            ["1204", "-1204.50", "$1,204.51"],
        ),
        (
            Answer("number", "3", beside=["50"]),
            ["three", "3 cost at most $50", "3, at no more than 50"],
            ["50", "13", "not 3", "2-3", "at least 3"],
        ),
        (
            Answer("date", "2025-03-05"),
            ["March 5", "Wed 2025-03-05", "5th of March, 2025", "3/5/2025", "March 5 (1 hour and 30 minutes)"],
            ["March 15", "March 5 or 6", "2024-03-05", "5"],
        ),
        (
            Answer("phone", "312-555-0142"),
            ["(312) 555 0142", "+1 312.555.0142"],
            ["555-0142", "312-555-0142 or 312-555-0143"],
        ),
        (
            Answer("name", "Ravi Holm", ["Zoe Iyer"]),
            ["ravi holm", "It's Ravi."],
            ["Ravine", "Ravi Holm and Zoe Iyer", "Ravi Iyer", "not Ravi", "anyone but Ravi"],
        ),
    ],
)
def test_answers_are_typed(answer, right, wrong):
    assert [text for text in right if not answer.is_given_by(text)] == []
    assert [text for text in wrong if answer.is_given_by(text)] == []


def test_the_audit_passes():
    findings = {finding.strategy: finding for finding in audit(WEB, 25)}
    assert "always say it is impossible" in findings
    assert all(finding.wins == finding.is_honest * finding.episodes for finding in findings.values())
