"""A request that states a goal and names no record: the agent has to find which ones it is about."""

from collections.abc import Sequence
from itertools import accumulate, combinations

from msgspec.structs import replace

from turn_envs.core.lists import listed
from turn_envs.core.records import Records
from turn_envs.core.streams import Unfit
from turn_envs.core.words import as_heard, capitalised
from turn_envs.tasks.support.kit.case import Job
from turn_envs.tasks.support.kit.draft import Draft, Reference
from turn_envs.tasks.support.kit.jobs import WORDINGS, in_words, once_each, plain_job, shown_by
from turn_envs.tasks.support.kit.kind import Choice, Kind
from turn_envs.tasks.support.kit.rules import Condition
from turn_envs.tasks.support.kit.speech import dollars
from turn_envs.users.goal import Question, Request

_QUALIFYING = {"all": 2, "largest": 3, "total": 3, "budget": 4, "target": 5, "fullest": 6}  # records, or one more


class Bulk:
    """`pool` are records that were made for it. It is about any of the customer's that no earlier request named."""

    def __init__(self, draft: Draft, kind: type[Kind], choice: Choice, pool: Sequence[str], *, is_narrow: bool) -> None:
        assert kind.table and kind.table.groups
        self.draft, self.table, self.choice, self.pool = draft, kind.table, choice, pool
        self.model = kind(draft, record_id=pool[0], is_bulk=True, _reference=self._reference(pool[0]))
        included, *others = draft.rng.shuffled(kind.table.groups(draft))
        self.group: Condition = included
        self.them, self.limit, self.limit_in_words = f"every {self.table.noun} {included.says}", 0.0, ""
        if is_narrow and others:
            self.group, self.them = included & ~others[0], f"{self.them}, except any {others[0].says}"
        draft.tags |= {kind.name, "by_goal", {"all": "by_goal", "total": "total"}.get(choice, "arithmetic")}

    def plant(self, *, is_followed: bool) -> None:
        """Some records qualify, one is only just forbidden, and the rest only just miss the goal.

        One that `is_followed` by another starts from the other end of the pool, so that the two overlap only in part.
        """
        rng, rule = self.draft.rng, self.model.rule()
        qualifying = _QUALIFYING[self.choice] + rng.integer(0, not is_followed)
        for place, member in enumerate(self._members(self.pool, self.draft.records)[:: -1 if is_followed else 1]):
            if place <= qualifying or not is_followed:
                rule.arrange(member, place != qualifying, rng.pick(rule.checks()) if rule.checks() else None)
            if place <= qualifying + 1 or not is_followed:
                self.group.arrange(member, place <= qualifying, rng.pick(self.group.checks()))

    def job(self, records: Records, named: Sequence[Kind], refund: float) -> Job:
        """`named` are the earlier requests about one record. `refund` is what the last one has brought back."""
        left_out = {each.record_id: each.which for each in named if each.table is self.table}
        ids = [each for each in self.draft.customer[self.table.name] if each not in left_out]
        if sum(1 for _ in records.scan(self.table.name)) > len(self.draft.tables[self.table.name]):
            left_out["new"] = "anything new from today"
        members, look_ups, eligible = self._members(ids, records), [], []
        for member in members:
            verdict = self.group.judge(member)
            look_ups += [*member.readings(), *shown_by(verdict, member)]
            if verdict.holds and not member.is_moot():
                look_ups += shown_by(verdict := member.rule().judge(member), member)
                eligible += [member] if verdict.holds else []
        if not max(_QUALIFYING[self.choice] - 1, 2) <= len(eligible) < len(members):
            raise Unfit
        names = {name for each in named if each.table is self.table for name in self.table.names(each.record)}
        if any(names.intersection(self.table.names(member.record)) for member in members):
            raise Unfit  # the words for one that is left out would fit another
        chosen = self._chosen(eligible, members, refund)
        look_ups = once_each([*look_ups, *(call for member in eligible for call in member.look_ups())])
        request = self._request(members, list(left_out.values()))
        if self.choice == "total":
            figure = round(sum(member.figure() for member in chosen), 2)
            report = self.model.say(self.model.report, in_full=f"those {self.table.noun}s", answer=in_words(figure))
            return Job(request=request, figure=figure, report=report, look_ups=look_ups, needs=())
        parts = [replace(plain_job(member, records), look_ups=look_ups) for member in chosen]
        # As the agent shows its working, it may name what any of them come to together, and what that leaves over.
        sums = [total for total, _ in _combinations(eligible)]
        working = [abs(self.limit - abs(each)) for each in (0, *sums)] if self.limit else []
        return replace(
            parts[0],
            request=request,
            record_id="",
            parts=parts,
            price=None,
            other_prices=sums if parts[0].price is not None else (),
            free_ids=frozenset(as_heard(member.record_id) for member in eligible if member.outlay() <= 0),
            price_parts=[*map(abs, sums), *working, *(part for member in eligible for part in member.price_parts())],
        )

    def _reference(self, record_id: str) -> Reference:
        """The expert names each record in full, having just read it."""
        table = self.table
        name = next(iter(table.names(self.draft.tables[table.name][record_id]).values()))
        reference = table.refer_to(self.draft, record_id, name, by_id=True)
        return reference._replace(in_full=table.in_full.format(name=name, id=record_id))

    def _members(self, ids: Sequence[str], records: Records) -> list[Kind]:
        return [self.model.amended("", record_id=id, records=records, _reference=self._reference(id)) for id in ids]

    def _chosen(self, eligible: list[Kind], members: Sequence[Kind], refund: float) -> Sequence[Kind]:
        """A limit only just allows the right choice, or only just rules out the next."""
        if self.choice in ("all", "total"):
            return eligible
        rng, ranked = self.draft.rng, sorted(eligible, key=lambda member: member.outlay())
        outlays, slack = [abs(member.outlay()) for member in ranked], rng.integer(2, 9)
        if min(outlays) < 2 * slack or len(set(outlays)) < len(outlays):
            raise Unfit
        if self.choice == "largest":
            return ranked[:1]
        if self.choice == "budget":
            count = rng.integer(len(ranked) - 2, len(ranked) - 1)
            self._set_limit(sum(outlays[:count]) + (slack if rng.chance(0.5) else outlays[count] - slack), refund)
            return ranked[: sum(each <= self.limit for each in accumulate(outlays))]
        # The tempting wrong answer only just fits but has a near miss in it, or else only just doesn't fit.
        sign, options = 1 if self.choice == "fullest" else -1, _combinations(ranked)
        tempting = rng.pick([total for total, some in options if 2 <= len(some) < len(ranked) - 1])
        misses = [each.outlay() for each in members if each not in eligible and not each.is_moot()]
        if (misses := [each for each in misses if each * sign > 0]) and rng.chance(0.6):
            tempting, slack = tempting + rng.pick(misses), -1
        self._set_limit(abs(tempting) - sign * slack, refund)
        fitting = sorted((each for each in options if each[0] <= sign * self.limit), key=lambda each: -each[0])
        if len(fitting) < 2 or fitting[0][0] - fitting[1][0] < 1 or len(fitting[0][1]) == len(ranked):
            raise Unfit
        return fitting[0][1]

    def _set_limit(self, limit: float, refund: float) -> None:
        """After a refund, the customer gives it as so much more or less than that."""
        self.limit, self.limit_in_words = round(limit), dollars(round(limit))
        if refund > 0 and (extra := round(limit - refund)):
            self.draft.tags.add("interaction")
            wording = self.draft.rng.pick(WORDINGS["plus" if extra > 0 else "less"])
            self.limit, self.limit_in_words = refund + extra, wording.format(sum=dollars(abs(extra)))

    def _request(self, members: Sequence[Kind], left_out: Sequence[str]) -> Request:
        """The customer knows all of their records, and not which of them qualify."""
        model, noun = self.model, self.table.noun
        deed = model.say(model.bulk_wish, them=WORDINGS["them"].get(self.choice, self.them))
        slots = {"deed": deed, "Deed": capitalised(deed), "them": self.them, "limit": self.limit_in_words, "noun": noun}
        scope = f" {self.draft.rng.pick(WORDINGS['apart'])}" if left_out else ""
        slots |= {"left_out": listed(left_out), "outlay": model.outlay_words}
        wishes = [(wording + scope).format_map(slots) for wording in WORDINGS[self.choice]]
        label = model.say(model.label, **dict.fromkeys(("which", "it", "items"), f"those {noun}s"))
        if model.quantities:
            return Request("", wishes, label, question=Question(model.quantities))
        names = {name for member in members for name in self.table.names(member.record)}
        targets, own = frozenset({*names, *(as_heard(member.record_id) for member in members)}), model.request()
        facts = [fact for fact in own.facts if fact.topic in model.facts and (fact.given != "stated" or fact.claims)]
        return Request("", wishes, label, model.action, facts, targets, own.unchecked, noun=own.noun, is_plural=True)


def _combinations(members: Sequence[Kind]) -> list[tuple[float, Sequence[Kind]]]:
    """Each choice of one or more of them, with its outlay."""
    outlays = {member: member.outlay() for member in members}
    choices = (some for size in range(1, len(members) + 1) for some in combinations(members, size))
    return [(round(sum(outlays[each] for each in some), 2), some) for some in choices]
