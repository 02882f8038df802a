"""Inspect AI: any task as an eval, under the name `turn_envs/episodes`."""

import json
from typing import Any

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import get_model, messages_from_openai
from inspect_ai.scorer import Score, mean, scorer, stderr
from inspect_ai.solver import solver
from inspect_ai.tool import ToolInfo
from inspect_ai.util import LimitExceededError

from turn_envs.envs.threads import in_thread
from turn_envs.integrations.rollout import Rollout, names
from turn_envs.runs.batch import USUAL_TASKS
from turn_envs.runs.playing import make


@task
def episodes(id: str, count: int | None = None, seed: int = 0, **options: Any) -> Task:
    """`count` seeds from `seed` on: by default 20, or all of an outside set. Inspect's epochs repeat each."""
    if count is not None and count < 1:
        raise ValueError(f"count must be at least 1, not {count}.")
    with make(id, **options) as env:
        seeds = range(seed, seed + (count or env.num_tasks or USUAL_TASKS))
    samples = [Sample(name, id=str(each)) for each, name in zip(seeds, names(id, seeds, options), strict=True)]
    return Task(samples, solver=play(), scorer=reward(), fail_on_error=False)  # an outage leaves its sample unscored


@solver
def play() -> Any:
    async def solve(state: Any, generate: object) -> Any:
        rollout = await in_thread(Rollout.named, state.input_text)
        tools = [ToolInfo.model_validate(_inlined(each["function"])) for each in rollout.env.tools]
        try:
            while not rollout.is_over:
                state.messages = await messages_from_openai(rollout.env.messages)
                state.output = await get_model().generate(state.messages, tools)
                if state.output.stop_reason == "model_length":
                    await in_thread(rollout.cut_short, "context_overflow", "The episode outgrew the model's context.")
                else:
                    await in_thread(rollout.step, _action(state.output.message))
        except LimitExceededError as limit:
            await in_thread(rollout.cut_short, "limit", str(limit))
        state.store.set("turn_envs", {"reward": rollout.reward, "info": rollout.info})
        state.messages = await messages_from_openai(rollout.env.messages)
        return state

    return solve


@scorer(metrics=[mean(), stderr()])
def reward() -> Any:
    async def score(state: Any, target: object) -> Score:
        if not (result := state.store.get("turn_envs")):
            return Score.unscored(explanation="The episode did not finish.")
        return Score(value=result["reward"], explanation=" ".join(result["info"]["failures"]), metadata=result["info"])

    return score


def _action(message: Any) -> dict[str, Any]:
    """Arguments that Inspect could not parse stay unreadable."""
    calls = [
        {"id": c.id, "function": {"name": c.function, "arguments": "{" if c.parse_error else json.dumps(c.arguments)}}
        for c in message.tool_calls or ()
    ]
    return {"role": "assistant", "content": message.text, "tool_calls": calls}


def _inlined(schema: Any, definitions: dict[str, Any] | None = None) -> Any:
    """Inspect's schemas have no references."""
    if not isinstance(schema, dict):
        return [_inlined(each, definitions) for each in schema] if isinstance(schema, list) else schema
    definitions = schema.get("$defs", definitions)
    if definitions and "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]] | schema
    return {key: _inlined(value, definitions) for key, value in schema.items() if key not in ("$ref", "$defs")}
