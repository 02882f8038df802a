"""Turn/Retail-v0: support for an online shop."""

from collections.abc import Iterable
from typing import Any

from turn_envs.tasks.support.kit import Case, Desk, Result, as_heard, text_beside
from turn_envs.tasks.support.retail import changes, errands
from turn_envs.tasks.support.retail.catalogue import PRODUCTS
from turn_envs.tasks.support.retail.official import OfficialRetail
from turn_envs.tasks.support.retail.shop import Shop
from turn_envs.tasks.support.retail.tools import FUNCTIONS
from turn_envs.tasks.support.retail.wording import VOCABULARY, WORDS

_PRODUCT_OF = {item_id: product.id for product in PRODUCTS.values() for item_id in product.item_ids.values()}


class Retail(Desk):
    """Support for an online shop: cancellations, returns, exchanges and changes, under a policy."""

    outline = text_beside(__package__, "policy.md")
    functions, distractors_in, official = FUNCTIONS, __package__, OfficialRetail
    vocabulary, draft_type, forbidden_share = VOCABULARY, Shop, 0.3
    identifying = ("find_user_id_by_email", "find_user_id_by_name_zip")
    public_tables = ("products",)
    kinds = (
        *(changes.Cancel, changes.Return, changes.Exchange, changes.ChangeItems),
        *(changes.ChangeAddress, changes.ChangePayment, changes.ChangeProfile),
        *(errands.SomeoneElse, errands.RemoveItem, errands.OtherProduct, errands.SplitPayment),
        *(errands.OrderProblem, errands.AccountProblem, errands.Balance, errands.Paid, errands.InStock),
    )

    @classmethod
    def shown(cls, case: Case, result: Result) -> Iterable[str]:
        """One variant shows its product's stock, and a write that is refused says what it lacks."""
        name, arguments = result.call
        items = [arguments.get("item_id", ""), *arguments.get("new_item_ids", ())]
        profile = [case.customer_id] if cls.tools[name].writes else []
        return [*super().shown(case, result), *(_PRODUCT_OF.get(each, "") for each in items), *profile]

    @staticmethod
    def canonical(fields: dict[str, Any]) -> dict[str, Any]:
        """An address is the same however it is abbreviated or split over its lines, and a list in any order."""
        fields = dict(fields)
        if "address" in fields:
            fields["address"] = Retail.canonical(fields["address"])
        if "address1" in fields:
            street, country = (
                as_heard(f"{fields.pop('address1')} {fields.pop('address2')}"),
                as_heard(fields["country"]),
            )
            fields |= {key: fields[key].casefold().strip() for key in ("city", "state", "zip")}
            fields["street"] = [WORDS["abbreviations"].get(word, word) for word in street.split()]
            fields["country"] = "usa" if country in WORDS["usa"] else country
        return fields | {key: sorted(fields[key]) for key in ("item_ids", "new_item_ids") if key in fields}
