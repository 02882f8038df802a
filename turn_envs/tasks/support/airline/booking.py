"""A new reservation, which may be paid for by several methods."""

from typing import Any

from turn_envs.tasks.support.airline.requests import bags_claim, card_claim, fares, may_claim_gold
from turn_envs.tasks.support.airline.searches import Search, days_claim
from turn_envs.tasks.support.airline.timetable import CABINS
from turn_envs.tasks.support.airline.tools import BAG_FEE, INSURANCE_FEE
from turn_envs.tasks.support.airline.trips import Trips
from turn_envs.tasks.support.airline.wording import CITIES, WORDS, cabin_in_words, name_of
from turn_envs.tasks.support.kit import Call, Claim, Kind, Record, Unfit, counted, dollars, listed, method_in_words

_WITH = ("with insurance", "with travel insurance", "and insurance", "and travel insurance")
_WITHOUT = ("no insurance", "no travel insurance", "without insurance", "without travel insurance")


class Book(Kind, words=WORDS["book"]):
    action, tool, weight, repeats, stands_alone = "book", "book_reservation", 3, False, True
    draft: Trips
    uses_vouchers = False

    names = property(lambda self: listed([name_of(each) for each in self.passengers]))
    route = property(lambda self: ", and back on ".join(each.in_words(each.best(self.cabin)) for each in self.searches))
    shares = property(lambda s: listed([f"{dollars(sum)} from your {method_in_words(m)}" for m, sum in s.payments()]))

    def draw(self) -> None:
        if not self.reserves("booking"):
            raise Unfit
        draft, rng, day = self.draft, self.rng, self.rng.integer(17, 24)
        self.ends, self.cabin, self.is_insured = (draft.home, draft.destination()), rng.pick(CABINS), rng.chance(0.5)
        self.city, returns = CITIES[self.ends[1]], draft.tricky(0.5)
        origin, destination = (f"{CITIES[code]} ({code})" for code in self.ends)
        self.trip = f"{'a round trip' if returns else 'a one-way trip'} from {origin} to {destination}"
        saved, new = self.customer["saved_passengers"][0], draft.person()
        parties = {"just me": [], f"me and {name_of(saved)}, who is saved in my profile": [saved]}
        who, others = rng.pick([*parties.items(), (f"me and {name_of(new)}, born {new['dob']}", [new])])
        self.passengers, party = [draft.me, *others], len(others) + 1
        routes = [(*self.ends, day), (*self.ends[::-1], day + rng.integer(2, 6))]
        self.searches = [Search(draft, *route, party) for route in routes[: 1 + returns]]
        free = draft.allowance(self.cabin, party)
        self.bag_count = max(min(free, 2 * party) + rng.integer(-1, 2), 0)
        self.paid_bags = max(self.bag_count - free, 0)
        self.bags = counted(self.bag_count, "checked bag") if self.bag_count else "no checked bags"
        self.cover, self.in_cabin = (
            "travel insurance" if self.is_insured else "no insurance",
            cabin_in_words(self.cabin),
        )
        wanted = ", and for the way back ".join(each.phrase for each in self.searches)
        other_cabins = [cabin_in_words(each) for each in (*CABINS, "first class") if each != self.cabin]
        self.tell("flights", wanted, days_claim(*self.searches), noted=self.terms())
        self.tell("cabin", self.in_cabin, Claim([self.in_cabin], other_cabins))
        self.tell("passengers", who, given="asked")
        self.tell(
            "bags",
            self.bags + " in total" * bool(self.bag_count),
            bags_claim(self.bag_count, is_change=False),
            given="asked",
        )
        self.tell(
            "insurance",
            self.cover,
            Claim(*((_WITH, _WITHOUT) if self.is_insured else (_WITHOUT, _WITH))),
            given="asked",
        )
        self._name_methods()
        may_claim_gold(self)

    def _name_methods(self) -> None:
        rng, price, self.card = self.rng, self.price(), self.rng.pick(self.draft.cards)
        words = f"my {method_in_words(self.card)}"
        self.uses_vouchers = self.uses_vouchers or self.draft.tricky(1.6)
        if self.uses_vouchers:
            self.draft.tags.add("several_payments")
            vouchers = [("gift_card", rng.integer(5, max(price // 5, 5))) for _ in range(rng.integer(1, 2))]
            vouchers += [("certificate", price // share * 10) for share in (20, 40)[: rng.integer(0, 2)]]
            for source, amount in rng.shuffled(vouchers):
                method = {"source": source, "id": f"{source}_{rng.digits(7)}", "amount": float(amount)}
                self.draft.customer["payment_methods"][method["id"]] = method
            words = WORDS["vouchers"].format(card=words)
        self.tell("payment_method", words, card_claim(self.card), given="asked")

    def payments(self) -> list[tuple[Record, int]]:
        """The vouchers never cover it all, so the order in which they are used doesn't matter."""
        held = list(self.customer["payment_methods"].values()) if self.uses_vouchers else []
        certificates = sorted(
            (each for each in held if each["source"] == "certificate"), key=lambda each: each["amount"]
        )
        gift_cards = [each for each in held if each["source"] == "gift_card"]
        shares = [(each, int(each["amount"])) for each in (*certificates[-1:], *gift_cards)]
        rest = self.price() - sum(amount for _, amount in shares)
        if rest <= 0 or len({each["amount"] for each in certificates}) < len(certificates):
            raise Unfit
        return [*shares, (self.card, rest)]

    def tickets(self) -> list[int]:
        return [flight["prices"][self.cabin] for each in self.searches for flight in each.best(self.cabin)]

    def price(self) -> int:
        each = sum(self.tickets()) + (INSURANCE_FEE if self.is_insured else 0)
        return each * len(self.passengers) + BAG_FEE * self.paid_bags

    def price_parts(self) -> list[int]:
        party, each_way = (
            len(self.passengers),
            [sum(f["prices"][self.cabin] for f in s.best(self.cabin)) for s in self.searches],
        )
        extras = [INSURANCE_FEE, INSURANCE_FEE * party, BAG_FEE, BAG_FEE * self.paid_bags]
        return [*fares(self.tickets(), [], party), *each_way, *extras, *(amount for _, amount in self.payments())]

    def arguments(self) -> dict[str, Any]:
        return {
            "user_id": self.draft.customer_id,
            "origin": self.ends[0],
            "destination": self.ends[1],
            "flight_type": "round_trip" if len(self.searches) > 1 else "one_way",
            "cabin": self.cabin,
            "flights": [leg for each in self.searches for leg in each.legs(self.cabin)],
            "passengers": self.passengers,
            "payment_methods": [{"payment_id": method["id"], "amount": amount} for method, amount in self.payments()],
            "total_baggages": self.bag_count,
            "nonfree_baggages": self.paid_bags,
            "insurance": "yes" if self.is_insured else "no",
        }

    def terms(self) -> list[Claim]:
        return [self.searches[0].times([flight for each in self.searches for flight in each.best(self.cabin)])]

    def look_ups(self) -> list[Call]:
        return [call for each in self.searches for call in each.calls()]

    def targets(self) -> frozenset[str]:
        return frozenset({self.city})
