"""Playing a game between any mix of models and bots."""

import os
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, cast

from turn_envs.core.game import Game, GameOptions
from turn_envs.core.version import __version__
from turn_envs.envs.agents import Agent, Contestant, read_agent
from turn_envs.envs.games.match import Match
from turn_envs.envs.games.seat import SeatEnv
from turn_envs.envs.games.table import Table
from turn_envs.envs.games.views import onlookers_view
from turn_envs.envs.options import as_json
from turn_envs.llm.agent import ToolCalls
from turn_envs.llm.usage import counting
from turn_envs.runs import batch, settings
from turn_envs.runs.played import Key, PlayedGame
from turn_envs.runs.playing import make, views_of
from turn_envs.runs.standings import Standings, standings_of

Entrant = str | Mapping[str, Any] | Agent


@dataclass(frozen=True)
class Tournament:
    games: list[PlayedGame]  # by seed and lineup
    standings: Standings


def tournament(
    id: str,
    agents: Sequence[Entrant] | None = None,
    *,
    episodes: int | None = None,
    concurrency: int | None = None,
    seed: int = 0,
    out: str | os.PathLike[str] | None = None,
    tool_calls: ToolCalls = "native",
    on_episode: Callable[[PlayedGame, int], object] | None = None,
    **options: Any,
) -> Tournament:
    """On each seed, play every way of giving the game's teams to the agents, self-play included, and rate them.

    Args:
        id: A registered game.
        agents: Each is the name of a bot, "random", a model spec, or a function from a seat and an observation to an
            action. By default, the game's bots and "random".
        episodes: How many seeds. By default 20, or all of an outside set.
        concurrency: How many games are played at once. By default 8 where a served model takes part and none of the
            caller's code does, and otherwise 1.
        seed: The first seed.
        out: An episode file. If it has games of this tournament already, only the others are played.
        tool_calls: As for `run`.
        on_episode: Called with each game, stored ones first, and the number of games in the tournament.
        options: The game's options.
    """
    episodes = None if episodes is None else batch.whole("episodes", episodes, 1, batch.MAX_EPISODES)
    concurrency = None if concurrency is None else batch.whole("concurrency", concurrency, 1, batch.MAX_CONCURRENCY)
    seed = batch.whole("seed", seed, 0, 2**62)
    options = {name: as_json(value) for name, value in options.items()}
    env = game_env(id, options)
    entrants = _entrants(agents, tool_calls, list(env.task_type.bots))
    setup = settings.describe(env, seed, episodes or env.num_tasks or batch.USUAL_TASKS, 1)
    header = {"version": __version__, "env": id, "options": settings.recorded(options), "setup": setup}
    header |= {"entrants": [entrant.record for entrant in entrants]}
    keys: list[Key] = []
    for each in range(seed, seed + setup.tasks):
        lineups = len(entrants) ** len(_teams(env.source.draw(each)[0], env.options))
        if lineups * setup.tasks > batch.MAX_EPISODES:
            raise ValueError(f"That is {lineups * setup.tasks:,} games, and the limit is {batch.MAX_EPISODES:,}.")
        keys += product([each], range(lineups))
    waits = any(each.is_served for each in entrants) and not any(each.is_own_code for each in entrants)
    games, lost_attempts, error = batch.play_all(
        PlayedGame,
        keys,
        lambda key, outages, guard: _play(env, entrants, key, outages, guard, header),
        threads=concurrency or (batch.USUAL_CONCURRENCY if waits else 1),
        out=out,
        difference=lambda stored: settings.difference(env, stored, header),
        on_episode=on_episode,
    )
    return Tournament(games, standings_of(games, len(keys) - len(games), lost_attempts, error))


def game_env(id: str, options: Mapping[str, Any]) -> SeatEnv:
    if taken := [name for name in ("seat", "opponents") if name in options]:
        raise ValueError(f"The option {taken[0]} does not apply in a tournament, where the agents fill all seats.")
    if not isinstance(env := make(id, **options), SeatEnv):
        raise ValueError(f"{id} is not a game, so it has no tournament. Use run.")
    return env


def _entrants(agents: Sequence[Entrant] | None, tool_calls: ToolCalls, bots: list[str]) -> list[Contestant]:
    """Two of the same name are told apart by a number."""
    if agents is not None and not (isinstance(agents, list | tuple) and agents):
        raise ValueError("agents must be a list of at least one bot's name, model spec or function.")
    entrants, seen = [], Counter[str]()
    for agent in agents or [*bots, "random"]:
        entrant = read_agent(agent, tool_calls, bots)
        seen[name := entrant.record["name"]] += 1
        number = f" ({seen[name]})" * (seen[name] > 1)
        entrants.append(entrant._replace(record=entrant.record | {"name": name + number}))
    return entrants


def _teams(game: Game, options: object) -> list[str]:
    return sorted({game.team(seat) for seat in range(game.seats(options))})


def _play(
    env: SeatEnv, entrants: list[Contestant], key: Key, outages: int, guard: batch.Guard, header: dict[str, Any]
) -> PlayedGame:
    seed, lineup = key
    game, task_id = env.source.draw(seed)
    teams, count = _teams(game, env.options), len(entrants)
    holder = {team: entrants[lineup // count**place % count] for place, team in enumerate(reversed(teams))}
    match = Match(game, task_id, cast(GameOptions, env.options))
    seated = [holder[game.team(seat)] for seat in range(match.seats)]
    policies = {seat: guard(entrant.start(seed, seat)) for seat, entrant in enumerate(seated)}
    table = Table(match, policies, expert_stands_in=False)
    with counting() as tokens:
        table.play_on()
    return PlayedGame(
        **header,
        seed=seed,
        lineup=lineup,
        task_id=task_id,
        tokens=tokens,
        outages=outages,
        refusals=table.refusals,
        players=views_of(table, [entrant.record["name"] for entrant in seated]),
        transcript=list(onlookers_view(match.transcript, match.seats)),
    )
