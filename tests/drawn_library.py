"""A domain that draws its own cases, on the layer beneath the kit."""

import turn_envs
from turn_envs import Call, Case, Claim, Fact, Job, Records, Request, ToolError, Vocabulary, tool

TITLES = ["Emma", "Dracula", "Ulysses", "Middlemarch", "Walden", "Ivanhoe"]
WORDS = Vocabulary(
    {
        "topics": {
            "card": {"examples": ["What is your card number?", "Could I have your library card?"]},
            "weeks": {"examples": ["How many weeks do you need?", "For how long?"], "offers": ["{value}, please."]},
        },
        "actions": {"renew": {"examples": ["renew the loan", "extend the due date"]}},
    },
    names={"book": {title: title for title in TITLES}},
)


def find_member(library: Records, card: str) -> dict:
    """Find a member by the number of their card, with the id and the title of each of their loans."""
    for member in library.scan("members"):
        if member["card"] == card:
            return member
    raise ToolError("No member has that card.")


def get_loan(library: Records, loan_id: str) -> dict:
    """Read a loan: the title, the days left, and whether another member is waiting for it."""
    if loan := library.get("loans", loan_id):
        return loan
    raise ToolError("There is no such loan.")


@tool(writes=True, derived=["weeks"])
def renew_loan(library: Records, loan_id: str, weeks: int) -> dict:
    """Extend a loan by some weeks."""
    loan = library.edit("loans", loan_id)
    loan["days_left"] += 7 * weeks
    return loan


def renewal(loan, weeks):
    title, loan_id = loan["title"], loan["id"]
    wishes = [f"Can you renew {title}?", f"I'd like to renew {title}."]
    claim = Claim(fits=[f"{weeks} weeks"], rivals=["1 week", *(f"{other} weeks" for other in range(2, 13))])
    facts = [Fact("weeks", f"{weeks} weeks", claims=[claim])]
    return Job(
        request=Request("", wishes, f"the renewal of {title}", "renew", facts, frozenset({title})),
        write=Call("renew_loan", {"loan_id": loan_id, "weeks": weeks}),
        refusal="another member is waiting for it" if loan["is_reserved"] else "",
        grounds=[loan_id],
        look_ups=[Call("get_loan", {"loan_id": loan_id})],
        deed=f"renew {title}",
        details=f" for {weeks} weeks",
    )


class Library(turn_envs.Domain):
    """Renewals at a library."""

    policy = """You work at a library's help desk. Find the member by their card first. Renew a loan for as long as
they ask, unless another member is waiting for it. Say what you will do and to which book, and wait for a yes."""
    functions = (find_member, get_loan, renew_loan)
    identifying = ("find_member",)

    @classmethod
    def draw(cls, rng, options):
        loans = [
            {"id": f"L{rng.digits(8)}", "title": title, "days_left": rng.integer(1, 9), "is_reserved": place > 1}
            for place, title in enumerate(rng.shuffled(TITLES)[:4])
        ]
        titles = {each["id"]: each["title"] for each in rng.shuffled(loans)}
        member = {"id": f"M{rng.digits(5)}", "card": rng.digits(8), "loans": titles}
        wanted = rng.shuffled([loans[0], rng.pick(loans[1:])])  # at least one can be renewed
        return Case.of(
            WORDS,
            {"members": {member["id"]: member}, "loans": {each["id"]: each for each in loans}},
            [[renewal(loan, rng.integer(2, 4))] for loan in wanted],
            customer_id=member["id"],
            owned=member["loans"],
            facts=[Fact("card", member["card"])],
            look_ups=[Call("find_member", {"card": member["card"]})],
        )

    def checks(self, ledger):
        return {"brevity": ["The member had to write over 20 times."] if len(ledger.replies) > 20 else []}


turn_envs.register("Drawn/Library-v0", Library)
