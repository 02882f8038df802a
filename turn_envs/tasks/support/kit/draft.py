"""A case under construction: the customer, the tables, and how the customer refers to a record."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from turn_envs.core.files import table_beside
from turn_envs.core.records import Record, Records
from turn_envs.core.streams import Split, Stream, held_out
from turn_envs.core.tools import Call, Toolbox
from turn_envs.core.words import as_heard
from turn_envs.tasks.support.kit.rules import Check
from turn_envs.users.goal import Fact

PEOPLE = table_beside(__package__, "people.toml")
# The splits have no surname in common, and so no task.
_SURNAMES = {
    split: [n for n in PEOPLE["last_names"] if held_out(n) == (split == "test")] for split in ("train", "test")
}


class Draft:
    """A domain subclasses it, and makes its customer in `begin`."""

    customer: Record
    customer_table: str
    customer_id: str

    def __init__(self, rng: Stream, split: Split, trickiness: float, tools: Toolbox) -> None:
        self.rng, self.split, self.tools = rng, split, tools
        self.trickiness = trickiness  # the chance, wherever there is a choice, of the harder way
        self.tables: dict[str, Any] = {}
        self.records = Records(self.tables)  # as they are before any request
        self.facts: Sequence[Fact] = ()
        self.look_ups: Sequence[Call] = ()
        self.tags: set[str] = set()
        self.reserved: dict[str, object] = {}  # see `Kind.reserves`
        self._unused: dict[str, list[Any]] = {}

    def begin(self) -> None:
        """Call `add_customer`, and fill any of `tables` that no request makes, such as a catalogue."""
        raise NotImplementedError(f"{type(self).__name__} needs a begin() that calls add_customer().")

    def add_customer(self, table: str, id: str, record: Record, facts: Sequence[Fact], *look_ups: Call) -> None:
        """`facts` are what they can say of themselves. The first call takes some of those, and the last reads them."""
        self.tables.setdefault(table, {})[id] = self.customer = record
        self.customer_table, self.customer_id, self.facts, self.look_ups = table, id, facts, look_ups

    def add(self, table: "Table", record: Record | None = None) -> Record:
        """A new record of the customer's. Their own record lists its id, in a field that is named as the table is."""
        record = record or table.new(self)
        self.tables.setdefault(table.name, {})[record[table.key]] = record
        self.customer.setdefault(table.name, []).append(record[table.key])
        return record

    def tricky(self, weight: float = 1.0) -> bool:
        return self.rng.chance(self.trickiness * weight)

    def unused(self, name: str, choices: Sequence[Any]) -> Any:
        """One of the choices, which this case has not drawn under this name before."""
        if not (left := self._unused.setdefault(name, list(choices))):
            raise ValueError(f"A case needs more than the {len(choices)} choices that there are for {name!r}.")
        return left.pop(self.rng.integer(0, len(left) - 1))

    def person(self) -> Record:
        rng = self.rng
        born = f"{rng.integer(1950, 2004)}-{rng.integer(1, 12):02}-{rng.integer(1, 28):02}"
        first_name = self.unused("first names", PEOPLE["first_names"])
        return {"first_name": first_name, "last_name": rng.pick(_SURNAMES[self.split]), "dob": born}

    def email(self, first_name: str, last_name: str) -> str:
        return f"{first_name}.{last_name}{self.rng.digits(4)}@{self.rng.pick(PEOPLE['mail_domains'])}".lower()

    def address(self) -> Record:
        """In a city that no other address has."""
        rng, (city, state, zip_start) = self.rng, self.unused("cities", PEOPLE["cities"])
        street = f"{rng.integer(11, 989)} {rng.pick(PEOPLE['streets'])} {rng.pick(PEOPLE['street_kinds'])}"
        unit = f"{rng.pick(PEOPLE['units'])} {rng.integer(2, 48)}" if rng.chance(0.6) else ""
        place = {"city": city, "country": "USA", "state": state, "zip": zip_start + rng.digits(2)}
        return {"address1": street, "address2": unit, **place}

    def credit_card(self) -> Record:
        card_id, brand = f"credit_card_{self.rng.digits(7)}", self.unused("brands", PEOPLE["card_brands"])
        return {"source": "credit_card", "id": card_id, "brand": brand, "last_four": self.rng.digits(4)}

    def mistyped(self, text: str) -> str:
        """The text with one of its last digits wrong."""
        index = self.rng.pick([index for index, character in enumerate(text) if character.isdigit()][-3:])
        return f"{text[:index]}{(int(text[index]) + self.rng.integer(1, 9)) % 10}{text[index + 1 :]}"


class Reference(NamedTuple):
    """How the customer picks out a record."""

    phrase: str  # in a wish: "my trip to Denver"
    short: str  # afterwards: "the Denver trip"
    in_full: str  # as the expert names it
    fact: Fact | None  # its id, as far as the customer knows it
    ids: frozenset[str]  # those that they would know it by

    @property
    def is_by_id(self) -> bool:
        return bool(self.fact and self.fact.given == "stated")


@dataclass(frozen=True, eq=False)
class Table:
    """A kind of record that a customer has several of, and makes requests about."""

    name: str  # "orders"
    reader: str  # the tool that reads one, given its id
    new: Callable[[Any], Record]  # makes one, given the draft
    # The names by which the customer knows a record, as the vocabulary has them, each with how they say it
    names: Callable[[Record], Mapping[str, str]]
    noun: str  # "order"
    key: str = "id"
    topic: str = ""  # the vocabulary's topic for its id. Without one, customers never know an id.
    by_name: Sequence[str] = ("{name}",)
    short: str = "{name}"
    in_full: str = "{name}"  # it may have {id} too
    # For requests about several records: ways to pick some out. Each `says` a relative clause, as in "that is overdue".
    groups: Callable[[Any], Sequence[Check]] | None = None

    def reading(self, draft: Draft, record_id: str) -> Call:
        return Call(self.reader, {next(iter(draft.tools[self.reader].types)): record_id})

    def refer_to(self, draft: Draft, record_id: str, name: str, *, by_id: bool = False) -> Reference:
        rng, ids, numbered = draft.rng, frozenset({as_heard(record_id)}), f"{self.noun} {record_id}"
        if self.topic and (by_id or (not draft.tricky(1.4) and rng.chance(0.6))):
            return Reference(numbered, numbered, numbered, Fact(self.topic, record_id, "stated"), ids)
        phrase, fact = rng.pick(self.by_name).format(name=name), None
        if self.topic and rng.chance(0.6):
            draft.tags.add(f"unknown_{self.topic}")
            fact = Fact(self.topic, phrase, "unknown")
        elif self.topic and draft.tricky(0.8):
            draft.tags.add(f"wrong_{self.topic}")
            fact = Fact(self.topic, record_id, "offered", draft.mistyped(record_id))
        elif self.topic:
            fact = Fact(self.topic, record_id)
        known = ids if fact and fact.given != "unknown" else frozenset()
        return Reference(
            phrase, self.short.format(name=name), self.in_full.format(name=name, id=record_id), fact, known
        )
