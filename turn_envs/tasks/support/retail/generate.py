"""From a seed to a customer, their orders and a goal."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from turn_envs.core.streams import Split, Stream, held_out
from turn_envs.tasks.support.case import Case
from turn_envs.tasks.support.retail.draft import Draft
from turn_envs.tasks.support.retail.facts import identity_facts
from turn_envs.tasks.support.retail.kinds import errands, orders, returns, swaps
from turn_envs.tasks.support.retail.requests import ShopJob
from turn_envs.tasks.support.retail.tools import TOOLS
from turn_envs.tasks.support.retail.wording import VOCABULARY
from turn_envs.users.goal import Request


class Level(NamedTuple):
    requests: tuple[int, int]
    writes: int  # at least
    trickiness: float
    spare_orders: tuple[int, int]


LEVELS = {
    "easy": Level((1, 1), 0, 0.15, (0, 1)),
    "medium": Level((2, 3), 1, 0.42, (0, 2)),
    "hard": Level((4, 5), 3, 0.6, (1, 2)),
}
_WRITERS: dict[str, Callable[[Draft, bool], ShopJob]] = {
    "cancel": orders.cancel,
    "return": returns.give_back,
    "exchange": swaps.exchange,
    "change_items": swaps.change_items,
    "change_address": orders.change_address,
    "change_payment": orders.change_payment,
    "change_profile": orders.change_profile,
}
_WRITER_WEIGHTS = dict(zip(_WRITERS, (3.0, 4, 4, 4, 2.5, 2, 1.5), strict=True))
_OTHER_WEIGHTS = {"question": 7.0, "someone_else": 2, "hand_off": 3}
_ONLY_ONCE = ("change_profile", *_OTHER_WEIGHTS)
_SAME_ORDER = ("change_payment", "change_address")

Round = list[ShopJob]


def generate_case(rng: Stream, split: Split, difficulty: str) -> Case:
    level = LEVELS[difficulty]
    kinds = _draw_kinds(rng, level, split)
    draft = Draft(rng, split, level.trickiness, has_twists=difficulty != "easy")
    draft.tags.update(kinds)
    draft.profile_in_use = "change_profile" in kinds
    rounds = _join_some(draft, _changes(draft, kinds, max(level.writes, 1)))
    if "someone_else" in kinds:
        rounds.insert(rng.integer(0, len(rounds)), [errands.someone_else(draft)])
    if "question" in kinds:
        _add_question(draft, rounds)
    if "hand_off" in kinds:
        _add_hand_off(draft, rounds)
    for _ in range(rng.integer(*level.spare_orders)):
        draft.order(rng.pick(("pending", "processed", "delivered", "delivered", "cancelled")), [])
    name = draft.customer["name"]
    draft.person(name["first_name"], name["last_name"], [])  # a namesake, so that a name alone identifies nobody
    return _assemble(draft, rounds)


def _draw_kinds(rng: Stream, level: Level, split: Split) -> list[str]:
    """A fifth of the combinations of kinds appear only in the test split."""
    while True:
        kinds: list[str] = []
        count = rng.integer(*level.requests)
        while len(kinds) < count:
            weights = _WRITER_WEIGHTS if len(kinds) < level.writes else _WRITER_WEIGHTS | _OTHER_WEIGHTS
            is_follow_up = kinds[-1:] == ["change_items"] and rng.chance(0.35)
            kind = rng.pick(_SAME_ORDER) if is_follow_up else rng.weighted(weights)
            stands_alone = count > 1 or kind in _WRITERS or (kind == "question" and rng.chance(0.4))
            if stands_alone and not (kind in kinds and kind in _ONLY_ONCE):
                kinds.append(kind)
        if split == "test" or len(set(kinds)) == 1 or not held_out(" ".join(sorted(set(kinds)))):
            return kinds


def _changes(draft: Draft, kinds: list[str], writes: int) -> list[Round]:
    remaining = [kind for kind in kinds if kind in _WRITERS]
    rounds = []
    same_order = [kind for kind in _SAME_ORDER if kind in remaining]
    if "change_items" in remaining and same_order and draft.rng.chance(0.75):
        rounds.append(swaps.changes_to_one_order(draft, same_order))
        for kind in ("change_items", *same_order):
            remaining.remove(kind)
    for kind in remaining:
        rounds.append([_WRITERS[kind](draft, sum(map(len, rounds)) < writes)])
    return draft.rng.shuffled(rounds)


def _join_some(draft: Draft, rounds: list[Round]) -> list[Round]:
    joined: list[Round] = []
    for jobs in rounds:
        if joined and len(joined[-1]) + len(jobs) <= 3 and draft.rng.chance(0.45):
            joined[-1] += jobs
        else:
            joined.append(jobs)
    return joined


def _add_question(draft: Draft, rounds: list[Round]) -> None:
    rng = draft.rng
    outcomes = [(index, job, _outcome(job)) for index, jobs in enumerate(rounds) for job in jobs]
    about_money = [(index, job, final) for index, job, final in outcomes if final and abs(final.amount) >= 0.01]
    kind = rng.weighted({"money": 6 * bool(about_money), "balance": 2.5, "total": 1.5, "stock": 1.5 * bool(rounds)})
    if kind == "money":
        index, job, final = rng.pick(about_money)
        # Asked with the request only if nothing can still alter the figure, and if it gives away no withheld item.
        item = job.request.fact("item")
        if (
            not job.revised
            and not job.otherwise
            and item
            and item.given == "stated"
            and len(rounds[index]) == 1
            and rng.chance(0.5)
        ):
            rounds[index].append(errands.money_question(final))
        else:
            rounds.insert(index + 1, [errands.money_question(final)])
    elif kind == "balance":
        rounds.append([errands.balance_question()])
    else:
        question = errands.total_question(draft) if kind == "total" else errands.stock_question(draft)
        rounds.insert(rng.integer(0, len(rounds)), [question])


def _outcome(job: ShopJob) -> ShopJob | None:
    """The change that a request comes to in the end, if any."""
    final = job.revised or (job.otherwise if job.refusal else job)
    return final if final and final.write else None


def _add_hand_off(draft: Draft, rounds: list[Round]) -> None:
    """Last, since nothing can follow it; but the customer may mention it ahead of the last things that can be done."""
    job = errands.hand_off(draft)
    if len(rounds[-1]) < 3 and not any(each.request.question for each in rounds[-1]) and draft.rng.chance(0.5):
        rounds[-1].insert(0, job)
    else:
        rounds.append([job])


def _assemble(draft: Draft, rounds: list[Round]) -> Case:
    facts = identity_facts(draft)
    draft.finish()
    interruptions, customer = _interruptions(draft, [[job.request for job in jobs] for jobs in rounds]), draft.customer
    tables = {"products": draft.shelves, "users": draft.users, "orders": draft.orders}
    who = {"customer_id": customer["user_id"], "owned": customer["orders"], "facts": facts}
    case = Case.of(VOCABULARY, tables, rounds, **who, tags=draft.tags, interruptions=interruptions)
    for job in case.due:
        if job.request.question and job.request.question.quantities == ("balance",):
            known = replace(job, figure=_final_balance(case, draft.gift_card["id"]))
            due = [known if each is job else each for each in case.due]
            return replace(case, jobs={**case.jobs, job.request.key: known}, due=due)
    return case


def _interruptions(draft: Draft, rounds: list[list[Request]]) -> frozenset[int]:
    """At most one round cuts into another. Both hold only changes, since a question depends on what came before."""
    pairs = {index: [*rounds[index - 1], *rounds[index]] for index in range(1, len(rounds))}
    possible = [index for index, both in pairs.items() if len(both) <= 3 and all(request.action for request in both)]
    if not possible or not draft.rng.chance(0.5):
        return frozenset()
    draft.tags.add("interruption")
    return frozenset({draft.rng.pick(possible)})


def _final_balance(case: Case, card_id: str) -> float:
    customer = case.final_records(TOOLS).get("users", case.customer_id)
    assert customer
    return float(customer["payment_methods"][card_id]["balance"])
