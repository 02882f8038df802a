"""One of our programs, with its constants chosen: its faults, its inputs, and what it gives for them.

Only our own sources are run here, on the host. An agent's code never is.
"""

import ast
import json
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

from turn_envs.core.files import table_beside
from turn_envs.core.streams import Stream

PROGRAMS: dict[str, Any] = table_beside(__package__, "programs.toml")
_MARK = " #! "
_WORDS = ["a", "Bob's", "red", "2024", "guide", "to", "Tea", "isn't", "wonderful", "No.", "7", "of"]


class Example(NamedTuple):
    function: str
    arguments: str  # as JSON
    result: Any

    @property
    def call(self) -> str:
        return f"{self.function}({', '.join(map(repr, json.loads(self.arguments)))})"


class Fault(NamedTuple):
    lines: range  # of the right source
    replacement: str
    symptom: str


class Program:
    def __init__(self, name: str, rng: Stream) -> None:
        entry = PROGRAMS[name]
        self.name, self.about, self.inputs, text = name, entry["about"], entry["inputs"], entry["source"]
        for constant, choices in entry["constants"].items():
            text = text.replace(f"«{constant}»", str(rng.pick(choices)))
        self.lines: list[str] = []
        self.bugs: list[Fault] = []
        for place, line in enumerate(text.splitlines()):
            right, *wrong = line.split(_MARK)
            self.lines.append(right)
            indent = " " * (len(right) - len(right.lstrip()))
            self.bugs += [Fault(range(place, place + 1), indent + wrong[0], wrong[1])] if wrong else []

    def gap(self, function: str) -> Fault:
        """A missing feature: only the docstring is left."""
        node = next(each for each in ast.parse(self.source()).body if getattr(each, "name", "") == function)
        assert isinstance(node, ast.FunctionDef)
        symptom = f"We need `{function}`, and it was never written."
        return Fault(range(node.body[1].lineno - 1, node.end_lineno or 0), "    raise NotImplementedError", symptom)

    def source(self, faults: Collection[Fault] = ()) -> str:
        lines = self.lines.copy()
        for fault in sorted(faults, key=lambda each: -each.lines.start):
            lines[fault.lines.start : fault.lines.stop] = [fault.replacement]
        return "\n".join(lines) + "\n"

    def runner(self, faults: Collection[Fault] = ()) -> Callable[[str, str], Any]:
        names: dict[str, Any] = {}
        exec(self.source(faults), names)

        def run(function: str, arguments: str) -> Any:
            try:
                return json.loads(json.dumps(names[function](*json.loads(arguments))))
            except Exception as error:
                return {"raises": type(error).__name__}

        return run

    def examples(self, rng: Stream, count: int) -> list[Example]:
        """Up to `count` different ones for each function."""
        helpers, run, found = _helpers(rng), self.runner(), []
        for function, expression in self.inputs.items():
            code = compile(expression, "<inputs>", "eval")
            for arguments in dict.fromkeys(json.dumps(eval(code, helpers)) for _ in range(count)):
                found.append(Example(function, arguments, run(function, arguments)))
        return found


def _helpers(rng: Stream) -> dict[str, Any]:
    n = rng.integer

    def pick(*choices: Any) -> Any:
        return rng.pick(choices)

    def many(make: Callable[[], Any], fewest: int, most: int) -> list[Any]:
        return [make() for _ in range(n(fewest, most))]

    def nested(depth: int = 1) -> dict[str, Any]:
        return {key: nested(0) if depth and n(0, 1) else pick(0, 1, 2, None) for key in "abc" if n(0, 2)}

    def graph() -> dict[str, Sequence[str]]:
        steps = rng.shuffled("abcde")
        return {
            step: [each for each in steps if rng.chance(0.4 if steps.index(each) < steps.index(step) else 0.03)]
            for step in sorted(steps)
        }

    return {
        "n": n,
        "pick": pick,
        "many": many,
        "nested": nested,
        "graph": graph,
        "numbers": lambda: many(lambda: n(0, 9), 0, 9),
        "title": lambda: pick(" ", ", ", " - ").join(many(lambda: pick(*_WORDS), 1, 5)),
        "sentence": lambda: pick(" ", " ", "  ").join(many(lambda: pick(*_WORDS), 0, 6)),
        "span": lambda: [start := n(0, 16), start + n(1, 7)],
        "version": lambda: ".".join(many(lambda: pick("0", "0", "1", "1", "2", "10"), 1, 3)),
        "path": lambda: "/" + "/".join(many(lambda: pick("a", "a", "a", "b", ".", "..", ""), 0, 4)),
        "match": lambda: [*rng.shuffled(["Owls", "Ants", "Elks"])[:2], n(0, 2), n(0, 2)],
        "day": lambda: f"2025-03-{n(1, 20):02}",
    }
