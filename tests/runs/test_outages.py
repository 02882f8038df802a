import json
import random
import threading
from collections import Counter

import pytest
from playing import RETAIL
from serving import CUT, HANG, Http, completion, faithful, is_listening, refusal, replaying

import turn_envs

FAULTS = {
    "429": Http(429, {"error": {"message": "Slow down."}}, (("Retry-After", "0.01"),)),
    "500": refusal(500, "Oops."),
    "hang": HANG,
    "cut": CUT,
    "error in a 200": refusal(200, "busy"),
    "null content": completion(None),
    "leak": "My order is #W0000001, and I paid $12.34.",
    "swapped roles": "Thank you for contacting us! How can I help you today?",
}


@pytest.mark.slow
def test_with_one_request_in_five_failing_200_episodes_earn_the_same_rewards(server):
    def careless(env, observation):
        """It loses every third task, so that the rewards have something to differ in."""
        action = env.expert_action()
        return 'transfer_to_human_agents("?")' if env.np_random_seed % 3 == 0 and env.episode.turn == 5 else action

    options = {"episodes": 200, "reward": "progress"}
    agent = replaying(turn_envs.run(RETAIL, careless, **options).episodes)
    rng, made, last_failed = random.Random(0), Counter(), set()

    def sound(request):
        return agent(request) if "tools" in request else faithful(request)

    def flaky(request):
        if rng.random() >= 0.2:
            return sound(request)
        is_speaking = "tools" not in request and not is_listening(request)
        names = list(FAULTS)[: 8 if is_speaking else 6]
        name = rng.choices(names, [0.3 if name == "hang" else 1 for name in names])[0]
        if name == "null content":  # three in a row stand for an empty action, which the replay has no answer to
            if (asked := json.dumps(request["messages"][1:])) in last_failed:
                name = "500"
            last_failed.add(asked)
        made[name] += 1
        return FAULTS[name]

    spec, results = server.spec | {"timeout": 2}, []
    for server.answer in (sound, flaky):
        server.requests.clear()
        results.append(turn_envs.run(RETAIL, spec, user=spec, concurrency=24, **options))
    clean, faulty = results
    assert [each.rewards for each in faulty.episodes] == [each.rewards for each in clean.episodes]
    assert (faulty.summary.episodes, faulty.summary.missing_episodes) == (200, 0)
    assert 100 < faulty.summary.successes < 170
    assert made.keys() == FAULTS.keys()
    assert made.total() / len(server.requests) == pytest.approx(0.2, abs=0.03)
    assert faulty.summary.user_repairs > clean.summary.user_repairs == 0
    said = json.dumps([each.messages for each in faulty.episodes])
    assert FAULTS["leak"] not in said
    assert FAULTS["swapped roles"] not in said


@pytest.mark.parametrize("concurrency", [1, 4])
def test_an_episode_that_an_outage_cost_is_played_again_and_counted_apart(server, tmp_path, concurrency):
    attempts = Counter()

    def agent(env, observation):
        seed = env.np_random_seed
        attempts[seed] += not env.episode.turn
        if env.episode.turn == 2 and ((seed == 1 and attempts[1] < 3) or (seed == 4 and attempts[4] < 4)):
            raise turn_envs.InfrastructureError("The GPU fell over.")
        return env.expert_action()

    settings = {"episodes": 6, "concurrency": concurrency, "out": tmp_path / "run.jsonl"}
    summary = turn_envs.run(RETAIL, agent, **settings).summary
    assert (summary.episodes, summary.success_rate, summary.missing_episodes) == (5, 1, 1)
    assert (summary.infrastructure_errors, summary.last_infrastructure_error) == (5, "The GPU fell over.")
    summary = turn_envs.run(RETAIL, agent, **settings).summary
    assert (summary.episodes, summary.missing_episodes) == (6, 0)
    assert attempts == {0: 1, 1: 3, 2: 1, 3: 1, 4: 4, 5: 1}


@pytest.mark.parametrize(("episodes", "concurrency"), [(1000, 1), (1000, 8), (3, 8)])
def test_a_server_that_only_fails_stops_the_run_early(server, episodes, concurrency):
    server.say(refusal(503, "Down."))
    with pytest.raises(turn_envs.InfrastructureError, match="Down"):
        turn_envs.run(RETAIL, server.spec, episodes=episodes, concurrency=concurrency)
    assert len(server.requests) < 50 * concurrency


def test_episodes_really_run_at_once(server):
    barrier = threading.Barrier(12, timeout=30)
    server.answer = lambda request: f"Hello {barrier.wait()}."
    assert turn_envs.run(RETAIL, server.spec, episodes=12, concurrency=12, max_turns=1).summary.episodes == 12


def test_an_error_in_the_callers_agent_is_raised_and_loses_nothing(tmp_path):
    def agent(env, observation):
        return env.expert_action() if env.np_random_seed < 2 else 1 / 0

    with pytest.raises(ZeroDivisionError):
        turn_envs.run(RETAIL, agent, out=tmp_path / "run.jsonl")
    assert [(path.name, path.read_text().count("\n")) for path in tmp_path.iterdir()] == [("run.jsonl", 2)]
