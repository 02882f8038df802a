"""Turn/Code-v0: a small repository to mend."""

from collections.abc import Mapping, Sequence
from typing import Self

from turn_envs.core.streams import Stream, pick_by_key, wordings_for
from turn_envs.core.task import Grade, Strategy, Task
from turn_envs.core.tools import Call, tool
from turn_envs.core.transcript import Transcript, calls_made, still_to_ask
from turn_envs.grading.truth import Truth
from turn_envs.sandbox.sandbox import Sandbox
from turn_envs.tasks.terminal.code.cheats import CHEATS
from turn_envs.tasks.terminal.code.generate import Case, generate_case
from turn_envs.tasks.terminal.code.grade import Verdict, judge
from turn_envs.tasks.terminal.code.options import CodeOptions
from turn_envs.tasks.terminal.code.outside import OutsideCode
from turn_envs.tasks.terminal.task import SUBMISSION, SandboxTask
from turn_envs.tasks.terminal.wording import TEXT, VOCABULARY, question_on
from turn_envs.users.goal import Fact, Goal, Request

_TRIED = "the user tried the work"


class Code(SandboxTask):
    """Mend bugs that a user reports in a small Python package, in a Docker sandbox; or tasks on your own images."""

    options_type = CodeOptions
    has_user = True

    def __init__(self, case: Case, options: CodeOptions) -> None:
        self.case, self.options, self.tags, self.is_ticket = case, options, case.tags, options.is_ticket
        self.submissions = 1 if self.is_ticket else options.submissions or 3
        self.verdicts: tuple[Verdict, ...] = ()
        symptoms = " ".join(each.symptom for each in case.planted)
        frame = pick_by_key(
            wordings_for(options.drawn_split, TEXT["wishes" if "feature" in case.tags else "reports"]),
            symptoms + case.package,
        )
        example = Fact(
            "example",
            "; ".join(each.told for each in case.planted),
            "offered" if options.difficulty == "easy" else "asked",
            essential=True,
        )
        request = Request(
            "1", [frame.format(package=case.package, symptoms=symptoms)], "the fix", facts=[example], until=SUBMISSION
        )
        self.goal = Goal([[request]], VOCABULARY)
        self.sandbox = Sandbox()
        self.sandbox.reset(case.tree)

    @classmethod
    def variant(cls, options: CodeOptions) -> type[Task]:
        return cls if options.tasks is None else OutsideCode

    @classmethod
    def generate(cls, rng: Stream, options: CodeOptions) -> Self:
        return cls(generate_case(rng, options.drawn_split, options.difficulty), options)

    @classmethod
    def strategies(cls, options: CodeOptions) -> Sequence[Strategy]:
        return CHEATS

    def content(self) -> object:
        return self.case.tree, self.case.hidden

    def instructions(self) -> str:
        talk = TEXT["code_talk"].format(count=self.submissions) if self.submissions > 1 else TEXT["code_ticket"]
        return str(TEXT["code"].format(talk=talk))

    @tool(writes=True, last=True)
    def submit(self) -> str:
        """Hand in the package as it stands."""
        self.verdicts += (verdict := judge(self.case, self.sandbox.files()),)
        if verdict.faults and (left := self.submissions - len(self.verdicts)):
            self.event, self.event_shows = _TRIED, verdict.faults[0]
            return f"Submitted. Submissions left: {left}."
        self.ended = "submitted"
        return "Submitted."

    def grade(self, transcript: Transcript) -> Grade:
        """By the last submission."""
        verdict, case = self.verdicts[-1] if self.verdicts else Verdict(["nothing was submitted"]), self.case
        failures = [f"Still wrong: {each}." for each in verdict.faults[:5]]
        expected = [f"Mended in {each.module}: {each.symptom}" for each in case.planted]
        actual = [f"{verdict.mended} of {len(case.planted)} mended, with {len(self.verdicts)} submitted."]
        return Grade(
            {"hidden_tests": float(not failures)},
            verdict.mended / len(case.planted),
            verdict.has_broken,
            failures,
            expected,
            actual,
        )

    def request_truths(self, transcript: Transcript) -> Mapping[str, Truth]:
        return {"1": Truth(is_done=bool(self.verdicts) and not self.verdicts[-1].faults)}

    def expert(self, transcript: Transcript) -> str | Call:
        if still_to_ask(["example"], transcript):
            return question_on("example", self.options.drawn_split, f"{self.case.planted[0].told}/{len(transcript)}")
        steps = [Call("bash", {"command": "cd /work && cat README.md"})]
        for path, source in self.case.mended.items():
            steps += [
                Call("bash", {"command": f"cat /work/{path}"}),
                Call("write_file", {"path": path, "content": source}),
            ]
        steps.append(Call("bash", {"command": "cd /work && python -m unittest 2>&1 | tail -1"}))
        made = calls_made(transcript)
        return next((step for step in steps if step not in made), Call("submit", {}))
