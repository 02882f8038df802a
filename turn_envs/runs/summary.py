"""What a set of episodes comes to."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any


@dataclass(frozen=True)
class Played:
    """One finished episode."""

    seed: int
    messages: list[dict[str, Any]]
    actions: list[Any]
    reward: float
    invalid_actions: int
    info: dict[str, Any]  # the last


@dataclass(frozen=True)
class Summary:
    episodes: int
    successes: int
    mean_reward: float
    mean_turns: float
    invalid_actions: int
    ends: dict[str, int]
    failed_checks: dict[str, int]
    ungraded_assertions: int  # natural-language assertions of an outside set, which need a judge model

    @property
    def success_rate(self) -> float:
        return self.successes / self.episodes


def summarize(played: Sequence[Played]) -> Summary:
    infos = [episode.info for episode in played]
    failed = Counter(name for info in infos for name, score in info["checks"].items() if score < 1)
    return Summary(
        episodes=len(played),
        successes=sum(info["is_success"] for info in infos),
        mean_reward=fmean(episode.reward for episode in played),
        mean_turns=fmean(info["turn"] for info in infos),
        invalid_actions=sum(episode.invalid_actions for episode in played),
        ends=dict(Counter(info["end"] for info in infos).most_common()),
        failed_checks=dict(failed.most_common()),
        ungraded_assertions=sum(len(info.get("ungraded", ())) for info in infos),
    )
