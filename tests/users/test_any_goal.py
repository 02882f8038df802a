"""The user knows nothing of shops: here it plays a patient, from a vocabulary of a few lines."""

from turn_envs import Claim, Fact, Goal, Request, Vocabulary
from turn_envs.users.scripted import ScriptedUser
from turn_envs.users.ticket import TicketUser

CLINIC = Vocabulary(
    {
        "topics": {
            "birthday": {"cues": ["date of birth|birthday"], "offers": ["I was born on {value}."]},
            "day": {"cues": ["which day|what day"], "offers": ["{value} suits me."]},
        },
        "actions": {"book": {"cues": ["book"]}, "drop": {"cues": ["cancel"]}},
    },
    {"treatment": {"check-up": "check-up", "x-ray": "x-ray"}},
)
DAY = Fact("day", "Friday", claims=[Claim(["friday"], ["monday"])])
BOOKING = Request("1", ["I need a check-up."], "the check-up", "book", [DAY], frozenset({"check-up"}))
GOAL = Goal([[BOOKING]], CLINIC, [Fact("birthday", "May 4")])


def test_the_scripted_user_plays_another_domain():
    user = ScriptedUser(GOAL, "seed", "train")
    assert user.open().text.endswith("I need a check-up.")
    assert user.reply("What is your date of birth?").text == "I was born on May 4."
    assert user.reply("Which day would you like?").text == "Friday suits me."
    assert not user.reply("Shall I book the check-up for Monday?").agreed
    assert not user.reply("Shall I book an x-ray for Friday?").agreed
    assert user.reply("Shall I book the check-up for Friday?").agreed[0].targets == {"check-up"}
    assert user.reply("It has been booked. Anything else?").end == "user_left"


def test_a_ticket_holds_every_fact():
    text = TicketUser(GOAL, "seed", "train").open().text
    assert text.endswith("I was born on May 4.\n\n1. I need a check-up. Friday suits me.")
