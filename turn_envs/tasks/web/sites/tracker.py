"""The issue tracker."""

from collections.abc import Mapping

from flask import Response, request

from turn_envs.tasks.web.sites.app import Site, current, read, record, see_other, shown_day
from turn_envs.tasks.web.sites.blocks import Facts, Field, Form, Link, Listing, Text, same, url
from turn_envs.tasks.web.sites.content import LABELS, PRIORITIES
from turn_envs.tasks.web.sites.store import ME, TODAY, TRACKER, Record, Store, holds_words

tracker = Site(
    TRACKER,
    lambda labels: [Link("Projects", "/"), Link(labels["issues"], "/issues"), Link(labels["new_issue"], "/issues/new")],
)


def issues_for(store: Store, query: Mapping[str, str]) -> list[int]:
    """The newest first."""
    return [
        id
        for id, each in reversed(list(store["issues"].items()))
        if all(query.get(key, "") in ("", each[key]) for key in ("project", "state", "assignee"))
        and query.get("label", "") in ("", *each["labels"])
        and holds_words(f"#{id} {each['title']} {each['body']}", query.get("q", ""))
    ]


def _names(table: str, blank: str) -> dict[str, str]:
    return same([each["name"] for each in current()[table].values()], blank)


@tracker.get("/")
def home() -> Response:
    projects = current()["projects"].values()
    rows = [[Link(each["name"], url("/issues", {"project": each["name"]})), each["about"]] for each in projects]
    return tracker.page("Projects", Listing(["Project", "About"], rows))


@tracker.get("/issues")
def issues() -> Response:
    store, get = current(), request.args.get
    store.show("issues")
    assignee = store.look.labels["assignee"]
    fields = [
        Field("q", "Search issues", "search", get("q", "")),
        Field("project", "Project", "select", get("project", ""), _names("projects", "All projects")),
        Field("state", "State", "select", get("state", ""), same(["Open", "Closed"], "Open or closed")),
        Field("label", "Label", "select", get("label", ""), same(LABELS, "Any label")),
        Field("assignee", assignee, "select", get("assignee", ""), _names("members", "Anyone")),
    ]

    def row(id: int) -> list[str | Link]:
        each = store["issues"][id]
        cells = [
            each["project"],
            each["state"],
            each["priority"],
            each["assignee"] or "Nobody",
            ", ".join(each["labels"]),
        ]
        return [Link(f"#{id} {each['title']}", f"/issues/{id}"), *cells]

    filters = Form("/issues", store.look.labels["filter"], fields, "get")
    columns = ["Issue", "Project", "State", "Priority", assignee, "Labels"]
    return tracker.listing("Issues", filters, columns, issues_for(store, request.args), row)


def _triage_fields(each: Record) -> list[Field]:
    return [
        Field("assignee", current().look.labels["assignee"], "select", each["assignee"], _names("members", "Nobody")),
        Field("priority", "Priority", "choice", each["priority"], same(PRIORITIES), True),
        Field("labels", "Labels", "checkbox", each["labels"], same(LABELS)),
    ]


@tracker.route("/issues/new", methods=["GET", "POST"])
def new_issue() -> Response:
    store = current()
    fields = [
        Field("project", "Project", "choice", "", _names("projects", "Choose one"), True),
        Field("title", "Title", required=True),
        Field("body", "Description", "textarea"),
        *_triage_fields({"assignee": "", "priority": "Normal", "labels": []}),
    ]
    form = Form("/issues/new", "Create issue", fields)
    if request.method == "GET":
        return tracker.page(store.look.labels["new_issue"], form)
    id = store.add("issues", **read(form), state="Open", author=ME, date=str(TODAY), due="")
    return see_other(f"/issues/{id}", "The issue has been created.")


def _comment_form(id: int) -> Form:
    return Form(
        f"/issues/{id}/comments",
        current().look.labels["comment"],
        [Field("text", "Your comment", "textarea", required=True)],
    )


@tracker.route("/issues/<int:id>", methods=["GET", "POST"])
def issue(id: int) -> Response:
    each, store = record("issues", id), current()
    triage = Form(request.path, store.look.labels["save"], _triage_fields(each), title="Triage")
    if request.method == "POST":
        store.edit("issues", id, **read(triage))
        return see_other(request.path, "Saved.")
    store.show("issues")
    facts = {"Project": each["project"], "State": each["state"], "Opened": f"{each['date']} by {each['author']}"}
    facts |= {"Due": shown_day(each["due"])} if each["due"] else {}
    comments = [[one["author"], one["date"], one["text"]] for one in store["comments"].values() if one["issue"] == id]
    toggle = Form(f"/issues/{id}/state", store.look.labels["close"] if each["state"] == "Open" else "Reopen")
    blocks = (
        Facts(facts),
        Text(each["body"]),
        triage,
        Text("Comments", True),
        Listing(["By", "Date", "Comment"], comments),
    )
    return tracker.page(f"#{id} {each['title']}", *blocks, _comment_form(id), toggle)


@tracker.post("/issues/<int:id>/comments")
def comment(id: int) -> Response:
    record("issues", id)
    current().add("comments", **read(_comment_form(id)), issue=id, author=ME, date=str(TODAY))
    return see_other(f"/issues/{id}", "Your comment has been added.")


@tracker.post("/issues/<int:id>/state")
def toggle(id: int) -> Response:
    state = "Closed" if record("issues", id)["state"] == "Open" else "Open"
    current().edit("issues", id, state=state)
    return see_other(f"/issues/{id}", f"The issue is now {state.lower()}.")
