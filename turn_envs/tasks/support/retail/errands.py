"""The kinds of request that change nothing: those that are always forbidden, questions, and cases for a human."""

from collections.abc import Sequence

from turn_envs.tasks.support.kit import Call, Kind, Record, Reference, method_in_words, never
from turn_envs.tasks.support.retail.changes import Cancel, ChangePayment, OnItems, Return
from turn_envs.tasks.support.retail.requests import OnOrder
from turn_envs.tasks.support.retail.shop import ORDERS, Shop, paid_with, total_of
from turn_envs.tasks.support.retail.wording import WORDS


class SomeoneElse(OnOrder, words=WORDS["someone_else"]):
    action, tool, repeats = "cancel", "cancel_pending_order", False
    rules = (never("it belongs to another person's account, and I can only act on yours", reason="other_person"),)
    reason = "no longer needed"

    def draw(self) -> None:
        draft, order, paypal = self.draft, self.drawn_record, self.draft.paypal()
        owner = draft.profile(draft.person()["first_name"], draft.customer["name"]["last_name"], [paypal])
        owner["orders"].append(draft.customer["orders"].pop())
        order |= {"user_id": owner["user_id"], "address": owner["address"]}
        draft.revise(order, status="pending", method_id=paypal["id"])
        self.relative = self.rng.pick(("cousin", "partner", "roommate", "neighbor", "sibling"))
        self.tell("reason", "they no longer need it", given="aside", essential=False)

    def refer(self) -> Reference:
        return ORDERS.refer_to(self.draft, self.record_id, "", by_id=True)

    def targets(self) -> frozenset[str]:
        return self.reference.ids


class RemoveItem(OnOrder, words=WORDS["remove_item"]):
    action, weight = "remove", 0.5
    rules = (never("single items can't be removed from an order", reason="whole_order"),)

    def new_record(self) -> Record:
        return self.draft.order(others=2, status="pending")

    def draw(self) -> None:
        self.items = f"the {self.lines[0].product.noun}"
        self.tell("item", self.items, given="stated", essential=False)

    def refer(self) -> Reference:
        return ORDERS.refer_to(self.draft, self.record_id, self.lines[1].product.noun)

    def second_choice(self) -> Kind:
        return self.instead(Cancel, "cancel that whole order")


class OtherProduct(OnItems, words=WORDS["other_product"]):
    action, weight = "swap", 0.4
    rules = (never("an item can be exchanged only for another version of the same product", reason="same_product"),)

    def new_record(self) -> Record:
        self.chosen, self.other = [self.draft.line()], self.draft.product().noun
        return self.draft.order(*self.chosen, status="delivered")

    def draw(self) -> None:
        self.tell("new_option", f"any version of the {self.other}", given="stated")

    def second_choice(self) -> Kind:
        return self.instead(Return, "return {items} for a refund", chosen=self.chosen, is_sure=True)


class SplitPayment(OnOrder, words=WORDS["split_payment"]):
    action, weight = "payment", 0.4
    rules = (never("a payment can't be split between two methods", reason="no_split", topics=["payment_method"]),)

    def draw(self) -> None:
        self.draft.revise(self.drawn_record, status="pending")
        self.method = self.rng.pick([each for each in self.draft.methods if each["id"] != paid_with(self.record)])
        first = method_in_words(self.customer["payment_methods"][paid_with(self.record)])
        self.tell("payment_method", f"my {first} for one half and my {self.your_method} for the other", given="offered")

    def second_choice(self) -> Kind:
        whole = self.instead(ChangePayment, method=self.method)
        whole.lead = f"put the whole amount on {whole.facts['payment_method'].value}"
        return whole


class OrderProblem(OnOrder):
    name, hand_off, weight = "hand_off", True, 2

    def draw(self) -> None:
        problem = self.rng.pick(WORDS["order_problems"])
        self.wishes, self.label, self.items = problem["wishes"], problem["label"], f"the {self.lines[0].product.noun}"
        self.draft.revise(self.drawn_record, status=problem["status"])


class AccountProblem(Kind):
    name, hand_off = "hand_off", True

    def draw(self) -> None:
        vars(self).update(self.rng.pick(WORDS["account_problems"]))


class Balance(Kind, words=WORDS["balance"]):
    name, quantities, weight, comes_last = "question", ("balance",), 2, True

    def figure(self) -> float:
        return float(self.customer["payment_methods"][self.draft.gift_card["id"]]["balance"])

    def look_ups(self) -> Sequence[Call]:
        return self.draft.look_ups[-1:]  # type: ignore[no-any-return]


class Paid(OnOrder, words=WORDS["paid"]):
    name, quantities, in_bulk = "question", ("paid", "price"), ("total",)

    def new_record(self) -> Record:
        return self.draft.order(others=self.rng.integer(2, 3))

    def figure(self) -> float:
        return total_of(self.record)


class InStock(Kind, words=WORDS["in_stock"]):
    name, quantities = "question", ("in_stock",)
    draft: Shop

    def draw(self) -> None:
        self.product = self.draft.product()
        self.variants = list(self.draft.shelves[self.product.id]["variants"].values())
        for variant in self.rng.shuffled(self.variants)[:2]:
            variant["available"] = True

    def targets(self) -> frozenset[str]:
        return frozenset({self.product.name})

    def figure(self) -> int:
        return sum(variant["available"] for variant in self.variants)

    def look_ups(self) -> list[Call]:
        return [Call("list_all_product_types", {}), Call("get_product_details", {"product_id": self.product.id})]
