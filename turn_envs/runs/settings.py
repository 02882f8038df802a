"""What a run plays with: as it is recorded, and whether a file was made with the same."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec

from turn_envs.envs.agents import record_of
from turn_envs.envs.base import TurnEnv
from turn_envs.envs.single import TaskEnv
from turn_envs.llm.spec import ModelSpec, without_secrets
from turn_envs.runs.played import Played, PlayedGame, Setup

_HOW_TO_REACH = ("base_url", "api_key_env", "timeout")  # a server may come back elsewhere and serve the same model


def describe(env: TurnEnv[Any], first_seed: int, tasks: int, repeats: int) -> Setup:
    options = env.options
    split = options.split or ("train" if options.tasks is None else "all")
    if not isinstance(env, TaskEnv):
        return Setup("default", "none", "none", "none", split, first_seed, tasks, repeats)
    seat = env.seat
    protocol, judge = getattr(options, "protocol", "default"), getattr(options, "judge", None)
    user = str(options.user) if env.task_type.has_user else "none"
    if not isinstance(options.user, str):
        own = options.user.get("listen", "scripted")
        listen = seat.parts.listener.model if isinstance(seat.parts.listener, ModelSpec) else own
        say = seat.parts.voice.model if seat.parts.voice else "scripted"
        user = say if listen == say else f"listen: {listen}, say: {say}"
    has_persona = env.task_type.has_user and not (seat.is_ticket or seat.guest or protocol != "default")
    persona = options.persona if has_persona else "none"
    return Setup(protocol, user, persona, judge["model"] if judge else "none", split, first_seed, tasks, repeats)


def difference(env: TurnEnv[Any], stored: Sequence[Played | PlayedGame], header: Mapping[str, Any]) -> str:
    """The first setting in which a stored episode differs from this run, whose own are in `header`, or ""."""
    ours = _settings(env, header)
    return next(filter(None, (_difference(env, each, ours, header["setup"]) for each in stored)), "")


def _difference(env: TurnEnv[Any], stored: Played | PlayedGame, ours: dict[str, Any], setup: Setup) -> str:
    theirs = _settings(env, msgspec.structs.asdict(stored))
    for name in ours | theirs:
        if ours.get(name) != theirs.get(name):
            return f"{name} {json.dumps(theirs.get(name))}, and not {json.dumps(ours.get(name))}"
    if (ids := env.source.task_ids) and (task_id := ids[stored.seed % len(ids)]) != stored.task_id:
        return f"the task {stored.task_id!r} at seed {stored.seed}, where the set now has {task_id!r}"
    if stored.seed >= setup.first_seed + setup.tasks:
        return f"more episodes than {setup.tasks}"
    if isinstance(stored, Played) and stored.repeat >= setup.repeats:
        return f"more repeats than {setup.repeats}"
    return ""


def recorded(options: Mapping[str, Any]) -> dict[str, Any]:
    """An opponent that is a function is recorded as an agent is."""
    return dict(msgspec.json.decode(msgspec.json.encode(without_secrets(options), enc_hook=record_of)))


def _settings(env: TurnEnv[Any], header: Mapping[str, Any]) -> dict[str, Any]:
    options: dict[str, Any] = {"seat": 0, "opponents": "expert"} | msgspec.structs.asdict(env.task_type.options_type())
    options |= header["options"]
    options["split"] = header["setup"].split
    options["tasks"] = options["tasks"] and str(Path(options["tasks"]).expanduser().resolve())
    del options["render_mode"]
    return {
        "the env": header["env"].rpartition(":")[2],
        "version": header["version"],
        "the agent": _essence(header.get("agent")),
        "the agents": _essence(header.get("entrants")),
        "the first seed": header["setup"].first_seed,
        **{name: _essence(value) for name, value in options.items()},
    }


def _essence(value: Any) -> Any:
    if isinstance(value, list):
        return [_essence(each) for each in value]
    if not isinstance(value, dict):
        return value
    return {key: _essence(inner) for key, inner in value.items() if key not in _HOW_TO_REACH and inner != {}}
