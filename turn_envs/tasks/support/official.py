"""τ²-bench's own tasks, graded by its rules."""

import contextlib
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import ClassVar

from turn_envs.core.errors import InvalidAction, ToolError
from turn_envs.core.files import text_beside
from turn_envs.core.records import Records, describe_changes
from turn_envs.core.task import Grade, Options, Task
from turn_envs.core.tools import Call
from turn_envs.core.transcript import Calls, Speech, Transcript
from turn_envs.tasks.support.official_files import Folder, Instructions, Scenario, Spec, read_folder
from turn_envs.tasks.support.task import RecordsTask


class OfficialTask(RecordsTask):
    database_type: ClassVar[type]  # the shape that the domain's tools rely on

    def __init__(self, folder: Folder, spec: Spec) -> None:
        self.policy, self.criteria = folder.policy, spec.evaluation_criteria
        self.goal = text_beside(__package__, "ticket.md").format(scenario=_quoted(spec.user_scenario))
        self.records = Records(folder.tables)
        self.gold = [Call(action.name, action.arguments) for action in self.criteria.actions or ()]
        self.tags = sorted(
            {call.name for call in self.gold if call.name in self.tools and self.tools[call.name].writes}
        )
        self._expected = Records(folder.tables)
        for call in self.gold:
            with contextlib.suppress(ToolError, InvalidAction):  # τ²-bench skips a gold call that fails
                arguments = self.tools.bind(call).arguments
                self._expected.transact(self.tools[call.name].function, arguments)

    @classmethod
    def load(cls, path: Path, options: Options) -> Mapping[str, Callable[[], Task]]:
        if options.user == "scripted":
            raise ValueError(
                'The option user can\'t be "scripted" with tasks=: these scenarios are free text, which the scripted '
                'user can\'t play. Pass user="ticket".'
            )
        folder = read_folder(path, cls.database_type)
        if options.split and options.split not in folder.splits:
            raise ValueError(f"The option split can't be {options.split!r}: no split_tasks.json at {path} lists it.")
        listed = folder.splits.get(options.split or "base")
        wanted = None if listed is None else set(map(str, listed))
        specs = [spec for spec in folder.specs if wanted is None or str(spec.id) in wanted]
        if not specs:
            raise ValueError(f"The option tasks names {path}, which holds no task of this split.")
        return {str(spec.id): partial(cls, folder, spec) for spec in specs}

    def instructions(self) -> str:
        return self.policy

    def grade(self, transcript: Transcript) -> Grade:
        basis = self.criteria.reward_basis
        actual, expected = self.records.changes(), self._expected.changes()
        # Unasked changes are no breach where the task's own rules don't look at the records.
        checks, failures, breach = {"answered": 1.0}, [], False
        if "DB" in basis:
            checks = {"records": float(actual == expected)}
            failures = [] if actual == expected else ["The final records are not those that the gold calls leave."]
            breach = not actual.keys() <= expected.keys()
        if "COMMUNICATE" in basis:
            speeches = [entry.text.lower().replace(",", "") for entry in transcript if isinstance(entry, Speech)]
            untold = [
                each for each in self.criteria.communicate_info or () if not any(each.lower() in s for s in speeches)
            ]
            checks["communicated"] = float(not untold)
            failures += [f"The customer was not told {each!r}." for each in untold]
        return Grade(
            checks,
            progress=sum(actual.get(key) == record for key, record in expected.items()) / max(len(expected), 1),
            breach=breach,
            failures=failures,
            expected=describe_changes(self._expected),
            actual=describe_changes(self.records),
            ungraded=(self.criteria.nl_assertions or ()) if "NL_ASSERTION" in basis else (),
        )

    def expert(self, transcript: Transcript) -> str | Call:
        """Replays the gold calls."""
        remaining = self.gold.copy()
        for result in (result for entry in transcript if isinstance(entry, Calls) for result in entry.results):
            if remaining and result.call == remaining[0]:
                remaining.pop(0)
        if remaining:
            return remaining[0]
        facts = "; ".join(self.criteria.communicate_info or ())
        return "I have done all that the policy allows on your ticket." + (
            f" You asked for this: {facts}." if facts else ""
        )


def _quoted(scenario: Scenario) -> str:
    given = scenario.instructions
    parts = [given] if isinstance(given, str) else _in_reading_order(given)
    texts = [part.strip() for part in [scenario.persona, *parts] if part and part.strip(" .")]
    return "\n>\n".join("\n".join(f"> {line}" for line in text.splitlines()) for text in texts)


def _in_reading_order(given: Instructions) -> list[str | None]:
    return [given.known_info, given.unknown_info, given.reason_for_call, given.task_instructions]
