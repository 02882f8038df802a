"""OpenEnv: a server of many episodes at once, each in a WebSocket session."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import uvicorn
from fastapi.responses import JSONResponse
from openenv.core.env_server import Action, ConcurrencyConfig, Environment, Observation, State, create_fastapi_app

from turn_envs.integrations.rollout import Rollout, names

MAX_MESSAGE_SIZE = 2**20  # bytes. The longest valid action takes up to 600,000 as JSON.


class TurnAction(Action):
    message: str | dict[str, Any]  # text, or an assistant message


class TurnObservation(Observation):
    text: str
    messages: list[dict[str, Any]]  # the new ones, for a client that chats
    tools: list[dict[str, Any]] = []  # noqa: RUF012
    truncated: bool = False
    info: dict[str, Any]


class TurnEnvironment(Environment):
    SUPPORTS_CONCURRENT_SESSIONS = True

    def __init__(self, id: str, options: Mapping[str, Any]) -> None:
        super().__init__()
        self.id, self.options = id, options
        self._rollout: Rollout | None = None
        self._is_closed = False

    def reset(self, seed: int | None = None, episode_id: str | None = None, **others: Any) -> TurnObservation:
        if others:
            raise ValueError(f"A client chooses only the seed, and not {next(iter(others))!r:.40}.")
        if seed is not None and (type(seed) is not int or not 0 <= seed < 2**63):
            raise ValueError("A seed is a whole number from 0 to 2**63 - 1.")
        self._require_open()
        self._rollout = rollout = Rollout(self.id, seed, self.options)
        env = rollout.env
        return TurnObservation(text=rollout.observation, messages=env.messages, tools=env.tools, info=rollout.info)

    def step(self, action: TurnAction, timeout_s: float | None = None, **_: Any) -> TurnObservation:
        self._require_open()
        if not (rollout := self._rollout):
            raise ValueError("There is no episode yet: reset first, in the same WebSocket session.")
        text, reward, _terminated, truncated, info = rollout.step(action.message)
        return TurnObservation(
            text=text, messages=rollout.news(), truncated=truncated, info=info, reward=reward, done=rollout.is_over
        )

    @property
    def state(self) -> State:
        info = self._rollout.info if self._rollout else {}
        return State(episode_id=info.get("task_id"), step_count=info.get("turn", 0))

    def close(self) -> None:
        self._rollout, self._is_closed = None, True

    def _require_open(self) -> None:
        if self._is_closed:
            raise ValueError("This session was idle for too long, and has been freed. Connect again.")


def app(id: str, options: Mapping[str, Any], max_episodes: int = 64, idle_timeout: float = 600) -> Any:
    names(id, (), options)
    limits = ConcurrencyConfig(max_concurrent_envs=max_episodes, session_timeout=idle_timeout)
    factory = partial(TurnEnvironment, id, options)
    served = create_fastapi_app(factory, TurnAction, TurnObservation, concurrency_config=limits, env_name="turn_envs")

    async def only_reads(request: Any, call_next: Any) -> Any:
        """Over plain HTTP OpenEnv keeps no state, and caps neither the episodes nor the size of a request."""
        if request.method == "GET":
            return await call_next(request)
        return JSONResponse({"detail": "Episodes are played over the WebSocket at /ws."}, 405)

    served.middleware("http")(only_reads)
    return served


def serve(served: Any, host: str, port: int) -> None:
    uvicorn.run(served, host=host, port=port, ws_max_size=MAX_MESSAGE_SIZE, log_level="warning")
