"""What the colleague knows: its requests and what it meant by them, in words. It has no SQL and no answer."""

from collections.abc import Sequence

from turn_envs.core.files import table_beside
from turn_envs.tasks.sql.case import Part
from turn_envs.users.goal import Fact, Goal, Request
from turn_envs.users.vocabulary import Vocabulary

SUBMISSION = "the request was handed in"
_TABLE = table_beside(__package__, "vocabulary.toml")
_TOPICS = {name: _TABLE["topics"]["every"] | own for name, own in _TABLE["topics"].items() if name != "every"}
VOCABULARY = Vocabulary(_TABLE | {"topics": _TOPICS})


def goal_of(parts: Sequence[Part]) -> Goal:
    rounds, known = [], set()
    for number, part in enumerate(parts, 1):
        facts = [Fact(each.topic, each.meaning) for each in part.ambiguities if each.topic not in known]
        known |= {fact.topic for fact in facts}
        rounds.append([Request(str(number), [part.text], "my request", facts=facts, until=SUBMISSION)])
    return Goal(rounds, VOCABULARY)
