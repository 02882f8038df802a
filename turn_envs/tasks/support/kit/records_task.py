"""What a support task does the same way, be it generated or τ²-bench's."""

import contextlib
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Self

from turn_envs.core.errors import ToolError
from turn_envs.core.records import Records
from turn_envs.core.task import Task
from turn_envs.core.tools import Call, Toolbox, tool
from turn_envs.tasks.support.kit import glitches
from turn_envs.tasks.support.kit.distractors import distractors
from turn_envs.tasks.support.kit.options import SupportOptions
from turn_envs.tasks.support.kit.transfer import TRANSFER


class RecordsTask(Task):
    """A task whose tools act on records. A call that is refused changes none of them."""

    functions: ClassVar[Sequence[Callable[..., Any]]] = ()  # the tools. Each takes the `Records` first.
    distractors_in: ClassVar[str | None] = None  # the package with this domain's distractors.toml
    policy: str
    max_turns = 80
    has_user = True
    options_type = SupportOptions

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.tools = Toolbox(cls.tools | Toolbox.of(f if hasattr(f, "as_tool") else tool(f) for f in cls.functions))

    def __init__(self, records: Records, options: SupportOptions, seed: str) -> None:
        self.records, self.options, self.is_ticket = records, options, options.is_ticket
        self.glitches: glitches.Log = {}
        self._weather = glitches.Weather(seed, options.tool_failures)
        self.max_turns = round(self.max_turns / (1 - options.tool_failures))

    @classmethod
    def spare_tools(cls, options: SupportOptions) -> Toolbox:
        if not options.distractors:
            return super().spare_tools(options)
        return distractors(options.distractors, cls.distractors_in, frozenset(cls.tools))

    def instructions(self) -> str:
        return f"{self.policy}\n\n{glitches.TEXT['notice']}" if self.options.tool_failures else self.policy

    def call(self, call: Call) -> object:
        if call.name in self.user_tools:
            return self.user_call(call)
        function = self.tools[call.name].function
        if self.options.tool_failures:
            self._fail_by_chance(call)
        result = self.records.transact(function, call.arguments)
        if call.name == TRANSFER and not self.is_ticket and self.options.protocol != "tau2":
            self.ended = "transferred"  # a ticket still needs its answer, and τ²-bench's user ends it itself
        return result

    def user_call(self, call: Call) -> object:
        return self.records.transact(self.user_tools[call.name].function, call.arguments)

    def fork(self) -> Self:
        fork = object.__new__(type(self))
        vars(fork).update(vars(self), records=self.records.fork())
        return fork

    def _fail_by_chance(self, call: Call) -> None:
        self._weather, glitch = self._weather.next(self.tools[call.name].writes)
        if glitch:
            has_landed = False
            with contextlib.suppress(ToolError):
                if glitch.lands:
                    self.records.transact(self.tools[call.name].function, call.arguments)
                    has_landed = True
            self.glitches = {**self.glitches, f"Error: {glitch.message}": glitch._replace(lands=has_landed)}
            raise ToolError(glitch.message)
