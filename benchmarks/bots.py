"""The games' bots

Negotiation's figures are mean rewards in `turn-envs tournament`, on 200 seeds. Mafia's are the mafia's win rates, on
500.
"""

import turn_envs
from benchmarks.measuring import table

SCENARIOS = ("split", "contract", "price")
SETTINGS = {name.capitalize(): {"difficulty": name} for name in ("easy", "medium", "hard")}
SETTINGS["Medium, open discussion"] = {"discussion": "open"}
SIDES = [("random", "random"), ("expert", "random"), ("random", "expert"), ("expert", "expert")]


def measure(data):
    played = (turn_envs.tournament("Turn/Negotiation-v0", episodes=200, scenario=each) for each in SCENARIOS)
    ratings = [each.standings.ratings for each in played]
    rows = [(f"`{bot}`", *(f"{each[bot].mean_reward:.2f}" for each in ratings)) for bot in ratings[0]]
    yield table(["Negotiation", *map(str.capitalize, SCENARIOS)], rows)

    rows = []
    for label, options in SETTINGS.items():
        games = turn_envs.tournament("Turn/Mafia-v0", ["expert", "random"], episodes=500, **options)
        rows.append((label, *(f"{games.standings.cross_play['mafia'][mafia][town]:.0%}" for mafia, town in SIDES)))
    yield table(["Mafia", *(f"{mafia.capitalize()} mafia, {town} town" for mafia, town in SIDES)], rows)
    yield "On easy the lone mafioso has no partner to vote with, so it can't gain on a town that ignores talk."
