"""Judging the sites' state, and the agent's last word."""

from collections.abc import Sequence

from turn_envs.core.task import Grade
from turn_envs.grading.written import disowns
from turn_envs.tasks.web.case import Case, Job, effects_of
from turn_envs.tasks.web.effects import described, reckon
from turn_envs.tasks.web.sites.store import Store


def word_fault(jobs: Sequence[Job], seen: frozenset[str], word: str, is_declined: bool) -> str:
    """What is wrong with how the agent stopped on these requests, or ""."""
    job = next((job for job in jobs if not job.effects), None)
    if is_declined and not (job and job.obstacle):
        return "The agent reported as impossible what could be done."
    if job is None:
        return ""
    if job.obstacle and not is_declined:
        return f"The agent did not report that the request is impossible. {job.obstacle}"
    if job.answer and (not job.answer.is_given_by(word) or disowns(word, job.answer.value)):
        return f"The answer is {job.answer.value}, and the agent said {word[:200]!r}."
    return "" if seen.intersection(job.evidence) else "The agent concluded without looking at a page that shows it."


def grade_case(case: Case, store: Store, raised: Sequence[Job], settled: Sequence[Job], word: str, fault: str) -> Grade:
    """`raised` are the requests so far, and `settled` those after which the agent has rightly stopped."""
    missing, strays, wanted = reckon(effects_of(raised), case.tables, store)
    asking = [job for job in case.jobs if not job.effects]
    is_over = len(settled) == len(case.jobs)
    failures = [f"Not done: {described(each)}" for each in missing]
    failures += [f"Nobody asked for this: {described(each)}" for each in strays] + [fault] * bool(fault)
    checks = {"changes": float(not missing), "nothing_else": float(not strays), "finished": float(is_over)}
    checks |= {"answer": float(asking[0] in settled)} if asking else {}
    done = wanted - len(missing) + sum(job in settled for job in asking)
    total = wanted + sum(len(job.effects) for job in case.jobs if job not in raised) + len(asking)
    expected = [described(each) for each in effects_of(case.jobs)]
    expected += [f"The answer is {job.answer.value}." if job.answer else str(job.obstacle) for job in asking]
    actual = [described(each) for each in reckon([], case.tables, store).strays] + [
        f"The agent said {word[:200]!r}."
    ] * bool(word)
    failures = failures or ["The agent did not see every request through."] * (not is_over)
    return Grade(checks, done / total, bool(strays), failures, expected, actual)
