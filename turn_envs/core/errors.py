"""The three kinds of fault, told apart by whose they are."""


class InfrastructureError(RuntimeError):
    """A fault that is not the agent's, such as a model server that is down. It is never turned into a reward."""


class ToolError(Exception):
    """Raised by a tool to refuse a call. The agent sees the message after `Error:`."""


class InvalidAction(Exception):
    """An action that could not be understood. The message tells the agent how to mend it."""
