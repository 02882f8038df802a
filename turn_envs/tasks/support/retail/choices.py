"""The ways in which a customer says which variant they want. Each sets the stock so that exactly one fits."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from turn_envs.tasks.support.kit import Claim, Record, as_heard
from turn_envs.tasks.support.retail.catalogue import Option, Product, Values
from turn_envs.tasks.support.retail.shop import ORDERS, Line, Shop
from turn_envs.tasks.support.retail.wording import WORDS

# Options whose words a proposal may have for other reasons
_EVERYDAY = {"small", "large", "single", "double", "regular", "long", "short", "hand", "round", "flat", "warm", "cool"}
_EVERYDAY |= {"automatic", "manual", "fixed", "smooth", "city", "stick"}


class Choice(NamedTuple):
    old: Line
    new: Record
    phrase: str
    claims: tuple[Claim, ...] = ()  # only what the customer can check without the catalogue
    see_order: str = ""  # another order that has to be read
    is_exact: bool = False  # the customer names one variant, whatever is in stock


def terms_of(choices: Sequence[Choice]) -> list[Claim]:
    """Every option of the new variants, whether or not the customer could check it.

    One that stays as it is can't be vouched for by its own value, which the old item has too.
    """
    true = {as_heard(value) for each in choices for value in (*each.old.values, *each.new["options"].values())}
    terms = []
    for each in choices:
        for option, new, old in zip(
            each.old.product.options, each.new["options"].values(), each.old.values, strict=True
        ):
            rivals = [heard for heard in map(as_heard, option.values) if heard not in true and heard not in _EVERYDAY]
            terms.append(Claim([as_heard(new)] * (new != old), rivals))
    return terms


def choose(draft: Shop, product: Product) -> Choice:
    if not draft.tricky(1.5):
        return named_options(draft, draft.line(product))
    ways: list[Callable[[Shop, Product], Choice]] = [_by_price, _by_price, _first_or_second, _like_another_order]
    if any(option.up for option in product.options):
        ways.append(_one_step_up)
    return draft.rng.pick(ways)(draft, product)


def named_options(draft: Shop, old: Line, *, unlike: Record | None = None) -> Choice:
    """As in "the same kettle but in black"."""
    product, rng = old.product, draft.rng
    distances = (1, 2) if draft.tricky() else (1,)
    values = rng.pick(
        [
            values
            for values, item_id in product.item_ids.items()
            if sum(map(str.__ne__, values, old.values)) in distances and not (unlike and unlike["item_id"] == item_id)
        ]
    )
    changed = [index for index, value in enumerate(values) if value != old.values[index]]
    said = " and ".join(product.options[index].say.format(values[index]) for index in changed)
    starting_point = f"the {product.noun} that I originally ordered" if unlike else f"the same {product.noun}"
    claims = tuple(_claim(product.options[index], values[index], old.values[index]) for index in changed)
    return Choice(old, _stocked(draft, product, values, True), f"{starting_point} but {said}", claims, is_exact=True)


def _one_step_up(draft: Shop, product: Product) -> Choice:
    draft.tags.add("same_but_larger")
    index = draft.rng.pick([index for index, option in enumerate(product.options) if option.up])
    option = product.options[index]
    step = draft.rng.integer(1, len(option.values) - 1)
    old = draft.line(product, _with(draft.values(product), index, option.values[step - 1]))
    new = _stocked(draft, product, _with(old.values, index, option.values[step]), True)
    return Choice(old, new, f"the same {product.noun} but {option.up}", is_exact=True)


def _by_price(draft: Shop, product: Product) -> Choice:
    draft.tags.add("by_price")
    rng = draft.rng
    index = rng.integer(0, len(product.options) - 1) if rng.chance(0.6) else None
    wanted = "" if index is None else rng.pick(product.options[index].values)
    eligible = [values for values in product.item_ids if index is None or values[index] == wanted]
    for values in rng.shuffled(eligible)[:3]:
        _stocked(draft, product, values, True)
    in_stock = [variant for values in eligible if (variant := draft.shelves.variant(product, values))["available"]]
    superlative, best = ("cheapest", min) if rng.chance(0.75) else ("most expensive", max)
    new = best(in_stock, key=lambda variant: variant["price"])
    old = draft.line(product, rng.pick([v for v, item_id in product.item_ids.items() if item_id != new["item_id"]]))
    wording = rng.pick(WORDS["by_price"])
    if index is None:
        return Choice(old, new, wording.format(superlative=superlative, noun=product.noun))
    option = product.options[index]
    phrase = wording.format(superlative=superlative, noun=f"{product.noun} {option.say.format(wanted)}")
    return Choice(old, new, phrase, (_claim(option, wanted, old.values[index]),))


def _first_or_second(draft: Shop, product: Product) -> Choice:
    draft.tags.add("conditional_choice")
    rng = draft.rng
    index = rng.pick([index for index, option in enumerate(product.options) if len(option.values) > 2])
    option = product.options[index]
    current, first, second = rng.shuffled(option.values)[:3]
    old = draft.line(product, _with(draft.values(product), index, current))
    favorite = _stocked(draft, product, _with(old.values, index, first), rng.chance(0.5))
    runner_up = _stocked(draft, product, _with(old.values, index, second), True)
    said = f"{option.say.format(first)} (or {option.say.format(second)}, if that is out of stock)"
    return Choice(old, favorite if favorite["available"] else runner_up, f"the same {product.noun} but {said}")


def _like_another_order(draft: Shop, product: Product) -> Choice:
    draft.tags.update(("from_other_order", "similar_items"))
    old_values, new_values = draft.rng.shuffled(product.item_ids)[:2]
    companion = draft.line()
    other = draft.add(ORDERS, draft.order(draft.line(product, new_values), companion, others=0, status="delivered"))
    phrase = f"the same {product.noun} that I got in my {companion.product.noun} order"
    return Choice(
        draft.line(product, old_values), _stocked(draft, product, new_values, True), phrase, (), other["order_id"]
    )


def _stocked(draft: Shop, product: Product, values: Values, available: bool) -> Record:
    variant = draft.shelves.variant(product, values)
    variant["available"] = available
    return variant


def _with(values: Values, index: int, value: str) -> Values:
    return (*values[:index], value, *values[index + 1 :])


def _claim(option: Option, wanted: str, current: str) -> Claim:
    """The present value is no rival: a proposal may well name what is being replaced."""
    return Claim([as_heard(wanted)], [as_heard(value) for value in option.values if value not in (current, wanted)])
