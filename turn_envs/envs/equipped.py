"""A task with a scratch sandbox beside it, as the reading and running of calls see it. The task knows nothing of it."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from turn_envs.core.task import Task
from turn_envs.core.tools import Call, Toolbox
from turn_envs.core.transcript import Calls, Entry, Transcript
from turn_envs.sandbox.tools import TOOLS

if TYPE_CHECKING:
    from turn_envs.sandbox.sandbox import Sandbox


@cache
def tools_with_sandbox(kind: type[Task]) -> Toolbox:
    if taken := sorted(kind.tools.keys() & TOOLS.keys()):
        raise ValueError(f"The option sandbox does not apply: this task has a {taken[0]} tool of its own.")
    return Toolbox(kind.tools | TOOLS)


class Equipped:
    def __init__(self, task: Task, sandbox: "Sandbox") -> None:
        self.task, self.sandbox, self.tools = task, sandbox, tools_with_sandbox(type(task))

    def bind(self, call: Call) -> Call:
        return self.task.bind(call) if call.name in self.task.tools else self.tools.bind(call)

    def check_turn(self, calls: Sequence[Call]) -> None:
        self.task.check_turn([call for call in calls if call.name not in TOOLS])

    def call(self, call: Call) -> object:
        return TOOLS[call.name].function(self.sandbox, **call.arguments) if call.name in TOOLS else self.task.call(call)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.task, name)


def without_sandbox(transcript: Transcript) -> list[Entry]:
    entries: list[Entry] = []
    for entry in transcript:
        if not isinstance(entry, Calls):
            entries.append(entry)
        elif results := tuple(each for each in entry.results if each.call.name not in TOOLS):
            entries.append(replace(entry, results=results))
    return entries
