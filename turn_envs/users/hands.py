"""The user's hold on its own tools, for one turn."""

from turn_envs.core.errors import InvalidAction, ToolError
from turn_envs.core.task import Task
from turn_envs.core.tools import Call, to_json
from turn_envs.users.vocabulary import Vocabulary


class Hands:
    def __init__(self, task: Task) -> None:
        self.tools, self._run = task.user_tools, task.user_call
        self.vocabulary: Vocabulary = task.user_vocabulary
        self.used: list[Call] = []

    def use(self, call: Call) -> str:
        """What the user then sees."""
        try:
            seen = self._run(self.tools.bind(call))
        except (InvalidAction, ToolError) as error:
            return f"Error: {error}"
        self.used.append(call)
        return seen if isinstance(seen, str) else to_json(seen)
