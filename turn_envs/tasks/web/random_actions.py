"""Random play that suits the page, and so gets as far as sending forms."""

from turn_envs.core.streams import Stream
from turn_envs.core.tools import Call
from turn_envs.tasks.web.browser.base import Browser
from turn_envs.tasks.web.browser.page import LIST_ROLES, TEXT_ROLES, Control

_TEXTS = {"number": ["1", "2", "0", "2.5", "999"], "date": ["2025-03-05", "2025-02-30"], "time": ["09:30", "16:00"]}
_ODD_TEXTS = ["a@b.test", " two  words ", "*~é&=+%#😀", "<b>'x'</b>\n\"y\"", ""]


def random_call(browser: Browser, rng: Stream) -> Call:
    roll = rng.random()
    if roll < 0.02 or not browser.shown:
        return Call("stop", {"answer": str(rng.integer(0, 9))})
    if roll < 0.1:
        return rng.pick([Call("go_back", {}), Call("go_forward", {}), Call("scroll", {"delta_x": 0, "delta_y": 500})])
    in_forms = [id for id, each in browser.shown.items() if each.form is not None]
    id = rng.pick(in_forms if in_forms and roll < 0.6 else list(browser.shown))
    control: Control = browser.shown[id]
    if control.role in LIST_ROLES and control.options:
        return Call("select_option", {"bid": str(id), "options": rng.pick(control.options).label})
    if rng.random() < 0.15:
        return Call("press", {"bid": str(id), "key_comb": "Enter"})
    if control.role in TEXT_ROLES:
        words = [word for node in browser.page.nodes for word in node.name.split()[:1]]
        texts = _TEXTS.get(control.type) or rng.pick([_ODD_TEXTS, words or _ODD_TEXTS])
        return Call("fill", {"bid": str(id), "value": rng.pick(texts)})
    return Call("click", {"bid": str(id)})
