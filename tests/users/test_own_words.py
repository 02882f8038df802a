"""A domain of one's own: a few examples are enough, and `check` says where they aren't."""

from pathlib import Path

import pytest
from drawn_library import WORDS
from hearing import acts_in, asked

import turn_envs
from turn_envs import Claim, Fact, Goal, Request, Vocabulary
from turn_envs.core.acts import Propose
from turn_envs.runs.trial_wordings import wording_warnings
from turn_envs.users.scripted import ScriptedUser

BANK = {
    "ids": {"card": ["C-1234", "C1234"]},
    "topics": {
        "born": {"examples": ["What is your date of birth?"]},
        "phone": {"examples": ["What is your phone number?"]},
        "amount": {"examples": ["How much should I send?"]},
    },
    "actions": {"freeze": {"examples": ["freeze the card"]}, "send": {"examples": ["send money"]}},
}


@pytest.mark.parametrize(
    "action", [{"examples": ["freeze the card"]}, {"cues": ["freeze"]}, {"cues": [r"free[z]e\w*"]}]
)
@pytest.mark.parametrize("verb", ["I'll be freezing", "I can freeze", "I'm going to block", "I'll suspend"])
def test_inflections_and_everyday_synonyms_of_an_action_are_heard(action, verb):
    vocabulary = Vocabulary(BANK | {"actions": BANK["actions"] | {"freeze": action}})
    (proposal,) = acts_in(f"{verb} your card C9876. Do you confirm?", vocabulary, Propose)
    assert (proposal.action, proposal.ids, proposal.wants_yes) == ("freeze", {"c9876"}, True)


@pytest.mark.parametrize(
    ("question", "topic"),
    [
        ("When were you born?", "born"),
        ("Could I have your mobile?", "phone"),
        ("What sum did you have in mind?", "amount"),
    ],
)
def test_other_wordings_of_a_question_are_heard(question, topic):
    assert asked(question, Vocabulary(BANK)) == (topic,)


def test_a_word_of_an_example_is_not_enough():
    assert asked("Which library branch do you use?", WORDS) == ("nothing",)


def test_a_released_vocabularys_regular_expressions_still_decide():
    vocabulary = Vocabulary(
        {
            "topics": {"a": {"cues": [r"zo+rb"], "masks": ["old zorb"]}, "b": {"cues": ["quux"]}},
            "actions": {"x": {"cues": [r"frob\w* (?:the )?THING"]}, "y": {"cues": ["frob"]}},
            "verbs": ["frob"],
            "keywords": ["zorb"],
            "whole_questions": False,
        },
        {"thing": {"widget": "widget"}},
    )
    assert asked("What is your zooorb?", vocabulary) == ("a",)
    assert asked("What is the quux of your old zorb?", vocabulary) == ("b",)
    assert [each.action for each in acts_in("Shall I frob the widget?", vocabulary, Propose)] == ["x"]


@pytest.mark.parametrize(
    ("table", "warning"),
    [
        ({"topcis": {}}, "key topcis is unknown.*'topics'"),
        ({"topics": {"day": {"exmaples": []}}}, "topics.day.exmaples.*'examples'"),
        ({"actions": {"book": {"cue": ["book"]}}}, "actions.book.cue .*'cues'"),
        ({"roles": {"agnet": "a clerk"}}, "roles.agnet .*'agent'"),
        ({"phrases": {"greting": ["Hi."]}}, "phrases.greting .*'greeting'"),
    ],
)
def test_a_misspelt_key_is_warned_of(table, warning):
    with pytest.warns(UserWarning, match=warning):
        Vocabulary(table)


def warnings_for(table, fact):
    request = Request("1", ["Please send it."], "the transfer", "send", [fact], frozenset({"c1234"}))
    task = type("Sending", (), {"goal": Goal([[request]], Vocabulary(table))})
    return wording_warnings([task])


def test_the_check_warns_of_a_fact_that_no_proposal_can_contradict():
    (warning,) = warnings_for(BANK, Fact("amount", "$50"))
    assert "contradict the fact 'amount'" in warning
    assert warnings_for(BANK, Fact("amount", "$50", claims=[Claim(["50"], ["60"])])) == []


def test_the_check_warns_of_questions_and_proposals_that_are_missed():
    poor = {"amount": {"examples": ["Thank you."]}}
    found = warnings_for(BANK | {"topics": poor, "ids": {}}, Fact("amount", "$50", "aside"))
    assert ["topic 'amount'" in found[0], "action 'send'" in found[1]] == [True, True]


def test_a_value_in_words_contradicts_a_claim_too():
    fact = Fact("weeks", "3 weeks", "stated", claims=[Claim(["3 weeks"], ["2 weeks"])])
    user = ScriptedUser(
        Goal([[Request("1", ["Renew Emma."], "it", "renew", [fact], frozenset({"Emma"}))]], WORDS), "", "train"
    )
    user.open()
    assert not user.reply("Shall I renew Emma for two weeks?").agreed
    assert user.reply("Shall I renew Emma for three weeks?").agreed


def test_the_released_example_passes_the_check_with_a_warning(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "released")
    import library_0_1

    assert library_0_1.WORDS.actions["renew"].words.cues == ["renew|extend"]
    with pytest.warns(UserWarning, match="contradict the fact 'weeks'") as caught:
        turn_envs.check("Released/Library-v0")
    assert len(caught) == 1
