import json
import re
from itertools import product

import gymnasium as gym
import numpy as np
import pettingzoo
import pytest
from gaming import NEGOTIATION, at_random, call, game, play_out

import turn_envs
from turn_envs.runs.audit import audit

SCENARIOS = ["split", "contract", "price"]
LINE = "<input> 1 4 2 3 3 0 </input> <dialogue> YOU: hi </dialogue> <partner_input> 1 1 2 0 3 3 </partner_input>\n"


@pytest.fixture
def books(tmp_path):
    """player_0 values a book at 4 and two hats at 3 each. player_1 values the book at 1, and three balls at 3 each."""
    (tmp_path / "test.txt").write_text(LINE)
    return lambda **options: game(NEGOTIATION, tasks=tmp_path, **options)


def settle(env, *actions):
    for action in actions:
        env.step(action)
    rewards, infos = play_out(env)
    return list(rewards.values()), infos["player_0"]


def test_the_deals_of_deal_or_no_deal_score_the_same(negotiation_data):
    env = pettingzoo.make("aec", NEGOTIATION, tasks=negotiation_data / "test.txt")
    lines = (negotiation_data / "test.txt").read_text().splitlines()
    scored = map(json.loads, (negotiation_data / "test.scored.jsonl").read_text().splitlines())
    assert env.num_tasks == len(lines) == 1052
    optimal = []
    for known in (each for each in scored if each["outcome"] == "agreed"):
        env.reset(seed=known["line"])
        shares = re.findall(r"item\d=(\d+)", lines[known["line"]])
        rewards, info = settle(env, f"offer({', '.join(shares[:3])})", "accept()")
        assert info["points"] == known["scores"] == [round(10 * reward) for reward in rewards]
        assert info["pareto_optimal"] == known["pareto_optimal"] == (info["pareto_efficiency"] == 1)
        optimal.append(info["pareto_optimal"])
    assert (len(optimal), sum(optimal)) == (804, 572)


@pytest.mark.parametrize(
    ("options", "rewards"),
    [
        ({}, [0.7, 0.6]),
        ({"payoff": "shared"}, [0.65, 0.65]),
        ({"payoff": "zero_sum"}, [0.55, 0.45]),
        ({"discount": 0.5}, [0.35, 0.3]),
    ],
    ids=str,
)
def test_the_rewards_of_a_deal_in_the_second_round(books, options, rewards):
    earned, info = settle(books(**options), "Hello.", "offer(books=0, hats=1, balls=2)", "accept")
    assert earned == pytest.approx(rewards)
    assert (info["points"], info["pareto_optimal"]) == ([7, 6], False)
    assert (info["pareto_efficiency"], info["nash_efficiency"]) == pytest.approx((13 / 19, 42 / 90))


@pytest.mark.parametrize(
    ("actions", "end"), [(["walk_away()"], "walked_away"), (["offer(1, 2, 0)", "No."], "deadline")]
)
def test_no_deal_pays_nothing(books, actions, end):
    env = books(deadline=1)
    for action in actions:
        env.step(action)
    assert all(env.terminations.values())
    rewards, info = settle(env)
    assert (rewards, info["end"], info["agreed"], info["nash_efficiency"]) == ([0, 0], end, False, 0)


def test_only_the_other_sides_standing_offer_can_be_accepted(books):
    env = books()
    env.step("accept()")
    assert "no offer" in env.infos["player_0"]["invalid"]
    env.step("offer(1, 2, 3)\naccept()")
    assert "one call" in env.infos["player_0"]["invalid"]
    env.step("Take it or leave it.\noffer(1, 2, 3)")
    assert "[player_0] Take it or leave it.\n[Narrator] player_0 offers: you get nothing" in env.observe("player_1")
    env.step("I accept!")
    env.step("accept()")
    assert "your own" in env.infos["player_0"]["invalid"]
    assert settle(env, "offer(0, 2, 0)", "Wait.", "Well?", "accept()")[1]["points"] == [6, 10]


@pytest.mark.parametrize(
    "arguments", ["2, 0, 0", "-1, 0, 0", "0.5, 0, 0", "True, 0, 0", "1, 2", "books=1, Books=0, hats=0, balls=0"]
)
def test_an_impossible_offer_is_refused(books, arguments):
    env = books()
    env.step(f"offer({arguments})")
    assert env.infos["player_0"]["invalid"]
    assert env.task.standing is None


def test_an_offer_may_be_spelled_loosely(books):
    assert settle(books(), call("offer", Books="1", hats=2.0, balls=0), "[Accept]")[1]["points"] == [10, 9]
    env = game(NEGOTIATION, scenario="price")
    price = env.task.sides[0].high
    settle(env, call("offer", price=f"${price:,}.00"), "accept")
    assert env.task.deal == (price,)


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_rewards_are_bounded_and_zero_sum_ones_add_up_to_1(scenario):
    for seed, payoff in product(range(100), ["own", "shared", "zero_sum"]):
        env = game(NEGOTIATION, seed, scenario=scenario, payoff=payoff, discount=0.9)
        rewards = list(play_out(env, at_random(env, seed))[0].values())
        assert 0 <= min(rewards) <= max(rewards) <= 1
        assert {"own": True, "shared": rewards[0] == rewards[1], "zero_sum": sum(rewards) == 1}[payoff]


@pytest.mark.parametrize("scenario", ["split", "contract"])
def test_efficiency_agrees_with_trying_every_deal(scenario):
    rng = np.random.default_rng(0)
    for seed in range(40):
        first, second = game(NEGOTIATION, seed, scenario=scenario).task.sides
        deals = list(product(*first.choices()))
        pairs = [(first.points(deal), second.points(deal)) for deal in deals]
        for place in rng.integers(len(deals), size=5):
            mine, yours = pairs[place]
            better = [sum(pair) for pair in pairs if pair[0] >= mine and pair[1] >= yours]
            found = first.efficiency(second, deals[place])
            assert found.is_pareto_optimal == (max(better) == mine + yours)
            assert found.pareto == pytest.approx((mine + yours) / max(better))
            assert found.nash == pytest.approx(mine * yours / max(a * b for a, b in pairs))


def test_in_a_price_no_deal_is_sometimes_right_and_always_beats_passing_ones_limit():
    hopeless = 0
    for seed in range(200):
        env = game(NEGOTIATION, seed, scenario="price", discount=0.5)
        first, second = env.task.sides
        walked, info = settle(game(NEGOTIATION, seed, scenario="price"), "walk_away()")
        past = first.limit + (1 if first.is_buyer else -1)
        assert settle(env, "Hm.", "Hm.", call("offer", price=past), "accept()")[0][0] < walked[0] == 0.2
        shared = game(NEGOTIATION, seed, scenario="price", payoff="shared")
        assert settle(shared, call("offer", price=first.high), "accept()")[0] == [0, 0]
        buyer, seller = (first, second) if first.is_buyer else (second, first)
        assert info["is_success"] == info["pareto_optimal"] == (buyer.limit < seller.limit)
        hopeless += info["is_success"]
        assert not (info["is_success"] and settle(game(NEGOTIATION, seed, scenario="price"))[1]["agreed"])
    assert 25 < hopeless < 60


@pytest.mark.parametrize("difficulty", ["medium", "hard"])
def test_a_contract_has_opposed_shared_and_tradable_issues(difficulty):
    for seed in range(100):
        first, second = game(NEGOTIATION, seed, scenario="contract", difficulty=difficulty).task.sides
        rows = list(zip(first.scores, second.scores, strict=True))
        ratios = [max(ours) / max(theirs) for ours, theirs in rows if np.argmax(ours) != np.argmax(theirs)]
        assert (first.best, second.best, len(ratios)) == (100, 100, len(rows) - 1)
        assert min(ratios) < 0.7 < 1.4 < max(ratios)


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_train_and_test_share_no_task_and_test_has_wordings_of_its_own(scenario):
    ids, words = [], []
    for split in ("train", "test"):
        env = gym.make(NEGOTIATION, scenario=scenario, split=split)
        starts = [(env.reset(seed=seed)[0], env.task.sides) for seed in range(1000)]
        ids.append({sides for _, sides in starts})
        words.append({word for observation, _ in starts for word in re.findall("[a-z]+", observation)})
    assert min(map(len, ids)) > 950
    assert not ids[0] & ids[1]
    assert len(words[1] - words[0]) > 5


@pytest.mark.parametrize("scenario", SCENARIOS)
@pytest.mark.slow
def test_the_expert_beats_every_blind_strategy_and_tops_the_bots(scenario):
    assert [each.strategy for each in audit(NEGOTIATION, 60, scenario=scenario) if not each.passed] == []
    ratings = turn_envs.tournament(NEGOTIATION, episodes=25, scenario=scenario).standings.ratings
    assert max(ratings, key=lambda name: ratings[name].mean_reward) == "expert"
    assert not any(rating.invalid_actions for rating in ratings.values())


@pytest.mark.parametrize("scenario", ["split", "contract"])
def test_the_expert_learns_the_other_sides_values_from_its_offers(scenario):
    def error(env):
        env.expert_action("player_0")
        belief, other = env.match._bots[0, "expert"][0].belief(), env.task.sides[1]
        return sum(
            np.abs(guess - np.array(row) / other.best).max() for guess, row in zip(belief, other.table(), strict=True)
        )

    before = after = 0
    for seed in range(60):
        env = game(NEGOTIATION, seed, scenario=scenario)
        before += error(env)
        for _ in range(3):
            env.step("Go on.")
            env.step(env.expert_action())
        after += error(env)
    assert after < 0.75 * before


def test_each_bot_bargains_as_its_name_says():
    def demands(bot, generosity):
        """What it asks for itself, round by round, of a seller who offers it these shares of its best gain."""
        env = game(NEGOTIATION, 1, scenario="price")
        side, asked = env.task.sides[1], []
        for share in generosity:
            env.step(call("offer", price=round(side.limit + share * side.best * (-1 if side.is_buyer else 1))))
            env.step(env.match.bot_action(1, bot))
            asked.append(round(side.points(env.task.standing.deal) / side.best, 1))
        return asked

    assert demands("hardliner", [0, 0.1, 0.2]) == demands("hardliner", [0, 0, 0]) == [0.8] * 3
    assert demands("conceder", [0, 0, 0, 0]) == [0.9, 0.6, 0.4, 0.3]
    assert demands("tit_for_tat", [0, 0, 0]) == [0.9] * 3
    assert demands("tit_for_tat", [0, 0.2, 0.3, 0]) == [0.9, 0.7, 0.6, 0.9]


def test_the_expert_says_what_matters_to_it_when_asked():
    env = gym.make(NEGOTIATION, scenario="contract", opponents="expert", seat="player_0")
    env.reset(seed=0)
    env.step("Hello.")
    assert re.search("care most|mainly about|My priority", env.step("Which issues matter most to you?")[0])
