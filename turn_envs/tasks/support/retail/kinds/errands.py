"""The kinds of request that change nothing: questions, other people's orders, and cases for a human."""

from msgspec.structs import replace

from turn_envs.tasks.support.people import PEOPLE
from turn_envs.tasks.support.retail import requests
from turn_envs.tasks.support.retail.draft import Draft
from turn_envs.tasks.support.retail.facts import refer_to
from turn_envs.tasks.support.retail.requests import ShopJob, forbidden
from turn_envs.tasks.support.retail.wording import the_items, wishes
from turn_envs.users.goal import Fact, Question, Request

_PROBLEMS = {
    "disputed_charge": ("the double charge", "delivered"),
    "missing_parcel": ("the missing parcel", "delivered"),
    "warranty": ("the warranty claim", "delivered"),
    "restore_order": ("restoring that order", "cancelled"),
    "change_email": ("my new email address", ""),
    "account_security": ("my account's security", ""),
}


def someone_else(draft: Draft) -> ShopJob:
    rng, name = draft.rng, draft.customer["name"]
    paypal = {"source": "paypal", "id": f"paypal_{rng.digits(7)}"}
    first_name = rng.pick([each for each in PEOPLE["first_names"] if each != name["first_name"]])
    owner = draft.person(first_name, name["last_name"], [paypal])
    reference = refer_to(draft, draft.order("pending", [], paid_with=paypal, owner=owner), by_id=True)
    job = requests.cancel(draft, reference)
    relative = rng.pick(("cousin", "partner", "roommate", "neighbor", "sibling"))
    wish = wishes("someone_else", relative=relative, order=reference.phrase)
    facts = [reference.fact, Fact("reason", "they no longer need it", "aside")]
    job = replace(job, request=replace(job.request, wish=wish, facts=facts, targets=reference.ids), reference=None)
    return forbidden(
        job, "it belongs to another person's account, and I can only act on yours", "other_person", needs_look_up=False
    )


def hand_off(draft: Draft) -> ShopJob:
    kind = draft.rng.pick(list(_PROBLEMS))
    label, status = _PROBLEMS[kind]
    if not status:
        return ShopJob(request=Request("", wishes(kind), label), hand_off=True)
    order = draft.order(status, [], paid_with=draft.method(besides=draft.gift_card))
    reference = refer_to(draft, order)
    wish = wishes(kind, order=reference.phrase, items=the_items([reference.anchor]) + reference.source)
    request = Request("", wish, label, facts=[reference.fact], targets=reference.whole)
    return ShopJob(request=request, hand_off=True, record_id=order.id)


def money_question(job: ShopJob) -> ShopJob:
    """The refund, or the difference in price, that this request leads to."""
    assert job.reference
    is_cancel = job.request.action == "cancel"
    what = job.reference.phrase if is_cancel else the_items(job.lines) + " together" * (len(job.lines) > 1)
    quantities = ("difference", "refund") if job.choices else ("refund",)
    subjects = job.reference.ids | {line.product.name for line in job.lines}
    label = f"the {'price difference' if job.choices else 'refund'} for {what}"
    request = Request("", wishes(quantities[0], what=what), label, question=Question(quantities, subjects))
    return replace(
        job,
        request=request,
        write=None,
        needs=(),
        figure=abs(job.amount),
        revised=None,
        otherwise=None,
        see_orders=(),
        see_products=(),
    )


def balance_question() -> ShopJob:
    """Its figure is filled in once the final records are known."""
    return ShopJob(
        request=Request("", wishes("balance"), "the gift card's balance", question=Question(("balance",))), figure=0.0
    )


def total_question(draft: Draft) -> ShopJob:
    order = draft.order(draft.rng.pick(("delivered", "processed")), [], others=draft.rng.integer(2, 3))
    reference = refer_to(draft, order)
    question = Question(("paid", "price"), reference.whole)
    wish, label = wishes("paid", order=reference.phrase), f"the total for {reference.phrase}"
    request = Request("", wish, label, facts=[reference.fact], targets=reference.whole, question=question)
    return ShopJob(request=request, figure=order.total, record_id=order.id, reference=reference, lines=order.lines)


def stock_question(draft: Draft) -> ShopJob:
    product = draft.product()
    variants = draft.rng.shuffled(draft.shelves[product.id]["variants"].values())
    for variant in variants[:2]:
        variant["available"] = True
    question = Question(("in_stock",), frozenset({product.name}))
    request = Request(
        "", wishes("in_stock", noun=product.noun), f"the number of {product.noun} versions in stock", question=question
    )
    return ShopJob(
        request=request, figure=sum(bool(variant["available"]) for variant in variants), see_products=[product.id]
    )
