"""Judging a submission. Its code runs in another container, which gets inputs and never the right results."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from turn_envs.core.files import text_beside
from turn_envs.sandbox.files import Tree
from turn_envs.sandbox.sandbox import Sandbox
from turn_envs.tasks.terminal.code.generate import Case, complaint

_SECONDS = 20


class Verdict(NamedTuple):
    faults: Sequence[str]  # in words, the shortest first
    mended: int = 0  # planted faults
    has_broken: bool = False  # something that worked


def judge(case: Case, files: Tree) -> Verdict:
    calls = [[f"{case.package}.{module}", *example[:2]] for module, example in case.hidden]
    with Sandbox(timeout=_SECONDS) as sandbox:
        sandbox.reset({path: file for path, file in files.items() if "__pycache__" not in path})
        try:
            sandbox.write("/tmp/calls.json", json.dumps(calls))
            sandbox.write("/tmp/harness.py", text_beside(__package__, "harness.txt"))
            run = sandbox.bash("python3 -I /tmp/harness.py")
            results = None if run.timed_out else json.loads(sandbox.read("/tmp/results.json"))
        except (OSError, ValueError, RecursionError):
            results = None
    if not isinstance(results, list) or len(results) != len(calls):
        return Verdict(["the package hangs, or ends the program, when I use it"], has_broken=True)
    wrong = [
        (module, each, got) for (module, each), got in zip(case.hidden, results, strict=True) if got != each.result
    ]
    failing = {(module, *each[:2]) for module, each, _ in wrong}
    mended = sum(all((fault.module, *each[:2]) not in failing for each in fault.catchers) for fault in case.planted)
    faults = [complaint(each, got) for _, each, got in sorted(wrong, key=lambda triple: len(triple[1].arguments))]
    return Verdict(faults, mended, not failing <= case.failing_at_first)
