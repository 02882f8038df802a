"""Which requests the agent says it has done, and which it says it can't do."""

from collections.abc import Sequence

from turn_envs.users.clauses import Clause
from turn_envs.users.english import CUES
from turn_envs.users.proposals import Proposal
from turn_envs.users.threads import Thread


def completed(thread: Thread, proposal: Proposal, is_closing: bool) -> bool:
    """A bare "Done" settles what the user has agreed to. Anything else takes a report of that action and target."""
    reports = [clause for clause in proposal.all_clauses if clause.mode == "done"]
    if not reports and is_closing and thread.had_yes:
        statements = [clause for clause in proposal.plain if not clause.asking]
        if not any(CUES["not_yet"].search(c.text) for c in proposal.all_clauses if not c.asking):
            reports = [c for c in statements if c.actions or c.hints or c.names or "ed " in c.text]
    if not reports:
        return False
    if not thread.had_yes:
        return any(
            request.action in clause.actions and proposal.own(clause, request, thread)
            for clause in reports
            for request in thread.options
            if not _is_agreed_elsewhere(clause, thread, proposal)
        )
    if any(_is_about(clause, thread, proposal) or _is_swept_in(clause, thread, proposal) for clause in reports):
        return True
    return not any(_is_about(clause, other, proposal) for clause in reports for other in proposal.threads)


def refused(threads: Sequence[Thread], proposal: Proposal, is_busy: bool) -> list[Thread]:
    """`is_busy`: the agent asks for something too, so a negative that names no request may be about anything."""
    refusals = [clause for clause in proposal.all_clauses if clause.mode == "refusal"]
    if not refusals:
        return []
    # Beside a report, a negative is a remark on what was done, unless it is about a request that is still open.
    wishes = [t for t in threads if not t.request.question and not (t.had_yes and proposal.holds("done"))]
    if not wishes:
        return []
    if named := [thread for thread in wishes if any(_is_about(clause, thread, proposal) for clause in refusals)]:
        exact = [t for t in named if any(proposal.own(c, t.request, t) for c in proposal.all_clauses)]
        ids = {each for clause in refusals for each in clause.ids}
        return exact or ([] if 0 < len(ids) < len(named) else named)  # one id that it can't place, for two requests
    if any(_is_about(clause, other, proposal) for clause in refusals for other in proposal.threads):
        return []
    if proposal.holds("done") and not any(CUES["apology"].search(clause.text) for clause in proposal.all_clauses):
        return []
    if is_busy:
        return [thread for thread in wishes if _leads_to_fallback(thread, proposal)]
    problems = [thread for thread in wishes if not thread.request.action]
    if problems and not any(clause.actions for clause in refusals):
        return problems
    nearby = [
        thread for thread in wishes if any(_is_about(clause, thread, proposal) for clause in proposal.all_clauses)
    ]
    unrefused = [thread for thread in nearby or wishes if not thread.fallback_raised]
    return (unrefused or nearby or wishes)[:1]


def _leads_to_fallback(thread: Thread, proposal: Proposal) -> bool:
    """Whether the agent turns down a detail that the second choice replaces, or offers that second choice."""
    request, fallback = thread.request, thread.request.fallback
    if fallback is None:
        return False
    if fallback.action != request.action:
        return (
            any(fallback.action in clause.actions | clause.hints for clause in proposal.plain)
            and request.action not in proposal.actions
        )
    replaced = [fact for fact in request.facts if fallback.fact(fact.topic) != fact]
    refusal = "".join(clause.text for clause in proposal.all_clauses if clause.mode == "refusal")
    words = [word for fact in replaced for claim in fact.claims for word in (*claim.fits, *claim.rivals)]
    return not words or any(f" {word} " in refusal for word in words)


def _is_about(clause: Clause, thread: Thread, proposal: Proposal) -> bool:
    return any(proposal.mentions(clause, request, thread) for request in thread.options)


def _is_swept_in(clause: Clause, thread: Thread, proposal: Proposal) -> bool:
    """As by "Both returns have been requested", or by a report that names its target and another's action."""
    actions = {request.action for request in thread.options}
    if CUES["all_of_them"].search(clause.text):
        return not clause.actions or bool(actions & clause.actions or clause.names & thread.request.targets)
    is_shared = any(t is not thread and t.request.targets & thread.request.targets for t in proposal.threads)
    return not is_shared and bool(proposal.own(clause, thread.request, thread))


def _is_agreed_elsewhere(clause: Clause, thread: Thread, proposal: Proposal) -> bool:
    """Whether the report may be of another request, on the same target, that the user did agree to."""
    neighbors = [
        other for other in proposal.threads if other.had_yes and other.request.targets & thread.request.targets
    ]
    return any(_is_about(clause, other, proposal) for other in neighbors)
