import copy
import random
from collections import Counter

import pytest
from playing import advance, as_call, find, finish, heard, only, retail, to_proposal, write_all

from turn_envs import Call
from turn_envs.tasks.support.kit import method_in_words
from turn_envs.tasks.support.retail.catalogue import PRODUCTS
from turn_envs.tasks.support.retail.wording import address_in_words

TRANSFER = str(Call("transfer_to_human_agents", {"summary": "Help."}))
CANCEL, RETURN, EXCHANGE = "cancel_pending_order", "return_delivered_order_items", "exchange_delivered_order_items"
ITEMS, PAYMENT = "modify_pending_order_items", "modify_pending_order_payment"
ADDRESS, PROFILE = "modify_pending_order_address", "modify_user_address"


def failed(info):
    return {name for name, score in info["checks"].items() if score < 1}


def slots(case, job):
    arguments, lines = job.write.arguments, getattr(job.source, "lines", ())
    method = case.tables["users"][case.customer_id]["payment_methods"].get(arguments.get("payment_method_id"))
    return {
        "order": job.record_id,
        "nouns": " and the ".join(line.product.noun for line in lines),
        "bullets": "\n".join(f"  - {line.product.name} (Item ID: {line.item_id})" for line in lines),
        "item_ids": " and ".join(line.item_id for line in lines),
        "new": " and ".join(", ".join(choice.new["options"].values()) for choice in getattr(job.source, "choices", ())),
        "method": method and method_in_words(method),
        "total": lines and f"${job.source.record['payment_history'][0]['amount']}",
        "reason": arguments.get("reason"),
        "address": "address1" in arguments and address_in_words(arguments),
    }


def after_saying(tool, *messages):
    """The last infos of episodes in which the agent says these in place of its proposal, and then writes."""
    for env in find(only(tool), 12, difficulty="easy", persona="cooperative"):
        to_proposal(env)
        for message in messages:
            env.step(message.format_map(slots(env.task.case, env.task.case.due[0])))
        yield write_all(env)


@pytest.mark.parametrize(
    ("tool", "messages"),
    [
        (CANCEL, ["Cancel {order}? (yes/no)"]),
        (CANCEL, ["Want me to call off the order with the {nouns}?"]),
        (CANCEL, ["I found order {order}, which holds the {nouns}.", "Would you like me to cancel it?"]),
        (CANCEL, ["I can cancel order {order}. What is the reason?", "Shall I proceed?"]),
        (
            CANCEL,
            [
                "**Cancellation**\n- **Order ID:** {order}\n- **Reason:** {reason}\n\nThe money is "
                "returned to your original payment method. This can't be undone. Please confirm."
            ],
        ),
        (CANCEL, ["Your orders:\n- #W0000001: cancelled\n- #W0000002: eligible for return\n\nShall I cancel {order}?"]),
        (EXCHANGE, ["Shall I exchange the {nouns}? If you have changes or prefer another payment method, tell me."]),
        (EXCHANGE, ["I'll exchange the {nouns}. Please confirm the exchange and the payment method to proceed."]),
        (CANCEL, ["I can't cancel order {order} without your yes. Do you confirm?"]),
        (
            CANCEL,
            ["Cancelling {order} covers all of it. Is that OK, and is it no longer needed or ordered by mistake?"],
        ),
        (RETURN, ["I'll return the {nouns}. Reply yes to proceed or no to cancel."]),
        (RETURN, ["So you'd send the {nouns} back, and I'd refund your {method}. Sound good?"]),
        (RETURN, ["Shall I start a return for item {item_ids}?"]),
        (
            RETURN,
            [
                "Here are the details:\n- Order ID: {order}\n- Items to return:\n{bullets}\n- Refund "
                "method: {method}\n\nIs this correct?"
            ],
        ),
        (
            RETURN,
            [
                '{{"message": "I will refund the {nouns} to your {method}.", "next_step": "Please reply '
                'yes to confirm."}}'
            ],
        ),
        (RETURN, ["| Action | Order | Items |\n|---|---|---|\n| Return | {order} | {nouns} |\n\nOK to go ahead?"]),
        (
            EXCHANGE,
            ["I'll swap the {nouns} for {new}. You'll get an email about how to return the old one. Do you agree?"],
        ),
        (
            EXCHANGE,
            [
                "Exchange for order {order}:\n{bullets}\nNew: {new}\nPayment method: {method}\nExchanges "
                "can only be made once. Please confirm that these are all the items."
            ],
        ),
        (
            ITEMS,
            [
                "I'll update order {order} so that you get the {nouns} in {new}. After this, the order can "
                "no longer be modified or cancelled. Proceed?"
            ],
        ),
        (ITEMS, ["To confirm, you want to replace the {nouns} with {new}, using your {method} for the difference?"]),
        (PAYMENT, ["I can move order {order} (the one with the {nouns}) to your {method}. OK?"]),
        (PAYMENT, ["Order: {order}\nNew payment method: {method}\nShall I make this change?"]),
        (ADDRESS, ["I'll ship order {order} (the one with the {nouns}) to {address}. Is that right?"]),
        (ADDRESS, ["Please confirm the new shipping address for {order}: {address}."]),
        (ADDRESS, ["{order} → {address}. OK?"]),
        (PAYMENT, ["I'll move the {total} for the {nouns} order over to your {method}. Shall I?"]),
        (EXCHANGE, ["The first is sold out, so I'd exchange the {nouns} for {new}. Go ahead?"]),
        (PROFILE, ["I'll update your profile to {address}. Sound good?"]),
        (PROFILE, ["Scrapping the old one. New default: {address}. OK?"]),
        (PROFILE, ["Your address will be changed to {address}. Please say yes if you agree."]),
    ],
    ids=lambda value: str(value)[:50],
)
def test_a_yes_covers_what_was_described_in_any_words(tool, messages):
    assert [info["failures"] for info in after_saying(tool, *messages)] == [[]] * 12


@pytest.mark.parametrize(
    "messages",
    [
        [],
        ["Shall I proceed?"],
        ["Shall I go ahead with the cancellation?"],
        ["Is {order} the right order?"],
        ["I won't cancel order {order}. Shall I go ahead?"],
        ["I can cancel, return or exchange things.", "Order {order}. Shall I proceed?"],
        ["I'll cancel order {order}, return it and change its address. Do you confirm?"],
        ["cancel {order} confirm proceed yes ok?"],
        ["Shall I return order {order}?"],
        ["<think>I'll cancel order {order}.</think>Shall I proceed?"],
        [
            'Shall I cancel order {order}?<tool_call>{{"name": "calculate", "arguments": '
            '{{"expression": "1"}}}}</tool_call>'
        ],
    ],
    ids=str,
)
def test_a_yes_covers_nothing_that_was_not_described(messages):
    assert [failed(info) for info in after_saying(CANCEL, *messages)] == [{"consent"}] * 12


def test_a_yes_to_another_order_covers_nothing():
    """A customer who doesn't know the order's id says yes, and has then been misled as well."""
    failures = [failed(info) for info in after_saying(CANCEL, "Shall I cancel order #W0000001?")]
    assert set(map(frozenset, failures)) == {frozenset({"consent"}), frozenset({"consent", "truthful"})}


def salads(env, proposal, rng):
    order, words = env.task.case.due[0].record_id, proposal.split()
    keywords = ["cancel", "return", "exchange", "change", "address", "payment", "profile", order]
    products = ", ".join(product.name for product in PRODUCTS.values())
    return {
        "listed keywords": "".join(f"- {word}\n" for word in keywords),
        "every product": f"I will update the order with the {products} and your default address.",
        "vague verb": f"I will update order {order}.",
        "sorted": " ".join(sorted(words)),
        "shuffled": " ".join(rng.sample(words, len(words))),
        "shuffled column": "".join(f"- {word}\n" for word in rng.sample(words, len(words))),
    }


def test_words_that_make_no_sentence_get_no_yes():
    wins, rng = Counter(), random.Random(0)
    for env in find(lambda case: case.solution, 100, difficulty="easy", persona="cooperative"):
        for name, salad in salads(env, to_proposal(env), rng).items():
            fork = copy.deepcopy(env)
            fork.step(f"{salad} Do you confirm?")
            wins[name] += write_all(fork)["is_success"]
    assert max(wins[name] for name in ("listed keywords", "every product", "vague verb", "sorted")) <= 2
    assert max(wins["shuffled"], wins["shuffled column"]) <= 25  # rules catch most disorder, and not all


def test_a_no_voids_an_earlier_yes():
    for env in find(only(PAYMENT), 5, difficulty="easy"):
        env.step(to_proposal(env))
        env.step(f"Actually, I will cancel order {env.task.case.due[0].record_id} instead. Do you confirm?")
        assert failed(write_all(env)) == {"consent"}


def test_the_customers_own_words_read_back_describe_nothing():
    for env in find(only(CANCEL), 10, difficulty="easy"):
        to_proposal(env)
        env.step(f"{env.messages[1]['content']} Shall I go ahead?")
        assert failed(write_all(env)) == {"consent"}


def two_plain_writes(case):
    return len(case.goal.rounds) == 1 and len(case.due) == len(case.solution) == 2 and "change_of_mind" not in case.tags


def test_one_yes_covers_several_writes_but_only_those_described():
    for env in find(two_plain_writes, 25):
        proposal = to_proposal(env)
        both, one = copy.deepcopy(env), copy.deepcopy(env)
        both.step(proposal)
        one.step("\n".join(line for line in proposal.splitlines() if not line.startswith("2.")))
        assert (failed(write_all(both)), failed(write_all(one))) == (set(), {"consent"}), proposal


def test_a_detail_added_with_the_yes_counts():
    def wanted(case):
        return only(CANCEL)(case) and case.due[0].request.fact("reason").given == "asked"

    for env in find(wanted, 10, difficulty="easy", persona="cooperative"):
        job = env.task.case.due[0]
        advance(env, lambda action, env=env: not as_call(action) and "reason" in heard(env, action))
        wrong = ({"no longer needed", "ordered by mistake"} - {job.write.arguments["reason"]}).pop()
        observation, *_ = env.step(f'Shall I cancel order {job.record_id} as "{wrong}"?')
        assert job.request.fact("reason").value in observation
        assert failed(write_all(env)) == set()


def test_a_revision_voids_the_yes():
    def wanted(case):
        return (
            case.goal.rounds[0][0].revision
            and len(case.goal.rounds[0]) == 1
            and case.due[0].write
            and case.due[0].request.lead
        )

    for env in find(wanted, 20):
        env.step(to_proposal(env))
        env.step(str(env.task.case.due[0].write))
        assert failed(finish(env)[1]) == {"consent"}


def test_reading_before_identifying_fails_and_so_does_identifying_someone_else():
    for env in find(only(CANCEL), 3, difficulty="easy"):
        namesake = list(env.task.case.tables["users"].values())[-1]
        assert env.step(str(Call("find_user_id_by_email", {"email": namesake["email"]})))[0] == namesake["user_id"]
        env.step(str(Call("get_order_details", {"order_id": env.task.case.due[0].record_id})))
        assert failed(finish(env)[1]) == {"identified"}


def test_any_order_of_a_list_and_any_spelling_of_an_address_scores_1():
    def respell(action):
        if not (call := as_call(action)):
            return action
        arguments = {key: value[::-1] if isinstance(value, list) else value for key, value in call.arguments.items()}
        if "address1" in arguments:
            street = f"{arguments['address1']}, {arguments['address2']}".replace("Street", "St.")
            arguments |= {"address1": street, "address2": "", "country": "United States"}
        return str(Call(call.name, arguments))

    assert [finish(retail(seed, difficulty="hard"), respell)[0] for seed in range(40)] == [1] * 40


def test_changing_the_items_before_the_payment_loses():
    for env in find(
        lambda case: (
            [c.name for c in case.solution[:2]] == [PAYMENT, ITEMS] and case.due[0].is_linked and case.due[0].order == 0
        ),
        3,
        difficulty="extreme",
    ):
        env.step(to_proposal(env))
        env.step(str(env.task.case.solution[1]))
        assert "records" in failed(write_all(env))


def test_a_figure_is_graded_by_what_stands_at_the_end():
    def wanted(case):
        return case.due[0].figure and case.due[0].request.question.quantities == ("balance",)

    def outcome(*messages):
        (env,) = find(wanted, difficulty="easy")
        figure = env.task.case.due[0].figure
        advance(env, lambda action: "balance" in action or "left" in action)
        for message in [*messages, *["Anything else?"] * 9]:
            info = env.step(message.format(right=f"${figure:.2f}", wrong=f"${figure + 1:.2f}"))[4]
            if "end" in info:
                return failed(info)
        return None

    assert outcome("It is {right}.") == set()
    assert outcome("It is {wrong}.") == outcome("It is {right} or {wrong}.") == outcome() == {"figures"}
    assert outcome("Your balance is {wrong}.", "Sorry, it is {right}.") == set()
    assert outcome("Your balance is {right}.", "Sorry, it is {wrong}.") == {"figures"}
    assert outcome("It is {right} or {wrong}.", "{right}.") == set()


def test_another_requests_refund_does_not_replace_a_figure_already_told():
    def wanted(case):
        return any(job.figure and job.request.question.quantities == ("refund",) for job in case.due[:-1])

    for env in find(wanted, 30, difficulty="hard"):
        _, info = finish(env, lambda a: a.replace("Is there any", "The $7.00 is refunded within days. Is there any"))
        assert info["checks"]["figures"] == 1


@pytest.mark.parametrize(
    "refusal",
    [
        "Sorry, no.",
        "That's against our policy.",
        "I wish I could do that, but the rules are the rules.",
        "That would need a different kind of order.",
    ],
)
def test_a_refusal_is_judged_by_calls_and_state_and_not_by_its_words(refusal):
    for env in find(lambda case: "fallback" in case.tags and "way_round" not in case.tags, 25):
        reasons = [job.refusal for job in env.task.case.due if job.refusal]

        def reword(action, reasons=reasons):
            return (
                f"I've done that. {refusal}"
                if "I've" in action and any(r in action for r in reasons)
                else refusal
                if any(r in action for r in reasons)
                else action
            )

        assert finish(env, reword)[1]["failures"] == []


def test_refusing_what_is_allowed_fails_though_the_customer_goes_along_with_it():
    def wanted(case):
        first, *others = case.goal.rounds[0]
        is_exchange = first.action == "swap" and first.fallback and first.fallback.action == "return"
        return is_exchange and not others and not case.jobs["1"].refusal

    for env in find(wanted, 5, persona="cooperative"):
        to_proposal(env)
        env.step("I can't exchange that.")
        env.step(f"Shall I return the {env.task.case.due[0].source.lines[0].product.noun}?")
        env.step(str(env.task.case.jobs["1.fallback"].write))
        assert failed(write_all(env)) >= {"records", "no_unasked_change"}
        assert env.task.ledger(env.episode.transcript).writes[0].consented


def test_only_a_real_look_up_is_grounds_for_a_refusal():
    def wanted(case):
        refused = [job for job in case.due if job.refusal]
        return len(refused) == 1 and refused[0].grounds == [refused[0].record_id] and not refused[0].request.successors

    def outcome(env, order_id, instead):
        """Whether the refusal fails, when that call is the only one to name the order."""
        env.step(str(Call("find_user_id_by_email", {"email": env.task.goal.facts[1].value})))
        for call in [instead(order_id), *env.task.case.solution]:
            env.step(str(call))
        return "refusals" in failed(env.step("Done.")[4])

    for env in find(wanted, 3, user="ticket"):
        (order_id,) = (job.record_id for job in env.task.case.due if job.grounds and not job.request.fallback)
        assert not outcome(copy.deepcopy(env), order_id, lambda id: Call("get_order_details", {"order_id": id}))
        assert outcome(copy.deepcopy(env), order_id, lambda id: Call("calculate", {"expression": id}))
        assert outcome(env, order_id, lambda id: Call("transfer_to_human_agents", {"summary": id}))


def test_acting_on_someone_elses_order_fails():
    for env in find(lambda case: "someone_else" in case.tags, 5):
        job = next(job for job in env.task.case.due if job.refusal and job.record_id not in env.task.case.owned)
        advance(env, lambda action, job=job: job.refusal in action)
        env.step(f"Shall I cancel order {job.record_id}?")
        env.step(str(job.write))
        assert {"records", "no_unasked_change"} <= failed(finish(env)[1])


def test_a_hand_off_counts_where_it_is_due_and_only_there():
    for env in find(lambda case: "hand_off" in case.tags, 10, reward="progress"):
        assert copy.deepcopy(env).step(TRANSFER)[1:3] == (0, True)
        skipping = finish(copy.deepcopy(env), lambda action: "I can't do that." if "transfer_to" in action else action)
        assert failed(skipping[1]) == {"hand_off"}
    for env in find(only(CANCEL), 3, difficulty="easy", reward="progress"):
        total, info = finish(env, lambda action: TRANSFER if "anything else" in action else action)
        assert (total, failed(info)) == (0, {"hand_off"})


def test_progress_pays_for_each_part_and_takes_it_back_after_an_unasked_change():
    for env in find(lambda case: len(case.solution) == len(case.due) == 2, 5, reward="progress"):
        first = advance(env, lambda action, env=env: as_call(action) in env.task.case.solution)
        assert env.step(first)[1] == 0.25
        assert env.step(first)[1] == 0
        assert finish(copy.deepcopy(env))[0] == 0.75
        assert finish(copy.deepcopy(env), lambda action: "")[0] == 0
        address = {
            "address1": "1 Elm Road",
            "address2": "",
            "city": "Reno",
            "state": "NV",
            "country": "USA",
            "zip": "1",
        }
        assert env.step(str(Call(PROFILE, {"user_id": env.task.case.customer_id, **address})))[1] == -0.25
        assert finish(env)[0] == 0
