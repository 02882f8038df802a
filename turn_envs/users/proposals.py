"""Setting what the agent described against what the user wants, from nothing but what the user knows."""

from collections.abc import Sequence

from msgspec import Struct

from turn_envs.users.clauses import Clause, Mode
from turn_envs.users.goal import Fact, Request
from turn_envs.users.threads import Thread
from turn_envs.users.vocabulary import Vocabulary

_NONE: frozenset[str] = frozenset()
_CROWD = 12  # other things named in one message, among which a mention picks out nothing


class Match(Struct, frozen=True, gc=False):
    """A request whose action and target the agent has described."""

    request: Request
    targets: frozenset[str]
    wrong: tuple[Fact, ...] = ()  # the facts that the description contradicts
    overreaches: bool = False  # it takes in more than the user asked for
    is_partial: bool = False  # it leaves out one of the things


class Proposal:
    """One message, read against the user's requests."""

    def __init__(self, clauses: Sequence[Clause], threads: Sequence[Thread], vocabulary: Vocabulary) -> None:
        self.threads, self.vocabulary = threads, vocabulary
        self.all_clauses = clauses
        self.plain = [clause for clause in clauses if clause.mode == "plain"]
        self.actions = _NONE.union(*(clause.actions for clause in self.plain))
        if len(self.actions) > 1 and self._is_menu():  # a menu: only what the agent commits to counts
            self.plain = [clause for clause in self.plain if clause.committed]
            self.actions = _NONE.union(*(clause.actions for clause in self.plain))
        if any(len(clause.names) > _CROWD for clause in self.plain):
            self.plain, self.actions = [], _NONE

    def holds(self, mode: Mode) -> bool:
        return any(clause.mode == mode for clause in self.all_clauses)

    def match(self, thread: Thread, confirming: bool) -> Match | None:
        """The best fit among the thread's options. A request for a yes may lean on earlier messages for one half."""
        found = [
            self._check(request, targets, thread)
            for request in thread.options
            if request.action and (targets := self._targets(request, thread, confirming))
        ]
        return min(found, key=lambda match: bool(match.wrong) + match.overreaches, default=None)

    def strays(self, matched: bool) -> bool:
        """Whether the agent proposes something that the user never asked for."""
        wanted = [(request, thread) for thread in self.threads for request in thread.options]
        involved = self._involved()
        for clause in self.plain:
            if clause.committed or (not matched and (clause.names or clause.ids)):
                for action in clause.actions - involved:
                    if all(request.action != action or self._is_foreign(clause, request, t) for request, t in wanted):
                        return True
        return False

    def _wanted(self) -> frozenset[str]:
        return frozenset(request.action for thread in self.threads for request in thread.options)

    def _involved(self) -> frozenset[str]:
        return _NONE.union(*(self.vocabulary.actions[action].involves for action in self.actions & self._wanted()))

    def _is_menu(self) -> bool:
        bare_verbs = sum(bool(clause.actions) and len(clause.text.split()) == 1 for clause in self.plain)
        return bare_verbs > 2 or len(self.actions - self._wanted() - self._involved()) > 1

    def _strangers(self, clauses: Sequence[Clause]) -> int:
        """How many things the clauses name that none of the requests is about."""
        named = _NONE.union(*(clause.names for clause in clauses)) - self.vocabulary.general_names
        return len(named.difference(*(r.targets | r.excluded for t in self.threads for r in t.options)))

    def mentions(self, clause: Clause, request: Request, thread: Thread) -> bool:
        """Whether the clause is about this request, by its action or its target."""
        if clause.actions:
            return request.action in clause.actions and not self._is_foreign(clause, request, thread)
        return bool(self.own(clause, request, thread))

    def own(self, clause: Clause, request: Request, thread: Thread) -> frozenset[str]:
        return (clause.names | clause.ids) & (request.targets | thread.ids_learned)

    def unchecked(self, clause: Clause, request: Request) -> frozenset[str]:
        """The clause's ids that may be this request's, for all that the user knows."""
        ids = clause.ids - self._taken(request) if clause.ids else _NONE
        return frozenset(each for each in ids if self.vocabulary.kind_of(each) in request.unchecked)

    def _taken(self, request: Request) -> frozenset[str]:
        """The names and ids of the other requests."""
        others = (thread for thread in self.threads if all(option is not request for option in thread.options))
        return _NONE.union(*(thread.request.targets | thread.ids_learned for thread in others))

    def remember(self, thread: Thread) -> None:
        request = thread.options[0]
        thread.actions_named |= self.actions
        for clause in self.all_clauses if self._strangers(self.all_clauses) <= _CROWD else ():
            if clause.ids or clause.names:
                own = _NONE.union(*(self.own(clause, option, thread) for option in thread.options))
                unchecked = self.unchecked(clause, request) if clause.ids and request.unchecked else _NONE
                kinds = {self.vocabulary.kind_of(each) for each in unchecked}
                if own & clause.names and len(kinds) == len(unchecked):
                    thread.ids_learned |= unchecked
                thread.targets_named |= own if clause.names else own | unchecked

    def _targets(self, request: Request, thread: Thread, confirming: bool) -> frozenset[str]:
        may_name_it = request.action in self.actions or any(request.action in clause.hints for clause in self.plain)
        if not may_name_it and (self.actions or not confirming):
            return _NONE
        acts = [c for c in self.plain if self._names_action(c, request) and not self._is_foreign(c, request, thread)]
        if not acts:
            leans_back = confirming and not self.actions and request.action in thread.actions_named
            return self._among([c for c in self.plain if not c.hints], request, thread) if leans_back else _NONE
        if request.parts and request.action not in self.actions and not self._names_a_part(request):
            return _NONE  # "I'll update the order" could mean anything
        if direct := _NONE.union(*(self.own(clause, request, thread) for clause in acts)):
            return direct
        around = [clause for clause in self.all_clauses if not clause.actions or clause.mode != "plain"]
        if self._strangers(around) > _CROWD:
            return _NONE
        if found := self._among(acts, request, thread) or self._among(around, request, thread):
            return found
        names_another = any(clause.ids for clause in acts) or any(clause.names for clause in around)
        return thread.targets_named if confirming and not names_another else _NONE

    def _names_a_part(self, request: Request) -> bool:
        return any(clause.names & request.parts or not all(map(self._is_main, clause.ids)) for clause in self.plain)

    def _among(self, clauses: Sequence[Clause], request: Request, thread: Thread) -> frozenset[str]:
        if own := _NONE.union(*(self.own(clause, request, thread) for clause in clauses)):
            return own
        ids = _NONE.union(*(self.unchecked(c, request) for c in clauses if c.ids and not c.names))
        # With two requests of a kind and one id that the user can't place, it doesn't know which is meant.
        alike = [t for t in self.threads if t.stage == "open" and self._is_alike(t, request) and not t.ids_learned]
        return ids if len(ids) >= len(alike) else _NONE

    def _is_unplaced(self, thread: Thread) -> bool:
        """Whether an id that the user can't place may be this request's, or the one that it refers to."""
        return thread.request.borrows or self.vocabulary.main_id in thread.request.unchecked

    def _is_alike(self, thread: Thread, request: Request) -> bool:
        return any(o.action == request.action and o.unchecked[:1] == request.unchecked[:1] for o in thread.options)

    def _names_action(self, clause: Clause, request: Request) -> bool:
        if request.action in clause.actions:
            return True
        if request.action not in clause.hints:
            return False
        # A loose word counts where nothing clearer was said, or where it stands beside this request's own target.
        is_shared = any(t.request.action in self.actions and t.request.targets & request.targets for t in self.threads)
        return not self.actions or (not is_shared and bool((clause.names | clause.ids) & request.targets))

    def _is_foreign(self, clause: Clause, request: Request, thread: Thread) -> bool:
        """Whether the clause is plainly about something else."""
        if not clause.ids and not clause.names:
            return False
        known = request.targets | thread.ids_learned
        if clause.ids & known:
            return False
        known_kinds = {self.vocabulary.kind_of(target) for target in request.targets} - {""}
        # Beside this request's name, another request's id only shows that the clause is about both.
        ids = clause.ids - self._taken(request) if clause.names & known else clause.ids
        if not request.borrows and any(self.vocabulary.kind_of(each) in known_kinds for each in ids):
            return True
        if clause.names & known:
            return False
        if clause.objects - self.vocabulary.general_names or (not clause.ids and clause.objects & self._taken(request)):
            return True
        return not self.unchecked(clause, request) and any(self._is_main(each) for each in clause.ids)

    def _is_main(self, each: str) -> bool:
        return self.vocabulary.kind_of(each) == self.vocabulary.main_id

    def _check(self, request: Request, targets: frozenset[str], thread: Thread) -> Match:
        passage = self._passage(request, thread)
        everything, said = "".join(clause.text for clause in self.plain), "".join(clause.text for clause in passage)
        wrong = tuple(fact for fact in request.facts if fact.claims and contradicts(fact, said, everything))
        acts = [clause for clause in passage if request.action in clause.actions]
        named = _NONE.union(*(clause.names for clause in self.plain))
        ids = {
            each
            for clause in acts
            if clause.committed
            for each in clause.ids - self._taken(request)
            if self._is_main(each)
        }
        room = request.borrows + sum(t is thread or self._is_unplaced(t) for t in self.threads)
        overreaches = any(clause.objects & request.excluded for clause in acts) or len(ids) > room
        overreaches |= any(
            len(clause.objects) > 2 and self._strangers([clause]) > 2 for clause in passage if clause.committed
        )
        return Match(request, targets, wrong, overreaches, bool(named & request.parts and request.parts - named))

    def _passage(self, request: Request, thread: Thread) -> list[Clause]:
        """The clauses from each mention of this request up to the next mention of another."""
        others = [(option, other) for other in self.threads if other is not thread for option in other.options]
        passage, is_ours = [], True
        for clause in self.all_clauses:
            if others and (clause.actions or clause.names or clause.ids):
                if self.mentions(clause, request, thread):
                    is_ours = True
                elif any(self.mentions(clause, option, other) for option, other in others):
                    is_ours = False
            if is_ours and clause.mode == "plain":
                passage.append(clause)
        return passage


def contradicts(fact: Fact, passage: str, message: str) -> bool:
    for claim in fact.claims:
        has_rival = any(f" {rival} " in passage for rival in claim.rivals) or (
            claim.shape and claim.shape.search(passage)
        )
        if has_rival and not any(f" {fit} " in message for fit in claim.fits):
            return True
    return False
