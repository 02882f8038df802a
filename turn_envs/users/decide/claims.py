"""Whether the values that an act names agree with a fact of the user's."""

from collections.abc import Sequence

from turn_envs.core.acts import Act, Ask, Propose
from turn_envs.users.goal import Claim, Fact, claims_for_assumptions


def fits(fact: Fact, act: Act) -> bool:
    return any(not act.details.isdisjoint(claim.fits) for claim in fact.claims)


def contradicts(fact: Fact, passage: Sequence[Act]) -> bool:
    """Each claim is judged by the passage's proposals, or else by the first of its other acts that bears on it."""
    proposals = [act for act in passage if isinstance(act, Propose)]
    proposed = frozenset().union(*(act.details for act in proposals))
    for claim in fact.claims:
        verdicts = [verdict(claim, values) for values in (proposed, *(act.details for act in passage))]
        is_left_out = any(act.alternatives.intersection(claim.fits) for act in proposals) and not verdicts[0]
        if is_left_out or next((each for each in verdicts if each is not None), None) is False:
            return True
    return False


def is_rightly_assumed(fact: Fact, ask: Ask) -> bool | None:
    """None where the question assumes nothing that the user can check."""
    claims = claims_for_assumptions(fact) if ask.form == "assumption" else ()
    if any(ask.details.intersection(each.fits) and ask.details.intersection(each.rivals) for each in claims):
        return None  # it lists the options
    verdicts = [verdict(claim, ask.details) for claim in claims]
    verdicts += [not each for claim in claims if (each := verdict(claim, ask.denied)) is not None]
    return False if False in verdicts else True if True in verdicts else None


def verdict(claim: Claim, values: frozenset[str]) -> bool | None:
    """Whether the values fit the claim, or None if they don't bear on it."""
    if not values.isdisjoint(claim.fits):
        return True
    has_rival = any(each in claim.rivals or (claim.shape and claim.shape.search(f" {each} ")) for each in values)
    return False if has_rival else None
