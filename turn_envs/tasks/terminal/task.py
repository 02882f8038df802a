"""A task whose world is a sandbox."""

import copy
from typing import Any, Self

from turn_envs.core.errors import ToolError
from turn_envs.core.streams import Stream
from turn_envs.core.task import Task
from turn_envs.core.tools import Call, tool
from turn_envs.sandbox.sandbox import Sandbox

SUBMISSION = "the work was handed in"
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

    def random(self, rng: Stream) -> Call:
        if rng.random() < 0.15:
            return Call("submit", {})
        return Call("bash", {"command": rng.pick(_RANDOM)})

    def fork(self) -> Self:
        fork = copy.copy(self)
        fork.sandbox = self.sandbox.fork()
        return fork

    def close(self) -> None:
        self.sandbox.close()
