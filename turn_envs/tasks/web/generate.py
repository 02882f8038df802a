"""From a seed to a task: the sites' content, and requests that leave each other alone."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from turn_envs.core.streams import Split, Stream, Unfit
from turn_envs.tasks.web.case import Case, Job
from turn_envs.tasks.web.draft import KINDS, Draft
from turn_envs.tasks.web.kinds import carrying, mailing, scheduling, shopping, tracking  # noqa: F401
from turn_envs.tasks.web.sites.content import draw_people, draw_tables
from turn_envs.tasks.web.sites.look import draw_look
from turn_envs.tasks.web.sites.store import MAIL, SHOP, TRACKER, Store


class _Level(NamedTuple):
    rank: int
    reticence: float  # the chance that a detail is left out
    follow_up: float
    cut_in: dict[str, float]
    steps: int  # requests are added until they take about this many


_LEVELS = {
    "easy": _Level(0, 0, 0, {"": 1}, 0),
    "medium": _Level(1, 0.4, 0.45, {"": 67, "addition": 11, "revision": 14, "withdrawal": 8}, 0),
    "hard": _Level(2, 0.5, 0.7, {"": 35, "addition": 22, "revision": 27, "withdrawal": 16}, 27),
}
_TRIES = 60
_KINDS = sorted(KINDS, key=lambda kind: kind.make.__name__)  # whichever module was imported first


def generate_case(rng: Stream, split: Split, difficulty: str) -> Case:
    level, people = _LEVELS[difficulty], draw_people(rng)
    store = Store(draw_tables(rng, people), draw_look(rng, split))
    cut_in, tables = rng.weighted(level.cut_in), store.tables
    while True:
        store.tables = tables
        try:
            opening, rounds = _Composer(Draft(rng, store, people[14:], split, level.reticence), level).compose(cut_in)
        except Unfit:
            continue
        site = rng.pick([opening[0].legs[0].site, rng.pick([SHOP, MAIL, TRACKER])])
        return Case(store.tables, store.look, site, rounds, opening, cut_in, rng.integer(1, 3), rng.digits(15))


class _Composer:
    """A task has at most one question or impossible request, so that one last word can answer all of it."""

    def __init__(self, draft: Draft, level: _Level) -> None:
        self.draft, self.level = draft, level
        self.areas: set[str] = set()
        self.needs_a_word = False

    def compose(self, cut_in: str) -> tuple[list[Job], list[list[Job]]]:
        first = self._job(lambda job: not cut_in or bool(job.effects and (job.revision or cut_in != "revision")))
        opening, rounds = [first], [[first.revision if first.revision and cut_in == "revision" else first]]
        if cut_in == "addition":
            rounds[0].append(self._job(lambda job: not job.obstacle))
        elif cut_in == "withdrawal":
            opening.append(self._job(lambda job: bool(job.effects)))
            opening = self.draft.rng.shuffled(opening)
        while True:
            sequel = rounds[-1][0].follow_up if len(rounds[-1]) == 1 else None  # with two, "it" could be either
            if sequel and not (sequel.answer and self.needs_a_word) and self.draft.rng.chance(self.level.follow_up):
                self.needs_a_word |= bool(sequel.answer)
                sequel.follow_up = None
                rounds.append([sequel])
            is_only_a_refusal = self.level.rank and len(rounds) == 1 and first.obstacle  # which a guess could win
            if sum(_steps(jobs) for jobs in rounds) >= self.level.steps and not is_only_a_refusal:
                return opening, rounds
            rounds.append([self._job(bool)])

    def _job(self, suits: Callable[[Job], bool]) -> Job:
        draft = self.draft
        weights = {
            each: each.weight * (1 + each.level)
            for each in _KINDS
            if each.level <= self.level.rank and self.areas.isdisjoint(each.areas)
        }
        for _ in range(_TRIES if weights else 0):
            kind, tables = draft.rng.weighted(weights), draft.store.tables
            draft.withheld = {}
            try:
                job = kind.make(draft)
                if suits(job) and (job.effects or not self.needs_a_word):
                    self.areas |= kind.areas
                    self.needs_a_word |= not job.effects
                    draft.topics.update(draft.withheld)
                    for each in filter(None, (job, job.revision)):
                        each.withheld, each.kind = draft.withheld, kind.make.__name__
                    return job
            except Unfit:
                pass
            draft.store.tables = tables
        raise Unfit


def _steps(jobs: Sequence[Job]) -> int:
    """Each different link, form and field, and the stop. Shortcuts can save a few."""
    hops = {
        (leg.site, hop.path, str(hop.fields)): len(hop.fields or ())
        for job in jobs
        for leg in job.legs
        for hop in leg.hops
    }
    return len(hops) + sum(hops.values()) + 1
