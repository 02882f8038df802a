import pickle
from collections import Counter

import drawn_library
import gymnasium as gym
import pytest
from drawn_library import WORDS
from playing import RETAIL, finish
from supporting import AIRLINE, TELECOM, having

import turn_envs
from turn_envs import Call, Case, Fact, Job, Question, Request
from turn_envs.runs.audit import audit

LIBRARY = "Drawn/Library-v0"


def names(env):
    return [tool["function"]["name"] for tool in env.tools]


@pytest.mark.parametrize("id", [RETAIL, AIRLINE, TELECOM, LIBRARY])
def test_distractors_are_mixed_in_answer_and_change_nothing(id):
    plain, env = gym.make(id), gym.make(id, distractors=16)
    observation, info = env.reset(seed=1)
    added = [tool["function"] for tool in env.tools if tool["function"]["name"] not in names(plain)]
    assert (len(added), names(env), info) == (16, sorted(names(env)), plain.reset(seed=1)[1])
    for each in added:
        assert each["name"] in observation
        answer, *_, info = env.step(str(Call(each["name"], dict.fromkeys(each["parameters"]["required"], "x"))))
        assert not (answer.startswith("Error") or info["invalid"])
    assert finish(pickle.loads(pickle.dumps(env)))[0] == 1


@pytest.mark.parametrize("id", [RETAIL, AIRLINE, TELECOM, LIBRARY])
def test_calls_fail_at_about_the_rate_and_the_expert_still_wins(id):
    env, results = gym.make(id, tool_failures=0.3), Counter()
    for seed in range(60):
        env.reset(seed=seed)
        assert finish(env)[0] == 1, seed
        results.update("(reference" in each["content"] for each in env.messages if each["role"] == "tool")
    assert 0.22 < results[True] / results.total() < 0.36


def test_retrying_a_timed_out_write_without_looking_can_double_it():
    def books(task):
        return [each.name for each in task.case.solution] == [
            "book_reservation"
        ] and "several_payments" not in task.tags

    rewards = Counter()
    for env in having(AIRLINE, books, 25, tool_failures=0.5, difficulty="easy"):
        observation, info, action = "", {}, ""
        while "end" not in info:
            action = action if "timed out" in observation else env.expert_action()
            observation, reward, *_, info = env.step(action)
        rewards[reward, any(glitch.lands for glitch in env.task.glitches.values())] += 1
    assert rewards[0, True] and rewards[1, False] and not rewards[0, False]


def test_both_options_keep_the_contract():
    turn_envs.check(AIRLINE, distractors=5, tool_failures=0.2)
    turn_envs.check(TELECOM, user="ticket", distractors=5, tool_failures=0.2)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"distractors": 31}, "has 30"), ({"distractors": -1}, "distractors"), ({"tool_failures": 0.9}, "<= 0.5")],
)
def test_values_out_of_range_are_refused_at_make(options, message):
    with pytest.raises(ValueError, match=message):
        gym.make(AIRLINE, **options)


@pytest.mark.parametrize("options", [{}, {"user": "ticket"}], ids=str)
def test_a_domain_of_ones_own_keeps_the_contract_and_passes_the_audit(options):
    turn_envs.check(LIBRARY, **options)
    findings = audit(LIBRARY, 20, **options)
    assert "always oblige" in [finding.strategy for finding in findings if finding.episodes]
    assert [finding.strategy for finding in findings if finding.failures] == []


def test_its_examples_make_other_wordings_heard_and_its_own_check_counts():
    env = gym.make(LIBRARY, persona="cooperative")
    env.reset(seed=0)
    assert env.step("Hi! May I see your card, please?")[4]["user_heard"] == ["card"]
    assert finish(env)[1]["checks"]["brevity"] == 1
    env.task.ledger(env.episode.transcript).replies *= 9
    assert not env.task.grade(env.episode.transcript).is_success


def test_a_domain_that_lacks_something_says_what():
    class Bare(drawn_library.Library):
        identifying = ("find_patron",)

    turn_envs.register("Test/Bare-v0", Bare)
    with pytest.raises(TypeError, match="find_patron"):
        gym.make("Test/Bare-v0")


@pytest.mark.parametrize(
    ("job", "message"),
    [
        (Job(request=Request("", ["Hi."], "it", "renwe")), "'renwe'.*actions: renew"),
        (Job(request=Request("", ["Hi."], "it", facts=[Fact("week", "2")])), "'week'.*topics: card, weeks"),
        (Job(request=Request("", ["Hi."], "it", question=Question(["fine"]))), "'fine'.*quantities: none"),
        (Job(request=Request("", ["Hi."], "it", "renew"), write=Call("renew_loan", {})), "needs a deed"),
    ],
)
def test_a_mistake_in_a_job_is_named(job, message):
    with pytest.raises(ValueError, match=message):
        Case.of(WORDS, {}, [[job]])
