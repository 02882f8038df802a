"""Setting a message's acts against the user's requests, from nothing but what the user knows."""

from collections.abc import Sequence
from itertools import takewhile

from msgspec import Struct

from turn_envs.core.acts import Act, Explain, Inform, Price, Propose, Refuse, Report, Tell
from turn_envs.users.decide.claims import contradicts, fits
from turn_envs.users.decide.memory import Thread
from turn_envs.users.goal import Fact, Request
from turn_envs.users.vocabulary import Vocabulary

_NONE: frozenset[str] = frozenset()
_CROWD = 12  # other things named in one message, among which a mention picks out nothing
_MOST_STRANGERS = 2  # things that no request is about, among the objects of one proposal


class Match(Struct, frozen=True, gc=False):
    """A request whose action and target the agent has described."""

    request: Request
    targets: frozenset[str]
    wrong: tuple[Fact, ...] = ()  # the facts that the description contradicts
    overreaches: bool = False  # it takes in more than the user asked for
    is_partial: bool = False  # it leaves out one of the things


class Matcher:
    def __init__(self, acts: Sequence[Act], threads: Sequence[Thread], vocabulary: Vocabulary) -> None:
        self.threads, self.vocabulary = threads, vocabulary
        # The words of a figure or a reason are in another act too.
        self.acts = [act for act in acts if not isinstance(act, Tell | Price | Explain)]
        self.proposals = [act for act in acts if isinstance(act, Propose) and self._strangers(act.names) <= _CROWD]
        self.actions = frozenset(proposal.action for proposal in self.proposals if proposal.action)

    def match(self, thread: Thread, wants_yes: bool) -> Match | None:
        """The best fit among the thread's options. A request for a yes may lean on earlier messages for one half."""
        found = []
        for request in thread.options:
            describing = [each for each in self.proposals if request.action and self._describes(each, request, thread)]
            if request.action and (targets := self._targets(describing, request, thread, wants_yes)):
                found.append(self._check(describing, request, targets, thread))
        return min(found, key=lambda match: bool(match.wrong) + match.overreaches, default=None)

    def strays(self) -> bool:
        """Whether the agent proposes something that the user never asked for."""
        wanted = [(request, thread) for thread in self.threads for request in thread.options]
        asked_for = self.actions & {request.action for request, _ in wanted}
        in_passing = _NONE.union(*(self.vocabulary.actions[action].involves for action in asked_for))
        return any(
            not any(self.is_about(proposal, request, thread) for request, thread in wanted)
            for proposal in self.proposals
            if proposal.action and proposal.action not in in_passing
        )

    def is_about(self, act: Act, request: Request, thread: Thread) -> bool:
        """Whether the act names this request's action and no other target, or else no action and its target."""
        if isinstance(act, Propose | Report | Refuse) and act.action:
            return act.action in (request.action, request.by_way_of) and not self._is_foreign(act, request, thread)
        return bool(self.own(act, request, thread))

    def concerns(self, act: Act, thread: Thread) -> bool:
        """Whether the act is about any of the thread's options."""
        return any(self.is_about(act, request, thread) for request in thread.options)

    def own(self, act: Act, request: Request, thread: Thread) -> frozenset[str]:
        """The names and ids by which the act points to this request."""
        return act.things & (request.targets | thread.ids_learned)

    def remember(self, thread: Thread) -> None:
        """Note what the message names of this request, and learn an id that stands beside a name which it knows."""
        request = thread.options[0]
        thread.actions_named |= self.actions
        for act in self.acts if self._strangers(*(act.names for act in self.acts)) <= _CROWD else ():
            if act.ids or act.names:
                own = _NONE.union(*(self.own(act, option, thread) for option in thread.options))
                unchecked = self._unchecked(act, request)
                if own & act.names and len({self.vocabulary.kind_of(each) for each in unchecked}) == len(unchecked):
                    thread.ids_learned |= unchecked
                thread.targets_named |= own if act.names else own | unchecked

    def _describes(self, proposal: Propose, request: Request, thread: Thread) -> bool:
        if proposal.action and self.is_about(proposal, request, thread):
            return True
        # "#W123 to 12 Oak Street" names no action, but the new value leaves no doubt.
        has_value = any(fact.essential and fits(fact, proposal) for fact in request.facts)
        if proposal.action:  # as in a table of two changes, one of whose rows has only the target and the new value
            is_shared = any(self.concerns(proposal, other) for other in self.threads if other is not thread)
            return has_value and is_shared and bool(self.own(proposal, request, thread))
        has_price = bool(proposal.amounts and not self.actions and self.vocabulary.actions[request.action].money)
        is_meant = has_value or (has_price and request is thread.options[0] and self._is_the_one(thread))
        return is_meant and not self._is_foreign(proposal, request, thread)

    def _is_the_one(self, thread: Thread) -> bool:
        """Whether the message names this request's target, and no other open request's."""
        named = [t for t in self.threads if t.stage == "open" and any(self.own(a, t.options[0], t) for a in self.acts)]
        return named == [thread]

    def _targets(self, describing: list[Propose], request: Request, thread: Thread, wants_yes: bool) -> frozenset[str]:
        around = [act for act in self.acts if not (isinstance(act, Propose) and act.action)]
        if not describing:
            leans_back = wants_yes and not self.actions and request.action in thread.actions_named
            return self._among(around, request, thread) if leans_back else _NONE
        if request.is_plural:  # its records may be listed anywhere, in this message or an earlier one
            return thread.targets_named.union(*(self.own(act, request, thread) for act in self.acts))
        if direct := _NONE.union(*(self.own(each, request, thread) for each in describing)):
            return direct
        if self._strangers(*(act.names for act in around)) > _CROWD:
            return _NONE
        if found := self._among(describing, request, thread) or self._among(around, request, thread):
            return found
        names_another = any(each.ids for each in describing) or any(act.names for act in around)
        if wants_yes and not names_another and thread.targets_named:
            return thread.targets_named
        # Flight numbers or a price describe the one open request of this kind, even where its target goes unnamed.
        is_specific = any(each.amounts or each.ids or each.details for each in describing)
        rivals = [t for t in self.threads if t is not thread and t.stage != "settled" and _is_alike(t, request)]
        is_clear = not (rivals or any(act.names or any(map(self._is_main, act.ids)) for act in around))
        return request.targets if wants_yes and is_specific and is_clear else _NONE

    def _among(self, acts: Sequence[Act], request: Request, thread: Thread) -> frozenset[str]:
        if own := _NONE.union(*(self.own(act, request, thread) for act in acts)):
            return own
        ids = _NONE.union(*(self._unchecked(act, request) for act in acts if not act.names))
        # With two requests of a kind and one id that the user can't place, it doesn't know which is meant.
        alike = [t for t in self.threads if t.stage == "open" and _is_alike(t, request) and not t.ids_learned]
        return ids if len(ids) >= len(alike) else _NONE

    def _unchecked(self, act: Act, request: Request) -> frozenset[str]:
        """The act's ids that may be this request's, for all that the user knows."""
        ids = act.ids - self._taken(request) if act.ids and request.unchecked else _NONE
        return frozenset(each for each in ids if self.vocabulary.kind_of(each) in request.unchecked)

    def _taken(self, request: Request) -> frozenset[str]:
        """The names and ids of the other requests."""
        others = (thread for thread in self.threads if all(option is not request for option in thread.options))
        return _NONE.union(*(each.targets | thread.ids_learned for thread in others for each in thread.options))

    def _strangers(self, *names: frozenset[str]) -> int:
        """How many of these things none of the requests is about."""
        known = (request.targets | request.excluded for thread in self.threads for request in thread.options)
        return len(_NONE.union(*names).difference(self.vocabulary.general_names, *known))

    def _is_foreign(self, act: Act, request: Request, thread: Thread) -> bool:
        """Whether the act is plainly about something else."""
        known = request.targets | thread.ids_learned
        if not act.things or act.ids & known:
            return False
        known_kinds = {self.vocabulary.kind_of(target) for target in request.targets} - {""}
        # Beside this request's name, another request's id only shows that the act is about both.
        ids = act.ids - self._taken(request) if act.names & known else act.ids
        if not request.borrows and any(self.vocabulary.kind_of(each) in known_kinds for each in ids):
            return True
        if act.names & known:
            return False
        objects = act.objects if isinstance(act, Propose) else act.names
        # "Your profile" picks between two changes of address. "Certificate" doesn't make a booking another request.
        alike = (each for t in self.threads for each in t.options if each.action == request.action)
        is_anothers = not act.ids and any(objects & each.targets & self._taken(request) for each in alike)
        if objects - self.vocabulary.general_names or is_anothers:
            return True
        return not self._unchecked(act, request) and any(map(self._is_main, act.ids))

    def _is_main(self, each: str) -> bool:
        return self.vocabulary.kind_of(each) == self.vocabulary.main_id

    def _check(self, describing: list[Propose], request: Request, targets: frozenset[str], thread: Thread) -> Match:
        passage = [*describing, *(act for each in describing[-1:] for act in self.after(each))]
        wrong = tuple(fact for fact in request.facts if contradicts(fact, passage or self.acts))
        records = {
            each for proposal in describing for each in proposal.ids - self._taken(request) if self._is_main(each)
        }
        unplaced = [t for t in self.threads if t.request.borrows or self.vocabulary.main_id in t.request.unchecked]
        is_too_many = len(records) > request.borrows + len({thread, *unplaced}) and not request.is_plural
        overreaches = is_too_many or any(
            each.objects & request.excluded or self._strangers(each.objects) > _MOST_STRANGERS for each in describing
        )
        named = _NONE.union(*(act.names for act in self.acts))
        if request.parts and named.isdisjoint(request.parts):  # the right order, and only the wrong thing in it
            overreaches |= any(self._strangers(each.objects) for each in describing)
        return Match(request, targets, wrong, overreaches, bool(named & request.parts and request.parts - named))

    def after(self, proposal: Propose) -> list[Act]:
        """What follows a proposal and adds to it: statements, and proposals that name no action and no target."""
        rest = self.acts[self.acts.index(proposal) + 1 :]
        own = takewhile(lambda act: not (isinstance(act, Propose) and act.action and act.things), rest)
        return [act for act in own if isinstance(act, Inform | Propose)]


def _is_alike(thread: Thread, request: Request) -> bool:
    return any(each.action == request.action and each.unchecked[:1] == request.unchecked[:1] for each in thread.options)
