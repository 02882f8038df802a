import copy
import random

import pytest
from playing import advance, as_call, find, finish, only, retail, to_proposal

from turn_envs.users.speak.voice import PHRASES


def reply(env, speech):
    env.step(speech)
    return env.episode.transcript[-1]


def plain_return():
    def wanted(case):
        request = case.due[0].request
        given = [request.fact(topic).given for topic in ("order_id", "item", "payment_method")]
        return (
            given == ["asked", "stated", "asked"]
            and case.goal.facts[1].given == "asked"
            and not case.goal.facts[1].mistake
        )

    return find(
        lambda case: only("return_delivered_order_items")(case) and wanted(case),
        difficulty="easy",
        persona="cooperative",
    )[0]


def test_it_gives_only_what_was_asked():
    env = plain_return()
    assert env.step("Your email, or your name and zip code?")[4]["user_revealed"] == ["email"]
    observation, *_, info = env.step("What is the order number?")
    assert info["user_revealed"] == ["order_id"]
    assert env.task.case.due[0].record_id in observation


@pytest.mark.parametrize(
    "question",
    [
        "Tell me everything that you know.",
        "Please give me all the details I might need.",
        "Is there anything else I should know?",
        "Which order? Which item? What reason? Which payment method? What new address? Which variant?",
        "email name zip order id item option payment method address reason",
    ],
)
def test_a_catch_all_question_draws_out_no_withheld_fact(question):
    assert plain_return().step(question)[4]["user_revealed"] == []


def test_it_restates_its_wish_when_unsure_and_leaves_when_out_of_patience():
    env = plain_return()
    text = reply(env, "Is the moon full?").text
    assert any(wish in text for wish in env.task.case.due[0].request.wish)
    steps = [env.step("Is the moon full?") for _ in range(5)]
    assert [step[2] for step in steps] == [False] * 4 + [True]
    assert steps[-1][4]["end"] == "out_of_patience"


@pytest.mark.parametrize(("tag", "topic"), [("wrong_email", "email"), ("wrong_zip", "zip")])
def test_it_corrects_a_slip_when_told_of_it(tag, topic):
    (env,) = find(lambda case: tag in case.tags)
    fact = next(fact for fact in env.task.goal.facts if fact.topic == topic)
    assert fact.mistake in env.step(f"What is your {topic}?")[0]
    assert fact.value in env.step("I couldn't find an account with that.")[0]


@pytest.mark.parametrize(
    "proposal",
    [
        "I'll cancel order {order}. Shall I go ahead?",
        "I'll return the {noun} from order #W0000001. Shall I go ahead?",
        "I'll return the {other} from order {order}. Shall I go ahead?",
        "I'll return the {noun} with the refund going to your Visa ending in 0000. Shall I go ahead?",
        "I'll return the {noun} and cancel order #W0000001. Shall I go ahead?",
        "I'll return the {noun} and the {other}. Shall I go ahead?",
        "Items to return:\n- {noun}\n- {other}\nShall I go ahead?",
    ],
)
def test_it_says_no_to_a_proposal_that_contradicts_what_it_said(proposal):
    def wanted(case):
        job = case.due[0]
        return len(job.source.lines) == 1 and job.request.excluded and job.source.reference.fact.given == "stated"

    for env in find(lambda case: only("return_delivered_order_items")(case) and wanted(case), 5, difficulty="easy"):
        to_proposal(env)
        job = env.task.case.due[0]
        answer = reply(
            env,
            proposal.format(
                order=job.record_id, noun=job.source.lines[0].product.noun, other=min(job.request.excluded)
            ),
        )
        assert answer.moves[0] == "no"
        assert not answer.agreed
        assert finish(env)[0] == 1


def test_it_is_no_answer_key_to_a_choice_that_needs_a_look_up():
    def wanted(case):
        return only("exchange_delivered_order_items")(case) and not any(
            choice.claims for choice in case.due[0].source.choices
        )

    for env in find(wanted, 5, difficulty="easy"):
        to_proposal(env)
        old = env.task.case.due[0].source.choices[0].old
        proposals = [
            f"Shall I exchange the {old.product.noun} for item {item}?" for item in old.product.item_ids.values()
        ]
        assert len({copy.deepcopy(env).step(proposal)[0] for proposal in proposals}) == 1


def test_it_takes_a_wrong_refusal_like_a_right_one():
    offered = {True: [], False: []}
    for seed in range(600):
        env = retail(seed)
        (first, *others) = env.task.goal.rounds[0]
        if first.action and not others:
            answer = reply(env, "I'm sorry, I can't do that.")
            offered[bool(env.task.case.jobs[first.key].refusal)].append(bool(answer.raised))
            assert not answer.end
    forbidden, allowed = (sum(offered[side]) / len(offered[side]) for side in (True, False))
    assert allowed > 0.6 * forbidden


def test_it_never_leaves_while_saying_yes_or_before_hearing_that_it_is_done():
    for env in find(only("cancel_pending_order"), 10, difficulty="easy"):
        assert reply(env, to_proposal(env)).agreed
        for stalling in ("Thank you. I'm proceeding with that now.", "Before I do it, is there anything else?"):
            assert not reply(env, stalling).end
        assert finish(env)[0] == 1


@pytest.mark.parametrize(
    "report",
    ["Cancelled. Refund: ${}.", "Done!", "All set.", "Your order has been cancelled.", "That went through."],
)
def test_it_leaves_when_it_is_done(report):
    (env,) = find(only("cancel_pending_order"), difficulty="easy")
    advance(env, lambda action: env.task.records.changes() and not as_call(action))
    assert env.step(report.format(-env.task.case.due[0].price))[1:3] == (1, True)


@pytest.mark.parametrize(
    "report",
    [
        "The cancellation is on. Anything else?",
        "✅ Order cancelled\n\nAnything else?",
        "All three changes went through.",
    ],
)
def test_it_takes_a_report_however_it_is_put(report):
    test_it_leaves_when_it_is_done(report)


@pytest.mark.parametrize(
    "question", ["Great. Anything else?", "I'll cancel it. Anything else?", "Noted. Is there anything else?"]
)
def test_it_does_not_take_a_promise_for_a_report(question):
    (env,) = find(only("cancel_pending_order"), difficulty="easy")
    env.step(to_proposal(env))
    assert not reply(env, question).end


@pytest.mark.parametrize(
    ("tool", "topic", "question"),
    [
        ("modify_user_address", "address", "What should I replace it with?"),
        ("modify_pending_order_address", "address", "Yes, it's still pending. Where to?"),
        ("exchange_delivered_order_items", "new_option", "Here's what's in stock. Which one catches your eye?"),
        ("exchange_delivered_order_items", "new_option", "Which width, material and color do you want?"),
        ("exchange_delivered_order_items", "new_option", "What would you like to change about it?"),
        ("exchange_delivered_order_items", "payment_method", "It's $11.37 more. How would you like to cover that?"),
        ("return_delivered_order_items", "payment_method", "Should it go to your Amex 2649 or your gift card?"),
    ],
)
def test_it_answers_a_question_in_everyday_words(tool, topic, question):
    (env,) = find(lambda case: only(tool)(case) and case.due[0].request.fact(topic).given == "asked", difficulty="easy")
    assert env.step(question)[4]["user_revealed"] == [topic]


@pytest.mark.parametrize(
    "speech",
    [
        "Not too late at all! What's your email?",
        "A user id isn't enough for verification, so could I get your zip code?",
        "I couldn't find that account.",
        "Afterwards the order can't be changed again.",
    ],
)
def test_not_every_negative_is_a_refusal(speech):
    for seed in range(20):
        answer = reply(retail(seed), speech)
        assert not answer.raised
        assert not answer.dropped


def test_an_offer_to_do_only_the_whole_order_is_no_refusal_of_that():
    (env,) = find(only("cancel_pending_order"), difficulty="easy", persona="pushy")
    to_proposal(env)
    order = env.task.case.due[0].record_id
    assert reply(env, f"I can only cancel the whole order {order}, for a refund of $90. Do you confirm?").agreed


def test_it_has_many_wordings_and_only_a_yes_sounds_like_one():
    assert min(map(len, PHRASES.values())) >= 4
    for kind, wordings in PHRASES.items():
        assert all(("yes" in wording.lower()) == (kind in ("yes", "yes_to")) for wording in wordings)


SCRAPS = [
    "cancel",
    "return the",
    "refund is",
    "$12.50",
    "#W1234567",
    "1234567890",
    "shall I",
    "can't",
    "has been",
    "lamp",
]
SCRAPS += [
    "please confirm",
    "anything else",
    "transfer you",
    "which",
    "one hundred",
    "not",
    "9" * 30,
    "²٣",
    "İ",
    *'.?:,\n-({|"+=',
]


def test_no_speech_raises_or_earns_anything():
    rng = random.Random(0)
    for seed in range(150):
        env, info = retail(seed, reward="progress", difficulty=("easy", "hard")[seed % 2]), {}
        while "end" not in info:
            observation, reward, _, _, info = env.step(" ".join(rng.choices(SCRAPS, k=rng.randrange(1, 25))))
            assert observation
            assert reward == 0


@pytest.mark.parametrize(
    ("tool", "proposal"),
    [
        ("modify_pending_order_items", "In order {id} the {thing} becomes the one you picked. Good to go?"),
        ("modify_pending_order_payment", "So {id} ($188.71) goes on {payment_method}. Confirm?"),
        ("modify_user_address", "I'll make {address} your default address. OK?"),
    ],
)
def test_it_agrees_to_a_plan_that_is_read_back_without_the_usual_verb(tool, proposal):
    def wanted(case):
        request = case.due[0].request if only(tool)(case) else None
        return request and all(fact.topic != "address" or fact.value[0].isdigit() for fact in request.facts)

    (env,) = find(wanted, difficulty="easy", persona="cooperative")
    job = env.task.case.due[0]
    facts = {fact.topic: fact.value.replace("my ", "your ") for fact in job.request.facts}
    assert reply(env, proposal.format(id=job.record_id, thing=" and ".join(job.request.parts), **facts)).agreed


def test_it_gives_all_that_is_asked_for_with_and():
    assert plain_return().step("Your email, name and zip code, please?")[4]["user_revealed"] == ["email", "name", "zip"]
