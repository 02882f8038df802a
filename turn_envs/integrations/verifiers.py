"""verifiers: a taskset, its env and a harness. The module `turn_envs_verifiers` gives them their id."""

import contextlib
import itertools
from collections.abc import Iterator
from typing import Any

import verifiers.v1 as vf
from openai import APIError, AsyncOpenAI
from verifiers.v1.dialects.chat import message_to_wire
from verifiers.v1.runtimes import ProgramResult, SubprocessConfig

from turn_envs.core.errors import InfrastructureError
from turn_envs.envs.games.seat import SeatEnv
from turn_envs.envs.games.zoo import AecGame
from turn_envs.envs.threads import in_thread
from turn_envs.integrations.rollout import Message, Rollout
from turn_envs.runs.playing import make

__all__ = ["TurnEnv", "TurnHarness", "TurnTaskset"]


class TurnConfig(vf.TasksetConfig):
    env: str = "Turn/Retail-v0"
    options: dict[str, Any] = {}  # noqa: RUF012
    first_seed: int = 0


class TurnData(vf.TaskData):
    env: str
    options: dict[str, Any]
    seed: int
    is_self_play: bool
    chat_tools: list[dict[str, Any]] = []  # noqa: RUF012


class TurnTask(vf.Task[TurnData, vf.State, vf.TaskConfig]):
    pass


class TurnTaskset(vf.Taskset[TurnTask, TurnConfig]):
    INFINITE = True

    def load(self) -> Iterator[TurnTask]:
        config = self.config
        with make(config.env, **config.options) as env:
            is_self_play = isinstance(env, SeatEnv) and config.options.keys().isdisjoint(("seat", "opponents"))
        for seed in itertools.count(config.first_seed):
            fields = {"env": config.env, "options": config.options, "seed": seed, "is_self_play": is_self_play}
            yield TurnTask(TurnData(name=f"{config.env}#{seed}", **fields), config.task)


class TurnHarnessConfig(vf.HarnessConfig):
    pass


class TurnHarness(vf.Harness[TurnHarnessConfig]):
    """One request a turn, from this process, with the episode's tools. It installs and runs nothing."""

    APPENDS_SYSTEM_PROMPT = SUPPORTS_RESUME = True
    EXECUTES_CODE = NEEDS_CONTAINER = False

    async def launch(
        self, ctx: Any, trace: Any, runtime: Any, endpoint: str, secret: str, mcp_urls: Any, data: TurnData
    ) -> ProgramResult:
        request: dict[str, Any] = {"model": ctx.model, "messages": [message_to_wire(each) for each in data.prompt]}
        request |= {"tools": data.chat_tools} if data.chat_tools else {}
        async with AsyncOpenAI(base_url=endpoint, api_key=secret, timeout=None, max_retries=0) as client:
            try:
                await client.chat.completions.create(**request)
            except APIError as error:  # verifiers tells its own stops from faults
                return ProgramResult(exit_code=1, stdout="", stderr=str(error))
        return ProgramResult(exit_code=0, stdout="", stderr="")


class TurnEnvConfig(vf.EnvConfig):
    player: vf.AgentConfig = vf.AgentConfig(runtime=SubprocessConfig())  # the default is a hosted sandbox


class TurnEnv(vf.Env[TurnEnvConfig]):
    """An outage fails the episode, which verifiers then leaves out or retries."""

    async def run(self, task: TurnTask, agents: Any) -> None:
        async with contextlib.AsyncExitStack() as stack:

            async def seat(tools: list[dict[str, Any]]) -> _Seat:
                own = TurnTask(task.data.model_copy(update={"chat_tools": tools}), task.config)
                return _Seat(await stack.enter_async_context(agents.player.interaction(own)))

            await (_self_play if task.data.is_self_play else _single)(task.data, seat)


class _Seat:
    def __init__(self, interaction: Any) -> None:
        self.interaction, self.shown, self.open_calls = interaction, 0, list[str]()

    async def act(self, messages: list[Message]) -> Message | None:
        """The model's next message, or None if verifiers has stopped it."""
        news = [each for each in messages[self.shown :] if not self.shown or each["role"] != "assistant"]
        if self.open_calls != [each["tool_call_id"] for each in news if each["role"] == "tool"]:
            # The calls were written as text, or were not understood, and the answers must fit what was sent.
            text = "\n\n".join(each["content"] for each in news)
            answers = [{"role": "tool", "tool_call_id": each, "content": text} for each in self.open_calls]
            news = answers or [{"role": "user", "content": text}]
        segment, self.shown = await self.interaction.turn(news), len(messages)
        if segment.terminated:
            if not self.interaction.trace.stop_condition or self.interaction.trace.errors:
                raise InfrastructureError(f"The model's turn failed: {self.interaction.trace.errors}")
            return None
        reply: Message = message_to_wire(segment.messages[0])
        self.open_calls = [call["id"] for call in reply.get("tool_calls") or ()]
        return reply

    def record(self, reward: float, info: dict[str, Any]) -> None:
        self.interaction.trace.record_reward("reward", reward)
        self.interaction.trace.info["turn_envs"] = info


async def _single(data: TurnData, new_seat: Any) -> None:
    rollout = await in_thread(Rollout, data.env, data.seed, data.options)
    with rollout.env:  # an error that verifiers keeps would keep the episode alive
        seat = await new_seat(rollout.env.tools)
        while not rollout.is_over:
            reply = await seat.act(rollout.env.messages)
            await (in_thread(rollout.step, reply) if reply else in_thread(rollout.cut_short))
    seat.record(rollout.reward, rollout.info)


async def _self_play(data: TurnData, new_seat: Any) -> None:
    """A trace for each seat that has moved. One that verifiers has stopped makes the game's default moves."""
    with make(data.env, **data.options) as env:
        game = AecGame(env.task_type, **data.options)  # type: ignore[arg-type]
    game.reset(data.seed)
    seats: dict[str, _Seat] = {}
    stopped = set()
    while not game.match.end:
        agent = game.agent_selection
        seats[agent] = seats.get(agent) or await new_seat(game.tools[agent])
        if (reply := None if agent in stopped else await seats[agent].act(game.messages[agent])) is None:
            stopped.add(agent)
        game.step(reply)
    for agent, seat in seats.items():
        seat.record(game.rewards[agent], game.infos[agent] | {"seat": agent})
