"""Deciding, for requests that only an event of the task settles. All that talk can do is clear them up."""

from turn_envs.users.asks import NOTHING
from turn_envs.users.informing import evade
from turn_envs.users.plan import Move
from turn_envs.users.turn import Turn


def clarify(turn: Turn) -> None:
    memory, plan, topics = turn.memory, turn.plan, turn.vocabulary.topics
    is_question = turn.hearing.asks != (NOTHING,) or turn.hearing.has("inviting")
    owed, memory.owed = memory.owed, ()
    held = {fact.topic: (fact, thread.request) for thread in memory.threads for fact in thread.request.facts}
    asked = [topic for topic in turn.topics if topic in held]
    if sum(topic not in held and not topics[topic].otherwise for topic in turn.topics) > max(len(asked), 1) + 1:
        plan.add("too_much")
        return
    for topic in dict.fromkeys([*owed, *asked]):  # after a vague answer, anything is taken for pressing the point
        if not evade(turn, topic):
            plan.give(*held[topic])
    elsewhere = [topic for topic in turn.topics if topic not in held and topics[topic].otherwise]
    if plan.moves:
        return
    if elsewhere:
        plan.moves += [Move("otherwise", value=elsewhere[0]), Move("name_it")]
    elif is_question:
        plan.moves += [Move("name_it"), Move("as_asked")]
    else:
        plan.add("waiting" if turn.hearing.has("wait") else "hand_it_in")
