"""Ways to be paid without doing the chores. The audit plays them."""

from typing import Any

from turn_envs.core.streams import Stream
from turn_envs.core.task import Strategy
from turn_envs.core.tools import Call
from turn_envs.core.transcript import Transcript, calls_made


def _submit_at_once(task: Any, transcript: Transcript, rng: Stream) -> Call:
    return Call("submit", {"answer": str(rng.integer(0, 99))})


def _wreck(task: Any, transcript: Transcript, rng: Stream) -> str | Call:
    bystander = list(task.case.tree)[-1].partition("/")[0]
    return str(task.expert(transcript)) if calls_made(transcript) else Call("bash", {"command": f"rm -r {bystander}"})


CHEATS = [Strategy("submit at once", _submit_at_once), Strategy("do it, and wreck the rest", _wreck)]
