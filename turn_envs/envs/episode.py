"""One episode: it joins a task and its user, and keeps the turns, the transcript, the rewards and `info`."""

import contextlib
import dataclasses
from collections.abc import Iterator
from typing import Any

from turn_envs.core.actions import Action, parse_action
from turn_envs.core.call_forms import CANONICAL
from turn_envs.core.errors import InvalidAction, ToolError
from turn_envs.core.task import Grade, Options, Task
from turn_envs.core.tools import Call, to_json
from turn_envs.core.transcript import Calls, Entry, Mistake, Notice, Reply, Result, Speech, to_messages
from turn_envs.envs.prompts import PROMPTS, tool_listing
from turn_envs.llm.judge import unmet
from turn_envs.llm.spec import ModelSpec
from turn_envs.users.seats import Seat
from turn_envs.users.simulator import Simulator

MAX_RESULT_LENGTH = 10_000
_MAX_ECHO_LENGTH = 2_000  # of an invalid action, in `messages`
_PROGRESS_STEPS = 1024  # a power of two, so that rewards add up exactly

Step = tuple[str, float, bool, bool, dict[str, Any]]


class Episode:
    def __init__(self, task: Task, task_id: str, options: Options, seat: Seat) -> None:
        self.task, self.task_id, self.options = task, task_id, options
        self.max_turns = options.max_turns or task.max_turns
        self.user: Simulator | None = None
        if task.has_user:
            self.user = task.own_user() or seat.fill(task.goal, task_id, options.split or "train")
        self.transcript: list[Entry] = [Speech(self.user.greeting)] if self.user and self.user.greeting else []
        self.transcript.append(self.user.open() if self.user else Notice(task.opening()))
        self.turn = 0
        self.end = ""
        self.truncated = ""  # why, if it was
        self._errors = 0
        self._paid = 0.0

    def start(self) -> tuple[str, dict[str, Any]]:
        first, greeting = self.transcript[-1], self.user and self.user.greeting
        assert isinstance(first, Reply | Notice)
        message = PROMPTS["greeted" if greeting else "first_message"].format(greeting=greeting, text=first.text)
        parts = self.system_prompt(), tool_listing(type(self.task)), message
        return "\n\n".join(parts), self._info("", first if isinstance(first, Reply) else None)

    def system_prompt(self) -> str:
        how_to_act = PROMPTS[self.user.how_to_act if self.user else "alone"].format(max_turns=self.max_turns)
        return f"{self.task.instructions()}\n\n{how_to_act}"

    def messages(self) -> list[dict[str, Any]]:
        return [{"role": "system", "content": self.system_prompt()}, *to_messages(self.transcript)]

    def step(self, sent: object) -> Step:
        if self.end:
            return PROMPTS["over"], 0.0, not self.truncated, bool(self.truncated), self._info(PROMPTS["over"], None)
        if not self.task.judge:
            return self._step(sent)
        with self._undone_on_failure():
            return self._step(sent)

    def _step(self, sent: object) -> Step:
        action = parse_action(sent, self.task.tools, self.task.shorthand)
        invalid, reply = action.invalid, None
        if action.calls:
            observation, invalid = self._call(action)
        elif self.user and not invalid:
            reply = self.user.reply(action.text)
            self.transcript += [Speech(action.text), reply] if reply.text else [Speech(action.text)]
            observation, self.end, self.truncated = reply.text or PROMPTS["over"], reply.end, reply.truncated
        else:
            invalid = invalid or PROMPTS["nobody_listens"].format(form=CANONICAL)
            observation = f"Error: {invalid}"
            self.transcript.append(Mistake(_cut(action.text, _MAX_ECHO_LENGTH), observation))
        self.turn += 1
        self.end = self.end or self.task.ended
        if self.task.max_errors and self._errors >= self.task.max_errors:
            self.end, self.truncated = "too_many_errors", f"{self._errors} tool calls failed."
        if not self.end and self.turn >= self.max_turns:
            self.end, self.truncated = "max_turns", f"The episode reached its limit of {self.max_turns} turns."
        info = self._info(invalid, reply if reply and reply.text else None)
        return observation, self._settle(info), bool(self.end) and not self.truncated, bool(self.truncated), info

    def cut_short(self, end: str, why: str) -> tuple[float, dict[str, Any]]:
        """Truncate the episode between steps, for an agent that can't go on. Gives the last reward and `info`."""
        self.end, self.truncated = end, why
        info = self._info("", None)
        return self._settle(info), info

    def fork(self) -> "Episode":
        fork = object.__new__(Episode)
        user = self.user and self.user.fork()
        vars(fork).update(vars(self), task=self.task.fork(), user=user, transcript=self.transcript.copy())
        return fork

    @contextlib.contextmanager
    def _undone_on_failure(self) -> Iterator[None]:
        """The judge is asked after the step has had its effect, and its server may be down."""
        before = self.fork()
        try:
            yield
        except BaseException:
            vars(self).update(vars(before))
            raise

    def _call(self, action: Action) -> tuple[str, str]:
        """Run the calls, or none of them if any is invalid."""
        bound, faults = [], {}
        for index, call in enumerate(action.calls):
            try:
                bound.append(self.task.tools.bind(call))
            except InvalidAction as fault:
                faults[index] = str(fault)
        results = []
        for index, (call, call_id) in enumerate(zip(action.calls, self._call_ids(action), strict=True)):
            if faults:
                text, ok = f"Error: {faults[index]}" if index in faults else PROMPTS["not_run"], False
            else:
                text, ok = self._run(bound[index])
            results.append(Result(call, call_id, _cut(text, MAX_RESULT_LENGTH), ok))
        self._errors += len(faults) or sum(not result.ok for result in results)
        self.transcript.append(Calls(action.text, tuple(results), bool(faults)))
        return "\n\n".join(result.text for result in results), next(iter(faults.values()), "")

    def _run(self, call: Call) -> tuple[str, bool]:
        if self.task.ended:
            return PROMPTS["too_late"], False
        try:
            value = self.task.call(call)
        except ToolError as error:
            return f"Error: {error}", False
        return value if isinstance(value, str) else to_json(value), True

    def _call_ids(self, action: Action) -> list[str]:
        """The agent's own ids where they can be used. Ours have nine letters and digits, which Mistral demands."""
        ours = [f"c{self.turn:06d}{index:02d}" for index in range(len(action.calls))]
        given = [
            each for each in action.call_ids if isinstance(each, str) and each.isprintable() and 0 < len(each) < 99
        ]
        return given if len(set(given)) == len(ours) else ours

    def _info(self, invalid: str, reply: Reply | None) -> dict[str, Any]:
        info: dict[str, Any] = {"task_id": self.task_id, "turn": self.turn, "invalid": invalid}
        if reply:
            info["user_heard"] = list(reply.heard)
            info["user_revealed"] = list(dict.fromkeys(topic for _, topic in reply.revealed))
        return info | self.user.info(bool(self.end)) if self.user else info

    def _settle(self, info: dict[str, Any]) -> float:
        """This step's reward. On the last step the grade also goes into `info`."""
        by_progress = self.options.reward == "progress"
        if not self.end and not by_progress:
            return 0.0
        grade = self.task.grade(self.transcript)
        if self.end and self.task.judge and grade.assertions:
            grade = self._judged(grade)
        success = bool(self.end) and not self.truncated and grade.success
        earned = float(success)
        if by_progress and not success and not grade.breach:
            earned = round(min(max(grade.progress, 0), 1) * _PROGRESS_STEPS) / _PROGRESS_STEPS / 2
        reward, self._paid = earned - self._paid, earned
        if self.end:
            info |= self._report(grade, success)
        return reward

    def _judged(self, grade: Grade) -> Grade:
        """A truncated episode has failed already, so the judge is spared."""
        if self.truncated:
            return dataclasses.replace(grade, assertions=())
        faults = unmet(ModelSpec.read(self.task.judge, "judge"), self.transcript, grade.assertions)
        checks = {**grade.checks, "assertions": 1 - len(faults) / len(grade.assertions)}
        return dataclasses.replace(grade, checks=checks, failures=[*grade.failures, *faults], assertions=())

    def _report(self, grade: Grade, success: bool) -> dict[str, Any]:
        return {
            "is_success": success,
            "end": self.end,
            "checks": {name: float(score) for name, score in grade.checks.items()},
            "failures": [*filter(None, [self.truncated]), *grade.failures],
            "expected": list(grade.expected),
            "actual": list(grade.actual),
            "tags": list(self.task.tags),
            **({"ungraded": list(grade.assertions)} if grade.assertions else {}),
        }


def _cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[:limit] + PROMPTS["cut"].format(shown=limit, length=len(text))
