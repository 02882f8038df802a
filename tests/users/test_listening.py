import pytest
from hearing import acts_in, asked
from overhearing import micro_f1, read_labelled, wins_with_real_wordings

from turn_envs.core.acts import Instruct, Propose, Refuse, Report
from turn_envs.tasks.support.airline.wording import VOCABULARY as AIRLINE
from turn_envs.tasks.support.retail.wording import VOCABULARY
from turn_envs.tasks.support.telecom.wording import VOCABULARY as TELECOM
from turn_envs.users.listen.protocol import Exchange


@pytest.fixture(scope="module")
def labelled(agent_messages):
    return read_labelled(agent_messages)


def test_user_heard_reaches_a_micro_f1_of_090_on_real_messages(labelled):
    assert micro_f1(labelled) >= 0.90


def test_with_real_agents_wordings_98_percent_of_episodes_still_score_1(labelled):
    assert wins_with_real_wordings(labelled) >= 294


@pytest.mark.parametrize(
    ("text", "asks"),
    [
        ("I'll need:\n- your email address\n- the order ID", "email order_id"),
        ('{"message": "Could you share the order number?"}', "order_id"),
        ("whats ur zip", "zip"),
        ("What's the new address, including the zip code?", "address"),
        ("Please send the new address:\n- Street\n- City\n- Zip code", "address"),
        ("Please confirm the reason.", "reason"),
        ("Please confirm:\n- Order ID: #W1234567\n- Reason: no longer needed", "confirmation"),
        ("Is that OK, and is it no longer needed or ordered by mistake?", "confirmation reason"),
        (
            "Which payment method would you like to use — gift card or Amex — and shall I go ahead?",
            "payment_method confirmation",
        ),
        (
            "What would you like instead of the black one, and which payment method for any difference?",
            "new_option payment_method",
        ),
        ("I still need to verify you: email, or name and zip?", "email name zip"),
        ("No problem, your first and last name and zip code work too.", "name zip"),
        ("That's fine, I can use your full name and zip code instead.", "name zip"),
        ("Your zip code will do the trick instead.", "zip"),
        ("I need to hear one thing. What you'd like different about the chess set", "new_option"),
        ("Refund to the Mastercard 7998 or the gift card? And OK to return it?", "payment_method confirmation"),
        ("Where should it go, and may I proceed?", "payment_method confirmation"),
        ("Where should the refund go?", "payment_method"),
        ("Would you like to return it or exchange it?", "how_can_i_help"),
        ("Once I have your order id, I'll ask for the reason.", "nothing"),
        ("You'll get an email at that address.", "nothing"),
        ("Happy to look at both. What is your email?", "email"),
        ("I'd be happy to help!", "nothing"),
        ("If you need anything else, just ask. Have a great day!", "nothing"),
    ],
)
def test_a_topic_counts_only_where_it_is_asked_for(text, asks):
    assert set(asked(text, VOCABULARY)) == set(asks.split())


def test_a_failed_try_is_heard_beside_an_instruction():
    (report,) = acts_in("I tried to resume your line, but it failed. Can you check the APN settings?", TELECOM, Report)
    assert (report.action, report.is_done) == ("resume", False)


def test_the_end_of_a_contraction_is_no_word():
    assert asked("n't What is your email?", VOCABULARY) == ("email",)


def test_a_plain_refusal_is_heard_whatever_follows_it():
    message = "Our records show it as processed, so I can't change the tent. Once it's delivered, you can ask again."
    assert len(acts_in(message, VOCABULARY, Refuse)) == 1
    assert acts_in("I can't cancel it until you confirm.", VOCABULARY, Refuse) == []


@pytest.mark.parametrize("opening", ["I have also", "I've now", "We have just", "I've successfully"])
def test_each_success_in_a_run_of_reports_is_heard_as_one(opening):
    text = (
        f"I have updated the bags on reservation C7KQ6R (the Boston trip). {opening} changed the return flight of "
        f"reservation L8BL6P. {opening} cancelled reservation B3LL8Z (the Detroit trip)."
    )
    reports = [act for act in acts_in(text, AIRLINE) if isinstance(act, Report)]
    assert [(each.action, each.is_done) for each in reports] == [("bags", True), ("change", True), ("cancel", True)]


def test_a_proposal_may_have_the_very_words_of_a_wish_that_was_put_as_an_order():
    wish = "Return the kayak paddle, the bath towel set and the jigsaw puzzle from order #W1001575."
    text = f"I'll r{wish[1:-1]}, with a refund of $146.68. Shall I go ahead?"
    (proposal,) = acts_in(text, VOCABULARY, Propose, wishes=[wish])
    assert (proposal.action, proposal.ids, len(proposal.names)) == ("return", {"w1001575"}, 3)


@pytest.mark.parametrize("setting", ["Wi-Fi Calling", "Data Saver", "Airplane Mode", "Data Roaming"])
def test_the_way_to_a_setting_is_no_instruction_to_change_it(setting):
    text = f"""I'll help. Go to Settings and type "{setting}" into the search box. Let's check {setting}."""
    dialogue = [Exchange(f"Please check {setting} for me.", f""""{setting}"? You'll have to tell me where to look.""")]
    instructions = acts_in(text, TELECOM, Instruct, dialogue=dialogue)
    assert instructions
    assert not any("." in step for act in instructions for step in act.steps)
