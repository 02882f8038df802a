"""WebArena's bracket forms, and BrowserGym's calls where they are wrapped in the middle of a line."""

import re
from collections.abc import Sequence

from turn_envs.core.call_forms import find_calls
from turn_envs.core.errors import InvalidAction
from turn_envs.core.tools import Call, Toolbox

_WRAPPED = re.compile(r"```(?:\w*\n)?(.*?)```|<action>((?:(?!<action>).)*?)</action>", re.DOTALL)
_COMMAND = re.compile(
    r"(click|hover|type|press|scroll|goto|stop|tab_focus) ?\[(.*)\]|(go_back|go_forward|new_tab|close_tab)", re.DOTALL
)
_TYPED = re.compile(r"(\w+)\] ?\[(.*?)(?:\] ?\[(?:press_enter_after=)?([01]))?", re.DOTALL)


def read_shorthand(text: str, tools: Toolbox) -> Sequence[Call]:
    """The last action that is wrapped, or else the text's last line."""
    wrapped = ["".join(found).strip() for found in _WRAPPED.findall(text)]
    for each in reversed(wrapped):
        if calls := _command(each) or find_calls(each, tools)[0]:
            return calls
    return _command(text) or _command(text.rpartition("\n")[2].strip(" `").removeprefix("Action:").strip())


def _command(text: str) -> list[Call]:
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    if len(lines) > 1 and all(map(_COMMAND.fullmatch, lines)):
        return [call for line in lines for call in _command(line)]
    found = _COMMAND.fullmatch(text)
    if not found:
        return []
    name, inside = found[1] or found[3], found[2]
    if "tab" in name:
        raise InvalidAction("There is only one tab. Use goto and go_back.")
    if name == "type":
        if not (typed := _TYPED.fullmatch(inside)):
            raise InvalidAction("Write it as type [id] [text], with [0] after it if Enter is not to be pressed.")
        enter = [Call("press", {"bid": typed[1], "key_comb": "Enter"})] * (typed[3] != "0")
        return [Call("fill", {"bid": typed[1], "value": typed[2]}), *enter]
    if name == "scroll":
        if (way := inside.removeprefix("direction=")) not in ("up", "down"):
            raise InvalidAction("Write it as scroll [up] or scroll [down].")
        return [Call(name, {"delta_x": 0, "delta_y": 500 if way == "down" else -500})]
    if name == "press":
        return [Call(name, {"bid": "", "key_comb": inside})]
    key = {"goto": "url", "stop": "answer"}.get(name, "bid")
    return [Call(name, {} if inside is None else {key: inside})]
