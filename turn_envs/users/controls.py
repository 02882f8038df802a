"""The things that a user can look at or work, such as a phone's settings, and the steps that there are for each."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from turn_envs.core.tools import Call
from turn_envs.users.english import CUES
from turn_envs.users.text import any_of

TEST = "test"  # the step of trying whatever the user has complained of


class Step(NamedTuple):
    """Its name is the control's for a look, and "control.act" for a change."""

    meaning: str
    call: Call
    verb: re.Pattern[str] | None = None  # of a change
    look: Call | None = None
    already: str = ""  # if that look shows this, there is nothing to change


class Controls:
    def __init__(self, table: Mapping[str, Any]) -> None:
        self.steps: dict[str, Step] = {}
        self.acts: dict[str, list[str]] = {}
        self.implied = [name for name, entry in table.items() if entry.get("implied")]  # by the verb alone
        for name, entry in table.items():
            steps = _steps(entry)
            self.steps |= {f"{name}.{act}".rstrip("."): step for act, step in steps.items()}
            self.acts[name] = [f"{name}.{act}" for act in steps if act]
        self.cue = any_of(f"(?P<{name}>{'|'.join(entry['cues'])})" for name, entry in table.items())

    def act_of(self, control: str, text: str) -> str | None:
        """The change to it that the text's verb stands for."""
        return next(
            (name for name in self.acts[control] if (verb := self.steps[name].verb) and verb.search(text)), None
        )


def _steps(entry: Mapping[str, Any]) -> dict[str, Step]:
    label, steps = entry["label"], {}
    look = Call(entry["look"], entry.get("look_arguments", {})) if "look" in entry else None
    if look:
        steps[""] = Step(f"check {label}", look)
    if "switch" in entry:
        call = Call(entry["switch"], {})
        for way in ("off", "on"):
            steps[way] = Step(f"turn {label} {way}", call, CUES[f"switch_{way}"], look, f"{entry['shown_as']}: {way}")
        steps["over"] = Step(f"toggle {label}", call, CUES["switch_over"])
    for act, each in entry.get("acts", {}).items():
        verbs = [*each["verbs"], *([CUES[f"switch_{act}"].pattern] if act in ("on", "off") else [])]
        steps[act] = Step(each["meaning"], Call(each["call"], each.get("arguments", {})), any_of(verbs))
    return steps
