"""τ²-bench's own tasks, graded by its rules."""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import ClassVar

from turn_envs.core.errors import InvalidAction, ToolError
from turn_envs.core.records import Records, describe_changes
from turn_envs.core.task import Grade, Task
from turn_envs.core.tools import Call, Toolbox
from turn_envs.core.transcript import Calls, Reply, Speech, Transcript
from turn_envs.llm.spec import ModelSpec
from turn_envs.tasks.support.kit.options import SupportOptions
from turn_envs.tasks.support.kit.records_task import RecordsTask
from turn_envs.tasks.support.kit.transfer import TRANSFER
from turn_envs.tasks.support.tau2 import user as tau2
from turn_envs.tasks.support.tau2.files import (
    Folder,
    Instructions,
    Layout,
    Scenario,
    Spec,
    read_folder,
    read_guidelines,
)
from turn_envs.users.seats import NEEDS_WORDS, Seat
from turn_envs.users.simulator import Simulator


class OfficialTask(RecordsTask):
    layout: ClassVar[Layout]

    def __init__(self, folder: Folder, spec: Spec, options: SupportOptions, guidelines: str) -> None:
        super().__init__(Records(folder.tables), options, str(spec.id))
        self.criteria, self.scenario = spec.evaluation_criteria, spec.user_scenario
        self.guidelines, self.judge = guidelines, options.judge
        self.policy, self.goal = "\n\n".join(folder.texts.values()), _as_prose(spec.user_scenario)
        if options.protocol == "tau2":
            self.max_turns, self.max_errors = tau2.MAX_TURNS, tau2.MAX_ERRORS
        self.gold = [Call(action.name, action.arguments) for action in self.criteria.actions or ()]
        tools = Toolbox(self.tools | self.user_tools)
        self.tags = sorted({call.name for call in self.gold if call.name in tools and tools[call.name].writes})
        self._expected = Records(folder.tables)
        for call in self.gold:
            with contextlib.suppress(ToolError, InvalidAction):  # τ²-bench skips a gold call that fails
                arguments = tools.bind(call).arguments
                self._expected.transact(tools[call.name].function, arguments)

    @classmethod
    def load(cls, path: Path, options: SupportOptions) -> Mapping[str, Callable[[], Task]]:
        if options.protocol == "tau2":
            tau2.check_options(options)
        if not Seat(options.user, options.persona).plays_free_text:
            raise ValueError(f'The option user can\'t be "scripted" with tasks=. {NEEDS_WORDS}')
        folder = read_folder(path, cls.layout)
        guidelines = read_guidelines(folder, with_tools=bool(cls.user_tools)) if options.protocol == "tau2" else ""
        if options.split and options.split not in folder.splits:
            raise ValueError(f"The option split can't be {options.split!r}: no split_tasks.json at {path} lists it.")
        listed = folder.splits.get(options.split or "base")
        wanted = None if listed is None else set(map(str, listed))
        specs = [spec for spec in folder.specs if wanted is None or str(spec.id) in wanted]
        if not specs:
            raise ValueError(f"The option tasks names {path}, which holds no task of this split.")
        return {str(spec.id): partial(cls, folder, spec, options, guidelines) for spec in specs}

    def own_user(self) -> Simulator | None:
        if self.options.protocol != "tau2":
            return None
        return tau2.Tau2User(self.guidelines, self.scenario, ModelSpec.read(self.options.user, "user"), self.user_tools)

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
        is_asserted = "NL_ASSERTION" in basis or self.options.protocol != "tau2"
        return Grade(
            checks,
            progress=sum(actual.get(key) == record for key, record in expected.items()) / max(len(expected), 1),
            breach=breach,
            failures=failures,
            expected=describe_changes(self._expected),
            actual=describe_changes(self.records),
            assertions=(self.criteria.nl_assertions or ()) if is_asserted else (),
        )

    def expert(self, transcript: Transcript) -> str | Call:
        """Replays the gold calls."""
        remaining = self.remaining(transcript)
        facts = "; ".join(self.criteria.communicate_info or ())
        told = f" You asked for this: {facts}." if facts else ""
        has_told = any(isinstance(entry, Speech) and told in entry.text for entry in transcript)
        if remaining and remaining[0].name == TRANSFER and told and not has_told and not self.options.is_ticket:
            return f"One moment, please.{told}"
        if remaining:
            return remaining[0]
        return f"I have done all that the policy allows.{told} Is there anything else?"

    def remaining(self, transcript: Transcript) -> list[Call]:
        remaining = self.gold.copy()
        for call in self.calls_made(transcript):
            if remaining and call == remaining[0]:
                remaining.pop(0)
        return remaining

    def calls_made(self, transcript: Transcript) -> Iterator[Call]:
        """By either side. One that a glitch stopped was not made."""
        for entry in transcript:
            if isinstance(entry, Reply):
                yield from entry.did
            for result in entry.results if isinstance(entry, Calls) and not entry.invalid else ():
                if (glitch := self.glitches.get(result.text)) is None or glitch.lands:
                    yield result.call


def _as_prose(scenario: Scenario) -> str:
    given = scenario.instructions
    parts = [given] if isinstance(given, str) else _in_reading_order(given)
    texts = [part.strip() for part in [scenario.persona, *parts] if part and part.strip(" .")]
    return "\n\n".join(texts)


def _in_reading_order(given: Instructions) -> list[str | None]:
    return [given.known_info, given.unknown_info, given.reason_for_call, given.task_instructions]
