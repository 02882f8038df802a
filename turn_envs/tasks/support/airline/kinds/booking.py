"""A new reservation, paid for by several methods."""

from msgspec.structs import replace

from turn_envs.core.lists import counted, listed
from turn_envs.core.records import Record
from turn_envs.core.tools import Call
from turn_envs.tasks.support.airline.draft import CABINS, Draft
from turn_envs.tasks.support.airline.requests import TripJob, bags_claim, card_fact, claim, day_claim, detail, fares
from turn_envs.tasks.support.airline.searches import choose
from turn_envs.tasks.support.airline.tools import BAG_FEE, INSURANCE_FEE
from turn_envs.tasks.support.airline.wording import CITIES, airport, cabin_in_words, name_of, wishes
from turn_envs.tasks.support.wording import method_in_words
from turn_envs.users.goal import Claim, Fact, Request

_WITH = ("with insurance", "with travel insurance", "and insurance", "and travel insurance")
_WITHOUT = ("no insurance", "no travel insurance", "without insurance", "without travel insurance")
_INSURED, _UNINSURED = Claim(_WITH, _WITHOUT), Claim(_WITHOUT, _WITH)


def book(draft: Draft, allowed: bool) -> list[TripJob]:
    rng, destination = draft.rng, draft.destination()
    cabin, insured, returns, day = rng.pick(CABINS), rng.chance(0.5), draft.tricky(0.5), rng.integer(17, 24)
    people, who = _party(draft)
    routes = [(draft.home, destination, day), (destination, draft.home, day + rng.integer(2, 6))]
    choices = [choose(draft, *route, cabin, len(people)) for route in routes[: 1 + returns]]
    free = draft.allowance(cabin, len(people))
    bags = max(min(free, 2 * len(people)) + rng.integer(-1, 2), 0)
    paid_bags, bags_in_words = max(bags - free, 0), counted(bags, "checked bag") if bags else "no checked bags"
    price = (sum(each.price for each in choices) + INSURANCE_FEE * insured) * len(people) + BAG_FEE * paid_bags
    payments, how = _payments(draft, price)
    cover = "travel insurance" if insured else "no insurance"
    trip = f"{'a round trip' if returns else 'a one-way trip'} from {airport(draft.home)} to {airport(destination)}"
    other_cabins = [cabin_in_words(each) for each in CABINS if each != cabin] + ["first class"]
    days = replace(day_claim(choices[0].date), fits=[fit for each in choices for fit in day_claim(each.date).fits])
    by_card = replace(card_fact(payments[-1][0]).claims[0], rivals=())
    wanted, terms = ", and for the way back ".join(each.phrase for each in choices), choices[0].terms * (not returns)
    tickets = fares([fare for each in choices for fare in each.fares(cabin)], [], len(people))
    extras = [INSURANCE_FEE, INSURANCE_FEE * len(people), BAG_FEE, BAG_FEE * paid_bags]
    facts = [
        replace(detail(draft, "flights", wanted, [days]), noted=terms),
        detail(draft, "cabin", cabin_in_words(cabin), [Claim([cabin_in_words(cabin)], other_cabins)]),
        Fact("passengers", who, essential=True),
        Fact(
            "bags", bags_in_words + " in total" * bool(bags), claims=[bags_claim(bags, is_change=False)], essential=True
        ),
        Fact("insurance", cover, claims=[_INSURED if insured else _UNINSURED], essential=True),
        Fact("payment_method", how, claims=[by_card], essential=True),
    ]
    arguments = {
        "user_id": draft.customer["user_id"],
        "origin": draft.home,
        "destination": destination,
        "flight_type": "round_trip" if returns else "one_way",
        "cabin": cabin,
        "flights": [flight for each in choices for flight in each.arguments],
        "passengers": people,
        "payment_methods": [{"payment_id": method["id"], "amount": amount} for method, amount in payments],
        "total_baggages": bags,
        "nonfree_baggages": paid_bags,
        "insurance": "yes" if insured else "no",
    }
    shares = listed([f"${amount:,} from your {method_in_words(method)}" for method, amount in payments])
    wish, city = wishes("book", claim(draft, "gold") if draft.tricky() else "", trip=trip), CITIES[destination]
    job = TripJob(
        request=Request("", wish, f"the new trip to {city}", "book", facts, frozenset({city})),
        write=Call("book_reservation", arguments),
        price=price,
        price_parts=[*tickets, *(each.price for each in choices), *extras, *(amount for _, amount in payments)],
        terms=terms,
        look_ups=[call for each in choices for call in each.searches],
        deed=f"book a trip to {city}",
        details=(
            f" in {cabin_in_words(cabin)} for {listed([name_of(each) for each in people])}, on "
            f"{', and back on '.join(map(str, choices))}, with {bags_in_words} and {cover}. It comes to {shares}"
        ),
        report=f"booked your trip to {city}",
    )
    return [job]


def _party(draft: Draft) -> tuple[list[Record], str]:
    saved, new = draft.customer["saved_passengers"][0], draft.person()
    parties = [
        ([], "just me"),
        ([saved], f"me and {name_of(saved)}, who is saved in my profile"),
        ([new], f"me and {name_of(new)}, born {new['dob']}"),
    ]
    others, words = draft.rng.pick(parties)
    return [draft.me, *others], words


def _payments(draft: Draft, price: int) -> tuple[list[tuple[Record, int]], str]:
    """The certificates and gift cards never cover it all, so the order in which they are used doesn't matter."""
    rng, card = draft.rng, draft.rng.pick(draft.cards)
    if not draft.tricky(1.6):
        return [(card, price)], f"my {method_in_words(card)}"
    draft.tags.add("several_payments")
    used = [draft.voucher("gift_card", rng.integer(5, price // 5)) for _ in range(rng.integer(1, 2))]
    words = "all that is on my gift card" + "s" * (len(used) > 1)
    if "compensation" not in draft.tags:  # which would bring a new certificate
        amounts = [price // 20 * 10, price // 40 * 10][: rng.integer(1, 2)]
        certificates = {amount: draft.voucher("certificate", amount) for amount in rng.shuffled(amounts)}
        used.insert(0, certificates[amounts[0]])
        words = f"my certificates, or the largest if only one is allowed, then {words}"
    shares = [(method, int(method["amount"])) for method in used]
    rest = price - sum(amount for _, amount in shares)
    return [*shares, (card, rest)], f"{words}, and my {method_in_words(card)} for the rest"
