"""A sandbox as two tools."""

from typing import TYPE_CHECKING, Any

from turn_envs.core.tools import Toolbox, tool

if TYPE_CHECKING:
    from turn_envs.sandbox.sandbox import Sandbox


@tool(derived=["command"])
def bash(sandbox: Any, command: str) -> str:
    """Run a command in a scratch Linux container, which has no network. The folder and variables last between calls.

    Args:
        command: The command. It is stopped after 10 seconds.
    """
    return str(sandbox.bash(command))


@tool(derived=["code"])
def python(sandbox: Any, code: str) -> str:
    """Run Python in that same container. Variables last between calls, and the value of a last expression is shown.

    Args:
        code: The code. It is stopped after 10 seconds.
    """
    return str(sandbox.python(code))


TOOLS = Toolbox.of([bash, python])


def new_sandbox() -> "Sandbox":
    from turn_envs.sandbox.sandbox import Sandbox  # the docker SDK is slow to import

    return Sandbox()
