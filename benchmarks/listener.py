"""The listener

The built-in listener on [the corpus's sealed part](listening.md#the-corpus), which is model-written and model-labelled.
A message is exact if it gets the labelled acts and no others, with their topics, actions, flags and steps in order.
An unasked consent is a yes heard to be wanted for an action that the message doesn't propose.
"""

import random
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from benchmarks.measuring import at_least, at_most, duration, in_yardsticks, seconds, table
from corpus.reading import BUILT_IN, read_part
from corpus.scoring import outcome
from turn_envs import listen
from turn_envs.users.listen import builtin
from turn_envs.users.listen.hearing import hear

UNSEEN = "The two unseen domains"
ROUNDS, MESSAGES = 15, 40


def accuracy():
    groups = defaultdict(list, {"All": [], UNSEEN: []})
    for example in read_part("sealed"):
        found = outcome(example, listen)
        for group in (
            "All",
            example.domain.capitalize().replace("Sql", "SQL") if example.domain in BUILT_IN else UNSEEN,
        ):
            groups[group].append(found)
    for group, outcomes in groups.items():
        exact, consent = 100 * fmean(o.is_exact for o in outcomes), 100 * fmean(o.is_unasked_consent for o in outcomes)
        shown = at_least(exact, {"All": 95, UNSEEN: 90}[group]) if group in ("All", UNSEEN) else (f"{exact:.1f}", "")
        yield (
            group,
            f"{len(outcomes):,}",
            *shown,
            *(at_most(consent, 0.5) if group == "All" else (f"{consent:.2f}", "")),
        )


def cost(data, words):
    """Of hearing messages of this many words, each joined anew from the training part so that none is in a cache."""
    rng, retail = random.Random(words), [each for each in read_part("train") if each.file == "retail-1"]

    def message():
        joined = " ".join(each.message for each in rng.sample(retail, words // 5))
        return " ".join(joined.split(" ")[:words])

    def one_round(_):
        messages = [message() for _ in range(MESSAGES)]
        return seconds(lambda: [hear(each, retail[0].context, listen) for each in messages]) / MESSAGES

    return in_yardsticks(data, one_round, ROUNDS)


def measure(data):
    yield table(["Messages", "Number", "Exact, in %", "Target", "Unasked consent, in %", "Target"], list(accuracy()))
    (short, ratio), (long, _) = cost(data, 100), cost(data, 1000)
    size = sum(each.stat().st_size for each in Path(builtin.__file__).parent.glob("*.msgpack.gz")) / 1e6
    yield table(
        ["Measure", "Result", "Target"],
        [
            (f"An uncached message of 100 words, in ms ({ratio:.3f} yardsticks)", *at_most(1000 * short, 2)),
            (f"One of 1,000 words ({duration(long)}), as a multiple of that", *at_most(long / short, 12)),
            ("The weights, in MB", *at_most(size, 5)),
        ],
    )
