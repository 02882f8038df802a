"""The built-in voice: how it refers to things, joins sentences and mistypes."""

import re

import pytest
from msgspec.structs import replace

from turn_envs import Fact, Request
from turn_envs.tasks.support.retail.wording import VOCABULARY
from turn_envs.users.moves import Agree, Give, Say, Want
from turn_envs.users.persona import PLAIN
from turn_envs.users.speak.voice import Voice

KETTLE = Request("1", ["Can I return the kettle?"], "the return of the kettle", noun="the return", thing="the kettle")
LAMP = Request("2", ["Please return the lamp."], "the return of the lamp", noun="the return", thing="the lamp")
ORDER = Request(
    "3", ["Cancel it."], "the cancellation of the rug order", noun="the cancellation", thing="the rug order"
)


def wordings(moves, *in_play, persona=PLAIN):
    return {Voice(VOCABULARY, "test", str(seed), 0, persona, in_play).say(moves) for seed in range(60)}


def fact(topic, value, *requests):
    return Give("answer", requests, fact=Fact(topic, value), value=value)


def test_a_request_is_named_only_where_it_would_be_unclear_and_then_briefly():
    assert not any("return" in each for each in wordings([Say("drop", (KETTLE,))], KETTLE))
    assert all(
        "the return" in each and "kettle" not in each for each in wordings([Say("drop", (KETTLE,))], KETTLE, ORDER)
    )
    assert all(KETTLE.label in each for each in wordings([Agree("yes_to", (KETTLE,))], KETTLE, LAMP))


def test_of_two_requests_the_second_is_the_other_one():
    moves = [fact("order_id", "#W1111111", KETTLE), fact("order_id", "#W2222222", LAMP)]
    assert all(
        re.search("the kettle.*#W1111111.*the other one.*#W2222222", each) for each in wordings(moves, KETTLE, LAMP)
    )
    assert all("the lamp" in each for each in wordings(moves, KETTLE, LAMP, ORDER))
    assert all("both" in each for each in wordings([fact("payment_method", "my Visa", KETTLE, LAMP)], KETTLE, LAMP))


def test_sentences_are_composed():
    assert "Also, can I return the kettle?" in wordings([Say("also"), Want("wish", (KETTLE,))])
    assert any(", and my zip" in each for each in wordings([fact("name", "Ana Diaz"), fact("zip", "02938")]))


@pytest.mark.parametrize(
    "value", ["ana.diaz@example.com", "12 Harbor Street, Unit 42", "the cheapest kettle under $40"]
)
def test_a_typo_changes_no_value(value):
    moves = [Say("greeting"), fact("address", value), Say("ask_again")]
    typed = wordings(moves, persona=replace(PLAIN, typos=1.0))
    assert all(value in each for each in typed)
    assert len(typed - wordings(moves)) > 30
