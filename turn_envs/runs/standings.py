"""What the games of a tournament come to."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, NamedTuple

from turn_envs.runs import rates
from turn_envs.runs.played import PlayedGame, View


@dataclass(frozen=True)
class Rating:
    mu: float
    sigma: float
    mean_reward: float
    confidence_interval: tuple[float, float]  # of the mean reward
    invalid_actions: int
    default_actions: int


@dataclass(frozen=True)
class Standings:
    """Only the seeds on which every game has finished count, so that all agents have had the same seats and roles."""

    env: str
    options: dict[str, Any]
    split: str
    seeds: int
    games: int
    ratings: dict[str, Rating]  # the best first
    cross_play: dict[str, dict[str, dict[str, float]]]  # the mean reward by role, agent and opponent
    ends: dict[str, int]
    tokens: dict[str, int]
    refusals: int  # requests that a model's server would not take, each of which was an invalid action
    infrastructure_errors: int
    missing_episodes: int
    last_infrastructure_error: str


class _Result(NamedTuple):
    seed: int
    team: str
    agent: str
    opponents: list[str]
    reward: float


def standings_of(played: Sequence[PlayedGame], missing: int, lost_attempts: int = 0, error: str = "") -> Standings:
    finished = Counter(game.seed for game in played)
    games = [game for game in played if finished[game.seed] == game.lineups]
    results = [result for game in games for result in _results(game)]
    ratings = _ratings(results, [view for game in games for view in game.players])
    return Standings(
        env=played[0].env,
        options=played[0].options,
        split=played[0].setup.split,
        seeds=len({game.seed for game in games}),
        games=len(games),
        ratings=ratings,
        cross_play=_cross_play(results, list(ratings)),
        ends=dict(Counter(game.end for game in games).most_common()),
        tokens={name: sum(game.tokens.get(name, 0) for game in played) for name in ("agent_input", "agent_output")},
        refusals=sum(game.refusals for game in games),
        infrastructure_errors=lost_attempts + sum(game.outages for game in played),
        missing_episodes=missing,
        last_infrastructure_error=error,
    )


def _results(game: PlayedGame) -> Iterator[_Result]:
    holders = game.holders
    for team, agent in holders.items():
        reward = fmean(view.reward for view in game.players if view.team == team)
        yield _Result(game.seed, team, agent, [name for other, name in holders.items() if other != team], reward)


def _ratings(results: Sequence[_Result], views: Sequence[View]) -> dict[str, Rating]:
    """Each seed is one match, which ranks the agents by their mean reward from the same seats and opponents.

    Rating single games would credit an agent with its role's odds, and prefer a negotiator that never makes a deal.
    """
    from openskill.models import BradleyTerryFull

    rewards: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for result in results:
        rewards[result.agent][result.seed].append(result.reward)
    means = {name: [fmean(each) for each in by_seed.values()] for name, by_seed in rewards.items()}
    model = BradleyTerryFull(tau=0)  # the agents don't change
    skills = [[model.rating()] for _ in means]
    for scores in zip(*means.values(), strict=True) if len(means) > 1 else ():
        skills = model.rate(skills, ranks=[float(sum(other > own + 1e-9 for other in scores)) for own in scores])
    ratings = {
        name: Rating(
            skill.mu,
            skill.sigma,
            fmean(by_seed),
            rates.mean_interval(by_seed),
            sum(view.info["invalid_actions"] for view in views if view.name == name),
            sum(view.info["default_actions"] for view in views if view.name == name),
        )
        for (name, by_seed), [skill] in zip(means.items(), skills, strict=True)
    }
    return dict(sorted(ratings.items(), key=lambda entry: -entry[1].mu))


def _cross_play(results: Sequence[_Result], names: list[str]) -> dict[str, dict[str, dict[str, float]]]:
    cells = defaultdict(list)
    for result in results:
        for opponent in result.opponents:
            cells[result.team, result.agent, opponent].append(result.reward)
    return {
        team: {agent: {opponent: fmean(cells[team, agent, opponent]) for opponent in names} for agent in names}
        for team in sorted({team for team, _, _ in cells})
    }
