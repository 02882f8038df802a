"""Drawing what a customer wants: the kinds of request, their twists and verdicts, and the rounds that they come in."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from turn_envs.core.streams import Unfit, held_out
from turn_envs.core.tools import Call
from turn_envs.tasks.support.kit.bulk import Bulk
from turn_envs.tasks.support.kit.draft import Draft
from turn_envs.tasks.support.kit.kind import Choice, Kind, is_allowed

_TRIES = 4  # at arranging two requests that share a record
_SEARCHES = ("target", "fullest")  # for the best of many combinations, which only the top level asks


class Level(NamedTuple):
    requests: tuple[int, int]  # that name their records
    trickiness: float
    has_twists: bool = True  # forbidden requests, second choices and changes of mind
    linking: float = 0.0  # the chance that a request brings another with it, which it bears on
    goals: Literal["none", "sometimes", "two"] = "none"  # requests about several records
    pool: tuple[int, int] = (0, 2)  # records beside those that requests name


LEVELS = {
    "easy": Level((1, 1), 0.15, has_twists=False, pool=(0, 1)),
    "medium": Level((2, 3), 0.42, linking=0.15),
    "hard": Level((4, 5), 0.6, linking=0.35, goals="sometimes", pool=(1, 2)),
    "extreme": Level((1, 1), 0.7, linking=1.0, goals="two", pool=(9, 10)),
}
_HARD_WITH_A_GOAL = Level((2, 3), 0.6, linking=0.35, goals="sometimes", pool=(5, 6))
Round = list[Kind]


class Plan:
    """Each verdict is drawn by itself, after the customer's words, so that nothing but the records gives it away."""

    def __init__(self, draft: Draft, kinds: Sequence[type[Kind]], level: Level, forbidden_share: float) -> None:
        self.draft, self.rng, self.kinds = draft, draft.rng, kinds
        self.forbidden_share = forbidden_share if level.has_twists else 0
        ways = [(kind, choice) for kind in kinds for choice in kind.in_bulk]
        has_goal = level.goals == "two" or (level.goals == "sometimes" and bool(ways) and self.rng.chance(0.7))
        self.level = _HARD_WITH_A_GOAL if has_goal and level.goals == "sometimes" else level
        self.tables = list(dict.fromkeys(kind.table for kind in kinds if kind.table))
        draft.tables |= {table.name: {} for table in self.tables if table.name not in draft.tables}
        self.rounds: list[Round] = []
        for kind in self._draw_kinds(has_goal):
            self._add(kind)
        self.bulks = self._draw_bulks(ways) if has_goal else []
        for table in () if has_goal else self.tables:
            for _ in range(self.rng.integer(*self.level.pool)):
                draft.add(table)

    def _draw_kinds(self, has_goal: bool) -> list[type[Kind]]:
        """A fifth of the combinations appear only in the test split."""
        changes = [kind for kind in self.kinds if kind.tool and not kind.hand_off and kind.weight]
        if self.level.goals == "two":  # its one request that names a record has to bear on another
            hooks = (Kind.together_with, Kind.followed_by)
            linking = [kind for kind in changes if (kind.together_with, kind.followed_by) != hooks]
            return [self.rng.pick(linking)] if linking and self.rng.chance(0.6) else []
        extras = [kind for kind in self.kinds if self.level.has_twists or kind.tool or kind.quantities]
        extras = [kind for kind in extras if not (has_goal and (kind.hand_off or kind.quantities))]
        extras = [kind for kind in extras if self.level.has_twists or _can_be_done(kind)]
        for _ in range(100):
            drawn: list[type[Kind]] = []
            for place in range(count := self.rng.integer(*self.level.requests)):
                choices = [kind for kind in changes if _can_be_done(kind)] if place < count // 2 else extras
                weights = {kind: kind.weight for kind in choices if _may_join(kind, drawn)}
                drawn += [self.rng.weighted(weights)] if weights else []
            names = sorted({kind.name for kind in drawn})
            if self.draft.split == "test" or len(names) == 1 or not held_out(" ".join(names)):
                break
        return sorted(self.rng.shuffled(drawn), key=lambda kind: (kind.hand_off, kind.comes_last))

    def _add(self, kind: type[Kind]) -> None:
        request, rng = kind(self.draft), self.rng
        self.draft.tags.add(kind.name)
        linked, is_together = None, False
        if rng.chance(self.level.linking):
            linked = request.together_with()
            linked, is_together = linked or request.followed_by(), bool(linked)
        if self.level.goals == "two" and not linked:
            raise Unfit
        self._settle(request, has_twist=not linked)
        last = self.rounds[-1] if self.rounds else []
        if linked:
            self._link(request, linked)
            self.rounds += [rng.shuffled([request, linked])] if is_together else [[request], [linked]]
        elif 0 < len(last) < 3 and all(map(_can_share_a_round, [*last, request])) and rng.chance(0.4):
            last.insert(0 if kind.hand_off else len(last), request)
        else:
            self.rounds.append([request])

    def _settle(self, request: Kind, *, has_twist: bool) -> None:
        """Choose the check that decides it, then what the customer will say, and only then the verdict."""
        rng, tags, rule = self.rng, self.draft.tags, request.rule()
        breakable = [each for each in request.rules if each.can_be(request, False)]
        pivots = [check for each in breakable for check in each.checks() if check.make and check.can_make(request)]
        pivot = request.pivot = request.pivot or (rng.pick(pivots) if pivots else None)
        if pivot and pivot.tag:
            tags.add(f"{request.name}_by_{pivot.tag}")
        if pivot and pivot.claims and self.draft.tricky():
            request.claim = request.say(rng.pick(pivot.claims))
        if self.level.has_twists and request.action:
            request.is_pressed = self.level.goals != "none" and bool(breakable) and self.draft.tricky(0.6)
            if has_twist:
                self._add_twist(request)
        wanted = rule.can_be(request, True) and not (pivot and rng.chance(self.forbidden_share))
        # Whichever follows from it has to be allowed.
        following = request.second_thought if wanted else request.second or request.way
        for _ in range(_TRIES):
            rule.arrange(request, wanted, pivot)
            verdict = is_allowed(request)
            if not following:
                return
            following.rule().arrange(following, True)
            if is_allowed(request) == verdict and is_allowed(following):
                return
        raise Unfit

    def _add_twist(self, request: Kind) -> None:
        """Allowed and forbidden requests have them alike, or a trial refusal or proposal would tell which it is."""
        if self.draft.tricky(0.5):
            request.second_thought = request.change_of_mind()
        elif self.rng.chance(0.75):
            request.way = request.way_round() if self.rng.chance(0.5) else None
            request.second = None if request.way else request.second_choice()

    def _link(self, first: Kind, linked: Kind) -> None:
        """One on a record of its own is arranged as the first leaves the records. Otherwise it takes its chances."""
        self.draft.tags |= {linked.name, "interaction"}
        linked.first, verdict = first, is_allowed(first)
        if linked.record_id and linked.record_id == first.record_id:
            return
        linked.records = self.draft.records.fork()
        if verdict:
            write = Call(first.tool, first.arguments())
            linked.records.transact(self.draft.tools[write.name].function, write.arguments)
        self._settle(linked, has_twist=False)
        first.rule().arrange(first, verdict)

    def _draw_bulks(self, ways: Sequence[tuple[type[Kind], Choice]]) -> list[Bulk]:
        """Of two, the first brings money back, and the second is judged on what the first leaves."""
        rng, chosen = self.rng, [self.rng.pick([way for way in ways if way[1] not in _SEARCHES] or ways)]
        if self.level.goals == "two":
            weights = {way: 5.0 if way[1] in _SEARCHES else 1 for way in ways if way[1] != "total"}
            first = rng.weighted({way: each for way, each in weights.items() if "largest" in way[0].in_bulk} or weights)
            later = [way for way in weights if way[0].table is first[0].table and way[0] is not first[0]]
            later = [way for way in later if "largest" not in way[0].in_bulk]
            chosen = [first, rng.weighted({way: weights[way] for way in later})] if later else [first]
        table = chosen[0][0].table
        assert table
        pool = [self.draft.add(table)[table.key] for _ in range(rng.integer(*self.level.pool))]
        is_narrow = self.level.goals == "two"
        bulks = [
            Bulk(self.draft, kind, choice, pool, is_narrow=is_narrow and rng.chance(0.7)) for kind, choice in chosen
        ]
        for bulk in reversed(bulks):
            bulk.plant(is_followed=bulk is not bulks[-1])
        return bulks


def _can_be_done(kind: type[Kind]) -> bool:
    return not kind.hand_off and all(check.says for check in kind.rule().checks())


def _may_join(kind: type[Kind], drawn: Sequence[type[Kind]]) -> bool:
    if kind.hand_off or kind.quantities:
        return not any(
            (each.hand_off, bool(each.quantities)) == (kind.hand_off, bool(kind.quantities)) for each in drawn
        )
    return bool(kind.weight) and (kind.repeats or kind not in drawn)


def _can_share_a_round(request: Kind) -> bool:
    """A question depends on what came before it, and so does a request that is linked to another."""
    return not (request.stands_alone or request.quantities) and request.first is request
