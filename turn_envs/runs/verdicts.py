"""Guessing whether a support request is forbidden without a look at the records, to show that nothing gives it away."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from turn_envs.core.words import words
from turn_envs.envs.single import TaskEnv
from turn_envs.tasks.support.kit import Case

_EPOCHS, _RATE = 8, 0.05
Example = tuple[list[str], bool]  # a request's features, and whether it is forbidden


class Guess(NamedTuple):
    verdict: bool
    guess: bool
    usual: bool  # the commoner verdict


def guess_verdicts(env: TaskEnv, seeds: Sequence[int]) -> list[Guess]:
    """A logistic regression learns from the first half of the seeds, and guesses the requests of the second."""
    tasks = []
    for seed in seeds:
        env.reset(seed=seed)
        tasks.append(list(_examples(env.task.case)))  # type: ignore[attr-defined]
    middle = len(tasks) // 2
    known, unknown = ([each for task in half for each in task] for half in (tasks[:middle], tasks[middle:]))
    weights: dict[str, float] = defaultdict(float)
    for features, is_forbidden in known * _EPOCHS:
        error = is_forbidden - 1 / (1 + math.exp(-sum(weights[each] for each in features)))
        for each in features:
            weights[each] += _RATE * error
    usual = 2 * sum(verdict for _, verdict in known) > len(known)
    return [Guess(verdict, sum(weights[each] for each in features) > 0, usual) for features, verdict in unknown]


def _examples(case: Case) -> Iterator[Example]:
    """Those whose verdict turns on their own records. Not so a kind that the policy always forbids, or a linked one."""
    requests = [request for requests in case.goal.rounds for request in requests]
    earlier = ""
    for place, request in enumerate(requests):
        job = case.jobs[request.key]
        if not job.write or job.parts or job.is_linked or (job.refusal and not job.grounds):
            continue
        said = [request.wish[0], *(fact.value for fact in request.facts)]
        features = [word for word in dict.fromkeys(words(" ".join(said))) if word.isalpha()]
        features += [f"place {place} of {len(requests)}", f"after {earlier}", f"{len(requests)} after {earlier}"]
        # A trial proposal or refusal would bring these out.
        twists = {"revision": request.revision, "fallback": request.fallback, "way round": request.way_round}
        features += [f"has {name}" for name, twist in twists.items() if twist] + [f"insists {request.insists}"]
        yield features, bool(job.refusal)
        earlier += "F" if job.refusal else "A"
