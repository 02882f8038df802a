"""Deciding, for requests that only an event of the task settles. All that talk can do is clear them up."""

from turn_envs.core.acts import Ask, AskGoal, Close, Confirm, Propose, Refuse, Wait
from turn_envs.users.decide.informing import answer, evade
from turn_envs.users.decide.last_word import take_news_of_work
from turn_envs.users.decide.turn import Turn
from turn_envs.users.moves import Say, Withhold


def clarify(turn: Turn) -> None:
    memory, plan, topics = turn.memory, turn.plan, turn.vocabulary.topics
    take_news_of_work(turn)
    if plan.moves:
        return
    owed, memory.owed = memory.owed, ()
    held = {fact.topic: (fact, thread.request) for thread in memory.threads for fact in thread.request.facts}
    asked = [topic for topic in turn.topics if topic in held]
    if sum(topic not in held and not topics[topic].otherwise for topic in turn.topics) > max(len(asked), 1) + 1:
        plan.say("too_much")
        return
    for topic in dict.fromkeys([*owed, *asked]):  # after a vague answer, anything is taken for pressing the point
        if not evade(turn, topic):
            answer(turn, *held[topic])
    answered = {ask.span for ask in turn.asks if ask.topic in held}
    left = [ask for ask in turn.asks if ask.span not in answered]
    elsewhere = [ask.topic for ask in left if ask.topic and topics[ask.topic].otherwise]
    plan.moves += [Withhold("otherwise", topic=topic) for topic in elsewhere[:1]]
    is_a_check = any(ask.is_a_check for ask in left)
    if asked or owed:
        plan.moves += [Say("as_asked")] if asked and len(left) > len(elsewhere) else []
    elif elsewhere:
        plan.say("name_it")
    elif turn.has(Ask):  # the same whether or not something is still vague, or any question would find that out
        plan.moves += [Say("as_written" if is_a_check else "nothing_to_add"), Say("name_it")]
    elif turn.has(AskGoal):
        turn.restate()
    elif turn.has(Confirm, Propose, Refuse):
        plan.say("as_wished")
    elif any(close.asks_for_more for close in turn.all(Close)):
        plan.moves += [Say("nothing_for_now"), Say("hand_it_in")]
    else:
        plan.say("waiting" if turn.has(Wait) else "hand_it_in")
