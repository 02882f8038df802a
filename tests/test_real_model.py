"""Against a real server with a tiny, unreliable model."""

import pytest
from playing import RETAIL

import turn_envs


def capped(spec, tokens):
    return spec | {"params": {"max_tokens": tokens, "temperature": 0}}


@pytest.mark.parametrize("tool_calls", ["native", "text"])
def test_it_plays_both_agent_and_user(real_model, tau2_retail, tool_calls):
    """In a scenario the user's model has to speak, whether or not the agent ever does."""
    options = {"tasks": tau2_retail, "user": capped(real_model, 60), "max_turns": 2, "tool_calls": tool_calls}
    played = turn_envs.run(RETAIL, capped(real_model, 40), episodes=1, **options).episodes[0]
    assert played.actions
    assert all(action["content"] or action["tool_calls"] for action in played.actions)
    assert played.tokens["agent_input"] > 2000
    assert played.tokens["user_output"] > 0


def test_the_expert_scores_1_against_it(real_model):
    summary = turn_envs.run(RETAIL, user=real_model, episodes=2, difficulty="easy", concurrency=1).summary
    assert summary.successes == 2
    assert summary.tokens["user_output"] > 0


def test_it_plays_a_scenario_and_gives_a_verdict(real_model, tau2_retail):
    options = {"tasks": tau2_retail, "user": capped(real_model, 60)}
    assert turn_envs.run(RETAIL, episodes=1, seed=2, **options).summary.successes == 1
    options |= {"user": "ticket", "judge": real_model}
    played = turn_envs.run(RETAIL, lambda env, observation: "There are 10.", episodes=1, seed=2, **options).episodes[0]
    assert played.info["checks"]["assertions"] in (0, 1)
    assert played.tokens["judge_output"] > 0
