"""A domain that is declared: its tools, its customer and its kinds of request. The kit derives the rest."""

import contextlib
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, get_args

from turn_envs.core.streams import Stream, Unfit
from turn_envs.tasks.support.kit.build import Builder
from turn_envs.tasks.support.kit.case import Case
from turn_envs.tasks.support.kit.domain import Domain
from turn_envs.tasks.support.kit.draft import Draft
from turn_envs.tasks.support.kit.kind import Choice, Kind
from turn_envs.tasks.support.kit.ledger import Ledger
from turn_envs.tasks.support.kit.options import DeskOptions, SupportOptions
from turn_envs.tasks.support.kit.plan import LEVELS, Plan
from turn_envs.tasks.support.kit.policy import write_policy
from turn_envs.users.vocabulary import Vocabulary

_DRAWS = 300  # of a case, before its kinds are taken to be at fault


class Desk(Domain):
    """Set `functions`, `vocabulary`, `draft_type`, `kinds` and `outline`."""

    vocabulary: ClassVar[Vocabulary]
    draft_type: ClassVar[type[Draft]]
    kinds: ClassVar[Sequence[type[Kind]]] = ()
    outline: ClassVar[str] = ""  # the policy, less what the kinds and the kit add to it
    forbidden_share: ClassVar[float] = 0.35  # of the requests that a rule could forbid
    breaches: ClassVar[Sequence[str]] = ("in_order",)
    options_type = DeskOptions

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "policy" not in vars(cls) and {"outline", "kinds"} & vars(cls).keys():
            cls.policy = write_policy(cls.outline, cls.kinds)

    def __init__(self, case: Case, options: SupportOptions, seed: str) -> None:
        super().__init__(case, options, seed)
        if "by_goal" in case.tags:  # one call a turn has to do
            self.max_turns *= 2

    @classmethod
    def prepare(cls, options: Any) -> SupportOptions:
        if missing := [name for name in ("vocabulary", "draft_type", "kinds") if not getattr(cls, name, None)]:
            raise TypeError(f"The domain {cls.__name__} needs `{missing[0]}`.")
        for kind in cls.kinds:
            _check_kind(kind, cls)
        if options.difficulty == "extreme" and not any(kind.in_bulk and kind.tool for kind in cls.kinds):
            raise ValueError('The option difficulty can\'t be "extreme": no kind of request here has `in_bulk`.')
        return super().prepare(options)

    @classmethod
    def draw(cls, rng: Stream, options: SupportOptions) -> Case:
        level = LEVELS[options.difficulty]
        for _ in range(_DRAWS):
            with contextlib.suppress(Unfit):
                draft = cls.draft_type(rng, options.drawn_split, level.trickiness, cls.tools)
                draft.begin()
                plan = Plan(draft, cls.kinds, level, cls.forbidden_share)
                return Builder(plan, cls.vocabulary, is_ticket=options.is_ticket).case()
        raise ValueError(f"None of {_DRAWS} cases of {cls.__name__} was fit to serve. See that each `make` works.")

    def checks(self, ledger: Ledger) -> Mapping[str, Sequence[str]]:
        """Where the tools don't enforce it, a write that another one makes lawful could be made first."""
        made = [self.subject(write.call) for write in ledger.writes]
        pairs = [(job, other) for job in self.case.due for other in job.after]
        early = [
            f"The agent made {job.request.label} before {other.request.label}, without which it was forbidden."
            for job, other in pairs
            if job.write and other.write and self.subject(job.write) in made
            if self.subject(other.write) not in made[: made.index(self.subject(job.write))]
        ]
        return {"in_order": early}


def _check_kind(kind: type[Kind], desk: type[Desk]) -> None:
    tools = [name for name in (kind.tool, kind.table and kind.table.reader) if name]
    problems = {
        "needs `wishes` and a `label`": not ((kind.wishes and kind.label) or kind.hand_off),
        "needs an `action`, `quantities` or `hand_off`": not (kind.action or kind.quantities or kind.hand_off),
        "needs a `deed`": kind.action and not (kind.deed or kind.hand_off),
        "needs a `report`": (kind.tool or kind.quantities) and not kind.report,
        "names a tool that is not among the `functions`": any(name not in desk.tools for name in tools),
        f"has the action {kind.action!r}, which the vocabulary lacks": kind.action
        not in ("", *desk.vocabulary.actions),
        f"has {kind.in_bulk} as `in_bulk`, whose choices are {get_args(Choice)}": set(kind.in_bulk)
        - {*get_args(Choice)},
        "has `in_bulk`, so it needs a `bulk_wish`, and a table with `groups`": kind.in_bulk
        and not (kind.bulk_wish and kind.table and kind.table.groups),
    }
    if problem := next((text for text, is_so in problems.items() if is_so), ""):
        raise TypeError(f"The kind {kind.__name__} {problem}.")
