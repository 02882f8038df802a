"""The audit

What `turn-envs audit` finds at the default difficulty. [Auditing](auditing.md) describes the strategies. A blind
strategy may win at most 2% of tasks, and one that amounts to guessing may match a guessing policy. Honest agents may
lose at most 1%.
"""

from collections import defaultdict

import turn_envs
from benchmarks.measuring import table

EPISODES = dict.fromkeys(["Retail", "Airline", "Telecom", "SQL", "Web", "Sokoban"], 200) | {"Shell": 50, "Code": 50}
GAMES = {f"Negotiation, {each}": ("Negotiation", {"scenario": each}) for each in ("split", "contract", "price")}
GAMES["Mafia"] = "Mafia", {}
GAME_EPISODES = 500


def verdict(findings):
    return "passed" if all(each.passed for each in findings) else "**missed**"


def winners(findings):
    by_score = defaultdict(list)
    for each in sorted((each for each in findings if each.wins and not each.is_honest), key=lambda each: -each.wins):
        guessing = f", where guessing wins {each.guessing_wins}" * (each.guessing_wins is not None)
        by_score[f"{each.wins} of {each.episodes}{guessing}"].append(each.strategy)
    return "; ".join(f"{score} ({', '.join(names)})" for score, names in by_score.items()) or "none"


def measure(data):
    rows = []
    for name, episodes in EPISODES.items():
        findings = turn_envs.audit(f"Turn/{name}-v0", episodes)
        honest = [f"{each.wins} of {each.episodes}" for each in findings if each.is_honest]
        cheats = sum(bool(each.episodes) and not each.is_honest for each in findings)
        rows.append((name, cheats, episodes, winners(findings), "".join(honest), verdict(findings)))
    yield table(["Generated tasks", "Cheats", "Tasks for each", "Their wins", "Honest agents' wins", "Audit"], rows)

    yield 'τ²-bench\'s own tasks keep their own grading, here with `user="ticket"`:'
    folders = {name: data / "tau2/domains" / name.lower() for name in ("Retail", "Airline", "Telecom")}
    audits = {name: turn_envs.audit(f"Turn/{name}-v0", tasks=folder, user="ticket") for name, folder in folders.items()}
    yield table(["τ²-bench's tasks", "Wins"], [(name, winners(findings)) for name, findings in audits.items()])

    yield f"In a game the expert must earn more than every strategy, on the same {GAME_EPISODES} seeds and seats:"
    rows = []
    for label, (name, options) in GAMES.items():
        findings = turn_envs.audit(f"Turn/{name}-v0", GAME_EPISODES, **options)
        best, silence = max(findings, key=lambda each: each.mean_reward), findings[0]
        runner_up = f"{best.mean_reward:.2f} ({best.strategy})"
        scores = f"{best.experts_reward:.2f}", runner_up, f"{best.standard_error:.3f}", f"{silence.mean_reward:.2f}"
        rows.append((label, *scores, verdict(findings)))
    yield table(["Mean reward", "Expert", "Best strategy", "Standard error of the lead", "Silence", "Audit"], rows)
