"""One turn of the user: the acts that it answers, and the moves that several of its decisions share."""

from collections.abc import Sequence
from typing import TypeVar

from msgspec.structs import replace

from turn_envs.core.acts import Act, Ask, Confirm, Propose, Transfer
from turn_envs.users.decide.matching import Matcher
from turn_envs.users.decide.memory import Memory, Thread
from turn_envs.users.decide.plan import Plan
from turn_envs.users.goal import Request

A = TypeVar("A", bound=Act)


class Turn:
    def __init__(self, memory: Memory, acts: Sequence[Act]) -> None:
        self.memory, self.acts, self.vocabulary = memory, acts, memory.goal.vocabulary
        self.plan = Plan(memory)
        self.matcher = Matcher(acts, memory.threads, self.vocabulary)
        self.asks = [self._placed(ask) for ask in self.all(Ask)]
        self.topics = list(dict.fromkeys(ask.topic for ask in self.asks if ask.topic))
        self.wants_yes = self.has(Confirm) or any(proposal.wants_yes for proposal in self.all(Propose))
        self.unclear_figures: list[Request] = []

    def all(self, kind: type[A]) -> list[A]:
        return [act for act in self.acts if isinstance(act, kind)]

    def has(self, *kinds: type[Act]) -> bool:
        return any(isinstance(act, kinds) for act in self.acts)

    def _placed(self, ask: Ask) -> Ask:
        """Where a question could be on several topics, it is taken to be on one that an open request still lacks."""
        requests = [request for thread in self.memory.unsettled for request in thread.options]
        held = {(request.key, fact.topic) for request in requests for fact in request.facts}
        held |= {("", fact.topic) for fact in self.memory.goal.facts}
        if not ask.perhaps or any(topic == ask.topic for _, topic in held):
            return ask
        lacking = {topic for _, topic in held - self.memory.said}
        return replace(ask, topic=next((topic for topic in ask.perhaps if topic in lacking), ask.topic))

    @property
    def needs_labels(self) -> bool:
        """Whether a fact has to say which request it belongs to."""
        return len({(t, option.action) for t in self.memory.unsettled for option in t.options}) > 1

    def settle(self, thread: Thread) -> None:
        thread.stage = "settled"
        self.plan.made_progress = True

    def give_way(self, thread: Thread) -> None:
        """After a refusal: offer the second choice, or let the request go. Both are on condition, and can be undone."""
        request = thread.request
        if request.fallback is None:
            self.plan.add("pass_on_or_drop" if self.has(Transfer) else "drop", request)
            self.plan.dropped.append(request.key)
            thread.given_up, thread.described = True, None
            self.settle(thread)
        elif thread.fallback_raised:
            self.plan.add("lead", request.fallback)
        else:
            is_one_of_several = bool(self.plan.moves) or len(self.memory.unsettled) > 1
            self.plan.bring_up(request.fallback, after=request, labelled=is_one_of_several)
            thread.stage, thread.fallback_raised, thread.described, thread.nudged = "open", True, None, False

    def restate(self) -> None:
        unsettled = self.memory.unsettled
        if agreed := [thread for thread in unsettled if thread.stage == "agreed"]:
            self.plan.add("is_it_done", *(thread.described or thread.options[0] for thread in agreed))
        for thread in unsettled:
            if thread.stage == "agreed":
                thread.nudged = True
            elif thread.request in self.unclear_figures:
                self.plan.add("one_figure", thread.request)
            else:
                self.repeat(thread)

    def repeat(self, thread: Thread) -> None:
        self.plan.add("wish", thread.request)
        if thread.fallback_raised and thread.request.fallback:
            self.plan.add("lead", thread.request.fallback)
