"""A kind of request. A domain subclasses `Kind` once for each, and an instance is one customer's request."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal, Self, TypeVar

from msgspec.structs import replace

from turn_envs.core.records import Record, Records
from turn_envs.core.streams import Stream
from turn_envs.core.tools import Call
from turn_envs.core.words import as_heard
from turn_envs.tasks.support.kit.draft import Reference, Table
from turn_envs.tasks.support.kit.rules import AllOf, Check, Condition
from turn_envs.tasks.support.kit.speech import dollars
from turn_envs.users.goal import Claim, Fact, Question, Request

K = TypeVar("K", bound="Kind")
Choice = Literal["all", "largest", "target", "budget", "fullest", "total"]


class Kind:
    """All that the customer says is drawn before the verdict is, and the rules then arrange only the records."""

    name: ClassVar[str]  # its tag: by default the class's name in snake case
    table: ClassVar[Table | None] = None  # it is about one new record of this table, or else about none
    action: ClassVar[str] = ""  # in the vocabulary
    tool: ClassVar[str] = ""  # that carries it out
    quantities: ClassVar[Sequence[str]] = ()  # of a question: the vocabulary's names for its `figure`
    hand_off: ClassVar[bool] = False
    rules: ClassVar[Sequence[Condition]] = ()  # it is allowed if all of them hold
    slots: ClassVar[Mapping[str, Mapping[str, Any]]] = {}  # for a topic, the customer's words for each value
    needs: ClassVar[Sequence[str]] = ()  # topics that the policy has the agent ask before the write

    weight: ClassVar[float] = 1.0  # how often it is drawn
    repeats: ClassVar[bool] = True  # one customer may have several
    stands_alone: ClassVar[bool] = False  # no other request is brought up with it
    comes_last: ClassVar[bool] = False  # but for a hand-off
    in_bulk: ClassVar[Sequence[Choice]] = ()  # how a customer may ask for it on several records at once

    # Its words. A template may name any attribute, such as {it}, {which}, {in_full}, {amount} or {record[title]}.
    allowed: ClassVar[str] = ""  # for the policy, before "only if": "A loan can be renewed"
    notes: ClassVar[str] = ""  # for the policy, after the rules
    wishes: Sequence[str] = ()  # "Can you renew {it}?"
    label: str = ""  # "the renewal of {which}"
    deed: str = ""  # "renew {in_full}"
    details: str = ""  # follows the deed in a proposal: " for {weeks} weeks"
    report: str = ""  # "renewed {in_full}", or the sentence that gives a question's {answer}
    bulk_wish: str = ""  # "renew {them}", or a whole question
    outlay_words: str = "extra cost"  # what a customer with a budget calls the outlay
    priced: tuple[str, str] = ("{it}", "{in_full}")  # what a question about its price is about, and the answer
    withdrawal: str = ""  # follows "I'd rather", for a customer who thinks better of it: "keep {it} after all"

    def __init_subclass__(cls, words: Mapping[str, Any] | None = None) -> None:
        """`words` may hold any of the class's attributes, so that they can be kept in a file."""
        if "name" not in vars(cls):
            cls.name = re.sub(r"(?<=.)([A-Z])", r"_\1", cls.__name__).lower()
        for name, value in (words or {}).items():
            setattr(cls, name, value)

    def __init__(self, draft: Any, **given: Any) -> None:
        """`given` are attributes that are settled already, such as the `record_id` of an existing record."""
        self.draft = draft
        self.rng: Stream = draft.rng
        self.records: Records = draft.records  # as they are by the time of this request
        self.record_id, self.is_bulk, self.first = "", False, self
        self.facts: dict[str, Fact] = {}
        self.pivot: Check | None = None  # the check on which its verdict turns
        self.claim = self.lead = ""
        self.second_thought: Kind | None = None  # these three are set by the kit, from the hooks below
        self.second: Kind | None = None
        self.way: Kind | None = None
        self.by_way_of, self.is_withdrawn, self.is_pressed = self.action, False, False
        self._reference: Reference | None = None
        vars(self).update(given)
        if self.table and not self.record_id:
            self.record_id = draft.add(self.table, self.new_record())[self.table.key]
        for topic in self.slots:
            self._draw_slot(topic, list(self.slots[topic]))
        self.draw()

    # What a kind may override

    def new_record(self) -> Record:
        """The record that it is about. The rules will then arrange it."""
        assert self.table
        return self.table.new(self.draft)

    def draw(self) -> None:
        """Draw whatever else the customer wants, and `tell` each fact of it."""

    def arguments(self) -> dict[str, Any]:
        """By default the tool takes the record's id, and then the attributes that are named as its parameters."""
        names = list(self.draft.tools[self.tool].types)
        first = {names.pop(0): self.record_id} if self.table else {}
        return first | {name: getattr(self, name) for name in names}

    def price(self) -> float | None:
        """What the customer pays. A refund is negative."""
        return None

    def price_parts(self) -> Sequence[float]:
        """The sums in the working of the price, which an honest agent may name."""
        return ()

    def other_prices(self) -> Sequence[float]:
        """Where it may be done in steps, the price of each."""
        return ()

    def outlay(self) -> float:
        """What it takes from a budget."""
        return self.price() or 0

    def terms(self) -> Sequence[Claim]:
        """The write's true values, where the customer can't check them."""
        return ()

    def look_ups(self) -> Sequence[Call]:
        """What has to be read to make the write or find the figure, beside the record and what the rules need."""
        return ()

    def figure(self) -> float:
        """The answer to a question."""
        raise NotImplementedError(f"{type(self).__name__} has quantities, so it needs a figure().")

    def true_reasons(self) -> Sequence[str]:
        """More of the vocabulary's reasons that hold for a refusal, beside those of the rules that fail."""
        return ()

    def is_moot(self) -> bool:
        """Whether there is nothing to do to this record, so that a request about several passes over it."""
        return False

    def guesses(self) -> Sequence[Self]:
        """The same request with each value that an agent might try in place of a look-up. The audit plays them."""
        return ()

    def second_choice(self) -> "Kind | None":
        """What the customer asks for once this is refused. Make it with `instead` or `amended`."""
        return None

    def way_round(self) -> "Kind | None":
        """What the policy has the agent offer in its place, and the customer then takes."""
        return None

    def change_of_mind(self) -> "Kind | None":
        """What the customer wants instead, when asked to confirm. By default a slot changes, or they withdraw it."""
        topics = [topic for topic, values in self.slots.items() if len(values) > 1]
        if not topics:
            return self.amended(self.withdrawal, is_withdrawn=True) if self.withdrawal else None
        topic, changed = self.rng.pick(topics), self.amended("")
        changed._draw_slot(topic, [words for words in self.slots[topic] if words != self.facts[topic].value])
        changed.lead = f"make it {changed.facts[topic].value}"
        return changed

    def together_with(self) -> "Kind | None":
        """A request that is brought up with this one, and that it bears on. The kit finds the order that works."""
        return None

    def followed_by(self) -> "Kind | None":
        """A request that comes next, and that this one enables or forfeits."""
        return None

    def request(self) -> Request:
        """All that the customer knows of it."""
        reference, targets = self.reference if self.table else None, self.targets()
        label, wishes = self.say(self.label), [f"{self.say(each)} {self.claim}".rstrip() for each in self.wishes]
        facts = [fact for fact in (reference and reference.fact, *self.facts.values()) if fact]
        facts = [replace(each, given="stated") if each.value in self.claim else each for each in facts]
        return Request(
            "",
            wishes,
            label,
            self.action,
            facts,
            targets,
            (self.table.noun,) if self.table and not self.reference.ids else (),
            question=Question(self.quantities, targets) if self.quantities else None,
            noun=self.label.partition(" {")[0].rpartition(" ")[0] if " {" in self.label and self.action else "",
            thing=(self.record_id if reference.is_by_id else reference.short) if reference else "",
            insists=self.is_pressed,
        )

    def targets(self) -> frozenset[str]:
        """The names and ids by which the customer knows what it is about."""
        return self.reference.ids.union(self.table.names(self.record)) if self.table else frozenset()

    def refer(self) -> Reference:
        assert self.table
        name = self.rng.pick(list(self.table.names(self.record).values()))
        return self.table.refer_to(self.draft, self.record_id, name)

    # What a kind may use

    @property
    def record(self) -> Record:
        """As it is by the time of this request."""
        assert self.table
        return self.records.get(self.table.name, self.record_id) or {}

    @property
    def drawn_record(self) -> Record:
        """As it is at the start. This is the one that a rule's `make` changes."""
        assert self.table
        return self.draft.records.get(self.table.name, self.record_id) or {}

    @property
    def customer(self) -> Record:
        return self.records.get(self.draft.customer_table, self.draft.customer_id) or {}

    @property
    def reference(self) -> Reference:
        self._reference = self._reference or self.refer()
        return self._reference

    it = property(lambda self: self.reference.phrase)
    which = property(lambda self: self.reference.short)
    in_full = property(lambda self: self.reference.in_full)
    amount = property(lambda self: dollars(abs(self.price())))

    def tell(self, topic: str, value: str, *claims: Claim, **fields: Any) -> None:
        """Give the customer a fact. Unless `given` says otherwise, they may offer it or wait to be asked."""
        given = "asked" if self.draft.tricky(1.2) or self.rng.chance(0.3) else "offered"
        usual: dict[str, Any] = {"given": given, "claims": claims, "essential": True}
        self.facts[topic] = Fact(topic, value, **usual | fields)

    def instead(self, kind: type[K], lead: str = "", **given: Any) -> K:
        """A request of another kind about the same record. `lead` brings it up, and follows "I'd like to"."""
        same = {"record_id": self.record_id, "_reference": self.reference} if kind.table is self.table else {}
        other = kind(self.draft, **{"first": self.first, **same, **given})
        other.lead = other.say(lead)
        return other

    def amended(self, lead: str, **changes: Any) -> Self:
        """The same request with some attributes changed. `tell` it the facts that change with them."""
        self._reference = self.reference if self.table else None
        other = object.__new__(type(self))
        vars(other).update(vars(self) | {"facts": dict(self.facts), "pivot": None, "claim": ""}, **changes)
        other.lead = other.say(lead)
        return other

    def reserves(self, resource: str) -> bool:
        """Take something that only one request and those that follow from it may touch. False if it is taken."""
        return self.draft.reserved.setdefault(resource, self.first) is self.first

    def readings(self) -> list[Call]:
        return [self.table.reading(self.draft, self.record_id)] if self.table else []

    def say(self, template: str, **more: Any) -> str:
        try:
            return template.format_map(_Attributes(self, more))
        except (AttributeError, KeyError) as error:
            raise ValueError(f"The kind {type(self).__name__} can't fill in {template!r}: {error}.") from error

    @classmethod
    def rule(cls) -> Condition:
        return AllOf(cls.rules)

    def __reduce__(self) -> tuple[type[None], tuple[()]]:
        """Its rules can't be pickled, and only the audit needs it once its job is made. So a pickled job has none."""
        return type(None), ()

    def _draw_slot(self, topic: str, choices: Sequence[str]) -> None:
        words = self.rng.pick(choices)
        setattr(self, topic, self.slots[topic][words])
        rivals = [as_heard(each) for each in self.slots[topic] if each != words]
        self.tell(topic, words, Claim([as_heard(words)], rivals))


class _Attributes(dict[str, Any]):
    def __init__(self, request: Kind, given: Mapping[str, Any]) -> None:
        super().__init__(given)
        self.request = request

    def __missing__(self, name: str) -> Any:
        return getattr(self.request, name)


def is_allowed(request: Kind) -> bool:
    return request.rule().judge(request).holds
