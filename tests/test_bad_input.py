"""Arbitrary text and mangled calls, at any point of an episode of each task."""

import copy
import json

import gymnasium as gym
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from playing import IN_DOCKER

from turn_envs.runs.invariants import check_messages

ODD = ["", " ", "\x00", "\ud800", "-1", "1e999", "nan", "%", "../..", "9" * 400, "a\nb", "{0}", "²", "'", "http://["]
SCALARS = st.sampled_from([*ODD, None, True, 0, -1, 0.5, 10**30, 1e308, float("nan")]) | st.text(max_size=20)
VALUES = st.recursive(SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner))
PIECES = ["<tool_call>", "</tool_call>", "<think>", "{", '"name":', "(", "```", "\n1. ", "$", "?", " yes ", "please "]
TEXTS = st.lists(st.sampled_from(ODD + PIECES) | st.text(max_size=12), max_size=12).map("".join)


def with_one_value_replaced(value, draw):
    if not (isinstance(value, dict | list) and value) or not draw(st.integers(0, 5)):
        return draw(VALUES)
    key, value = draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value)))), copy.copy(value)
    value[key] = with_one_value_replaced(value[key], draw)
    return value


def mangled(action, words, draw):
    if not draw(st.integers(0, 3)):  # the task's own words reach deeper into its parser than noise does
        return " ".join(draw(st.lists(st.sampled_from(words), max_size=8)))
    if action.startswith("<tool_call>") and draw(st.integers(0, 3)):
        call = json.loads(action.removeprefix("<tool_call>").partition("</tool_call>")[0])
        call["arguments"] = with_one_value_replaced(call["arguments"], draw)
        return f"<tool_call>{json.dumps(call)}</tool_call>"
    start, end = sorted(draw(st.integers(0, len(action))) for _ in range(2))
    return action[:start] + draw(TEXTS) + action[end:]


def test_no_mangled_action_raises_or_reaches_the_episode_that_it_was_forked_from(built_in):
    seeded = settings(derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))

    @settings(seeded, max_examples=3 if built_in in IN_DOCKER else 8)
    @given(seed=st.integers(0, 10**6), data=st.data())
    def holds(seed, data):
        play_beside_mangled_forks(built_in, seed, data)

    holds()


def play_beside_mangled_forks(id, seed, data):
    env, untouched = gym.make(id), gym.make(id)
    info, rng = env.reset(seed=seed)[1], gym.utils.seeding.np_random(seed)[0]
    words = sorted(set(untouched.reset(seed=seed)[0].split()))
    while "end" not in info:
        action, fork = env.expert_action(), copy.deepcopy(env)
        sound = action if rng.random() < 0.5 else fork.random_action(rng)
        observation, reward, *_ = fork.step(mangled(sound, words, data.draw))
        assert fork.observation_space.contains(observation) and -1 <= reward <= 1
        check_messages(fork.messages)
        json.dumps(fork.messages, allow_nan=False, ensure_ascii=False).encode()
        info = (step := env.step(action))[4]
        assert step == untouched.step(action)
