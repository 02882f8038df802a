"""One episode: it joins a task and its user, and keeps the turns, the transcript, the rewards and `info`."""

import contextlib
import dataclasses
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from msgspec.structs import replace

from turn_envs.core.actions import Action
from turn_envs.core.acts import as_json
from turn_envs.core.call_forms import CANONICAL
from turn_envs.core.errors import InvalidAction
from turn_envs.core.task import Grade, Task
from turn_envs.core.transcript import Calls, Entry, Mistake, Notice, Reply, Speech, Transcript, to_messages
from turn_envs.core.world import Options
from turn_envs.envs.base import Step
from turn_envs.envs.calling import MAX_ECHO_LENGTH, Reading, cut, read_action, run_calls
from turn_envs.envs.equipped import Equipped, all_tools, only_own
from turn_envs.envs.options import judging
from turn_envs.envs.prompts import PROMPTS, tool_listing
from turn_envs.grading.speech import with_speech_checks
from turn_envs.llm.judge import unmet
from turn_envs.llm.spec import ModelSpec
from turn_envs.sandbox.tools import new_sandbox
from turn_envs.users.hands import Hands
from turn_envs.users.seats import Seat
from turn_envs.users.simulator import Simulator

_PROGRESS_STEPS = 1024  # a power of two, so that rewards add up exactly


class Episode:
    def __init__(self, task: Task, task_id: str, options: Options, seat: Seat) -> None:
        self.task, self.task_id, self.options = task, task_id, options
        self.max_turns = options.max_turns or task.max_turns
        self.user: Simulator | None = None
        if task.has_user:
            if task.goal is None:
                raise TypeError(f"{type(task).__name__} has a user, so each of its tasks needs a `goal`.")
            self.user = task.own_user() or seat.fill(task.goal, task_id, options.drawn_split)
        self.transcript: list[Entry] = [Speech(self.user.greeting)] if self.user and self.user.greeting else []
        first = self.user.open() if self.user else Notice(task.opening())
        self.transcript.append(replace(first, text=f"{first.text}\n\n{scene}") if (scene := task.scene()) else first)
        self.turn = 0
        self.end = ""
        self.truncated = ""  # why, if it was
        self._errors = 0
        self._paid = 0.0
        judge, self._rubric = judging(options)
        self._judge = task.judge or judge
        if judge and not (self._rubric or options.tasks):
            self._rubric = list(PROMPTS["rubric"])
        self.sandbox = new_sandbox() if options.sandbox else None
        self._is_equipped = options.sandbox or bool(task.spare_tools(options))

    @property
    def tasks_transcript(self) -> Transcript:
        """What the task's grade and expert read."""
        return only_own(self.transcript, self.task) if self._is_equipped else self.transcript

    def start(self) -> tuple[str, dict[str, Any]]:
        first, greeting = self.transcript[-1], self.user and self.user.greeting
        assert isinstance(first, Reply | Notice)
        message = PROMPTS["greeted" if greeting else "first_message"].format(greeting=greeting, text=first.text)
        tools = all_tools(type(self.task), self.options)
        parts = self.system_prompt(), tool_listing(tuple(tools.values())), message
        return "\n\n".join(parts), self._info("", first if isinstance(first, Reply) else None)

    def system_prompt(self) -> str:
        how_to_act = PROMPTS[self.user.how_to_act if self.user else "alone"].format(max_turns=self.max_turns)
        return f"{self.task.instructions()}\n\n{how_to_act} {self.task.shorthand_help}".rstrip()

    def messages(self) -> list[dict[str, Any]]:
        return [{"role": "system", "content": self.system_prompt()}, *to_messages(self.transcript)]

    def step(self, sent: object) -> Step:
        if self.end:
            return PROMPTS["over"], 0.0, not self.truncated, bool(self.truncated), self._info(PROMPTS["over"], None)
        if not (self._judge or self.task.user_tools):
            return self._step(sent)
        with self._undone_on_failure():
            return self._step(sent)

    def _step(self, sent: object) -> Step:
        task, reply = self.task, None
        actor = Equipped(task, all_tools(type(task), self.options), self.sandbox) if self._is_equipped else task
        reading = read_action(actor, sent)
        action = reading.action
        if action.calls:
            answers: Sequence[Reply] = ()
            if task.hands_in:
                calls, observation, invalid, answers = self._run_handing_in(actor, reading)
            else:
                calls, observation, invalid = run_calls(actor, reading, self.turn)
            self.transcript.append(calls)
            if task.max_errors:
                self._count_errors(calls, task.max_errors)
            if task.event and (reply := self._tell_user()):
                observation += self._add_to_result(calls, reply)
            for answer in answers:
                if answer.text:
                    observation += self._add_to_result(calls, reply := answer)
                else:
                    self.transcript.append(answer)
        else:
            try:
                reply, invalid = self._speak(action), ""
                observation, self.end, self.truncated = reply.text or PROMPTS["over"], reply.end, reply.truncated
            except InvalidAction as fault:
                invalid, observation = str(fault), f"Error: {fault}"
                self.transcript.append(Mistake(cut(action.text, MAX_ECHO_LENGTH), observation))
        self.turn += 1
        self.end = self.end or task.ended
        if not self.end and self.turn >= self.max_turns:
            self.end, self.truncated = "max_turns", f"The episode reached its limit of {self.max_turns} turns."
        info = self._info(invalid, reply)
        if reply and not action.calls:
            info["user_acts"] = [as_json(act, action.text) for act in reply.acts]
        if not self.end and self.options.reward == "outcome":
            return observation, 0.0, False, False, info
        return observation, self._settle(info), bool(self.end) and not self.truncated, bool(self.truncated), info

    def _speak(self, action: Action) -> Reply:
        task = self.task
        if action.invalid or not self.user:
            advice = PROMPTS["unread" if task.shorthand_help else "nobody_listens"]
            raise InvalidAction(action.invalid or advice.format(form=CANONICAL, help=task.shorthand_help))
        reply = task.converse(partial(self._ask, self.user, action.text))
        speech = Speech(action.text, reply.acts)
        self.transcript += [speech, reply] if reply.text or reply.acts else [speech]
        return reply

    def _ask(self, user: Simulator, speech: str) -> Reply:
        if not self.task.user_tools:
            return user.reply(speech)
        user.hands = hands = Hands(self.task)
        try:
            return replace(user.reply(speech), did=tuple(hands.used))
        finally:
            user.hands = None

    def _run_handing_in(self, actor: Task | Equipped, reading: Reading) -> tuple[Calls, str, str, Sequence[Reply]]:
        """Run calls, one of which may pass words to the user. Also gives what the user made of those."""
        answers: list[Reply] = []

        def hand_in(words: str, *, is_declined: bool) -> Reply | None:
            answer = self.user.take_last_word(words, is_declined=is_declined) if self.user else None
            answers.extend([answer] if answer else [])
            return answer

        self.task.hand_in = hand_in
        try:
            return *run_calls(actor, reading, self.turn), answers
        finally:
            self.task.hand_in = None

    def _tell_user(self) -> Reply | None:
        event, shows = self.task.event, self.task.event_shows
        self.task.event = self.task.event_shows = ""
        return self.user.notice(event, shows) if self.user and not self.task.ended else None

    def _add_to_result(self, calls: Calls, reply: Reply) -> str:
        """Some chat templates refuse a user's message straight after a tool's."""
        *earlier, last = calls.results
        added = PROMPTS["then_user"].format(text=reply.text)
        self.transcript[-1:] = [replace(calls, results=(*earlier, replace(last, text=last.text + added)))]
        self.transcript.append(replace(reply, text=""))
        return added

    def _count_errors(self, calls: Calls, limit: int) -> None:
        self._errors += sum(not result.ok and result.text != PROMPTS["not_run"] for result in calls.results)
        if self._errors >= limit:
            self.end, self.truncated = "too_many_errors", f"{self._errors} tool calls failed."

    def cut_short(self, end: str, why: str) -> tuple[float, dict[str, Any]]:
        """Truncate the episode between steps, for an agent that can't go on. Gives the last reward and `info`."""
        self.end, self.truncated = end, why
        info = self._info("", None)
        return self._settle(info), info

    def fork(self, *, with_sandbox: bool = True) -> "Episode":
        fork = object.__new__(Episode)
        user = self.user and self.user.fork()
        vars(fork).update(vars(self), task=self.task.fork(), user=user, transcript=self.transcript.copy())
        if self.sandbox:
            fork.sandbox = self.sandbox.fork() if with_sandbox else self.sandbox
        return fork

    def close(self) -> None:
        self.task.close()
        if self.sandbox:
            self.sandbox.close()

    @contextlib.contextmanager
    def _undone_on_failure(self) -> Iterator[None]:
        """A judge, or the model of a user who has acted, is asked after the step has had its effect."""
        before = self.fork(with_sandbox=False)
        try:
            yield
        except BaseException:
            self.task.close()
            vars(self).update(vars(before))
            raise
        before.task.close()

    def _info(self, invalid: str, reply: Reply | None) -> dict[str, Any]:
        info: dict[str, Any] = {"task_id": self.task_id, "turn": self.turn, "invalid": invalid}
        if reply and reply.text:
            info["user_heard"] = list(reply.heard)
            info["user_revealed"] = list(dict.fromkeys(topic for _, topic in reply.revealed))
            if self.task.user_tools:
                info["user_did"] = [call.name for call in reply.did]
        if self.user:
            info |= self.user.info(self.end != "")
        info |= self.task.info(self.end != "")
        return info

    def _settle(self, info: dict[str, Any]) -> float:
        """This step's reward. On the last step the grade also goes into `info`."""
        by_progress = self.options.reward == "progress"
        grade = self.task.grade(self.tasks_transcript)
        if self.end and self.user:
            grade = with_speech_checks(grade, self.task, self.transcript, self.tasks_transcript)
        if self.end and self._judge:
            grade = self._judged(grade)
        success = bool(self.end) and not self.truncated and grade.is_success
        earned = float(success)
        if by_progress and not success and not grade.breach:
            earned = round(min(max(grade.progress, 0), 1) * _PROGRESS_STEPS) / _PROGRESS_STEPS / 2
        reward, self._paid = earned - self._paid, earned
        if self.end:
            info |= self._report(grade, success)
        return reward

    def _judged(self, grade: Grade) -> Grade:
        """A truncated episode has failed already, so the judge is spared."""
        assertions = [*grade.assertions, *(self._rubric or ())]
        if self.truncated or not assertions:
            return dataclasses.replace(grade, assertions=())
        faults = unmet(ModelSpec.read(self._judge, "judge"), self.transcript, assertions)
        checks = {**grade.checks, "assertions": 1 - len(faults) / len(assertions)}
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
