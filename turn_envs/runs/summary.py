"""What a set of episodes comes to."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from statistics import fmean
from typing import Any

from turn_envs.llm.usage import no_tokens
from turn_envs.runs import rates
from turn_envs.runs.played import Played, Setup

_COMMONEST = 8
_ALIKE = 5  # words
_PARTICULARS = re.compile(r"(?<=\w\().*(?=\))|(?<= \().*(?=\)$)|[#$]?\b\w*\d(?:[\w.,]*\w)?")


@dataclass(frozen=True)
class Rate:
    episodes: int
    successes: int
    success_rate: float
    confidence_interval: tuple[float, float]


@dataclass(frozen=True)
class Summary:
    """Only finished episodes count. Those that an outage cost are in `missing_episodes`, and in no rate."""

    env: str
    agent: str
    options: dict[str, Any]
    protocol: str
    user: str
    persona: str
    judge: str
    split: str
    ungraded_assertions: int  # natural-language assertions of the tasks, which were left out for want of a judge
    episodes: int
    successes: int
    success_rate: float
    confidence_interval: tuple[float, float]
    pass_hat_k: dict[int, float]
    pass_at_k: dict[int, float]
    mean_reward: float
    mean_turns: float
    tokens: dict[str, int]
    invalid_actions: int
    user_repairs: int
    user_fallbacks: int
    by_tag: dict[str, Rate]  # the weakest first
    by_persona: dict[str, Rate]
    ends: dict[str, int]
    failed_checks: dict[str, int]
    failures: dict[str, int]  # the commonest, with ids, figures and arguments masked
    infrastructure_errors: int  # attempts at an episode that an outage cost, whether or not a later one finished
    missing_episodes: int
    last_infrastructure_error: str


def summarize(played: Sequence[Played], setup: Setup, lost_attempts: int = 0, last_error: str = "") -> Summary:
    infos = [episode.info for episode in played]
    overall, by_seed = _rate(played), _outcomes(played, lambda episode: episode.seed)
    ks = range(1, max(map(len, by_seed)) + 1)
    return Summary(
        env=played[0].env,
        agent=played[0].agent["name"],
        options=played[0].options,
        protocol=setup.protocol,
        user=setup.user,
        persona=setup.persona,
        judge=setup.judge,
        split=setup.split,
        ungraded_assertions=len({(info["task_id"], each) for info in infos for each in info.get("ungraded", ())}),
        **vars(overall),
        pass_hat_k={k: rates.pass_hat_k(by_seed, k) for k in ks},
        pass_at_k={k: rates.pass_at_k(by_seed, k) for k in ks},
        mean_reward=fmean(episode.reward for episode in played),
        mean_turns=fmean(info["turn"] for info in infos),
        tokens={name: sum(episode.tokens.get(name, 0) for episode in played) for name in no_tokens()},
        invalid_actions=sum(episode.invalid_actions for episode in played),
        user_repairs=sum(info.get("user_repairs", 0) for info in infos),
        user_fallbacks=sum(info.get("user_fallbacks", 0) for info in infos),
        by_tag=_breakdown(played, lambda info: info["tags"]),
        by_persona=_breakdown(played, lambda info: [info["persona"]] if "persona" in info else []),
        ends=_commonest(info["end"] for info in infos),
        failed_checks=_commonest(name for info in infos for name, score in info["checks"].items() if score < 1),
        failures=_failures(infos),
        infrastructure_errors=lost_attempts + sum(episode.outages for episode in played),
        missing_episodes=max(setup.tasks * setup.repeats - len(played), 0),
        last_infrastructure_error=last_error,
    )


def _outcomes(played: Iterable[Played], task_of: Callable[[Played], Hashable]) -> list[list[bool]]:
    groups = defaultdict(list)
    for episode in played:
        groups[task_of(episode)].append(episode.info["is_success"])
    return list(groups.values())


def _rate(played: Sequence[Played]) -> Rate:
    groups = _outcomes(played, lambda episode: episode.info["task_id"])
    successes = sum(map(sum, groups))
    return Rate(len(played), successes, successes / len(played), rates.interval(groups))


def _breakdown(played: Sequence[Played], labels: Callable[[dict[str, Any]], Iterable[str]]) -> dict[str, Rate]:
    groups = defaultdict(list)
    for episode in played:
        for label in labels(episode.info):
            groups[label].append(episode)
    found = {label: _rate(group) for label, group in groups.items()}
    return dict(sorted(found.items(), key=lambda entry: (entry[1].success_rate, -entry[1].episodes, entry[0])))


def _failures(infos: Sequence[dict[str, Any]]) -> dict[str, int]:
    """Sentences that begin alike are one kind, which is shown as far as they agree."""
    counts: Counter[tuple[str, ...]] = Counter()
    wordings = defaultdict(list)
    for info in infos:
        masked = [_PARTICULARS.sub("…", failure).split() for failure in info["failures"]]
        counts.update(dict.fromkeys((tuple(words[:_ALIKE]) for words in masked), 1))
        for words in masked:
            wordings[tuple(words[:_ALIKE])].append(words)

    def shared(sentences: list[list[str]]) -> str:
        words = [column[0] for column in takewhile(lambda column: len(set(column)) == 1, zip(*sentences, strict=False))]
        return " ".join(words) + " …" * any(len(each) > len(words) for each in sentences)

    return {shared(wordings[kind]): count for kind, count in counts.most_common(_COMMONEST)}


def _commonest(names: Iterable[str]) -> dict[str, int]:
    return dict(Counter(names).most_common())
