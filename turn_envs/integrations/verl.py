"""verl: an agent loop on token ids."""

import time
from collections.abc import Iterable
from typing import Any
from uuid import uuid4

from verl.experimental.agent_loop.agent_loop import AgentLoopBase, AgentLoopOutput, register

from turn_envs.core.errors import InfrastructureError
from turn_envs.envs.threads import in_thread
from turn_envs.integrations.rollout import Rollout, names

NAME = "turn_envs"


def rows(id: str, seeds: Iterable[int], /, **options: Any) -> list[dict[str, Any]]:
    """For the Parquet file. A group shares its row, and so its task."""
    prompts = [[{"role": "user", "content": name}] for name in names(id, seeds, options)]
    return [{"prompt": prompt, "agent_name": NAME, "data_source": id} for prompt in prompts]


@register(NAME)
class TurnLoop(AgentLoopBase):
    async def run(self, sampling_params: dict[str, Any], **row: Any) -> AgentLoopOutput:
        """verl can't leave an episode out of its group. So one that is lost is played anew, and then it raises."""
        try:
            return await self._play(sampling_params, list(row["raw_prompt"]))
        except InfrastructureError:
            return await self._play(sampling_params, list(row["raw_prompt"]))

    async def _play(self, sampling_params: dict[str, Any], prompt: list[dict[str, Any]]) -> AgentLoopOutput:
        rollout, request_id, generating = await in_thread(Rollout.named, prompt), uuid4().hex, 0.0
        tools, room = rollout.env.tools or None, self.rollout_config.response_length
        ids = await self.ct_build_initial_tokens(rollout.env.messages, tools=tools)
        if len(ids) >= self.rollout_config.prompt_length:
            raise ValueError(f"rollout.prompt_length is {len(ids)}, which would cut the instructions of this episode.")
        mask: list[int] = []
        logprobs: list[float] | None = None
        while not rollout.is_over:
            start, params = time.monotonic(), sampling_params | {"max_tokens": room - len(mask)}
            reply = await self.server_manager.generate(request_id=request_id, prompt_ids=ids, sampling_params=params)
            generating += time.monotonic() - start
            if reply.log_probs and logprobs is None:
                logprobs = [0.0] * len(mask)
            merged, mask, logprobs = await self.ct_merge_assistant_token(
                ids, reply.token_ids, mask, logprobs, assistant_logprobs=reply.log_probs or None
            )
            ids, text = merged.token_ids, self.tokenizer.decode(reply.token_ids, skip_special_tokens=True)
            await in_thread(rollout.step, text)
            if not rollout.is_over:
                messages, answers = rollout.env.messages, len(rollout.news()) - 1
                grown = await self.ct_merge_context_msg(messages[:-answers], messages, ids, mask, logprobs, tools=tools)
                if len(grown[1]) < room:
                    ids, mask, logprobs = grown[0].token_ids, grown[1], grown[2]
                else:
                    await in_thread(rollout.cut_short)
        report = {"is_success": rollout.info["is_success"], "end": rollout.info["end"]}
        return AgentLoopOutput(
            prompt_ids=ids[: len(ids) - len(mask)],
            response_ids=ids[len(ids) - len(mask) :][:room],
            response_mask=mask[:room],
            response_logprobs=logprobs and logprobs[:room],
            reward_score=rollout.reward,
            num_turns=len(rollout.env.messages) - 1,
            metrics={"generate_sequences": generating},
            multi_modal_data={},
            extra_fields={"turn_scores": rollout.rewards, "tool_rewards": [], "reward_extra_info": report},
        )
