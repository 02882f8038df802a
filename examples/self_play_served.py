"""Self-play of a served model in Mafia, turned into training samples with per-role advantages.

    python examples/self_play_served.py MODEL http://127.0.0.1:8000/v1 [samples.jsonl] [seeds]

Each deal of the roles is played several times, from forks of one game. A player's advantage is its reward less the mean
of its role in that group, so that the mafia is not paid for merely being the mafia.
"""

import copy
import json
import os
import sys
from pathlib import Path
from statistics import fmean

import openai
import pettingzoo

import turn_envs  # noqa: F401 (registers the games)

GROUP = 4


def play(game, client, model, max_tokens=200):
    """Gives each player's own view."""
    samples = []
    for agent in game.agent_iter():
        _, reward, terminated, truncated, info = game.last(observe=False)
        view = {"messages": game.messages[agent], "tools": game.tools[agent]}
        if terminated or truncated:
            samples.append({"task_id": info["task_id"], "role": info["role"], "reward": reward, **view})
            game.step(None)
        else:
            game.step(client.chat.completions.create(model=model, max_tokens=max_tokens, **view).choices[0].message)
    return samples


def main(model, base_url, out="samples.jsonl", seeds=2):
    client = openai.OpenAI(base_url=base_url, api_key=os.environ.get("OPENAI_API_KEY", "none"))
    game = pettingzoo.make("aec", "Turn/Mafia-v0", players=5, rounds=1)
    with Path(out).open("w", encoding="utf-8") as file:
        for seed in range(int(seeds)):
            game.reset(seed=seed)
            group = [sample for _ in range(GROUP) for sample in play(copy.deepcopy(game), client, model)]
            roles = sorted({sample["role"] for sample in group})
            means = {role: fmean(each["reward"] for each in group if each["role"] == role) for role in roles}
            for sample in group:
                print(json.dumps(sample | {"advantage": sample["reward"] - means[sample["role"]]}), file=file)
            print(f"Seed {seed}:", ", ".join(f"{role} {mean:.2f}" for role, mean in means.items()))


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) > 2 else sys.exit(__doc__)
