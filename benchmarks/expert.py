"""The expert

It plays each seed once, with each difficulty and both splits in turn. In a game all seats are experts, and an
episode counts if it reaches its end by the rules, with no invalid action.
"""

from contextlib import ExitStack
from itertools import product

from benchmarks.measuring import at_least, table
from turn_envs.envs.agents import expert
from turn_envs.runs.playing import make, play

SEEDS = dict.fromkeys(["Retail", "Airline", "Telecom", "SQL", "Web", "Sokoban", "Negotiation", "Mafia"], 10_000)
SEEDS |= {"Shell": 500, "Code": 500}
GAMES = {"Negotiation": [{"scenario": each} for each in ("split", "contract", "price")], "Mafia": [{}]}


def failures(name):
    with ExitStack() as stack:
        levels = ["easy", "medium", "hard", *["extreme"] * (name in ("Retail", "Airline", "Telecom"))]
        settings = product(levels, ["train", "test"], GAMES.get(name, [{}]))
        envs = [stack.enter_context(make(f"Turn/{name}-v0", difficulty=d, split=s, **more)) for d, s, more in settings]
        for seed in range(SEEDS[name]):
            played = play(envs[seed % len(envs)], expert, seed)
            is_won = played.info["end"] != "max_turns" if name in GAMES else sum(played.rewards) == 1
            if played.invalid_actions or not is_won:
                print(name, seed, played.info)
                yield seed


def measure(data):
    rows = [(name, *at_least(count - len([*failures(name)]), count)) for name, count in SEEDS.items()]
    yield table(["Task", "Episodes that score 1", "Target"], rows)
