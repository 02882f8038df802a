"""A customer-support domain of your own: the help desk of a library."""

import turn_envs
from turn_envs import Call, Fact, Records, ToolError, Vocabulary, tool
from turn_envs.kit import Check, Desk, Draft, Kind, Rule, Table, at_least, at_most, one_of

TITLES = ["Emma", "Dracula", "Ulysses", "Middlemarch", "Walden", "Ivanhoe", "Beloved", "Rebecca", "Candide", "Dune"]
TITLES += ["Persuasion", "Frankenstein"]
TOPICS = {"card": {"examples": ["What is your card number?"]}, "weeks": {"examples": ["For how many weeks?"]}}
ACTIONS = {"renew": ["renew the loan", "extend the due date"], "waive": ["waive the fine"], "lose": ["mark it as lost"]}
WORDS = Vocabulary(
    {"topics": TOPICS, "actions": {name: {"examples": examples} for name, examples in ACTIONS.items()}},
    names={"book": {title: title for title in TITLES}},
)


def get_member(library: Records, card: str) -> dict:
    """Find a member by the number of their card, with the ids of their loans."""
    if member := library.get("members", card):
        return member
    raise ToolError("No member has that card.")


def get_loan(library: Records, loan_id: str) -> dict:
    """Read a loan."""
    if loan := library.get("loans", loan_id):
        return loan
    raise ToolError("There is no such loan.")


@tool(writes=True, derived=["weeks"])
def renew_loan(library: Records, loan_id: str, weeks: int) -> None:
    """Extend a loan by some weeks."""
    library.edit("loans", loan_id)["days_left"] += 7 * weeks


@tool(writes=True)
def waive_fine(library: Records, loan_id: str) -> None:
    """Cancel the fine on a loan."""
    library.edit("loans", loan_id)["fine"] = 0


@tool(writes=True)
def mark_lost(library: Records, loan_id: str) -> None:
    """Close a loan whose book is lost."""
    library.edit("loans", loan_id)["is_lost"] = True


class Member(Draft):
    def begin(self):
        card = self.rng.digits(8)
        member = {"card": card, "kind": self.rng.pick(["adult", "student"])}
        self.add_customer("members", card, member, [Fact("card", card)], Call("get_member", {"card": card}))

    def loan(self):
        book = {"id": f"L{self.rng.digits(8)}", "title": self.unused("titles", TITLES), "is_rare": self.tricky()}
        return book | {"days_left": self.rng.integer(1, 9), "fine": 0, "is_reserved": False, "is_lost": False}

    def groups(self):
        return [at_most("days_left", days := self.rng.integer(3, 6), f"that is due within {days} days")]


LOANS = Table("loans", "get_loan", Member.loan, lambda x: {x["title"]: x["title"]}, "loan", groups=Member.groups)
IS_FREE = one_of("is_reserved", [False], [True], "nobody is waiting for it", "another member is waiting for it")
IS_RARE = one_of("is_rare", [True], [False], "it is a rare book")
IS_STUDENT = one_of("customer.kind", ["student"], ["adult"], "the member is a student", "you are not a student")
IS_SHORT = Check("the renewal is for 2 weeks", "you want it for longer", test=lambda r: r.weeks == 2, topics=["weeks"])


class Renew(Kind):
    table, action, tool, in_bulk = LOANS, "renew", "renew_loan", ("all",)
    slots = {"weeks": {"2 weeks": 2, "3 weeks": 3, "4 weeks": 4}}  # noqa: RUF012
    allowed = "A loan can be renewed"
    rules = (IS_FREE, Rule(IS_SHORT, when=IS_RARE), at_most("fine", 0, "it has no fine", "it has a fine on it"))
    wishes, bulk_wish = ("Can you renew {it}?", "I'd like to renew {it}."), "renew {them}"
    label, deed, details, report = "the renewal of {it}", "renew {it}", " for {weeks} weeks", "renewed {it}"


class Waive(Kind):
    table, action, tool = LOANS, "waive", "waive_fine"
    allowed = "A fine can be waived"
    rules = (Rule(at_most("fine", 5, "it is at most $5", "it is over $5"), unless=IS_STUDENT),)
    wishes = ("Could you waive the fine on {it}?", "I'd like the fine on {it} waived.")
    label, deed, report = "the waiver for {it}", "waive the fine on {it}", "waived the fine on {it}"

    def draw(self):
        self.record["fine"] = self.rng.integer(1, 9)

    def together_with(self):
        return self.instead(Renew)  # which the waiver makes lawful


class Lose(Kind):
    table, action, tool = LOANS, "lose", "mark_lost"
    allowed = "A book can be marked as lost"
    rules = (at_least("days_left", 0, "its loan is not overdue", "its loan is overdue"),)
    wishes = ("I've lost {it}. Can you mark it as lost?", "Please mark {it} as lost.")
    label, deed, report = "the loss of {it}", "mark {it} as lost", "marked {it} as lost"


class Library(Desk):
    """Renewals, fines and lost books at a library."""

    outline = "You work at a library's help desk. Find the member by their card before you do anything else."
    functions, identifying = (get_member, get_loan, renew_loan, waive_fine, mark_lost), ("get_member",)
    vocabulary, draft_type, kinds = WORDS, Member, (Renew, Waive, Lose)


turn_envs.register("Example/Library-v0", Library)

if __name__ == "__main__":
    turn_envs.check("Example/Library-v0")
    print(turn_envs.run("Example/Library-v0", "expert").summary)
