"""Against a real server with a tiny, unreliable model."""

import openai
import self_play_served
from gaming import MAFIA, NEGOTIATION, game
from playing import RETAIL

import turn_envs


def capped(spec, tokens):
    return spec | {"params": {"max_tokens": tokens, "temperature": 0}}


def test_it_plays_both_agent_and_user(real_model, tau2_retail):
    """In a scenario the user's model has to speak, whether or not the agent ever does."""
    options = {"tasks": tau2_retail, "user": capped(real_model, 60), "max_turns": 2}
    played = turn_envs.run(RETAIL, capped(real_model, 40), episodes=1, **options).episodes[0]
    assert played.actions
    assert all(action["content"] or action["tool_calls"] for action in played.actions)
    assert played.tokens["agent_input"] > 2000
    assert played.tokens["user_output"] > 0


def test_it_plays_both_with_the_tools_given_as_text(real_model):
    options = {"user": capped(real_model, 60), "max_turns": 2, "tool_calls": "text"}
    played = turn_envs.run("Turn/SQL-v0", capped(real_model, 40), episodes=1, seed=1, **options).episodes[0]
    assert played.actions
    assert all(action["content"] for action in played.actions)
    assert played.tokens["agent_input"] > 500
    assert played.tokens["user_output"] > 0


def test_the_expert_scores_1_against_it(real_model):
    summary = turn_envs.run(RETAIL, user=capped(real_model, 80), episodes=2, difficulty="easy", concurrency=1).summary
    assert summary.successes == 2
    assert summary.tokens["user_output"] > 0


def test_it_plays_the_colleague_in_sql(real_model):
    summary = turn_envs.run("Turn/SQL-v0", user=real_model, episodes=1, seed=1, concurrency=1).summary
    assert summary.successes == 1
    assert summary.tokens["user_output"] > 0


def test_it_plays_a_scenario_and_gives_a_verdict(real_model, tau2_retail):
    options = {"tasks": tau2_retail, "user": capped(real_model, 60)}
    assert turn_envs.run(RETAIL, episodes=1, seed=2, **options).summary.successes == 1
    options |= {"user": "ticket", "judge": real_model}
    played = turn_envs.run(RETAIL, lambda env, observation: "There are 10.", episodes=1, seed=2, **options).episodes[0]
    assert played.info["checks"]["assertions"] in (0, 1)
    assert played.tokens["judge_output"] > 0


def test_it_plays_games_as_an_opponent_and_in_a_tournament(real_model):
    spec = capped(real_model, 30)
    played = turn_envs.run(NEGOTIATION, episodes=1, opponents=spec, deadline=2, retries=0).episodes[0]
    assert played.tokens["opponent_output"] > 0
    standings = turn_envs.tournament(NEGOTIATION, [spec, "conceder"], episodes=1, deadline=1, concurrency=1).standings
    assert (standings.games, standings.refusals) == (4, 0)


def test_it_plays_mafia_against_itself_as_in_the_example(real_model):
    client = openai.OpenAI(base_url=real_model["base_url"], api_key="none")
    env = game(MAFIA, players=5, mafia=2, doctors=0, detectives=0, rounds=0, retries=0)
    samples = self_play_served.play(env, client, real_model["model"], max_tokens=20)
    assert sorted(sample["role"] for sample in samples) == ["mafia"] * 2 + ["villager"] * 3
    assert all(sample["messages"][2]["role"] == "assistant" for sample in samples)
