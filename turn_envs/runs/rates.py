"""Rates of success, and how far to trust them."""

import math
from collections.abc import Collection, Sequence
from statistics import NormalDist, fmean, stdev

Groups = Collection[Sequence[bool]]  # the outcomes of each task
_Z = NormalDist().inv_cdf(0.975)


def interval(groups: Groups) -> tuple[float, float]:
    """Wilson's 95% interval. Repeats of a task count only for as much as their outcomes turn out to be independent."""
    episodes, tasks = sum(map(len, groups)), len(groups)
    rate = sum(map(sum, groups)) / episodes
    size = float(tasks)
    if 0 < rate < 1 and tasks > 1:
        variance = sum((sum(group) - rate * len(group)) ** 2 for group in groups) / episodes**2 * tasks / (tasks - 1)
        size = min(max(rate * (1 - rate) / variance, tasks), episodes) if variance else episodes
    centre = (rate + _Z**2 / (2 * size)) / (1 + _Z**2 / size)
    reach = _Z * math.sqrt(rate * (1 - rate) / size + _Z**2 / (4 * size**2)) / (1 + _Z**2 / size)
    return (centre - reach if rate else 0.0), (centre + reach if rate < 1 else 1.0)


def mean_interval(rewards: Sequence[float]) -> tuple[float, float]:
    """A 95% interval of the mean of rewards in [0, 1]. One imagined 0 and one 1 keep it wide while there are few."""
    reach = _Z * stdev([*rewards, 0.0, 1.0]) / math.sqrt(len(rewards))
    return max(fmean(rewards) - reach, 0.0), min(fmean(rewards) + reach, 1.0)


def pass_hat_k(groups: Groups, k: int) -> float:
    """The chance that all of k tries at a task succeed, over the tasks that have had k."""
    return fmean(math.comb(sum(group), k) / math.comb(len(group), k) for group in groups if len(group) >= k)


def pass_at_k(groups: Groups, k: int) -> float:
    """The chance that at least one of them does."""
    return 1 - pass_hat_k([[not outcome for outcome in group] for group in groups], k)
