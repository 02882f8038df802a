"""The command `play`: a person as the agent."""

import contextlib
import copy
import re
import sys
from typing import Annotated, Any

from turn_envs.cli import display, flags
from turn_envs.core.errors import InfrastructureError
from turn_envs.core.lists import counted
from turn_envs.core.terminal import labelled
from turn_envs.core.transcript import Calls, Mistake
from turn_envs.envs.base import TurnEnv
from turn_envs.envs.single import TaskEnv
from turn_envs.runs.playing import make

_HELP = """Type a message, or a call such as name("value", key=1). A line that ends in \\ goes on in the next.
/tools describes the tools, /hint shows what the expert would do, /undo erases your last turn, and /quit stops."""


def play(
    id: flags.Id,
    option: flags.TaskOptions = None,
    seed: Annotated[int, flags.flag("Which task.", min=0)] = 0,
    user_model: flags.UserModel = None,
    user_base_url: flags.UserBaseUrl = None,
    user_api_key_env: flags.UserApiKeyEnv = None,
    user_param: flags.ModelParams = None,
) -> None:
    """Be the agent yourself. Piped input works too, one action a line."""
    with flags.as_a_command():
        user = {"base_url": user_base_url, "api_key_env": user_api_key_env, "params": flags.pairs(user_param)}
        with make(id, **flags.add_model(flags.pairs(option), "user", {}, user_model, **user)) as env:
            env.reset(seed=seed)
            display.briefing(env.messages, env.tools, _HELP, "user" if isinstance(env, TaskEnv) else "game")
            _converse(env)


def _converse(env: TurnEnv[Any]) -> None:
    earlier: list[tuple[TurnEnv[Any], float]] = []
    total = 0.0
    info: dict[str, Any] = {}
    while "end" not in info and (action := _read_action()) not in (None, "/quit"):
        if action == "/undo" and earlier:
            env, total = earlier.pop()
            display.line("note", f"Taken back. Turn {env.episode.turn + 1} is next.")
        elif action and action.startswith("/") and action[1:].isalpha():
            _obey(action, env)
        else:
            before = copy.deepcopy(env)
            try:
                observation, reward, _, _, info = env.step(action)
            except InfrastructureError as error:
                if not sys.stdin.isatty():  # the lines that follow were written for a step that worked
                    raise
                display.error(f"{error} Nothing has changed, so you can try again.")
                continue
            earlier.append((before, total))
            total += reward
            if not isinstance(env, TaskEnv):
                display.line("game", observation)
                continue
            is_speech = not isinstance(env.episode.transcript[-1], Calls | Mistake)
            if is_speech and re.match(r"\w+\(", action or ""):
                display.line("note", "That went as a message. A call needs a tool's exact name, and a line of its own.")
            display.line("user" if is_speech else "result", observation)
    if "end" in info:
        display.outcome(total, info)
    else:
        display.line("note", f"Stopped after {counted(env.episode.turn, 'turn')}, before the end of the episode.")


def _obey(command: str, env: TurnEnv[Any]) -> None:
    if command == "/tools":
        display.tools(env.tools, in_full=True)
    elif command == "/hint":
        display.line("hint", env.expert_action())
    else:
        display.line(
            "note",
            "There is no turn to take back."
            if command == "/undo"
            else _HELP
            if command == "/help"
            else f"There is no command {command}.\n{_HELP}",
        )


def _read_action() -> str | None:
    """The next action that isn't blank, or None at the end of the input."""
    is_typed = sys.stdin.isatty()
    if is_typed:
        with contextlib.suppress(ImportError):
            import readline  # noqa: F401 (for editing and history)
    lines: list[str] = []
    with contextlib.suppress(EOFError):
        while not lines or lines[-1].endswith("\\"):
            line = input(labelled("...." if lines else "you", "") if is_typed else "").lstrip("\ufeff").strip()
            lines += [line] if line or lines else []
    action = "\n".join(line.removesuffix("\\").rstrip() for line in lines)
    if action and not is_typed:
        display.line("you", action)
    return action or None
