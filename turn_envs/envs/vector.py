"""The vector env that `gym.make_vec` gives by default. Its envs wait at the same time."""

import copy
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import wait
from functools import partial
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, SyncVectorEnv

from turn_envs.envs.base import TurnEnv
from turn_envs.envs.threads import pool


class _Replay:
    """Stands in for an env that has made its move, so that Gymnasium's own code does the batching."""

    def __init__(self, env: Any, result: Any) -> None:
        self.env, self.results = env, [result]

    def step(self, action: object) -> Any:
        return self.results.pop()

    def reset(self, **settings: Any) -> Any:
        return self.results.pop() if self.results else self.env.reset(**settings)


class ThreadedVectorEnv(SyncVectorEnv):
    """If a step raises, those envs that took it keep their results. Repeating it steps only the others."""

    def __init__(self, first: TurnEnv[Any], num_envs: int, autoreset_mode: str | AutoresetMode) -> None:
        if num_envs < 1:
            raise ValueError(f"num_envs must be at least 1, not {num_envs}.")
        super().__init__([partial(copy.deepcopy, first)] * num_envs, autoreset_mode=autoreset_mode)
        self._kept: dict[int, Any] = {}
        self._actions: list[Any] = []

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> Any:
        self._kept, self._actions = {}, []
        if seed is None or isinstance(seed, int | np.integer):
            seed = [None if seed is None else int(seed) + place for place in range(self.num_envs)]
        self._require_one_each(seed, "seeds")
        own = {name: value for name, value in (options or {}).items() if name != "reset_mask"}
        mask = (options or {}).get("reset_mask", [True] * self.num_envs)
        moves = {at: partial(env.reset, seed=seed[at], options=own) for at, env in enumerate(self.envs) if mask[at]}
        return self._together(moves, partial(super().reset, seed=list(seed), options=options and dict(options)))

    def step(self, actions: Any) -> Any:
        self._require_one_each(actions, "actions")
        if self._kept and not self._actions:
            raise ValueError("The last reset failed. Reset again.")
        if changed := [place for place in self._kept if actions[place] != self._actions[place]]:
            raise ValueError(f"Env {changed[0]} has taken its action of the step that failed. Send that one again.")
        self._actions = list(actions)
        if self.autoreset_mode == AutoresetMode.DISABLED:  # a step after the end is harmless, so a group can go on
            self._autoreset_envs[:] = False
        restarts = self._autoreset_envs & (self.autoreset_mode == AutoresetMode.NEXT_STEP)
        moves = {at: env.reset if restarts[at] else partial(env.step, actions[at]) for at, env in enumerate(self.envs)}
        return self._together(moves, partial(super().step, actions))

    def _together(self, moves: Mapping[int, Callable[[], Any]], batch: Callable[[], Any]) -> Any:
        futures = {place: pool().submit(move) for place, move in moves.items() if place not in self._kept}
        wait(futures.values())
        self._kept |= {place: future.result() for place, future in futures.items() if not future.exception()}
        for future in futures.values():
            future.result()
        envs, kept, self._kept = self.envs, self._kept, {}
        self.envs = [_Replay(env, kept.get(place)) for place, env in enumerate(envs)]  # type: ignore[misc]
        try:
            return batch()
        finally:
            self.envs = envs

    def _require_one_each(self, given: Sequence[Any], what: str) -> None:
        if isinstance(given, str | Mapping) or len(given) != self.num_envs:
            raise ValueError(f"This takes a list of {self.num_envs} {what}, one for each env.")
