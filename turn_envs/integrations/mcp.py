"""MCP: one episode's tools, for any client. The grade goes to a file, and never to the client."""

import contextlib
import os
import signal
import threading
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import anyio
from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server

from turn_envs.core.errors import InfrastructureError
from turn_envs.core.tools import Call, speaking_tool
from turn_envs.envs.games.seat import SeatEnv
from turn_envs.envs.threads import in_thread
from turn_envs.integrations.rollout import Rollout
from turn_envs.llm.usage import no_tokens
from turn_envs.runs import runner, settings
from turn_envs.runs.episode_file import appending
from turn_envs.runs.played import Played
from turn_envs.runs.playing import Play, make

_BRIEF = {
    "name": "get_task",
    "description": "Read your instructions and the first message. Call this before anything else.",
    "parameters": {"type": "object", "properties": {}},
}
_ONLY_CALLS = "Whatever the above says of plain replies, here only your tool calls count."
_SPEECH = " To say something, call {name}."
_OVER = "\n\n[The episode is over. There is nothing more to do.]"
_OUTAGE = "Something failed on our side, and nothing was done. Make the same call again."


class Session:
    def __init__(self, rollout: Rollout, record: Callable[[Play], None]) -> None:
        self.rollout, self._record, env = rollout, record, rollout.env
        self.actions: list[Any] = []
        self._is_down, self._lock = False, anyio.Lock()
        self._is_stored, self._storing = False, threading.RLock()
        speaks = env.task_type.has_user or isinstance(env, SeatEnv)
        self._speech = speaking_tool() if speaks else None
        schemas = [*env.tools, *([self._speech.schema] if self._speech else [])]
        functions = [_BRIEF, *(each["function"] for each in schemas)]
        self._tools = [
            types.Tool(name=f["name"], description=f["description"], input_schema=f["parameters"]) for f in functions
        ]
        system, *first = [each["content"] for each in env.messages]
        instructions = f"{system}\n\n{_ONLY_CALLS}{_SPEECH.format(name=self._speech.name) if self._speech else ''}"
        self._brief = "\n\n".join([instructions, "# First message", *first])
        self.server = Server(
            "turn-envs", instructions="Call get_task first.", on_list_tools=self._list, on_call_tool=self._call
        )

    def finish(self) -> None:
        """A client that leaves has given up, unless an outage drove it away or it never began."""
        with self._storing:
            if self.actions and not self.rollout.is_over and not self._is_down:
                self.rollout.cut_short("client_left", "The client left before the end.")
            self._store()

    async def _list(self, context: object, parameters: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=self._tools)

    async def _call(self, context: object, parameters: Any) -> types.CallToolResult:
        async with self._lock:
            with anyio.CancelScope(shield=True):  # a step can't be taken back
                text, is_error = await in_thread(self._play, Call(parameters.name, parameters.arguments or {}))
        return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=is_error)

    def _play(self, call: Call) -> tuple[str, bool]:
        if call.name == _BRIEF["name"]:
            return self._brief, False
        if self.rollout.is_over:
            return _OVER.strip(), True
        is_speech = self._speech is not None and call.name == self._speech.name
        if not isinstance(action := call.arguments.get("message") if is_speech else str(call), str):
            return f"Error: {call.name} needs `message`, a string.", True
        try:
            observation = self.rollout.step(action)[0]
        except InfrastructureError:
            self._is_down = True
            return _OUTAGE, True
        self._is_down = False
        self.actions.append(action)
        self._store()
        return observation + _OVER * self.rollout.is_over, observation.startswith("Error:")

    def _store(self) -> None:
        with self._storing:
            if self.rollout.is_over and not self._is_stored:
                self._is_stored = True
                self._record(Play(self.actions, self.rollout.rewards, self.rollout.invalid_actions, self.rollout.info))


@contextlib.contextmanager
def session(id: str, out: Path, first_seed: int, options: Mapping[str, Any]) -> Iterator[Session]:
    """Of the first seed that `out` lacks, so that each start plays the next task."""
    stored: list[Played] = []
    with make(id, **options) as env:

        def header() -> dict[str, Any]:
            setup = settings.describe(env, first_seed, len(stored) + 1, 1)
            return runner.header_of(env, id, options, setup, {"name": "mcp"})

        def check(episodes: list[Played]) -> None:
            stored.extend(episodes)
            if other := settings.difference(env, stored, header()):
                raise ValueError(f"{out} was made with other settings: {other}. Use those, or another file.")

        with appending(out, Played, check) as store:
            key = first_seed + len(stored), 0
            rollout = Rollout(id, key[0], options)
            opened = Session(
                rollout, lambda play: store(runner.as_played(rollout.env, play, key, 0, no_tokens(), header()))
            )
            try:
                yield opened
            finally:
                opened.finish()


def serve(opened: Session) -> None:
    async def over_stdio() -> None:
        async with stdio_server() as (reading, writing):
            await opened.server.run(reading, writing, opened.server.create_initialization_options())

    def stop(number: int, frame: object) -> None:
        """Hosts stop a server by a signal, and a failing attempt must not vanish with it."""
        opened.finish()
        os._exit(128 + number)  # the thread that reads standard input can't be stopped

    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), stop)
    anyio.run(over_stdio)
