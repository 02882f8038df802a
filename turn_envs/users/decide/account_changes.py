"""While the user is talked through a fault: the changes that the agent offers to make at its own end, or reports."""

from turn_envs.core.acts import Ask, Instruct, Propose, Refuse, Report, Tell, Transfer, Wait
from turn_envs.core.transcript import Consent, key_of
from turn_envs.users.decide.claims import contradicts
from turn_envs.users.decide.terms import are_at_odds, prices_for
from turn_envs.users.decide.turn import Turn
from turn_envs.users.moves import Agree, Say


def take_news(turn: Turn) -> None:
    """A failure is a surprise, and so is a paid change that was never spoken of. The user asks until it hears."""
    memory, outcomes = turn.memory, [act for act in turn.acts if isinstance(act, Report | Refuse)]
    for action, kind in ((name, each) for name, each in turn.vocabulary.actions.items() if each.deed):
        belief, is_awaited = memory.belief(key_of(action)), action in memory.accepted_offers
        own = [act for act in outcomes if act.action == action]
        bare = [act for act in outcomes if not act.action and (belief.is_in_doubt or is_awaited)]
        failures = [act for act in bare if own and isinstance(act, Report) and not act.is_done]
        last = max([*own, *failures] or bare[:1], key=lambda act: act.span, default=None)
        is_done = isinstance(last, Report) and last.is_done
        if is_done:
            is_surprise = bool(kind.money) and not (belief.is_in_doubt or belief.outcome or belief.prices or is_awaited)
        else:
            is_surprise = isinstance(last, Report) or (bool(last) and (is_awaited or belief.outcome == "done"))
        if last and (is_done or is_surprise or belief.is_in_doubt):
            is_in_doubt = is_surprise and not belief.is_in_doubt
            turn.plan.believe(belief.request, outcome="done" if is_done else "failed", is_in_doubt=is_in_doubt)
        if memory.belief(belief.request).is_in_doubt:
            turn.plan.add(Say("did_you", action=action))
    memory.accepted_offers = frozenset()


def _note_terms(turn: Turn) -> None:
    """A sum outside the words on a change may be about anything, such as a bill, so it is only tentative."""
    topics, described = turn.vocabulary.topics, [act for act in turn.acts if isinstance(act, Propose | Report)]
    in_question = turn.memory.offers.union(*(topics[topic].goes_with for topic in turn.topics))
    for action, kind in turn.vocabulary.actions.items():
        passage = [act for act in described if act.action == action]
        elsewhere = [act for act in described if act.action not in (action, "")]
        if named := frozenset().union(*(act.details for act in passage if isinstance(act, Propose))):
            turn.plan.believe(key_of(action), named=named)
        prices = prices_for(turn, action, passage, elsewhere)
        own = prices * (bool(passage) or action in in_question) if kind.money else ()
        own = own or tuple(each for each in prices if each.touches(passage) and not each.touches(elsewhere))
        if own and not turn.wants_yes and kind.money and are_at_odds(turn, action, own):
            turn.plan.say("price_unclear")
        if prices := own or tuple(each for each in prices if each.value):
            turn.plan.believe(key_of(action), prices=prices, prices_are="own" if own else "tentative")


def answer_offer(turn: Turn) -> None:
    """It can't know what the fault calls for, so it agrees to anything that doesn't contradict what it wants."""
    memory, plan, topics = turn.memory, turn.plan, turn.vocabulary.topics
    thread = memory.threads[-1]
    if thread.price != "asked":  # or else "$4 on your next bill" is still about the same offer
        memory.offers = turn.matcher.actions or (frozenset() if turn.has(Report) else memory.offers)
    offers = memory.offers
    _note_terms(turn)
    if any(act.amounts for act in turn.acts):
        turn.wants_yes |= thread.price == "asked" and not turn.has(Ask, Instruct, Report)
        thread.price = "told"
    elif thread.price == "asked" and not turn.has(Wait):
        thread.price = "waived"
    has_terms = any(topic.goes_with & turn.matcher.actions for topic in topics.values())
    if not turn.wants_yes and not (has_terms and not turn.has(Ask, Instruct, Wait)):
        if turn.has(Tell):  # to say how much it wants, at a stated price, is to agree
            plan.agreed += _consents(frozenset().union(*(topics[topic].goes_with for topic in turn.topics)))
        return
    if not offers:
        if not (turn.topics or turn.has(Transfer, Instruct)):
            plan.say("what_next" if turn.has(Report) else "agree_to_what")
        return
    request = thread.request
    terms = [fact for fact in request.facts if offers & topics[fact.topic].goes_with and fact.topic not in turn.topics]
    if wrong := [fact for fact in terms if contradicts(fact, [*turn.matcher.proposals, *turn.matcher.acts])]:
        plan.say("no")
        plan.voided += [consent.request for consent in _consents(offers)]
    elif _asks_price(turn, offers):
        return
    else:
        plan.moves += [Agree("agreed", action=action) for action in sorted(offers)]
        plan.agreed += _consents(offers)
        plan.made_progress = True
        memory.accepted_offers = frozenset(each for each in offers if turn.vocabulary.actions[each].money)
    for fact in terms:
        if fact in wrong or (request.key, fact.topic) not in memory.said:
            plan.give(fact, request, unasked=True)


def _asks_price(turn: Turn, offers: frozenset[str]) -> bool:
    thread, actions = turn.memory.threads[-1], turn.vocabulary.actions
    paid = [action for action in offers if actions[action].money]
    if not thread.is_price_queried and any(are_at_odds(turn, action, prices_for(turn, action, ())) for action in paid):
        thread.is_price_queried = True
        turn.plan.say("price_unclear")
    elif paid and turn.memory.persona.asks_back and thread.price == "unknown":
        turn.plan.say("ask_cost")
    else:
        return False
    thread.price, turn.plan.made_progress = "asked", True
    return True


def _consents(actions: frozenset[str]) -> list[Consent]:
    return [Consent(key_of(action), action, frozenset()) for action in sorted(actions)]
