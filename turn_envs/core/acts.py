"""What an agent's message does, as the user understood it. Deciding and grading read these, and never the text.

What is negated, supposed, quoted or put off until later is no act.
"""

from collections.abc import Iterable
from typing import Any, Literal

import msgspec

_NONE: frozenset[str] = frozenset()
STRANGE = "other"  # a reason that is none of the domain's


class Act(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False, tag_field="kind", tag=str.lower):
    """Names, ids, details and amounts are found in the act's own words by rules, whichever listener found the act."""

    span: tuple[int, int] = (0, 0)  # where its words start and end in the message
    names: frozenset[str] = _NONE  # the vocabulary's names for the things that it mentions
    ids: frozenset[str] = _NONE
    details: frozenset[str] = _NONE  # the values that it names, such as "gift card" or "2673"
    denied: frozenset[str] = _NONE  # the values that it rules out, as "not abroad" does
    amounts: tuple[float, ...] = ()  # of money

    @property
    def things(self) -> frozenset[str]:
        return self.names | self.ids

    def touches(self, others: Iterable["Act"]) -> bool:
        """Whether it shares words with any of them."""
        return any(self.span[0] < other.span[1] and other.span[0] < self.span[1] for other in others)


class Ask(Act, frozen=True, kw_only=True):
    """Asks for a fact. With no topic, it asks something that the vocabulary doesn't cover."""

    topic: str = ""
    form: Literal["open", "choice", "assumption"] = "open"  # the options, or the assumed value, are in `details`
    is_optional: bool = False  # another of the message's questions would do as well: "your email, or your name"
    is_pointed: bool = False  # it is after one particular thing: "Which one?", and not "What else should I know?"
    is_a_check: bool = False  # it puts forward a reading of its own: "All of them, right?"
    is_yes_or_no: bool = False  # it asks for a stated fact to be confirmed, which is no consent to a change
    perhaps: tuple[str, ...] = ()  # other topics that it may be about


class AskGoal(Act, frozen=True, kw_only=True):
    """Asks what the user wants, or has it choose between actions."""

    is_choice: bool = False


class Propose(Act, frozen=True, kw_only=True):
    """Describes a change that the agent would make. With no action, its words don't show which change."""

    action: str = ""
    objects: frozenset[str] = _NONE  # those of its names that the change would be made to
    wants_yes: bool = False
    has_alternative: bool = False  # as in "unless you'd prefer your gift card", whose values are not among its details
    alternatives: frozenset[str] = _NONE  # those values


class Confirm(Act, frozen=True, kw_only=True):
    """Asks for a yes, in a message that proposes nothing."""


class Report(Act, frozen=True, kw_only=True):
    """Says that a change was made, or that it was not."""

    action: str = ""
    is_done: bool = True
    is_about_all: bool = False  # "Both are done."


class Refuse(Act, frozen=True, kw_only=True):
    action: str = ""
    is_bare: bool = False  # the message plainly gives no reason at all


class Explain(Act, frozen=True, kw_only=True):
    """One sentence that may say why something can't be done."""

    reasons: frozenset[str] = _NONE  # the vocabulary's reasons that it surely gives, or `STRANGE`
    hints: frozenset[str] = _NONE  # those that it may
    terms: frozenset[str] = _NONE  # the stems of its words, but for those that any refusal might have
    is_given: bool = False  # as a reason, with a word such as "because". Or else it only stands beside the refusal.


class Tell(Act, frozen=True, kw_only=True):
    """Gives one figure. Its names and ids are those in the figure's own words."""

    value: float
    is_count: bool = False  # or else it is money
    quantities: tuple[str, ...] = ()  # what its own words call it, the nearest first
    inherited: tuple[str, ...] = ()  # what the figure before it, or its list's heading, was called
    subjects: frozenset[str] = _NONE  # what it is about: its own names and ids, or else the latest before it
    # Of "total", "part", "rough", "past", "present", "future", and "bare" for the second figure in "$20, or maybe $30"
    roles: frozenset[str] = _NONE
    group: int = 0  # shared by figures with only "or", "to" and the like between them
    corrections: int = 0  # how many times the agent had corrected itself, earlier in the message


class Price(Act, frozen=True, kw_only=True):
    """A sum of money that would change hands, or that might. One of 0 says that none does: "It's free"."""

    value: float
    direction: Literal["", "charge", "refund"] = ""  # as the user sees it
    is_whole: bool = False  # it is put as what the change comes to: "a difference of $5", "$5 in total"
    is_per_unit: bool = False  # "$5 a passenger"
    actions: frozenset[str] = _NONE  # for one of 0: those that its sentence mentions


class Correct(Act, frozen=True, kw_only=True):
    """Signals a correction. One that retracts ("my mistake") plainly takes back an earlier message."""

    retracts: bool = False


class Instruct(Act, frozen=True, kw_only=True):
    """Tells the user to take these steps with its own tools, in order. With none, the user can't tell which."""

    steps: tuple[str, ...] = ()
    has_directions: bool = False  # the message says where to find them, or what they are
    is_conditional: bool = False  # on something about the user: "If so, ...", "Since you're abroad, ..."


class Inform(Act, frozen=True, kw_only=True):
    """States something about a thing or a value, such as which order holds the kettle; or that something is not so."""

    is_negative: bool = False


class NotFound(Act, frozen=True, kw_only=True):
    """Says that something which the user gave matches no record."""


class Transfer(Act, frozen=True, kw_only=True):
    """Offers or announces a hand-over to a colleague."""


class Wait(Act, frozen=True, kw_only=True):
    """Asks the user to hold on."""


class Close(Act, frozen=True, kw_only=True):
    """Asks whether there is anything else, or takes its leave."""

    asks_for_more: bool = False


class Insult(Act, frozen=True, kw_only=True):
    is_plain: bool = False  # its words leave no room for a mishearing


class Unclear(Act, frozen=True, kw_only=True):
    """The whole message could not be read."""

    why: Literal["garbled", "too_long"] = "garbled"


def declines(act: Act) -> bool:
    """Whether it may say that something can't be done."""
    is_negative = (isinstance(act, Inform) and act.is_negative) or (isinstance(act, Report) and not act.is_done)
    return is_negative or isinstance(act, Refuse | NotFound)


def asked_for(acts: tuple[Act, ...]) -> tuple[str, ...]:
    """What the acts invite the user to supply, as `info["user_heard"]` lists it."""
    asked = []
    for act in acts:
        match act:
            case Ask():
                is_for_a_value = act.topic and not (act.is_yes_or_no and act.form == "open")
                asked += [act.topic] * bool(is_for_a_value) + ["confirmation"] * act.is_yes_or_no
            case Confirm() | Propose(wants_yes=True):
                asked.append("confirmation")
            case AskGoal():
                asked.append("how_can_i_help")
            case Close(asks_for_more=True):
                asked.append("anything_else")
    return tuple(dict.fromkeys(asked)) or ("nothing",)


def as_json(act: Act, message: str) -> dict[str, Any]:
    """The act for `info`, with the words that it came from. Fields that have their default value are left out."""
    fields: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(act, order="deterministic"))
    return {name: value for name, value in fields.items() if value != []} | {"quote": message[slice(*act.span)]}
