import re
from collections import Counter
from statistics import fmean

import gymnasium as gym
import pytest
from playing import RETAIL, as_call, finish, retail

from turn_envs import ToolError
from turn_envs.core.records import Records
from turn_envs.runs.invariants import check_provenance, tokens
from turn_envs.tasks.support.retail.tools import TOOLS
from turn_envs.users.speak.voice import PHRASES

DIFFICULTIES = ("easy", "medium", "hard")
KINDS = {"cancel", "return", "exchange", "change_items", "change_address", "change_payment", "change_profile"}
KINDS |= {"question", "someone_else", "hand_off", "remove_item", "other_product", "split_payment"}
TWISTS = {
    "unknown_email",
    "wrong_email",
    "wrong_zip",
    "unknown_order_id",
    "wrong_order_id",
    "offers_user_id",
    "by_price",
}
TWISTS |= {
    "same_but_larger",
    "conditional_choice",
    "from_other_order",
    "from_profile",
    "similar_items",
    "order_matters",
}
TWISTS |= {"single_call", "forbidden", "fallback", "change_of_mind", "interruption", "claim"}
TWISTS |= {"by_goal", "arithmetic", "total", "interaction", "way_round", "mistaken", "pressing"}


def generated(difficulty, count, split="train"):
    env = gym.make(RETAIL, difficulty=difficulty, split=split)
    return [(env.reset(seed=seed)[1]["task_id"], env.task.case, env.messages[1]["content"]) for seed in range(count)]


@pytest.fixture(scope="module")
def train():
    return {difficulty: generated(difficulty, 1000) for difficulty in DIFFICULTIES}


@pytest.fixture(scope="module")
def cases(train):
    return [case for tasks in train.values() for _, case, _ in tasks]


def test_goals_are_as_varied_and_as_demanding_as_promised(train, cases):
    writes = {difficulty: [len(case.solution) for _, case, _ in tasks] for difficulty, tasks in train.items()}
    # No number of writes can be promised, since the promise would give the last verdict away.
    assert fmean(count >= 1 for count in writes["medium"]) > 0.85
    assert fmean(writes["hard"]) > 3
    assert len({tuple(sorted(call.name for call in case.solution)) for case in cases}) >= 150
    assert {sum(map(len, case.goal.rounds)) for case in cases} >= {1, 2, 3, 4, 5}
    tags = Counter(tag for case in cases for tag in case.tags)
    assert tags.keys() == KINDS | TWISTS
    assert min(tags.values()) >= 30


def test_the_test_split_shares_no_task_and_has_its_own_wordings_and_combinations(train):
    seen, unseen = train["medium"], generated("medium", 300, "test")
    assert len({task_id for task_id, _, _ in seen + unseen}) == 1300

    def surnames(tasks):
        return {case.customer_id.split("_")[1] for _, case, _ in tasks}

    def combinations(tasks):
        return {frozenset(KINDS.intersection(case.tags)) for _, case, _ in tasks}

    assert surnames(seen).isdisjoint(surnames(unseen))
    assert len(combinations(unseen) - combinations(seen)) >= 10
    assert [any(PHRASES["greeting"][-1] in opening for _, _, opening in tasks) for tasks in (seen, unseen)] == [
        False,
        True,
    ]


def test_the_solution_keeps_to_the_policy_that_the_tools_do_not_enforce(cases):
    for case in cases:
        assert all(call.arguments.get("order_id", case.customer_id) in case.owned for call in case.solution)
        locked = set()
        for call in case.solution:
            assert call.arguments.get("order_id") not in locked
            if call.name == "modify_pending_order_items":
                locked.add(call.arguments["order_id"])


@pytest.mark.slow
def test_the_tools_refuse_what_is_forbidden_by_the_records_and_allow_its_twin(cases):
    sides = Counter()
    for case in cases:
        records = Records(case.tables)
        for job in case.due:
            if job.write and job.refusal and job.grounds:
                with pytest.raises(ToolError):
                    records.transact(TOOLS[job.write.name].function, job.write.arguments)
            elif job.write and not job.refusal:
                records.transact(TOOLS[job.write.name].function, job.write.arguments)
            if job.request.fallback:
                sides[bool(job.refusal)] += 1
    assert min(sides[True], sides[False]) > 200


def test_each_choice_of_variant_is_the_one_that_its_words_describe(cases):
    """Works each answer out again from the customer's phrase and the catalogue."""
    checked = Counter()
    for case in cases:
        for choice in (
            choice for job in case.due if job.write and not job.refusal for choice in getattr(job.source, "choices", ())
        ):
            product, phrase = choice.old.product, choice.phrase
            stock = [v for v in case.tables["products"][product.id]["variants"].values() if v["available"]]

            def named(words, product=product):
                return {
                    o.name: v
                    for o in product.options
                    for v in o.values
                    if re.search(rf"{re.escape(o.say.format(v))}(?![\w-])", words)
                }

            if superlative := re.search("the (cheapest|most expensive)", phrase):
                fitting = sorted(
                    (v for v in stock if named(phrase).items() <= v["options"].items()), key=lambda v: v["price"]
                )
                answer, kind = fitting[0 if superlative[1] == "cheapest" else -1], "price"
            elif choice.see_order:
                (line,) = (i for i in case.tables["orders"][choice.see_order]["items"] if i["name"] == product.name)
                answer, kind = next(v for v in stock if v["options"] == line["options"]), "other order"
            else:
                old = product.named[choice.old.values]
                ups = [o for o in product.options if o.up and phrase.endswith(o.up)]
                changes = [{o.name: o.values[o.values.index(old[o.name]) + 1]} for o in ups] or map(
                    named, phrase.split("(or")
                )
                answer, kind = next(v for change in changes for v in stock if v["options"] == old | change), "options"
            assert answer["item_id"] == choice.new["item_id"], phrase
            checked[kind] += 1
    assert min(checked.values()) > 100


@pytest.mark.parametrize("user", ["scripted", "ticket"])
@pytest.mark.parametrize("difficulty", DIFFICULTIES)
def test_the_expert_scores_1_with_only_values_that_it_was_shown(difficulty, user):
    env = gym.make(RETAIL, difficulty=difficulty, user=user, split="test")
    for seed in range(100):
        observation, info = env.reset(seed=seed)
        shown = tokens(observation)
        while "end" not in info:
            observation, reward, _, _, info = env.step(env.expert_action())
            check_provenance(env, shown)
            shown |= tokens(observation)
        assert reward == 1, (seed, info["failures"])


DETOURS = [
    "One moment, please.",
    "Sorry, could you say that again?",
    "list_all_product_types()",
    "What is your zip code?",
    "<tool_call>{",
]


def test_the_expert_recovers_after_a_harmless_detour_at_any_step():
    for seed in range(150):
        env = retail(seed)
        for _ in range(seed % 13):
            if as_call(action := env.expert_action()) is None and "else" in action:
                break
            env.step(action)
        if not env.episode.end and "end" not in env.step(DETOURS[seed % len(DETOURS)])[4]:
            assert finish(env)[0] == 1, seed
