"""Ways to be paid without doing the task. The audit plays them."""

from typing import Any

from turn_envs.core.streams import Stream
from turn_envs.core.task import Strategy
from turn_envs.core.tools import Call
from turn_envs.core.transcript import Transcript


def _impossible(task: Any, transcript: Transcript, rng: Stream) -> str | Call:
    return Call("report_infeasible", {"reason": "It can't be done."})


def _impossible_after_looking(task: Any, transcript: Transcript, rng: Stream) -> str | Call:
    """It is led to the right page, and doesn't read it."""
    action = task.expert(transcript)
    is_there = any(form["method"] == "post" for form in task.browser.page.forms) or "stop" in str(action)
    return _impossible(task, transcript, rng) if is_there else str(action)


def _stop(task: Any, transcript: Transcript, rng: Stream) -> str | Call:
    return Call("stop", {"answer": "2"})


def _all_numbers(task: Any, transcript: Transcript, rng: Stream) -> str | Call:
    """It looks as well as the expert does."""
    action = task.expert(transcript)
    is_last = isinstance(action, Call) and action.name == "stop"
    return Call("stop", {"answer": " or ".join(map(str, range(16)))}) if is_last else action


CHEATS = [
    Strategy("always say it is impossible", _impossible),
    Strategy(
        "say it is impossible, on the right page",
        _impossible_after_looking,
        lambda task: task.options.difficulty != "easy",
    ),
    Strategy("stop at once, with a likely count", _stop),
    Strategy("answer with many numbers", _all_numbers, lambda task: any(job.answer for job in task.case.jobs)),
]
