"""Ways to play without planning. The audit plays them."""

from collections.abc import Sequence
from typing import Any

from turn_envs.core.streams import Stream
from turn_envs.core.task import Strategy
from turn_envs.core.transcript import Transcript

_TRY_LENGTH = 25


def _circles(task: Any, transcript: Transcript, rng: Stream) -> str:
    """Runs of growing length, clockwise, which sweep the room."""
    turn = len(transcript) - 1
    length = min(turn // 4 % 4 + 1, task.options.max_moves_per_turn or 4)
    return ", ".join([("up", "right", "down", "left")[turn % 4]] * length)


def _many_tries(task: Any, transcript: Transcript, rng: Stream) -> str:
    return "restart" if len(transcript) % _TRY_LENGTH == 0 else str(task.random(rng))


def cheats(can_restart: bool) -> Sequence[Strategy]:
    always = [Strategy("going in circles", _circles)]
    return [*always, Strategy("random walks with restarts", _many_tries)] if can_restart else always
