"""A task's words: what agents may ask for and do, with examples of each, and how its user answers."""

import difflib
import re
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from turn_envs.core.files import table_beside
from turn_envs.core.tools import Call

TEST = "test"  # the step of trying whatever the user has complained of

_OFFERS = ("It's {value}.",)
_KEYS = {
    "": "topics actions reasons quantities controls ids names units idioms roles phrases screens corpus "
    "verbs keywords whole_questions",
    "topics": "meaning examples cues masks hints part_of spared_by goes_with "
    "called answers offers brief unknown unknown_again otherwise vague",
    "actions": "meaning examples cues hints involves agreed deed money",
    "quantities": "cues count changes",
    "controls": "label jargon cues hints look look_arguments switch shown_as acts implied",
    "roles": "user agent",
    "acts": "meaning did verbs call arguments look already",
}


class Cues(NamedTuple):
    """What tells a listener that a topic, an action or a control is meant."""

    meaning: str = ""
    examples: Sequence[str] = ()
    cues: Sequence[str] = ()  # plain phrases, or regular expressions
    hints: Sequence[str] = ()  # weaker cues
    masks: Sequence[str] = ()  # phrases that hold a cue and don't mean it


class Topic(NamedTuple):
    words: Cues
    part_of: str  # asked for together with this other topic, it is only a part of it
    spared_by: str  # needless where this other topic is given
    goes_with: frozenset[str]  # offers that the user accepts only on this fact's terms
    answers: Sequence[str]
    offers: Sequence[str]  # wordings that make sense with no question before them
    brief: Sequence[str]  # the same, for a user of few words
    unknown: Sequence[str]
    unknown_again: Sequence[str]  # for when its wish has already held what it can say instead
    otherwise: Sequence[str]  # when the user has no such fact
    vague: Sequence[str]  # answers that plainly call for another question
    called: Sequence[str]  # what a support domain's expert calls it, after "Could you tell me"


class Action(NamedTuple):
    words: Cues
    involves: frozenset[str]  # actions that a description of this one may mention in passing
    agreed: Sequence[str]  # a yes that says what it is for, where no request of the user's names the action
    deed: str  # follows "Did you", where no request of the user's names the action
    money: str  # "cost", "refund" or "difference": what a careful user asks about, if no sum is named


class Quantity(NamedTuple):
    cues: Sequence[str]
    is_count: bool
    changes: bool  # it has past and future values, which are no rivals of the present one


class Step(NamedTuple):
    """Something to do with a control. Its name is the control's for a look, and "control.act" for a change."""

    meaning: str
    did: str  # follows "I"
    call: Call
    verbs: Sequence[str] = ()
    look: Call | None = None
    already: str = ""  # if that look shows this, there is nothing to change
    shown_as: str = ""  # what a screen calls the setting, for a step that changes one


class Vocabulary:
    """Built from a table, usually a TOML file; `docs/user.md` describes its keys.

    `names` gives, for each kind of thing, the phrases that agents use and the name that each stands for.
    """

    def __init__(self, table: Mapping[str, Any], names: Mapping[str, Mapping[str, str]] | None = None) -> None:
        for problem in _unknown_keys(table):
            warnings.warn(problem, stacklevel=2)
        self.topics = {name: _topic(entry) for name, entry in table.get("topics", {}).items()}
        self.actions = {name: _action(entry) for name, entry in table.get("actions", {}).items()}
        self.reasons: Mapping[str, str] = table.get("reasons", {})  # what each means, where the corpus has them
        self.quantities = {
            name: Quantity(_texts(entry["cues"]), entry.get("count", False), entry.get("changes", False))
            for name, entry in table.get("quantities", {}).items()
        }
        controls = table.get("controls", {})
        self.controls = {name: _cues({"meaning": entry["label"], **entry}) for name, entry in controls.items()}
        self.steps = {step: each for name, entry in controls.items() for step, each in _steps(name, entry).items()}
        self.jargon = {name: entry["jargon"] for name, entry in controls.items() if "jargon" in entry}
        self.screens = {re.compile(shown): words for shown, words in table.get("screens", {}).items()}
        self.corpus: str = table.get("corpus", "")  # the corpus's name for it, if the listener was trained on it
        self.units, self.idioms = _texts(table.get("units", ())), _texts(table.get("idioms", ()))
        self.roles = {"user": "a customer", "agent": "a support agent", **table.get("roles", {})}
        self.phrases: Mapping[str, Sequence[str]] = table.get("phrases", {})  # in place of those in phrases.toml
        ids = table.get("ids", {})
        self._id = re.compile("|".join(f"(?P<{kind}>{_id_pattern(shape)})" for kind, shape in ids.items()))
        self.main_id = next(iter(ids), None)  # the kind of record that actions are done to
        self.names: Mapping[str, Mapping[str, str]] = {**table.get("names", {}), **(names or {})}
        # These say what sort of record is meant, and not which one, so they contradict no other name.
        self.general_names = frozenset(name for kind in table.get("names", {}).values() for name in kind.values())

    def kind_of(self, token: str) -> str:
        """The kind of id that `token` is, or ""."""
        match = self._id.fullmatch(token)
        return (match and match.lastgroup) or ""

    def __deepcopy__(self, memo: dict[int, Any]) -> "Vocabulary":
        return self


def _unknown_keys(entry: Mapping[str, Any], section: str = "", path: str = "") -> Iterable[str]:
    known = [*table_beside(f"{__package__}.speak", "phrases.toml")] if section == "phrases" else _KEYS[section].split()
    for key, value in entry.items():
        if key not in known:
            advice = "".join(f" Did you mean {each!r}?" for each in difflib.get_close_matches(str(key), known, 1))
            yield f"The vocabulary's key {path}{key} is unknown, and is ignored.{advice}"
        elif key in ("roles", "phrases"):
            yield from _unknown_keys(value, key, f"{key}.")
        elif key in _KEYS:
            for name, inner in value.items():
                yield from _unknown_keys(inner, key, f"{path}{key}.{name}.")


def _texts(given: str | Sequence[str]) -> Sequence[str]:
    return [given] if isinstance(given, str) else given


def _cues(entry: Mapping[str, Any]) -> Cues:
    return Cues(entry.get("meaning", ""), *(_texts(entry.get(key, ())) for key in Cues._fields[1:]))


def _action(entry: Mapping[str, Any]) -> Action:
    if (money := entry.get("money", "")) not in ("", "cost", "refund", "difference"):
        raise ValueError(f"An action's money can't be {money!r}. The choices are: 'cost', 'refund', 'difference'.")
    return Action(
        _cues(entry), frozenset(entry.get("involves", ())), entry.get("agreed", ()), entry.get("deed", ""), money
    )


def _topic(entry: Mapping[str, Any]) -> Topic:
    offers = entry.get("offers", _OFFERS)
    return Topic(
        _cues(entry),
        entry.get("part_of", ""),
        entry.get("spared_by", ""),
        frozenset(entry.get("goes_with", ())),
        answers=[*entry.get("answers", ()), *offers],
        offers=offers,
        unknown=entry.get("unknown", ["I don't know."]),
        **{key: entry.get(key, ()) for key in ("brief", "unknown_again", "otherwise", "vague", "called")},
    )


def _id_pattern(shape: str | Sequence[str]) -> str:
    """A regular expression stands as it is. In a list of example ids, any digits may take the place of theirs."""
    if isinstance(shape, str):
        return shape
    return "|".join(re.sub(r"\d", r"\\d", re.sub(r"\W", "", example.lower())) for example in shape)


def _steps(control: str, entry: Mapping[str, Any]) -> dict[str, Step]:
    label, shown_as, steps = entry["label"], entry.get("shown_as", ""), {}
    look = Call(entry["look"], entry.get("look_arguments", {})) if "look" in entry else None
    if look:
        steps[control] = Step(f"check {label}", f"checked {label}", look)
    if "switch" in entry:
        call = Call(entry["switch"], {})
        for way in ("off", "on"):
            already = f"{shown_as}: {way}"
            steps[f"{control}.{way}"] = Step(
                f"turn {label} {way}", f"turned {label} {way}", call, (), look, already, shown_as
            )
        steps[f"{control}.over"] = Step(f"toggle {label}", f"toggled {label}", call, shown_as=shown_as)
    for act, each in entry.get("acts", {}).items():
        did, call = each.get("did", f"managed to {each['meaning']}"), Call(each["call"], each.get("arguments", {}))
        verbs, already = _texts(each.get("verbs", ())), each.get("already", "")
        its_look = (Call(each["look"], {}) if "look" in each else look) if already else None
        steps[f"{control}.{act}"] = Step(each["meaning"], did, call, verbs, its_look, already, shown_as)
    return steps
