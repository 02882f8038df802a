"""One turn of the user: the acts that it answers, and the moves that several of its decisions share."""

from collections.abc import Sequence
from typing import Literal, TypeVar

from msgspec.structs import replace

from turn_envs.core.acts import Act, Ask, Close, Confirm, Propose, Refuse, Report
from turn_envs.users.decide.matching import Matcher
from turn_envs.users.decide.memory import Memory, Thread
from turn_envs.users.decide.plan import Plan
from turn_envs.users.goal import Request
from turn_envs.users.moves import Want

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
        self.open_before = memory.unsettled
        self.reported: list[Thread] = []  # those that the message says are done

    @property
    def is_closing(self) -> bool:
        return self.has(Close)

    @property
    def has_good_news(self) -> bool:
        return any(report.is_done for report in self.all(Report))

    @property
    def has_bad_news(self) -> bool:
        return self.has(Refuse) or any(not report.is_done for report in self.all(Report))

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

    def needs_label(self, request: Request, topic: str) -> bool:
        """Whether a fact on this topic could be taken for that of another request."""
        latest = [thread.options[0] for thread in self.memory.unsettled]
        rivals = [each for each in latest if each is not request and each is not request.fallback]
        if not any(each is request or (each is request.fallback and each.action == request.action) for each in latest):
            return bool(latest)
        return any((fact := each.fact(topic)) and fact.given != "aside" for each in rivals)

    def settle(self, thread: Thread) -> None:
        thread.stage, self.memory.settled_last = "settled", thread.request.key
        self.plan.made_progress = True

    def settle_as_done(self, thread: Thread, request: Request) -> None:
        thread.accepted, thread.had_yes, thread.is_done, thread.given_up = request, True, True, False
        self.plan.believe(request.key, outcome="done", is_in_doubt=False)
        self.reported.append(thread)
        self.settle(thread)

    def doubt(self, thread: Thread, request: Request, claim: Literal["done", "failed"]) -> None:
        """Check back on a surprising claim."""
        thread.doubted = request
        self.plan.believe(request.key, outcome=claim, is_in_doubt=True)
        self.plan.say("done_or_not", request)

    def restate(self) -> None:
        unsettled = self.memory.unsettled
        if agreed := [thread for thread in unsettled if thread.stage == "agreed"]:
            self.plan.say("is_it_done", *(thread.described or thread.options[0] for thread in agreed))
        for thread in unsettled:
            if thread.stage == "agreed":
                thread.nudged = True
            elif thread.request in self.unclear_figures:
                self.plan.say("one_figure", thread.request)
            else:
                self.repeat(thread)

    def repeat(self, thread: Thread) -> None:
        self.plan.add(Want("wish", (thread.request,)))
        if thread.fallback_raised and thread.request.fallback:
            self.plan.add(Want("lead", (thread.request.fallback,)))
