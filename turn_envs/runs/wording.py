"""A summary in words."""

from collections.abc import Mapping
from typing import get_args

from turn_envs.core.lists import counted
from turn_envs.llm.usage import Role
from turn_envs.runs.standings import Standings
from turn_envs.runs.summary import Summary

_STATED = ("protocol", "user", "persona", "judge", "split")


def in_words(summary: Summary) -> dict[str, str]:
    """The headline figures, as the command and the report both state them."""
    low, high = summary.confidence_interval
    sides = {role: (summary.tokens[f"{role}_input"], summary.tokens[f"{role}_output"]) for role in get_args(Role)}
    left_out = f"{summary.ungraded_assertions} natural-language assertions, which need a judge"
    rows = {
        "Success": f"{summary.success_rate:.1%} ({summary.successes} of {summary.episodes} episodes), "
        f"95% interval {low:.1%} to {high:.1%}",
        "pass^k": _by_k(summary.pass_hat_k),
        "pass@k": _by_k(summary.pass_at_k),
        "Mean reward": f"{summary.mean_reward:.3f}",
        "Mean turns": f"{summary.mean_turns:.1f}",
        "Tokens": "; ".join(f"{role} {a:,} in, {b:,} out" for role, (a, b) in sides.items() if a or b)
        or "none reported",
        "Invalid actions": str(summary.invalid_actions),
        "Endings": _counts(summary.ends),
        "Failed checks": _counts(summary.failed_checks),
        "Protocol": summary.protocol,
        "User": summary.user + (f", persona {summary.persona}" if summary.persona != "none" else ""),
        "User repairs": f"{summary.user_repairs}, of which {summary.user_fallbacks} fell back on the script"
        * bool(summary.user_repairs),
        "Judge": summary.judge,
        "Split": summary.split,
        "Left out": left_out if summary.ungraded_assertions else "no assertions",
        "Other options": _other_options(summary.options),
        "Infrastructure errors": _outages(summary),
    }
    return {name: value for name, value in rows.items() if value}


def standings_in_words(standings: Standings) -> dict[str, str]:
    read, written = standings.tokens["agent_input"], standings.tokens["agent_output"]
    slips = [
        f"{name} {each.invalid_actions}, with {counted(each.default_actions, 'default move')}"
        for name, each in standings.ratings.items()
        if each.invalid_actions
    ]
    rows = {
        "Games": f"{standings.games}, on {counted(standings.seeds, 'seed')} that all agents played in every role",
        "Endings": _counts(standings.ends),
        "Invalid actions": "; ".join(slips) or "0",
        "Refused requests": f"{standings.refusals}, which count as invalid actions" * bool(standings.refusals),
        "Tokens": f"{read:,} in, {written:,} out" * bool(read or written),
        "Split": standings.split,
        "Other options": _other_options(standings.options),
        "Infrastructure errors": _outages(standings),
    }
    return {name: value for name, value in rows.items() if value}


def _other_options(options: Mapping[str, object]) -> str:
    return ", ".join(f"{name}={value}" for name, value in options.items() if name not in _STATED)


def _outages(totals: Summary | Standings) -> str:
    missing = f". {totals.missing_episodes} episodes are missing, and count in no figure. Run again to play them."
    return f"{totals.infrastructure_errors}{missing * bool(totals.missing_episodes)}"


def _by_k(values: Mapping[int, float]) -> str:
    return ", ".join(
        f"k={k} {value:.1%}" for k, value in values.items() if k < 6 or k == len(values) or not k & (k - 1)
    )


def _counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{name} {count}" for name, count in counts.items())
