"""A task with a scratch sandbox or spare tools beside it, as calls see it. The task knows nothing of them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from turn_envs.core.task import Task
from turn_envs.core.tools import Call, Toolbox
from turn_envs.core.transcript import Calls, Entry, Transcript
from turn_envs.core.world import Options
from turn_envs.sandbox.tools import TOOLS

if TYPE_CHECKING:
    from turn_envs.sandbox.sandbox import Sandbox


def all_tools(kind: type[Task], options: Options) -> Toolbox:
    tools = kind.tools
    if spare := kind.spare_tools(options):
        tools = Toolbox(sorted((tools | spare).items()))  # or their place would give them away
    if options.sandbox and (taken := sorted(tools.keys() & TOOLS.keys())):
        raise ValueError(f"The option sandbox does not apply: this task has a {taken[0]} tool of its own.")
    return Toolbox(tools | TOOLS) if options.sandbox else tools


class Equipped:
    def __init__(self, task: Task, tools: Toolbox, sandbox: "Sandbox | None") -> None:
        self.task, self.tools, self.sandbox = task, tools, sandbox

    def bind(self, call: Call) -> Call:
        return self.task.bind(call) if call.name in self.task.tools else self.tools.bind(call)

    def check_turn(self, calls: Sequence[Call]) -> None:
        self.task.check_turn([call for call in calls if call.name in self.task.tools])

    def call(self, call: Call) -> object:
        if call.name in self.task.tools:
            return self.task.call(call)
        return self.tools[call.name].function(self.sandbox, **call.arguments)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.task, name)


def only_own(transcript: Transcript, task: Task) -> list[Entry]:
    entries: list[Entry] = []
    for entry in transcript:
        if not isinstance(entry, Calls):
            entries.append(entry)
        elif results := tuple(each for each in entry.results if each.call.name in task.tools):
            entries.append(replace(entry, results=results))
    return entries
