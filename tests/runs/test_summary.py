import asyncio
import random

import numpy as np
import pytest
from playing import RETAIL

import turn_envs
from turn_envs.runs import rates


def test_without_repeats_the_interval_is_wilsons():
    assert rates.interval([[True]] * 8 + [[False]] * 2) == pytest.approx((0.4902, 0.9433), abs=1e-4)
    assert rates.interval([[False]] * 20) == pytest.approx((0, 0.1611), abs=1e-4)
    assert rates.interval([[True]]) == pytest.approx((0.2065, 1), abs=1e-4)


def test_repeats_that_always_agree_make_it_no_narrower():
    assert rates.interval([[True] * 4] * 8 + [[False] * 4] * 2) == rates.interval([[True]] * 8 + [[False]] * 2)


@pytest.mark.parametrize("spread", [0.2, 1, 50])
def test_it_covers_the_true_rate_however_much_tasks_differ(spread):
    rng, covered = random.Random(0), 0
    for _ in range(1000):
        chances = [rng.betavariate(0.7 * spread, 0.3 * spread) for _ in range(40)]
        low, high = rates.interval([[rng.random() < chance for _ in range(4)] for chance in chances])
        covered += low <= 0.7 <= high
    assert 930 <= covered <= 975


def test_pass_hat_k_and_pass_at_k():
    groups = [[True, True, False, False], [True] * 4, [False] * 4, [True]]
    assert [rates.pass_hat_k(groups, k) for k in (1, 2, 4)] == pytest.approx([2.5 / 4, (1 / 6 + 1) / 3, 1 / 3])
    assert [rates.pass_at_k(groups, k) for k in (1, 2, 4)] == pytest.approx([2.5 / 4, (5 / 6 + 1) / 3, 2 / 3])


def test_an_agent_may_be_async_and_numbers_may_be_numpys(tmp_path):
    async def agent(env, observation):
        await asyncio.sleep(0)
        return env.expert_action()

    numbers = {
        name: np.int64(value) for name, value in {"episodes": 4, "concurrency": 2, "seed": 1, "max_turns": 70}.items()
    }
    assert turn_envs.run(RETAIL, agent, out=tmp_path / "run.jsonl", **numbers).summary.successes == 4


def test_a_summary_adds_up():
    resets = []

    def expert_on_first_tries(env, observation):
        if not env.episode.turn:
            resets.append(observation)
            return ""
        return env.expert_action() if len(resets) <= 10 else 'transfer_to_human_agents("Help.")'

    result = turn_envs.run(RETAIL, expert_on_first_tries, episodes=10, repeats=2, seed=5)
    summary = result.summary
    assert [each.key for each in result.episodes] == [(seed, repeat) for seed in range(5, 15) for repeat in (0, 1)]
    assert (summary.success_rate, summary.invalid_actions, summary.infrastructure_errors) == (0.5, 20, 0)
    assert (summary.pass_hat_k, summary.pass_at_k) == ({1: 0.5, 2: 0}, {1: 0.5, 2: 1})
    assert {rate.success_rate for rate in [*summary.by_tag.values(), *summary.by_persona.values()]} == {0.5}
    assert summary.by_tag["cancel"].episodes == sum("cancel" in each.info["tags"] for each in result.episodes)
    assert summary.failures["The customer was never identified."] == 10
    assert not any(character.isdigit() for failure in summary.failures for character in failure)
