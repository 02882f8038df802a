"""What the commands print. Markup is off throughout, so that what a model wrote stays text."""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Table
from rich.text import Text

from turn_envs.core.terminal import labelled, printable
from turn_envs.core.words import capitalised
from turn_envs.envs.render import labelled_lines
from turn_envs.runs.audit import Finding
from turn_envs.runs.game_audit import Comparison
from turn_envs.runs.played import Played
from turn_envs.runs.standings import Standings
from turn_envs.runs.summary import Summary
from turn_envs.runs.wording import in_words, standings_in_words

_STYLES = {"user": "cyan", "game": "cyan", "agent": "green", "call": "yellow", "result": "dim", "aside": "dim"}
_RESULT_LENGTH = 140


def _console(*, stderr: bool = False) -> Console:
    return Console(markup=False, highlight=False, emoji=False, stderr=stderr)


def error(message: str) -> None:
    note(f"Error: {message}")


def note(message: str) -> None:
    _console(stderr=True).print(printable(message), soft_wrap=True)


@contextlib.contextmanager
def progress(title: str, is_wanted: bool = True) -> Iterator[Callable[[object, int], None]]:
    """Gives the function to call with each finished piece of work and the number of them in all."""
    console = _console(stderr=True)
    if not (is_wanted and console.is_terminal):
        yield lambda done, total: None
        return
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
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


def summary(totals: Summary) -> None:
    console = _console()
    for title, groups in (("Tag", totals.by_tag), ("Persona", totals.by_persona)):
        table = Table(title, "Success", "Episodes", "95% interval", box=box.SIMPLE_HEAD, show_edge=False)
        for name, rate in groups.items():
            interval = "{:.0%} to {:.0%}".format(*rate.confidence_interval)
            table.add_row(printable(name), f"{rate.success_rate:.0%}", str(rate.episodes), interval)
        if groups:
            console.print("", table)
    if totals.failures:
        console.rule(Text("Commonest failures"))
        console.print(_grid([(str(count), printable(failure)) for failure, count in totals.failures.items()]))
    console.rule(Text(printable(f"{totals.env}, played by {totals.agent}")))
    console.print(_grid([(name, printable(value)) for name, value in in_words(totals).items()]))


def standings(totals: Standings) -> None:
    console = _console()
    for role, rows in totals.cross_play.items():
        table = Table(printable(f"As {role}, against"), *map(printable, rows), box=box.SIMPLE_HEAD, show_edge=False)
        for name, row in rows.items():
            table.add_row(printable(name), *(f"{reward:.2f}" for reward in row.values()))
        console.print("", table)
    table = Table("Agent", "Rating μ", "σ", "Mean reward", "95% interval", box=box.SIMPLE_HEAD, show_edge=False)  # noqa: RUF001
    for name, each in totals.ratings.items():
        interval = "{:.2f} to {:.2f}".format(*each.confidence_interval)
        table.add_row(printable(name), f"{each.mu:.1f}", f"{each.sigma:.1f}", f"{each.mean_reward:.3f}", interval)
    console.print("", table)
    console.rule(Text(printable(f"{totals.env}, tournament")))
    console.print(_grid([(name, printable(value)) for name, value in standings_in_words(totals).items()]))


def briefing(messages: Sequence[dict[str, Any]], schemas: Sequence[dict[str, Any]], help: str, other: str) -> None:
    _console().print(f"{printable(messages[0]['content'])}\n\n# Tools\n", soft_wrap=True)
    tools(schemas, in_full=False)
    _console().print(f"\n{help}", soft_wrap=True)
    for label, text in labelled_lines(messages[1:]):
        line({"agent": "you", "user": other}.get(label, label), text)


def tools(schemas: Sequence[dict[str, Any]], *, in_full: bool) -> None:
    console = _console()
    for tool in (schema["function"] for schema in schemas):
        parameters = tool["parameters"]["properties"]
        console.print(f"{tool['name']}({', '.join(parameters)})", style="yellow", soft_wrap=True)
        console.print(f"    {tool['description']}", soft_wrap=True)
        for name, schema in parameters.items() if in_full else ():
            kind = " or ".join(map(repr, schema.get("enum", ()))) or schema.get("type", "JSON")
            console.print(f"    - {name} ({kind}): {schema.get('description', '')}", soft_wrap=True)


def line(speaker: str, text: str) -> None:
    _console().print(f"\n{labelled(speaker, text)}", style=_STYLES.get(speaker), soft_wrap=True)


def outcome(reward: float, info: Mapping[str, Any]) -> None:
    line("reward", f"{reward:g} ({'success' if info['is_success'] else 'failure'}, {info['end']})")
    if "role" in info:
        line("role", info["role"])
    differences = (
        {}
        if "role" in info
        else {
            "fault": info["failures"],
            "wanted": [each for each in info["expected"] if each not in info["actual"]],
            "got": [each for each in info["actual"] if each not in info["expected"]],
        }
    )
    for label, sentences in differences.items():
        if sentences and not info["is_success"]:
            line(label, "\n".join(sentences))


def audit(id: str, findings: Sequence[Any]) -> None:
    (_comparisons if isinstance(findings[0], Comparison) else _findings)(id, findings)


def _comparisons(id: str, findings: Sequence[Comparison]) -> None:
    title = Text(f"Audit of {id}: the expert earns {findings[0].experts_reward:.3f} on {findings[0].episodes} seeds")
    table = Table(
        "Strategy", "Mean reward", "Expert's lead", "Standard error", "Verdict", title=title, box=box.SIMPLE_HEAD
    )
    for each in findings:
        figures = (
            f"{each.mean_reward:.3f}",
            f"{each.experts_reward - each.mean_reward:+.3f}",
            f"{each.standard_error:.3f}",
        )
        table.add_row(
            each.strategy, *figures, "ok" if each.passed else "FAILS", style=None if each.passed else "bold red"
        )
    _console().print(table)


def _findings(id: str, findings: Sequence[Finding]) -> None:
    table = Table("Strategy", "Wins", "Rate", "Guessing", "Verdict", title=Text(f"Audit of {id}"), box=box.SIMPLE_HEAD)
    for finding in findings:
        played = max(finding.episodes, 1)
        guessing = "" if finding.guessing_wins is None else f"{finding.guessing_wins / played:.1%}"
        is_floor = finding.allowed_wins is None and not finding.is_honest
        verdict = "floor" if is_floor else "ok" if finding.passed else "FAILS"
        cells = (
            finding.strategy,
            f"{finding.wins}/{finding.episodes}",
            f"{finding.wins / played:.1%}",
            guessing,
            verdict,
        )
        table.add_row(*cells, style=None if finding.passed else "bold red")
    _console().print(table)
    for finding in findings:
        for sentence in () if finding.passed else finding.failures:
            _console().print(Text(f"{capitalised(finding.strategy)}: {sentence}"))


def _grid(rows: Sequence[tuple[str, str | Text]]) -> Table:
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="bold", no_wrap=True)
    grid.add_column(overflow="fold")
    for row in rows:
        grid.add_row(*row)
    return grid
