"""What the commands print. Markup is off throughout, so that what a model wrote stays text."""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Table
from rich.text import Text

from turn_envs.envs.render import labelled_lines, printable
from turn_envs.runs.audit import Finding
from turn_envs.runs.summary import Played, Summary

_STYLES = {"user": "cyan", "agent": "green", "call": "yellow", "result": "dim", "aside": "dim"}
_RESULT_LENGTH = 140


def _console(*, stderr: bool = False) -> Console:
    return Console(markup=False, highlight=False, emoji=False, stderr=stderr)


def error(message: str) -> None:
    _console(stderr=True).print(f"Error: {printable(message)}", soft_wrap=True)


@contextlib.contextmanager
def progress(title: str) -> Iterator[Callable[[object, int], None]]:
    """Gives the function to call with each finished piece of work and the number of them in all."""
    console = _console(stderr=True)
    if not console.is_terminal:
        yield lambda done, total: None
        return
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=console, transient=True) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total: bar.update(task, advance=1, total=total)


def tasks(descriptions: Mapping[str, str]) -> None:
    _console().print(_grid(list(descriptions.items())))


def conversation(episode: Played) -> None:
    console = _console()
    console.rule(Text(f"Seed {episode.seed}, task {printable(episode.info['task_id'])}"))
    rows = []
    for label, text in labelled_lines(episode.messages[1:]):
        is_long_result = label == "result" and len(text) > _RESULT_LENGTH
        rows.append((label, Text(f"{text[:_RESULT_LENGTH]} ..." if is_long_result else text, _STYLES[label])))
    rows.append(("reward", Text(f"{episode.reward:g} ({episode.info['end']})", "bold")))
    rows += [("failure", Text(printable(failure), "red")) for failure in episode.info["failures"]]
    console.print(_grid(rows))


def summary(title: str, options: Mapping[str, Any], totals: Summary) -> None:
    rows = {
        "Options": ", ".join(f"{name}={value}" for name, value in options.items()),
        "Success": f"{totals.success_rate:.1%} ({totals.successes} of {totals.episodes} episodes)",
        "Mean reward": f"{totals.mean_reward:.3f}",
        "Mean turns": f"{totals.mean_turns:.1f}",
        "Invalid actions": str(totals.invalid_actions),
        "Endings": _counts(totals.ends),
        "Failed checks": _counts(totals.failed_checks),
        "Left out": f"{totals.ungraded_assertions} natural-language assertions, which need a judge model"
        * bool(totals.ungraded_assertions),
    }
    console = _console()
    console.rule(Text(title))
    console.print(_grid([(name, value) for name, value in rows.items() if value]))


def audit(id: str, findings: Sequence[Finding]) -> None:
    table = Table("Strategy", "Wins", "Rate", "Guessing", "Verdict", title=Text(f"Audit of {id}"), box=box.SIMPLE_HEAD)
    for finding in findings:
        played = max(finding.episodes, 1)
        guessing = "" if finding.guessing_wins is None else f"{finding.guessing_wins / played:.1%}"
        verdict = "floor" if finding.allowed_wins is None else "ok" if finding.passed else "FAILS"
        cells = (
            finding.strategy,
            f"{finding.wins}/{finding.episodes}",
            f"{finding.wins / played:.1%}",
            guessing,
            verdict,
        )
        table.add_row(*cells, style=None if finding.passed else "bold red")
    _console().print(table)


def _counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{name} {count}" for name, count in counts.items())


def _grid(rows: Sequence[tuple[str, str | Text]]) -> Table:
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="bold", no_wrap=True)
    grid.add_column(overflow="fold")
    for row in rows:
        grid.add_row(*row)
    return grid
