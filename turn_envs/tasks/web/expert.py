"""The expert. It asks for what was left out, and then only ever uses a link or a form that the page shows."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from turn_envs.core.streams import wording_by_key
from turn_envs.core.tools import Call
from turn_envs.core.transcript import Reply, Transcript, calls_made, still_to_ask
from turn_envs.tasks.web.browser.base import Browser
from turn_envs.tasks.web.browser.page import LIST_ROLES, TICK_ROLES, Control
from turn_envs.tasks.web.case import Job, is_replaced
from turn_envs.tasks.web.effects import is_met
from turn_envs.tasks.web.routes import Hop, Leg, Values, page_key
from turn_envs.tasks.web.sites.app import SITE_NAMES
from turn_envs.tasks.web.tools import TEXT

if TYPE_CHECKING:
    from turn_envs.tasks.web.task import Web


def expert_action(task: "Web", transcript: Transcript) -> str | Call:
    for job in task.in_hand:
        if job.withheld and not task.is_ticket and (unknown := still_to_ask(job.withheld, transcript)):
            key, split = f"{task.case.key}/{len(transcript)}", task.options.drawn_split
            return " ".join(wording_by_key(split, TEXT["questions"][topic], key + topic) for topic in unknown)
        if leg := next(_legs_left(task, job), None):
            return _in_view(task.browser, _step(task.browser, leg))
    last = next((job for job in task.in_hand if not job.effects), None)
    if last and last.obstacle:
        return Call("report_infeasible", {"reason": last.obstacle.sentence})
    is_asked = any(isinstance(each, Reply) and "worked_or_not" in each.moves for each in transcript[-1:])
    is_asked = is_asked and not any(calls_made(transcript)[-1].arguments.values())  # and a bare stop was not enough
    return Call("stop", {"answer": last.answer.value if last and last.answer else "It is done." * is_asked})


def _legs_left(task: "Web", job: Job) -> Iterator[Leg]:
    start, store = task.case.tables, task.state
    effects = job.follow_up.effects if job.follow_up and is_replaced(job, task.in_hand) else ()
    if any(each and all(is_met(effect, start, store) for effect in each) for each in (job.effects, effects)):
        return
    for leg in job.legs:
        if not (any(is_met(each, start, store) for each in leg.until) if leg.until else leg.end in task.visited):
            yield leg


def _step(browser: Browser, leg: Leg) -> Call:
    """The furthest hop that this page allows."""
    if browser.url.startswith(f"http://{leg.site}/"):
        here = page_key(browser.url)
        for place in reversed(range(len(leg.hops))):
            hop, before = leg.hops[place], leg.hops[place - 1]
            is_prefilled = hop.path == "/compose" and here != page_key(f"http://{leg.site}{before.path}")
            if not is_prefilled and (call := _take(browser, hop)):
                return call
    return _click(next(id for id, each in browser.shown.items() if each.name == SITE_NAMES[leg.site]))


def _take(browser: Browser, hop: Hop) -> Call | None:
    if hop.fields is None:
        wanted = page_key(hop.path)
        links = (
            id for id, each in browser.shown.items() if each.tag == "a" and page_key(each.attributes["href"]) == wanted
        )
        return next(map(_click, links), None)
    for place, form in enumerate(browser.page.forms):
        controls = browser.page.fields(place) if form["action"] == hop.path else []
        if controls and hop.fields.keys() <= {each.attributes.get("name") for each in controls}:
            changes = (_setting(browser, each, hop.fields, form["method"] == "get") for each in controls[:-1])
            return next(filter(None, changes), _click(browser.ids[controls[-1].key]))
    return None


def _setting(browser: Browser, control: Control, fields: Values, clears_others: bool) -> Call | None:
    """A field that the hop doesn't name goes back to how the page had it, or in a search to nothing."""
    name, bid, now = control.attributes["name"], str(browser.ids[control.key]), browser.value_of(control)
    wanted = fields.get(name, "" if clears_others else None)
    if control.role in TICK_ROLES:
        is_wanted = (
            control.default
            if wanted is None
            else control.attributes["value"] in ([wanted] if isinstance(wanted, str) else wanted)
        )
        return Call("click", {"bid": bid}) if now != is_wanted and (is_wanted or control.role == "checkbox") else None
    if control.role in LIST_ROLES:
        assert isinstance(control.default, tuple)
        place = control.default[0] if wanted is None else [each.value for each in control.options].index(str(wanted))
        return None if now == (place,) else Call("select_option", {"bid": bid, "options": control.options[place].label})
    text = control.default if wanted is None else wanted
    return None if now == text else Call("fill", {"bid": bid, "value": text})


def _click(id: int) -> Call:
    return Call("click", {"bid": str(id)})


def _in_view(browser: Browser, call: Call) -> Call:
    if len(browser.page.nodes) < 60 or len(parts := browser.parts()) == 1:
        return call
    marks = f"\t[{call.arguments['bid']}] ", f' bid="{call.arguments["bid"]}"'
    part = next(place for place, text in enumerate(parts) if any(mark in text for mark in marks))
    return (
        call
        if part == browser.part
        else Call("scroll", {"delta_x": 0, "delta_y": 500 if part > browser.part else -500})
    )
