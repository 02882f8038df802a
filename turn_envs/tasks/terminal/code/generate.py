"""From a seed to a repository with faults in it, and the hidden examples that catch each."""

from collections.abc import Sequence
from typing import NamedTuple

from turn_envs.core.streams import Split, Stream, wordings_for
from turn_envs.sandbox.files import File, Tree
from turn_envs.tasks.terminal.code.program import PROGRAMS, Example, Fault, Program

_COUNTS = {"easy": (1, 1), "medium": (1, 2), "hard": (2, 3)}
_MODULES = {"easy": 1, "medium": 2, "hard": 3}
_PACKAGES = ["toolbox", "helpers", "backoffice", "kitbag", "oddjobs", "workshop", "commons", "sundries"]
_DRAWN, _KEPT, _FOR_EACH_FAULT = 400, 30, 8  # examples. An agent learns at most a few of them from the user.
_README = """# {package}

{modules}

The docstrings say what each function should do. Run the tests with `python -m unittest`.
"""
_TESTS = """import unittest

from {package} import {module}


class Test{title}(unittest.TestCase):{body}
"""


class Planted(NamedTuple):
    module: str
    symptom: str
    catchers: Sequence[Example]  # hidden examples that fail while it is there
    told: str  # another, in words, which the user can give


class Case(NamedTuple):
    package: str
    tree: Tree
    mended: dict[str, str]  # the right source of each file with a fault
    planted: Sequence[Planted]
    hidden: Sequence[tuple[str, Example]]  # with the module of each
    failing_at_first: frozenset[tuple[str, ...]]  # the module, function and arguments of each
    tags: Sequence[str]


def generate_case(rng: Stream, split: Split, difficulty: str) -> Case:
    package = rng.pick(wordings_for(split, _PACKAGES))
    programs = [
        Program(name, rng) for name in rng.shuffled(wordings_for(split, list(PROGRAMS)))[: _MODULES[difficulty]]
    ]
    has_gap = rng.chance(0.2)
    if has_gap:
        chosen = [(programs[0], programs[0].gap(rng.pick(list(programs[0].inputs))))]
    else:
        bugs = [(program, bug) for program in programs[:2] for bug in program.bugs]
        chosen = rng.shuffled(bugs)[: rng.integer(*_COUNTS[difficulty])]
    listing = "\n".join(sorted(f"- `{package}.{each.name}`: {each.about}." for each in programs))
    texts = {
        "README.md": _README.format(package=package, modules=listing),
        f"{package}/__init__.py": "",
        "tests/__init__.py": "",
    }
    mended, planted, hidden = {}, list[Planted](), list[tuple[str, Example]]()
    failing: set[tuple[str, ...]] = set()
    for program in programs:
        faults, path = [fault for each, fault in chosen if each is program], f"{package}/{program.name}.py"
        examples, header = program.examples(rng, _DRAWN if faults else _KEPT), f'"""{program.about}."""\n\n'
        own = [_planted(program, fault, faults, examples) for fault in faults]
        texts[path], mended[path] = header + program.source(faults), header + program.source()
        texts[f"tests/test_{program.name}.py"] = _visible_tests(package, program, faults, examples)
        usual = [each for name in program.inputs for each in [e for e in examples if e.function == name][:_KEPT]]
        kept = {each[:2]: each for each in [*(each for fault in own for each in fault.catchers), *usual]}
        planted += own
        hidden += [(program.name, each) for each in kept.values()]
        for run in map(program.runner, [faults, *([fault] for fault in faults)]):
            failing |= {(program.name, *call) for call, each in kept.items() if run(*call) != each.result}
    mended = {path: source for path, source in mended.items() if source != texts[path]}
    tags = [*dict.fromkeys(each.module for each in planted), "feature" if has_gap else f"bugs_{len(planted)}"]
    return Case(
        package,
        {path: File(text.encode()) for path, text in texts.items()},
        mended,
        planted,
        hidden,
        frozenset(failing),
        tags,
    )


def _planted(program: Program, fault: Fault, together: Sequence[Fault], examples: Sequence[Example]) -> Planted:
    """Each is tried alone, so that mending the others can't hide it."""
    alone, as_it_is = program.runner([fault]), program.runner(together)
    failing = [each for each in examples if alone(*each[:2]) != each.result]
    told = min(
        (each for each in failing if as_it_is(*each[:2]) != each.result),
        key=lambda each: (not each.result, len(each.arguments)),
        default=failing[0],
    )
    return Planted(program.name, fault.symptom, failing[:_FOR_EACH_FAULT], complaint(told, as_it_is(*told[:2])))


def complaint(example: Example, got: object) -> str:
    error = str(got["raises"]) if isinstance(got, dict) and list(got) == ["raises"] else ""
    outcome = f"raises {error:.40}" if error.isidentifier() else f"gives {got!r:.200}"
    return f"{example.call} {outcome}, and should give {example.result!r}"


def _visible_tests(package: str, program: Program, faults: Sequence[Fault], examples: Sequence[Example]) -> str:
    """They pass as things stand, as the tests of a real repository with a bug do."""
    run, lines = program.runner(faults), []
    for name in program.inputs:
        passing = [each for each in examples if each.function == name and each.result and run(*each[:2]) == each.result]
        checks = [f"        self.assertEqual({program.name}.{each.call}, {each.result!r})" for each in passing[:2]]
        lines += [f"\n    def test_{name}(self):", *checks] * bool(checks)
    body = "\n".join(lines) or "\n    pass"
    return _TESTS.format(package=package, module=program.name, title=program.name.title(), body=body)
