"""One turn of the user: what it heard, and the moves that several of its decisions share."""

from turn_envs.users.asks import CONFIRMATION
from turn_envs.users.goal import Request
from turn_envs.users.listen import Hearing
from turn_envs.users.plan import Memory, Plan
from turn_envs.users.proposals import Proposal
from turn_envs.users.threads import Thread


class Turn:
    def __init__(self, memory: Memory, hearing: Hearing) -> None:
        self.memory, self.hearing = memory, hearing
        self.vocabulary = memory.goal.vocabulary
        self.plan = Plan(memory)
        self.topics = [label for label in hearing.asks if label in self.vocabulary.topics]
        self.confirming = CONFIRMATION in hearing.asks
        self.proposal = Proposal(hearing.clauses, memory.threads, self.vocabulary)
        self.unclear_figures: list[Request] = []

    @property
    def needs_labels(self) -> bool:
        """Whether a fact has to say which request it belongs to."""
        return len({(t, option.action) for t in self.memory.unsettled for option in t.options}) > 1

    def settle(self, thread: Thread) -> None:
        thread.stage = "settled"
        self.plan.made_progress = True

    def give_way(self, thread: Thread) -> None:
        """Offer the second choice, or else let the request go. Both are on condition, so both can be undone."""
        request = thread.request
        if request.fallback is None:
            self.plan.add("pass_on_or_drop" if self.hearing.has("escalation") else "drop", request)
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
