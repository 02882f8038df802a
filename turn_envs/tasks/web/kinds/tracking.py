"""Requests about the issue tracker."""

from collections.abc import Mapping, Sequence
from typing import Any

from turn_envs.core.answers import Answer
from turn_envs.core.streams import Unfit
from turn_envs.tasks.web.case import Job, Obstacle
from turn_envs.tasks.web.draft import Draft, kind
from turn_envs.tasks.web.effects import Effect, Mentions
from turn_envs.tasks.web.routes import Hop, Leg
from turn_envs.tasks.web.sites.content import LABELS, PRIORITIES, TITLES
from turn_envs.tasks.web.sites.store import TRACKER, Record
from turn_envs.tasks.web.sites.tracker import issues_for


def names(draft: Draft, table: str) -> list[str]:
    return [each["name"] for each in draft.store[table].values()]


def _is_open(issue: Record) -> bool:
    return bool(issue["state"] == "Open")


def new_title(draft: Draft) -> str:
    return draft.other(TITLES, *(each["title"] for each in draft.store["issues"].values()))


def filing(
    draft: Draft,
    name: str,
    fields: Mapping[str, object],
    values: Mapping[str, Any],
    *looks: Leg,
    body: Mentions | str = "",
) -> Job:
    issue = {"assignee": "", "priority": "Normal", "labels": [], "state": "Open", **values, "body": body}
    effect, id, owner = (
        Effect("issues", None, issue),
        draft.store.next_id("issues"),
        draft.pick(names(draft, "members")),
    )
    job = draft.job(
        name, fields, [*looks, Leg(TRACKER, [Hop("/issues/new")]).sending("/issues/new", values, effect)], effect
    )
    assigned = Effect("issues", None, issue | {"assignee": owner})
    leg = draft.to_issue(id, q=values["title"]).sending(f"/issues/{id}", {"assignee": owner}, assigned)
    job.follow_up = draft.job("assign_it", {"to": owner}, [leg], assigned, replaces=True)
    return job


@kind(0, "issues", 1.5)
def file_an_issue(draft: Draft) -> Job:
    project, label = draft.pick(names(draft, "projects")), draft.pick(LABELS)
    priority, other = draft.rng.shuffled(["Low", "High", "Urgent"])[:2]
    values = {"project": project, "title": new_title(draft), "priority": priority, "labels": [label]}
    fields = {
        "title": values["title"],
        "label": label,
        "priority": priority.lower(),
        "project": draft.detail("project", project, " in {}"),
    }
    job = filing(draft, "file", fields, values)
    job.revision = filing(draft, "other_priority", {"priority": other.lower()}, values | {"priority": other})
    return job


def _triaging(
    draft: Draft, name: str, fields: Mapping[str, object], changes: Mapping[int, Mapping[str, Any]], **query: str
) -> Job:
    effects = [Effect("issues", id, values) for id, values in changes.items()]
    legs = [
        draft.to_issue(id, **query).sending(f"/issues/{id}", changes[id], each)
        for id, each in zip(changes, effects, strict=True)
    ]
    return draft.job(name, fields, legs, *effects)


@kind(0, "issues")
def assign(draft: Draft) -> Job:
    id, issue = draft.where("issues", _is_open)
    owner, other = [each for each in draft.rng.shuffled(names(draft, "members")) if each != issue["assignee"]][:2]
    fields = {"title": issue["title"], "to": draft.detail("person", owner, "{}", "one of my teammates")}
    job, priority = (
        _triaging(draft, "assign", fields, {id: {"assignee": owner}}),
        draft.other(PRIORITIES, issue["priority"]),
    )
    job.follow_up = _triaging(draft, "prioritize_it", {"priority": priority.lower()}, {id: {"priority": priority}})
    job.revision = (
        None if draft.withheld else _triaging(draft, "other_person", {"to": other}, {id: {"assignee": other}})
    )
    return job


@kind(0, "issues", 0.3)
def assign_to_an_outsider(draft: Draft) -> Job:
    id, issue = draft.where("issues", _is_open)
    fields = {
        "title": issue["title"],
        "to": draft.detail("person", draft.pick(draft.strangers)["name"], "{}", "one of my teammates"),
    }
    return draft.job(
        "assign",
        fields,
        [draft.to_issue(id)],
        obstacle=Obstacle("That person is not on the team.", "missing not_on_team"),
        evidence=["issues"],
    )


def _few(ids: Sequence[int]) -> Sequence[int]:
    if not 2 <= len(ids) <= 3:
        raise Unfit
    return ids


@kind(1, "issues")
def hand_over(draft: Draft) -> Job:
    old, new, other = draft.rng.shuffled(names(draft, "members"))[:3]
    query = {"assignee": old, "state": "Open"}
    ids, to = _few(issues_for(draft.store, query)), draft.detail("person", new, "{}", "the person who is taking over")
    job = _triaging(draft, "hand_over", {"old": old, "to": to}, {id: {"assignee": new} for id in ids}, **query)
    if not draft.withheld:
        job.revision = _triaging(draft, "other_person", {"to": other}, {id: {"assignee": other} for id in ids}, **query)
    return job


@kind(2, "issues")
def label_all(draft: Draft) -> Job:
    issues, label, part = draft.store["issues"], draft.pick(LABELS), " ".join(draft.pick(TITLES).split()[:2])
    query = {"q": part.lower(), "state": "Open"}
    ids = _few([id for id in issues_for(draft.store, query) if label not in issues[id]["labels"]])
    fields = {"part": part.lower(), "label": draft.detail("label", label, 'the label "{}"', "one more label")}
    return _triaging(
        draft, "label_all", fields, {id: {"labels": sorted([*issues[id]["labels"], label])} for id in ids}, **query
    )


@kind(1, "issues")
def escalate_the_oldest(draft: Draft) -> Job:
    query = {"project": draft.pick(names(draft, "projects")), "state": "Open", "label": draft.pick(LABELS)}
    ids = issues_for(draft.store, query)
    if len(ids) < 2 or draft.store["issues"][ids[-1]]["priority"] == "Urgent":
        raise Unfit
    return _triaging(draft, "escalate", query, {ids[-1]: {"priority": "Urgent"}}, **query)


@kind(0, "issues")
def close_with_a_comment(draft: Draft) -> Job:
    (id, issue), text = draft.where("issues", _is_open), draft.word("comments")
    comment, closed, way = (
        Effect("comments", None, {"issue": id, "text": text}),
        Effect("issues", id, {"state": "Closed"}),
        draft.to_issue(id),
    )
    legs = [
        way.sending(f"/issues/{id}/comments", {"text": text}, comment),
        way.sending(f"/issues/{id}/state", {}, closed),
    ]
    fields = {"title": issue["title"], "text": draft.detail("text", f'"{text}"', "the comment {}", "a comment from me")}
    return draft.job("close", fields, legs, comment, closed)


@kind(0, "issues")
def count_issues(draft: Draft) -> Job:
    query = {"project": draft.pick(names(draft, "projects")), "state": "Open"}
    count = sum(draft.store["issues"][id]["priority"] in ("High", "Urgent") for id in issues_for(draft.store, query))
    return draft.job(
        "count_issues", query, draft.issue_pages(**query), answer=Answer("number", str(count)), evidence=["issues"]
    )


@kind(1, "issues")
def find_the_busiest_member(draft: Draft) -> Job:
    members = names(draft, "members")
    busiest = draft.best(members, lambda name: len(issues_for(draft.store, {"assignee": name, "state": "Open"})))
    return draft.job(
        "busiest_member",
        {},
        draft.issue_pages(state="Open"),
        answer=Answer("name", busiest, members),
        evidence=["issues"],
    )


@kind(0, "issues")
def find_the_last_commenter(draft: Draft) -> Job:
    id = draft.where("comments")[1]["issue"]
    last = [each["author"] for each in draft.store["comments"].values() if each["issue"] == id][-1]
    answer = Answer("name", last, names(draft, "members"))
    return draft.job(
        "last_comment",
        {"title": draft.store["issues"][id]["title"]},
        [draft.to_issue(id)],
        answer=answer,
        evidence=["issues"],
    )
