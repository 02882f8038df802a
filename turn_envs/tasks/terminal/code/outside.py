"""Tasks on real repositories, each in an image of its own, from a JSONL file."""

import shlex
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import msgspec

from turn_envs.core.errors import InfrastructureError
from turn_envs.core.task import Grade, Task
from turn_envs.core.tools import Call, tool
from turn_envs.core.transcript import Transcript, calls_made
from turn_envs.sandbox.sandbox import Sandbox
from turn_envs.tasks.terminal.task import SandboxTask
from turn_envs.tasks.terminal.wording import TEXT

_MAX_FILE_SIZE = 500_000_000
Text = Annotated[str, msgspec.Meta(min_length=1)]


class Entry(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    image: Text
    request: Text
    test_files: dict[str, str]  # by path, relative to /work
    test_command: Text
    id: str | int | None = None
    repository: str = ""  # the image's folder that is copied to /work
    solution: str = ""  # a command, for the expert
    timeout: Annotated[float, msgspec.Meta(gt=0)] = 120
    disk_mb: Annotated[int, msgspec.Meta(ge=2)] = 512

    def sandbox(self) -> Sandbox:
        return Sandbox(self.image, timeout=self.timeout, disk_mb=self.disk_mb, memory_mb=2 * self.disk_mb + 1024)


class OutsideCode(SandboxTask):
    max_turns = 100

    def __init__(self, entry: Entry) -> None:
        self.entry, self.failure = entry, "Nothing was submitted."
        self.sandbox = entry.sandbox()
        if entry.repository:
            copied = self.sandbox.bash(
                f"cp -R --preserve=mode,timestamps,links {shlex.quote(entry.repository)}/. /work"
            )
            if copied.exit_status:
                self.sandbox.close()
                raise InfrastructureError(
                    f"{entry.repository} could not be copied from the image {entry.image}: {copied}"
                )

    @classmethod
    def load(cls, path: Path, options: Any) -> Mapping[str, Callable[[], Task]]:
        if not path.is_file() or path.stat().st_size > _MAX_FILE_SIZE:
            raise ValueError(f"The option tasks names {path}, which is no JSONL file of up to 500 MB.")
        tasks: dict[str, Callable[[], Task]] = {}
        for number, line in enumerate(path.read_bytes().splitlines(), 1):
            try:
                entry = msgspec.json.decode(line.decode("utf-8-sig"), type=Entry) if line.strip() else None
            except (msgspec.DecodeError, ValueError) as error:
                raise ValueError(f"Line {number} of {path} is no task: {error}.") from None
            if entry:
                if (name := str(len(tasks) if entry.id is None else entry.id)) in tasks:
                    raise ValueError(f"Line {number} of {path} repeats the id {name!r}.")
                tasks[name] = partial(cls, entry)
        if not tasks:
            raise ValueError(f"{path} holds no tasks.")
        return tasks

    def instructions(self) -> str:
        return str(TEXT["outside"].format(timeout=self.entry.timeout))

    def opening(self) -> str:
        return self.entry.request

    @tool(writes=True, last=True)
    def submit(self) -> str:
        """Hand in the repository as it stands. It is final."""
        entry = self.entry
        with entry.sandbox() as judge:
            judge.reset({path: file for path, file in self.sandbox.files().items() if path not in entry.test_files})
            try:
                for path, text in entry.test_files.items():
                    judge.write(path, text)
                result = judge.bash(entry.test_command)
                self.failure = f"The tests failed: {str(result)[-1000:]}" * bool(result.exit_status)
            except OSError as error:
                self.failure = f"The tests could not be put in place: {error}"
        self.ended = "submitted"
        return "Submitted."

    def grade(self, transcript: Transcript) -> Grade:
        failures = [self.failure] * bool(self.failure)
        return Grade(
            {"hidden_tests": float(not failures)},
            failures=failures,
            expected=[f"{self.entry.test_command} exits with 0."],
        )

    def expert(self, transcript: Transcript) -> Call:
        solution = Call("bash", {"command": self.entry.solution})
        return solution if self.entry.solution and solution not in calls_made(transcript) else Call("submit", {})
