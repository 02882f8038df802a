"""An episode file as one HTML page that needs nothing else."""

import base64
import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

from turn_envs.core.files import text_beside
from turn_envs.core.terminal import printable
from turn_envs.envs.render import spelled_call
from turn_envs.runs.episode_file import read_episodes
from turn_envs.runs.played import Played, PlayedGame
from turn_envs.runs.standings import standings_of
from turn_envs.runs.summary import summarize
from turn_envs.runs.wording import in_words, standings_in_words

MAX_FILE_SIZE = 250 * 2**20
_BARS = 24


class _Line(NamedTuple):
    speaker: str  # "user", "agent", "aside" for text beside a call, or "call"
    text: str
    result: str = ""


class _Bar(NamedTuple):
    label: str
    successes: int
    failures: int


def write_report(source: Path, target: Path | None = None) -> Path:
    if not source.is_file():
        raise ValueError(f"There is no episode file {source}. The command run writes one with --out.")
    target = target or source.with_suffix(".html")
    if target.exists() and (target.samefile(source) or target.suffix not in (".html", ".htm")):
        raise ValueError(f"The report would overwrite {target}. Give it another name with --out.")
    if source.stat().st_size > MAX_FILE_SIZE:
        raise ValueError(
            f"{source} is over {MAX_FILE_SIZE // 2**20} MB, which is too much for one page. View a part of it."
        )
    episodes = sorted(read_episodes(source).episodes, key=lambda episode: episode.key)
    if not episodes:
        raise ValueError(f"{source} holds no episodes.")
    page = _tournament_page(episodes) if isinstance(episodes[0], PlayedGame) else _run_page(episodes)
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_text(page, encoding="utf-8")
    return target


def _render(template: str, **values: object) -> str:
    script = text_beside(__package__, "filter.js")
    jinja = jinja2.Environment(
        loader=jinja2.FunctionLoader(lambda name: text_beside(__package__, name)),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_visible,
    )
    return jinja.get_template(template).render(
        values,
        style=text_beside(__package__, "style.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _run_page(episodes: Sequence[Played]) -> str:
    summary = summarize(episodes, max((each.setup for each in episodes), key=lambda s: s.tasks * s.repeats))
    prompts = list(dict.fromkeys(episode.messages[0]["content"] for episode in episodes))
    return _render(
        "run.html",
        summary=summary,
        rows=in_words(summary),
        episodes=episodes,
        lines=_lines,
        turns=_turns(episodes),
        shared_prompt=prompts[0] if len(prompts) == 1 else "",
    )


def _tournament_page(games: Sequence[PlayedGame]) -> str:
    planned = max(game.setup.tasks for game in games) * games[0].lineups
    standings = standings_of(games, max(planned - len(games), 0))
    ends = [each.mu + side * each.sigma for each in standings.ratings.values() for side in (-2, 2)]
    return _render(
        "tournament.html",
        standings=standings,
        rows=standings_in_words(standings),
        games=games,
        tags=sorted({f"{name} as {team}" for game in games for team, name in game.holders.items()}),
        place=lambda skill: round(100 * (skill - min(ends)) / (max(ends) - min(ends)), 1),
    )


def _visible(value: Any) -> Any:
    return printable(value) if type(value) is str else value


def _lines(episode: Played) -> Iterator[_Line]:
    for index, message in enumerate(episode.messages):
        if calls := message.get("tool_calls"):
            if message["content"]:
                yield _Line("aside", message["content"])
            for call, result in zip(calls, episode.messages[index + 1 :], strict=False):
                yield _Line("call", spelled_call(call), result["content"])
        elif message["role"] in ("user", "assistant"):
            yield _Line("user" if message["role"] == "user" else "agent", message["content"])


def _turns(episodes: Sequence[Played]) -> list[_Bar]:
    lengths = [episode.info["turn"] for episode in episodes]
    least, width = min(lengths), (max(lengths) - min(lengths)) // _BARS + 1
    counts = Counter(((each.info["turn"] - least) // width, each.info["is_success"]) for each in episodes)
    starts = range(least, max(lengths) + 1, width)
    labels = [str(start) if width == 1 else f"{start}–{start + width - 1}" for start in starts]
    return [_Bar(label, counts[index, True], counts[index, False]) for index, label in enumerate(labels)]
