"""Trying a task's user on varied wordings, to warn its author of what the vocabulary leaves unheard."""

import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from turn_envs.core.files import table_beside
from turn_envs.core.task import Task
from turn_envs.core.transcript import Reply
from turn_envs.core.words import as_heard
from turn_envs.tasks.support.kit.domain import Domain
from turn_envs.users.goal import Goal, Request, goal_facts
from turn_envs.users.scripted import ScriptedUser

_WORDINGS: dict[str, list[str]] = table_beside(__package__, "trial_wordings.toml")


def wording_warnings(tasks: Iterable[Task]) -> list[str]:
    """One for each topic, action or fact that has a problem. A vocabulary that the corpus measures is left alone."""
    found: dict[str, str] = {}
    for task in tasks:
        if isinstance(goal := task.goal, Goal) and not goal.vocabulary.corpus:
            deeds = {key: job.deed for key, job in task.case.jobs.items()} if isinstance(task, Domain) else {}
            for subject, warning in (*_missed_questions(goal), *_missed_proposals(goal, deeds), *_unchecked(goal)):
                found.setdefault(subject, warning)
    return list(found.values())


def _missed_questions(goal: Goal) -> Iterator[tuple[str, str]]:
    for topic in dict.fromkeys(fact.topic for fact in goal_facts(goal)):
        examples = goal.vocabulary.topics[topic].words.examples
        wordings = [frame.format(question=example) for example in examples for frame in _WORDINGS["questions"]]
        wordings += [frame.format(thing=topic.replace("_", " ")) for frame in _WORDINGS["things"]]
        if missed := [wording for wording in wordings if topic not in _reply(goal, wording).heard]:
            problem = f"The user did not hear a question on the topic {topic!r} in {_some(missed, wordings)}"
            yield f"topic {topic}", f"{problem} Give the topic more `examples`, in words that no other topic has."


def _missed_proposals(goal: Goal, deeds: dict[str, str]) -> Iterator[tuple[str, str]]:
    for request in goal.requests().values():
        if request.action:
            deed = deeds.get(request.key) or _deed(request, goal)
            doing = re.sub(r"^(\w+?)e?\b", r"\1ing", deed)
            wordings = [frame.format(deed=deed, doing=doing) for frame in _WORDINGS["proposals"]]
            alone = replace(goal, rounds=[[replace(request, revision=None, fallback=None)]], interruptions=frozenset())
            if missed := [wording for wording in wordings if not _reply(alone, wording).agreed]:
                problem = f"The user gave no yes to the action {request.action!r} in {_some(missed, wordings)}"
                advice = "Give the action more `examples`, and see that the request's `targets` are `names` or `ids`."
                yield f"action {request.action}", f"{problem} {advice}"


def _unchecked(goal: Goal) -> Iterator[tuple[str, str]]:
    for request in goal.requests().values():
        for fact in request.facts if request.action else ():
            is_target = fact.value in request.targets or as_heard(fact.value) in request.targets
            if not (fact.claims or is_target or fact.given in ("aside", "unknown")):
                problem = f"No proposal can contradict the fact {fact.topic!r} of {request.label}"
                effect = f"so the user agrees to any value in place of {fact.value!r}"
                yield f"fact {fact.topic}", f"{problem}, {effect}. Give the fact a `Claim`."


def _deed(request: Request, goal: Goal) -> str:
    """For a task that has no jobs: the action's first example or its name, and one of the request's targets."""
    verb = next(iter(goal.vocabulary.actions[request.action].words.examples), request.action.replace("_", " "))
    return f"{verb} ({min(request.targets, default=request.label)})"


def _reply(goal: Goal, wording: str) -> Reply:
    user = ScriptedUser(goal, "check", "train")
    user.open()
    return user.reply(wording)


def _some(missed: list[str], wordings: list[str]) -> str:
    return f"{len(missed)} of {len(wordings)} wordings, such as {missed[0]!r}."
