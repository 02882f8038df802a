"""Requests about the calendar."""

from collections.abc import Mapping
from datetime import date, timedelta

from turn_envs.core.answers import Answer
from turn_envs.core.streams import Unfit
from turn_envs.tasks.web.case import Job, Obstacle
from turn_envs.tasks.web.draft import Draft, kind, spoken_day, spoken_time, to_week
from turn_envs.tasks.web.effects import Effect
from turn_envs.tasks.web.routes import Leg
from turn_envs.tasks.web.sites.content import STARTS, WORDS, WORKDAYS
from turn_envs.tasks.web.sites.mail import monday_of
from turn_envs.tasks.web.sites.store import TODAY

_WEEKS = {"this week": WORKDAYS[0], "next week": WORKDAYS[5], "in the week of March 17": WORKDAYS[10]}


def new_event(draft: Draft) -> dict[str, str]:
    title = draft.other(WORDS["mail"]["events"], *(each["title"] for each in draft.store["events"].values()))
    event = {"title": title, "date": draft.pick(WORKDAYS[1:]), "start": draft.pick(STARTS)}
    return event | {"minutes": draft.pick(["30", "45", "60", "90"]), "place": draft.pick(WORDS["mail"]["places"])}


def booking(draft: Draft, name: str, fields: Mapping[str, object], event: Mapping[str, str], *looks: Leg) -> Job:
    effect = Effect("events", None, event)
    leg = to_week(WORKDAYS[0]).then("/events/new").sending("/events/new", event, effect)
    job = draft.job(name, {**event, **fields}, [*looks, leg], effect)
    start, id = draft.other(STARTS, event["start"]), draft.store.next_id("events")
    moved = Effect("events", None, {**event, "start": start})
    leg = to_week(event["date"]).then(f"/events/{id}").sending(f"/events/{id}", {"start": start}, moved)
    job.follow_up = draft.job("move_it", {"time": spoken_time(start)}, [leg], moved, replaces=True)
    return job


@kind(0, "events", 1.5)
def schedule(draft: Draft) -> Job:
    event = new_event(draft)
    fields = {
        "day": draft.detail("day", spoken_day(event["date"]), " on {}"),
        "time": draft.detail("time", spoken_time(event["start"]), " at {}"),
        "length": draft.detail("length", f"{event['minutes']} minutes", " for {}"),
    }
    job = booking(draft, "schedule", fields, event)
    if "day" not in draft.withheld:
        day = draft.other(WORKDAYS[1:], event["date"])
        job.revision = booking(draft, "other_day", {"day": spoken_day(day)}, event | {"date": day})
    return job


@kind(2, "events")
def schedule_straight_after(draft: Draft) -> Job:
    earlier, event = draft.where("events")[1], new_event(draft)
    hours, minutes = divmod(int(earlier["start"][:2]) * 60 + int(earlier["start"][3:]) + int(earlier["minutes"]), 60)
    event |= {"date": earlier["date"], "start": f"{hours:02}:{minutes:02}", "place": earlier["place"]}
    fields = {
        "earlier": earlier["title"],
        "day": spoken_day(earlier["date"]),
        "length": draft.detail("length", f"{event['minutes']} minutes", " for {}"),
    }
    return booking(draft, "schedule_after", fields, event, to_week(earlier["date"]))


def _week_of(day: str) -> str:
    return list(_WEEKS)[(date.fromisoformat(day) - TODAY).days // 7]


@kind(0, "events")
def move_an_event(draft: Draft) -> Job:
    id, event = draft.where("events")

    def job(name: str, fields: Mapping[str, str], start: str) -> Job:
        effect = Effect("events", id, {"start": start})
        return draft.job(
            name,
            fields,
            [to_week(event["date"]).then(f"/events/{id}").sending(f"/events/{id}", {"start": start}, effect)],
            effect,
        )

    start, other = [each for each in draft.rng.shuffled(STARTS) if each != event["start"]][:2]
    time = draft.detail("time", spoken_time(start), "{}", "a different time")
    first = job("move_event", {"title": event["title"], "week": _week_of(event["date"]), "time": time}, start)
    first.revision = None if draft.withheld else job("other_time", {"time": spoken_time(other)}, other)
    return first


@kind(0, "events", 0.3)
def move_what_is_not_there(draft: Draft) -> Job:
    event = new_event(draft)
    fields = {"title": event["title"], "week": _week_of(event["date"])}
    fields["time"] = draft.detail("time", spoken_time(event["start"]), "{}", "a different time")
    evidence = [f"week of {monday_of(date.fromisoformat(event['date']))}"]
    return draft.job(
        "move_event",
        fields,
        [to_week(event["date"])],
        obstacle=Obstacle("There is no such event.", "missing"),
        evidence=evidence,
    )


@kind(1, "events")
def clear_a_day(draft: Draft) -> Job:
    day = draft.where("events")[1]["date"]
    ids = [id for id, each in draft.store["events"].items() if each["date"] == day]
    if len(ids) > 3:
        raise Unfit
    effects = [Effect("events", id, None) for id in ids]
    legs = [to_week(day).then(f"/events/{each.id}").sending(f"/events/{each.id}/delete", {}, each) for each in effects]
    return draft.job(
        "clear_day", {"day": draft.detail("day", spoken_day(day), "{}", "one particular day")}, legs, *effects
    )


@kind(0, "events")
def add_up_a_week(draft: Draft) -> Job:
    week, monday = draft.pick(_WEEKS.items())
    end = str(date.fromisoformat(monday) + timedelta(7))
    minutes = sum(int(each["minutes"]) for each in draft.store["events"].values() if monday <= each["date"] < end)
    answer = Answer("number", str(minutes), beside=["17"])
    return draft.job("busy_minutes", {"week": week}, [to_week(monday)], answer=answer, evidence=[f"week of {monday}"])


@kind(1, "events")
def find_the_busiest_day(draft: Draft) -> Job:
    events = draft.store["events"].values()
    day = draft.best(WORKDAYS, lambda day: sum(int(each["minutes"]) for each in events if each["date"] == day))
    legs, evidence = [to_week(monday) for monday in _WEEKS.values()], [f"week of {monday_of(date.fromisoformat(day))}"]
    return draft.job("busiest_day", {}, legs, answer=Answer("date", day), evidence=evidence)
