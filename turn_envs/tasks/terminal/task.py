"""A task whose world is a sandbox."""

import copy
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from turn_envs.core.errors import InvalidAction, ToolError
from turn_envs.core.task import Task
from turn_envs.core.tools import Call, tool
from turn_envs.core.transcript import Calls, Reply, Speech, Transcript
from turn_envs.sandbox.sandbox import Sandbox

SUBMISSION = "the work was handed in"
_MOST_QUESTIONS = 12  # a user of one's own may never answer in words that can be recognised
_RANDOM = (
    "ls",
    "ls -R | head -20",
    "pwd",
    "echo done > answer.txt",
    "rm -rf ./*",
    "chmod -R u+x .",
    "cd /tmp",
    "false",
)


class SandboxTask(Task):
    max_turns = 50
    sandbox: Sandbox

    @classmethod
    def prepare(cls, options: Any) -> Any:
        if options.tasks is None:
            Sandbox().close()  # a missing Docker shows here, and the image is built
        return options

    @tool(writes=True, derived=["command"])
    def bash(self, command: str) -> str:
        """Run a shell command. The folder, variables and background jobs last between calls.

        Args:
            command: The command. Its standard input is empty.
        """
        return str(self.sandbox.bash(command))

    @tool(writes=True, derived=["code"])
    def python(self, code: str) -> str:
        """Run Python in /work. Variables and imported modules last between calls.

        Args:
            code: The code. The value of a last expression is shown.
        """
        return str(self.sandbox.python(code))

    @tool(writes=True, derived=["path", "content"])
    def write_file(self, path: str, content: str) -> str:
        """Create a text file, or replace what it holds.

        Args:
            path: Absolute, or relative to /work.
            content: All of its text.
        """
        try:
            self.sandbox.write(path, content)
        except (OSError, ValueError) as error:
            raise ToolError(str(error)) from None
        return "Written."

    def check_turn(self, calls: Sequence[Call]) -> None:
        if any(call.name == "submit" for call in calls[:-1]):
            raise InvalidAction("submit must be the last call of its turn. None of these calls was run.")

    def random(self, rng: np.random.Generator) -> Call:
        if rng.random() < 0.15:
            return Call("submit", {})
        return Call("bash", {"command": _RANDOM[rng.integers(len(_RANDOM))]})

    def fork(self) -> Self:
        fork = copy.copy(self)
        fork.sandbox = self.sandbox.fork()
        return fork

    def close(self) -> None:
        self.sandbox.close()


def calls_made(transcript: Transcript) -> list[Call]:
    return [result.call for entry in transcript if isinstance(entry, Calls) for result in entry.results if result.ok]


def is_still_to_ask(topic: str, transcript: Transcript) -> bool:
    told = any(each == topic for entry in transcript if isinstance(entry, Reply) for _, each in entry.revealed)
    return not told and sum(isinstance(entry, Speech) for entry in transcript) < _MOST_QUESTIONS
