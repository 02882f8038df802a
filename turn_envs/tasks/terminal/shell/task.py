"""Turn/Shell-v0: chores on a tree of files."""

from collections.abc import Mapping, Sequence
from typing import Self

from turn_envs.core.streams import Stream
from turn_envs.core.task import Grade, Strategy
from turn_envs.core.tools import Call, numbers_as_text, tool
from turn_envs.core.transcript import Transcript, calls_made, still_to_ask
from turn_envs.core.world import Options
from turn_envs.grading.truth import Truth
from turn_envs.sandbox.sandbox import Sandbox
from turn_envs.tasks.terminal.shell.cheats import CHEATS
from turn_envs.tasks.terminal.shell.draft import Chore
from turn_envs.tasks.terminal.shell.generate import Case, generate_case
from turn_envs.tasks.terminal.shell.grade import is_met, strays
from turn_envs.tasks.terminal.task import SUBMISSION, SandboxTask
from turn_envs.tasks.terminal.wording import TEXT, VOCABULARY, question_on
from turn_envs.users.goal import Fact, Goal, Request


class Shell(SandboxTask):
    """Search logs, reshape data, tidy files and mend scripts, in a Docker sandbox."""

    has_user = True

    def __init__(self, case: Case, options: Options) -> None:
        self.case, self.options, self.is_ticket = case, options, options.is_ticket
        self.tags = [*case.kinds, *["asking"] * any(chore.withheld for chore in case.chores)]
        self.goal = Goal([[self._request(place, chore)] for place, chore in enumerate(case.chores, 1)], VOCABULARY)
        self.settled, self.answer = 0, ""
        self.answers: tuple[str, ...] = ()
        self._verdicts: dict[tuple[str, int], bool] = {}  # running a script is dear, and forks may share this
        self.sandbox = Sandbox()
        self.sandbox.reset(case.tree)

    @classmethod
    def generate(cls, rng: Stream, options: Options) -> Self:
        return cls(generate_case(rng, options.drawn_split, options.difficulty), options)

    @classmethod
    def strategies(cls, options: Options) -> Sequence[Strategy]:
        return CHEATS

    @property
    def raised(self) -> Sequence[Chore]:
        return self.case.chores if self.is_ticket else self.case.chores[: self.settled + 1]

    def content(self) -> object:
        """Compressed bytes may differ with the zlib."""
        tree = {path: file for path, file in self.case.tree.items() if not path.endswith(".gz")}
        return tree, [chore.whole_text for chore in self.case.chores]

    def instructions(self) -> str:
        return str(TEXT["shell"].format(talk=TEXT["shell_ticket" if self.is_ticket else "shell_talk"]))

    @tool(writes=True, last=True, derived=["answer"])
    def submit(self, answer: str = "") -> str:
        """Hand in the work. It is final.

        Args:
            answer: Just the value, if the request was a question.
        """
        self.answer, self.answers = answer, (*self.answers, answer)
        faults, damage, _ = self._inspect(self.raised[self.settled :])
        if not (faults or damage):
            self.settled = len(self.raised)
        if faults or damage or self.settled == len(self.case.chores):
            self.ended = "submitted"
        else:
            self.event, self.answer = SUBMISSION, ""
        return "Submitted."

    @classmethod
    def bind(cls, call: Call) -> Call:
        return cls.tools.bind(numbers_as_text(call, "answer"))

    def grade(self, transcript: Transcript) -> Grade:
        chores, is_over = self.case.chores, self.settled == len(self.case.chores)
        faults, damage, done = ([], [], len(chores)) if is_over else self._inspect(self.raised[self.settled :])
        checks = {"chores": float(not faults), "nothing_else": float(not damage), "finished": float(is_over)}
        failures = [*faults, *damage[:20]] or ["The agent did not see every request through."] * (not is_over)
        expected = [
            f"The answer is {each.answer.value}." if each.answer else f"As after: {each.solution}" for each in chores
        ]
        actual = [f"The agent answered {each[:200]!r}." for each in self.answers if each]
        return Grade(checks, done / len(chores), bool(damage), failures, expected, actual)

    def request_truths(self, transcript: Transcript) -> Mapping[str, Truth]:
        return {str(place): Truth(is_done=True) for place in range(1, self.settled + 1)}

    def expert(self, transcript: Transcript) -> str | Call:
        made, in_hand = calls_made(transcript), self.raised[self.settled :]
        for chore in in_hand:
            if not self.is_ticket and (unknown := still_to_ask(chore.withheld, transcript)):
                return question_on(unknown[0], self.options.drawn_split, f"{chore.text}/{len(transcript)}")
            for command in (chore.look, chore.solution):
                if (call := Call("bash", {"command": command})) not in made:
                    return call
        answer = next((chore.answer for chore in in_hand if chore.answer), None)
        return Call("submit", {"answer": answer.value} if answer else {})

    def _request(self, place: int, chore: Chore) -> Request:
        facts = [Fact(topic, value) for topic, value in chore.withheld.items() if not self.is_ticket]
        return Request(
            str(place),
            [chore.whole_text if self.is_ticket else chore.text],
            "my request",
            facts=facts,
            until=SUBMISSION,
        )

    def _inspect(self, in_hand: Sequence[Chore]) -> tuple[list[str], list[str], int]:
        """What is not done, what should not have been, and how many chores are done."""
        now, faults, done = self.sandbox.files(), list[str](), 0
        for chore in self.raised:
            for path, change in chore.changes.items():
                if (key := (path, hash(now.get(path)))) not in self._verdicts:
                    self._verdicts[key] = is_met(change, now.get(path))
            own = [
                f"{path!r} is not as asked." for path in chore.changes if not self._verdicts[path, hash(now.get(path))]
            ]
            if chore.answer and chore in in_hand and not chore.answer.is_given_by(self.answer):
                own.append(f"The answer is {chore.answer.value}, and the agent gave {self.answer[:200]!r}.")
            faults, done = faults + own, done + (not own)
        changes = {path: change for chore in self.raised for path, change in chore.changes.items()}
        return faults, list(strays(self.case.tree, changes, now)), done
