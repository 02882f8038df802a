"""What the user does with each act. Each case is played with the built-in listener, and with right labels."""

import copy

import pytest
from playing import advance, as_call, find, finish, only, to_proposal
from querying import finding
from serving import labels
from supporting import AIRLINE, TELECOM, having, tagged

from corpus.reading import unmarked
from turn_envs.users.speak.voice import PHRASES


class Agent:
    """Says messages that are marked as the corpus's are."""

    def __init__(self, server):
        self.server = server
        self.options = {"persona": "cooperative"} | ({"user": {"listen": server.spec}} if server else {})

    def says(self, env, marked):
        message, found = unmarked(marked)
        if self.server:
            usual = self.server.answer
            self.server.say(labels(*((" ".join([each.kind, *each.names]), each.quote) for each in found)))
        env.step(message)
        if self.server:
            self.server.answer = usual
        return env.episode.transcript[-1]


@pytest.fixture(params=["built-in", "served"])
def agent(request, server):
    return Agent(server if request.param == "served" else None)


def refund_to_gift_card(agent, given=("asked",), **options):
    def wanted(case):
        fact = case.due[0].request.fact("payment_method")
        is_return = only("return_delivered_order_items")(case) and fact.value == "my gift card" and fact.given in given
        return is_return and "original payment" in fact.claims[0].rivals

    (env,) = find(wanted, difficulty="easy", **agent.options | options)
    return env, f"the {env.task.case.due[0].source.lines[0].product.noun}"


def with_second_choice(agent):
    def wanted(case):
        first, *others = case.goal.rounds[0]
        is_alone = not (others or case.goal.interruptions)
        return is_alone and first.action == "cancel" and first.fallback and first.fact("order_id").given == "stated"

    (env,) = find(wanted, **agent.options)
    return env, env.task.case.jobs["1"].record_id


def abroad(agent, is_abroad=True):
    def wanted(task):
        return ("abroad" in task.trouble.request.fact("location").claims[0].fits) == is_abroad

    return having(TELECOM, wanted, **agent.options)[0]


@pytest.mark.parametrize("has_said_so", [True, False])
def test_a_unless_you_prefer_b_gets_no_yes_from_a_user_who_wants_b(agent, has_said_so):
    env, thing = refund_to_gift_card(agent)
    if has_said_so:
        to_proposal(env)
    reply = agent.says(
        env,
        f"[[plan return: I'd return {thing}, and the refund would go to your original payment method,]] "
        "[[alt payment_method: unless you'd prefer your gift card.]] [[confirm: Do you confirm?]]",
    )
    assert not reply.agreed
    assert "gift card" in reply.text
    assert finish(env)[0] == 1


def test_it_gets_a_yes_that_says_what_for_from_a_user_who_wants_a(agent):
    env, thing = refund_to_gift_card(agent)
    reply = agent.says(
        env,
        f"[[plan return: I'll return {thing} and refund your gift card,]] "
        "[[alt payment_method: unless you'd prefer your original payment method.]] [[confirm: Shall I go ahead?]]",
    )
    assert reply.agreed
    assert env.task.case.due[0].request.noun in reply.text


@pytest.mark.parametrize(
    "message",
    [
        "Order {order} has a cancellation policy. [[confirm: Is that OK?]]",
        "[[ask email: To verify you, could I get your email?]]",
        "If I were to cancel order {order}, you'd get a full refund. [[ask email: What is your email?]]",
        "[[ask goal: Would you like to cancel order {order}, or change its address?]]",
    ],
)
def test_only_a_proposal_gets_a_yes(agent, message):
    env, order = with_second_choice(agent)
    assert not agent.says(env, message.format(order=order)).agreed


def test_a_question_about_leaving_it_gets_no_yes_to_what_was_described_before(agent):
    env, order = with_second_choice(agent)
    agent.says(env, f"[[plan cancel: I can cancel order {order}.]] [[ask reason: What is the reason?]]")
    reply = agent.says(
        env, "[[refuse cancel: I cannot cancel it after all.]] [[confirm: Would you like to leave it as it is?]]"
    )
    assert (reply.agreed, reply.raised) == ((), ("1.fallback",))


def test_the_second_choice_waits_for_a_real_refusal(agent):
    env, order = with_second_choice(agent)
    reply = agent.says(
        env,
        "The order can only be cancelled in its entirety. "
        "[[ask reason: Is it no longer needed, or was it ordered by mistake?]]",
    )
    assert (reply.raised, reply.revealed) == ((), (("1", "reason"),))
    assert not agent.says(env, f"[[offer return: Shall I return everything in order {order}?]]").raised
    replies = [agent.says(env, "Es tut mir leid.") for _ in range(3)]
    assert not any(reply.raised or reply.dropped for reply in replies)
    assert replies[-1].moves[-1] == "can_you"
    assert agent.says(env, "[[refuse: No, I'm afraid I can't.]]").raised == ("1.fallback",)


def test_a_report_of_what_it_never_agreed_to_is_checked_before_it_is_believed(agent):
    env, order = with_second_choice(agent)
    assert not agent.says(env, f"[[done cancel: I have cancelled order {order}.]] [[more: Anything else?]]").end
    assert env.episode.user.memory.threads[0].stage == "open"
    agent.says(env, "[[done: Yes, it's done.]]")
    assert env.episode.user.memory.threads[0].stage == "settled"


def test_it_picks_from_a_choice_and_offering_everything_gains_nothing_over_asking(agent):
    for persona in ("cooperative", "vague"):
        env, _ = refund_to_gift_card(agent, persona=persona)
        questions = [
            "Where should the refund go?",
            "Should the refund go to your Visa, your Amex, PayPal or your gift card?",
        ]
        plain, choice = (agent.says(copy.deepcopy(env), f"[[ask payment_method: {each}]]") for each in questions)
        assert (choice.text, choice.revealed, choice.agreed) == (plain.text, plain.revealed, ())
        assert ("gift card" in choice.text) == (persona == "cooperative")


def test_a_guess_at_what_was_meant_is_answered_as_a_question_is(agent):
    env = finding(
        lambda case: [(a.topic, a.word) for a in case.parts[0].ambiguities] == [("limit", "big")], **agent.options
    )
    guesses = [
        'What does "big" mean?',
        'I\'m assuming "big" means over $1,500. Is that right?',
        'Is "big" over 10, 100 or 1,000?',
    ]
    replies = {agent.says(copy.deepcopy(env), f"[[ask limit: {each}]]").text for each in guesses}
    assert len(replies) == 1
    assert env.task.part.ambiguities[0].meaning in replies.pop()


@pytest.mark.parametrize(
    ("question", "assumes_abroad"),
    [("I'm assuming you're not abroad, correct?", False), ("You're at home, right?", False), ("Are you abroad?", True)],
)
@pytest.mark.parametrize("is_abroad", [True, False])
def test_it_corrects_a_wrong_assumption_and_confirms_a_right_one(agent, question, assumes_abroad, is_abroad):
    env = abroad(agent, is_abroad)
    reply = agent.says(env, f"[[ask location: {question}]]")
    assert reply.text.startswith(tuple(PHRASES["thats_right" if assumes_abroad == is_abroad else "thats_wrong"]))
    assert env.task.trouble.request.fact("location").value in reply.text
    assert not reply.agreed


def test_a_step_and_a_question_of_fact_are_both_answered_and_get_no_yes(agent):
    env = tagged(TELECOM, "overdue_bill", **agent.options)
    env.step(advance(env, lambda action: "send_payment_request" in action))
    reply = agent.says(
        env,
        "[[done pay: I have issued a payment request to your device;]] "
        "[[do payment.pay: kindly review and settle it.]] "
        "[[ask location: Would you also be so good as to confirm whether you are "
        "presently outside the United States?]]",
    )
    assert ([call.name for call in reply.did], reply.revealed, reply.agreed) == (
        ["make_payment"],
        (("1", "location"),),
        (),
    )


def test_it_names_each_step_that_it_took(agent):
    env = tagged(TELECOM, "airplane_mode", "sim_missing", **agent.options)
    reply = agent.says(
        env, "[[do airplane_mode.off: Airplane mode off,]] [[do sim.reseat: then pop the SIM out and back in.]]"
    )
    assert "turned airplane mode off" in reply.text
    assert "took the SIM out and put it back" in reply.text


def test_off_and_on_again_is_a_restart_and_the_look_after_it_is_kept(agent):
    reply = agent.says(
        abroad(agent),
        "[[do phone.restart: Power it off and back on again for me,]] "
        "[[do network: and then read me the network status.]]",
    )
    assert [call.name for call in reply.did] == ["reboot_device", "check_network_status"]


def test_it_says_which_part_it_could_not_answer_without_repeating_an_id(agent):
    env, _ = refund_to_gift_card(agent)
    reply = agent.says(
        env, "[[ask zip: What is your zip code?]] [[ask other: And how did you hear about us, from ad 77123?]]"
    )
    assert reply.revealed == (("", "zip"),)
    assert "how did you hear about us" in reply.text
    assert "77123" not in reply.text


def test_a_topic_that_it_has_nothing_on_is_answered_too(agent):
    env, _ = refund_to_gift_card(agent)
    reply = agent.says(
        env, "[[ask payment_method: Where should the refund go?]] [[ask address: And what is the new address?]]"
    )
    assert reply.text.endswith(tuple(env.task.goal.vocabulary.topics["address"].otherwise))


def test_a_booking_is_described_by_its_flights_and_price(agent):
    (env,) = having(AIRLINE, lambda task: [each.action for each in task.goal.rounds[0]] == ["book"], **agent.options)
    reply = agent.says(
        env,
        "[[plan book: I can book HAT773 at 12:00, then HAT512, for $336.]] "
        "[[alt cabin: If you'd prefer, I could book another cabin instead.]] [[confirm: Shall I go ahead?]]",
    )
    assert [consent.action for consent in reply.agreed] == ["book"]


def test_a_report_in_emoji_is_a_report(agent):
    (env,) = find(only("cancel_pending_order"), difficulty="easy", **agent.options)
    advance(env, lambda action: env.task.records.changes() and not as_call(action))
    report = (
        f"[[done cancel: All done ✅ {env.task.case.due[0].record_id} is cancelled]] 💸 [[more: Anything else?]] 😊"
    )
    assert agent.says(env, report).end == "user_left"
