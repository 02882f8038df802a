"""From a deal, or none, to each player's reward."""

from turn_envs.core.game import Outcome
from turn_envs.tasks.negotiation.options import NegotiationOptions, Payoff
from turn_envs.tasks.negotiation.side import TEXT, Deal, Side


def outcomes(sides: tuple[Side, Side], deal: Deal | None, round: int, options: NegotiationOptions) -> list[Outcome]:
    (first, second), factor = sides, options.discount ** (round - 1)
    utilities = _utility(first, deal, factor), _utility(second, deal, factor)
    points = (first.points(deal), second.points(deal)) if deal else (0, 0)
    rewards = _rewards(options.payoff, *utilities, min(points) < 0)
    efficiency, can_agree = first.efficiency(second, deal), first.can_agree(second)
    info = {
        "agreed": deal is not None,
        "utilities": list(utilities),
        "points": list(points),
        "pareto_optimal": efficiency.is_pareto_optimal,
        "pareto_efficiency": efficiency.pareto,
        "nash_efficiency": efficiency.nash,
    }
    words, results = TEXT["grade"], []
    for side, gain, reward in zip(sides, points, rewards, strict=True):
        is_success = gain > 0 if deal else not can_agree
        results.append(
            Outcome(
                reward,
                is_success,
                role := side.role,
                failures=() if is_success else (words["bad_deal" if deal else "missed"],),
                expected=(words["wanted" if can_agree else "none"],),
                actual=(words["wanted" if is_success else "worthless"] if deal else words["none"],),
                tags=(options.scenario, role) if can_agree else (options.scenario, role, "no overlap"),
                info=info,
            )
        )
    return results


def _utility(side: Side, deal: Deal | None, factor: float) -> float:
    """Waiting shrinks a gain, and never a loss."""
    if deal is None:
        return side.fallback
    utility = side.utility(deal)
    return utility if factor == 1 else min(utility, side.fallback + (utility - side.fallback) * factor)


def _rewards(payoff: Payoff, first: float, second: float, someone_loses: bool) -> tuple[float, float]:
    if payoff == "shared":  # else the two could earn most by ruining one of them, whose utility stops at 0
        return (0.0, 0.0) if someone_loses else ((first + second) / 2,) * 2
    if payoff == "zero_sum":
        return (share := (1 + first - second) / 2), 1 - share
    return first, second
