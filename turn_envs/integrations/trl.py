"""TRL: a data set of seeds, and the `rollout_func` and the reward with which `GRPOTrainer` plays them."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import datasets
import torch

from turn_envs.core.errors import InfrastructureError
from turn_envs.core.files import text_beside
from turn_envs.envs.threads import pool
from turn_envs.integrations.rollout import Message, Rollout, names
from turn_envs.llm.server import Unusable

CHATML = text_beside(__package__, "chatml.jinja")
_MARK = "PLACE_OF_THE_REPLY"

Ids = list[int]
Generate = Callable[[list[Ids]], tuple[list[Ids], list[list[float]] | None]]


def dataset(id: str, seeds: Iterable[int], /, **options: Any) -> datasets.Dataset:
    """A row a seed, so that a group shares its task. Concatenate several for a mix."""
    return datasets.Dataset.from_dict({"prompt": names(id, seeds, options)})


def reward(episode_reward: Sequence[float | None], **_: Any) -> list[float | None]:
    """None after an outage, which TRL leaves out of its group."""
    return list(episode_reward)


def rollout_func(prompts: Sequence[str], trainer: Any, max_length: int | None = None) -> dict[str, Any]:
    """`max_completion_length` limits each reply, and `max_length` an episode: by default, to the model's context."""

    def generate(batch: list[Ids]) -> Any:
        return trainer._generate_single_turn(batch, None, {}, 1)[:2]  # TRL's own, be it transformers or vLLM

    def is_any_busy(is_busy: bool) -> bool:
        return bool(trainer.accelerator.gather(torch.tensor([int(is_busy)], device=trainer.accelerator.device)).any())

    limit = max_length or trainer.model.config.get_text_config().max_position_embeddings
    template = Template(trainer.processing_class, trainer.eos_token_ids, **trainer.chat_template_kwargs)
    tracks = play(prompts, generate, template, limit - trainer.max_completion_length, is_any_busy)
    if all(track.outage for track in tracks):
        raise InfrastructureError(f"Every episode of a batch was lost. {tracks[0].outage}")
    return {
        "prompt_ids": [track.prompt for track in tracks],
        "completion_ids": [track.ids for track in tracks],
        "logprobs": [track.logprobs for track in tracks] if trainer.use_vllm else None,
        "env_mask": [[0] * len(track.ids) if track.outage else track.mask for track in tracks],
        "episode_reward": [track.reward for track in tracks],
    }


class Template:
    """Tokens for what the env says. What the model wrote is never tokenised again."""

    def __init__(self, tokenizer: Any, stop_ids: Sequence[int] = (), **settings: Any) -> None:
        self.tokenizer, self.stop_ids = tokenizer, list(stop_ids or [tokenizer.eos_token_id])
        self._render = partial(tokenizer.apply_chat_template, tokenize=False, add_generation_prompt=True, **settings)

    def opening(self, messages: list[Message], tools: list[Any]) -> Ids:
        text = self._render(messages, tools=tools or None)
        if tools and text == self._render(messages):
            raise ValueError("This chat template drops tools. For ChatML, set tokenizer.chat_template to trl.CHATML.")
        return self._encode(text)

    def between(self, reply: Ids, news: list[Message]) -> Ids:
        """From the end of a reply to the start of the next. The template is shown a stand-in for the reply."""
        calls = news[0].get("tool_calls", [])
        marked = [call | {"function": call["function"] | {"arguments": {"x": _MARK}}} for call in calls]
        stand_in = {"role": "assistant", "content": _MARK} | ({"tool_calls": marked} if calls else {})
        rest = self._render([{"role": "user", "content": "Hello."}, stand_in, *news[1:]]).partition(_MARK)[2]
        ids = self._encode(rest)
        if (end := next((place for place, each in enumerate(ids) if each in self.stop_ids), None)) is None:
            raise ValueError("This chat template doesn't end a reply with a token at which generation stops.")
        return ids[end + (reply[-1] in self.stop_ids) :]

    def decode(self, reply: Ids) -> str:
        return str(self.tokenizer.decode(reply[:-1] if reply[-1] in self.stop_ids else reply))

    def _encode(self, text: str) -> Ids:
        return list(self.tokenizer.encode(text, add_special_tokens=False))


class Track:
    """An episode as tokens."""

    def __init__(self, stop_id: int) -> None:
        self.rollout: Rollout | None = None
        self.outage = ""
        self.prompt, self.ids, self.mask, self.logprobs = [stop_id], list[int](), list[int](), list[float]()

    @property
    def reward(self) -> float | None:
        return self.rollout.reward if self.rollout and not self.outage else None

    @property
    def is_busy(self) -> bool:
        return bool(self.rollout and not self.outage and not self.rollout.is_over)

    def add(self, ids: Ids, *, is_models: bool, logprobs: list[float] | None = None) -> None:
        self.ids += ids
        self.mask += [int(is_models)] * len(ids)
        self.logprobs += logprobs or [0.0] * len(ids)

    def attempt(self, work: Callable[[], Any]) -> Any:
        try:
            return work()
        except Unusable:
            raise
        except InfrastructureError as error:
            self.outage, self.rollout = str(error), None


def play(
    prompts: Sequence[str],
    generate: Generate,
    template: Template,
    room: int,
    is_any_busy: Callable[[bool], bool] = bool,
) -> list[Track]:
    """All episodes in step, with the envs' waits overlapped. One whose tokens pass `room` is cut short."""
    tracks = [Track(template.stop_ids[0]) for _ in prompts]
    started = pool().map(lambda track, prompt: track.attempt(partial(Rollout.named, prompt)), tracks, prompts)
    for track, rollout in zip(tracks, list(started), strict=True):
        if rollout:
            track.rollout, track.prompt = rollout, template.opening(rollout.env.messages, rollout.env.tools)
            if len(track.prompt) > room:
                raise ValueError(f"An episode opens with {len(track.prompt)} tokens, and has room for {room}.")
    while is_any_busy(bool(busy := [track for track in tracks if track.is_busy])):
        # Processes generate together, so one that has finished goes on with a token of no account.
        replies, logprobs = generate([track.prompt + track.ids for track in busy] or [template.stop_ids[:1]])
        steps = [partial(t.rollout.step, template.decode(r)) for t, r in zip(busy, replies, strict=False) if t.rollout]
        list(pool().map(Track.attempt, busy, steps))
        for place, track in enumerate(busy):
            track.add(replies[place], is_models=True, logprobs=logprobs[place] if logprobs else None)
            if track.rollout and track.is_busy:
                answer = template.between(replies[place], track.rollout.news())
                if len(track.prompt) + len(track.ids) + len(answer) > room:
                    track.attempt(track.rollout.cut_short)
                else:
                    track.add(answer, is_models=False)
    for track in tracks:
        if not track.ids:
            track.add(template.stop_ids[:1], is_models=False)
    return tracks
