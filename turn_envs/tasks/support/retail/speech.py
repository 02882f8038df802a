"""The expert's words for each job: what it will do, has done or can't do, and the answers to questions."""

from collections.abc import Sequence

from turn_envs.core.files import table_beside
from turn_envs.core.lists import listed
from turn_envs.tasks.support.retail.catalogue import PRODUCTS
from turn_envs.tasks.support.retail.draft import Line
from turn_envs.tasks.support.retail.requests import ShopJob
from turn_envs.tasks.support.retail.wording import address_in_words, the_items
from turn_envs.tasks.support.speech import Speaker, dollars
from turn_envs.tasks.support.wording import method_in_words

# For each action: the verb, its past participle, and what it is done to.
_DEEDS = {
    "cancel": ("cancel", "cancelled", "order {order}"),
    "return": ("return", "submitted the return of", "{items} from order {order}"),
    "remove": ("remove", "removed", "{items} from order {order}"),
    "exchange": ("exchange", "submitted the exchange of", "{items} from order {order}"),
    "swap": ("change", "changed", "{items} in order {order}"),
    "address": ("change", "changed", "the shipping address of order {order}"),
    "profile": ("change", "changed", "the default address on your profile"),
    "payment": ("change", "changed", "the payment method of order {order}"),
}


class ShopSpeaker(Speaker):
    lines = {**Speaker.lines, **table_beside(__package__, "lines.toml")}  # noqa: RUF012

    def plan(self, job: ShopJob) -> str:
        assert job.write
        arguments = job.write.arguments
        verb, _, thing = self._deed(job)
        if "address1" in arguments:
            return f"{verb} {thing} to {address_in_words(arguments)}"
        if job.request.action == "cancel":
            assert job.reference
            refund = f"{dollars(job.amount)} would go back to your {method_in_words(job.reference.order.paid_with)}"
            return f'{verb} {thing} as "{arguments["reason"]}", and {refund}'
        methods = self.case.tables["users"][self.case.customer_id]["payment_methods"]
        method = f"your {method_in_words(methods[arguments['payment_method_id']])}"
        if job.request.action == "payment":
            return f"{verb} {thing} to {method}"
        if not job.choices:
            items = listed([_in_full(line) for line in job.lines])
            return f"{verb} {items} from order {job.record_id}, with a refund of {dollars(job.amount)} to {method}"
        link, place = ("for", "from") if verb == "exchange" else ("to", "in")
        swaps = [
            f"{_in_full(c.old)} {link} item {c.new['item_id']} ({', '.join(c.new['options'].values())})"
            for c in job.choices
        ]
        money = f"{dollars(abs(job.amount))} {'charged' if job.amount > 0 else 'refunded'} to {method}"
        return f"{verb} {' and '.join(swaps)} {place} order {job.record_id}, with the difference of {money}"

    def report(self, jobs: Sequence[ShopJob]) -> str:
        return self.line("report", done=listed([" ".join(self._deed(job)[1:]) for job in jobs]))

    def refuse(self, job: ShopJob, kind: str = "refuse") -> str:
        verb, _, thing = self._deed(job)
        manner = (
            " that way"
            if job.request.fallback
            and job.request.fallback.action == job.request.action
            and job.request.action != "address"
            else ""
        )
        return self.line(kind, deed=f"{verb} {thing}{manner}", reason=job.refusal)

    def answer(self, job: ShopJob) -> str:
        assert job.request.question and job.figure is not None
        kind = job.request.question.quantities[0]
        if kind == "in_stock":
            return self.line(kind, what=f"the {PRODUCTS[job.see_products[0]].noun}", figure=str(job.figure))
        is_whole_order = job.reference and len(job.lines) == len(job.reference.order.lines) and not job.choices
        what = f"order {job.record_id}" if is_whole_order else the_items(job.lines)
        direction = "which you pay" if job.amount > 0 else "in your favor"
        return self.line(kind, what=what, figure=dollars(job.figure), direction=direction)

    def _deed(self, job: ShopJob) -> tuple[str, str, str]:
        kind = job.request.action
        if job.record_id == self.case.customer_id:
            kind = "profile"
        elif kind == "swap" and job.reference and job.reference.order.status == "delivered":
            kind = "exchange"
        verb, participle, thing = _DEEDS[kind]
        order = job.record_id
        if job.reference and job.reference.fact.given == "unknown" and "{items}" not in thing:
            order += f" (the one with the {job.reference.anchor.product.noun})"
        return verb, participle, thing.format(order=order, items=the_items(job.lines))


def _in_full(line: Line) -> str:
    return f"the {line.product.noun} ({', '.join(line.values)})"
