import copy
import gc
import json
import subprocess
import sys
import threading
import tracemalloc

import gymnasium as gym
import pytest
from own_task import FindTheNumber
from playing import RETAIL, advance, as_call, finish, retail

import turn_envs
from turn_envs import Call


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"dificulty": "hard"}, TypeError, ["dificulty", "difficulty", "max_turns"]),
        ({"difficulty": "brutal"}, ValueError, ["difficulty", "brutal", "'easy'", "'hard'"]),
        ({"split": "dev"}, ValueError, ["split", "'train'", "None"]),
        ({"max_turns": 0}, ValueError, ["max_turns", ">= 1"]),
        ({"max_turns": "9"}, ValueError, ["max_turns"]),
        ({"reward": 1}, ValueError, ["reward", "'progress'"]),
        ({"tasks": "x", "difficulty": "hard"}, ValueError, ["difficulty", "tasks"]),
    ],
)
def test_a_wrong_option_is_named_at_make_with_the_choices(options, error, words):
    with pytest.raises(error) as raised:
        gym.make(RETAIL, **options)
    assert all(word in str(raised.value).split("was raised from")[0] for word in words)


def test_a_task_without_a_user_takes_no_user_option_and_no_speech():
    with pytest.raises(TypeError, match="no option 'user'"):
        gym.make("Example/FindTheNumber-v0", user="ticket")
    env = gym.make("Example/FindTheNumber-v0")
    env.reset(seed=0)
    assert "nobody to talk to" in env.step("Is it 7?")[4]["invalid"]


def test_the_first_observation_holds_the_policy_the_tools_and_the_customers_message():
    env = gym.make(RETAIL)
    observation, info = env.reset(seed=0)
    system, first = env.messages
    assert observation.startswith(system["content"])
    assert observation.endswith(first["content"])
    assert all(json.dumps(tool["function"]) in observation for tool in env.tools)
    assert "reaches nobody" in observation
    assert info.keys() == {"task_id", "turn", "invalid", "user_heard", "user_revealed"}


def test_messages_and_tools_are_the_callers_to_alter():
    env = retail()
    messages, tools = copy.deepcopy((env.messages, env.tools))
    env.messages[0]["content"] = ""
    env.tools[0]["function"]["parameters"].clear()
    assert (env.messages, env.tools) == (messages, tools)


def test_a_message_keeps_its_call_ids_and_loses_its_reasoning():
    env = retail()
    call = {"id": "call_1", "type": "function", "function": {"name": "calculate", "arguments": '{"expression": "1+1"}'}}
    observation, *_, info = env.step(
        {"role": "assistant", "content": "<think>hm</think>Your email?", "tool_calls": [call]}
    )
    assert env.messages[2:] == [
        {"role": "assistant", "content": "Your email?", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "call_1", "content": "2.0"},
    ]
    assert observation == "2.0"
    assert "user_heard" not in info


def test_one_invalid_call_keeps_all_of_its_action_from_running():
    env = retail()
    write = advance(env, lambda action: as_call(action) in env.task.case.solution)
    observation, *_, info = env.step(write + str(Call("get_order", {})))
    assert observation.startswith("Error:")
    assert "get_order_details" in info["invalid"]
    assert env.task.records.changes() == {}
    assert finish(env)[0] == 1


def test_a_failed_tool_is_no_invalid_action():
    observation, *_, info = retail().step('get_order_details("#W0")')
    assert observation.startswith("Error:")
    assert info["invalid"] == ""


def test_a_truncated_episode_is_no_success_even_with_the_work_done():
    turns = finish(retail(1))[1]["turn"]
    assert finish(retail(1, max_turns=turns))[0] == 1
    env = retail(1, max_turns=turns - 1)
    for _ in range(turns - 1):
        _, reward, terminated, truncated, info = env.step(env.expert_action())
    assert (reward, terminated, truncated, info["is_success"], info["end"]) == (0, False, True, False, "max_turns")


def test_a_step_after_the_end_changes_nothing_and_one_before_reset_raises():
    env = retail()
    finish(env)
    messages = env.messages
    assert env.step("Hello?")[1:4] == (0.0, True, False)
    assert env.messages == messages
    with pytest.raises(gym.error.ResetNeeded):
        gym.make(RETAIL).step("Hello?")


def test_unseeded_resets_follow_the_envs_own_generator_which_a_fork_copies():
    env = retail(5)
    fork = copy.deepcopy(env)
    ids = [env.reset()[1]["task_id"] for _ in range(3)]
    assert ids == [fork.reset()[1]["task_id"] for _ in range(3)]
    assert len(set(ids)) == 3


def test_a_wrapped_env_forks():
    env = gym.wrappers.RecordEpisodeStatistics(gym.make(RETAIL))
    env.reset(seed=0)
    assert copy.deepcopy(env).step("Your email?")[0] == env.step("Your email?")[0]


@pytest.mark.parametrize("context", ["fork", "spawn"])
def test_async_vector_envs_carry_any_text_through_shared_memory(context):
    envs = gym.make_vec(RETAIL, 2, "async", vector_kwargs={"context": context})
    try:
        observations, _ = envs.reset(seed=[3, 3])
        assert observations == (gym.make(RETAIL).reset(seed=3)[0],) * 2
        observations, *_ = envs.step([str(Call("é😀", {})), 'calculate("2*3")'])
        assert "é😀" in observations[0]
        assert observations[1] == "6.0"
    finally:
        envs.close()


def test_rendering_shows_each_message_once_and_no_control_characters(capsys):
    env = retail(render_mode="ansi")
    env.step("Hi\x1b[2J\nuser:   Yes.")
    assert "agent:  Hi\\x1b[2J\n        user:   Yes." in env.render()
    env = retail(render_mode="human")
    env.step('calculate("1+1")')
    env.render()
    assert capsys.readouterr().out.count('call:   calculate(expression="1+1")') == 1


closed = []


class Chatty(FindTheNumber):
    @turn_envs.tool
    def shout(self) -> str:
        """Say a lot."""
        return "a" * 50_000

    def close(self):
        closed.append(self.secret)


turn_envs.register("Test/Chatty-v0", Chatty)


def test_a_long_result_is_cut_with_a_note():
    env = gym.make("Test/Chatty-v0")
    env.reset(seed=0)
    assert env.step("shout()")[0] == "a" * 10_000 + "\n[Cut: these are the first 10,000 of 50,000 characters.]"


def test_a_task_is_closed_once_on_reset_on_close_and_when_dropped():
    gc.collect()
    closed.clear()
    env = gym.make("Test/Chatty-v0")
    env.reset(seed=0)
    env.reset(seed=1)
    assert len(closed) == 1
    fork = copy.deepcopy(env)
    env.close()
    env.close()
    assert len(closed) == 2
    del fork
    assert len(closed) == 3


def test_resets_in_mid_episode_leak_nothing():
    env, threads = retail(), threading.active_count()
    env.step("Your email?")
    tracemalloc.start()
    for seed in range(300):
        env.reset(seed=seed)
        env.step("Your email?")
    gc.collect()
    kept = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert kept < 500_000
    assert threading.active_count() == threads


def test_importing_registers_the_ids_and_loads_no_task_and_no_client():
    program = (
        "import sys, gymnasium as gym, turn_envs;"
        "assert not [m for m in sys.modules if m.startswith(('turn_envs.tasks', 'openai', 'rich'))];"
        "gym.make('turn_envs:Turn/Retail-v0').reset();"
        "assert 'openai' not in sys.modules;"
        "[getattr(turn_envs, name) for name in turn_envs.__all__]"
    )
    assert subprocess.run([sys.executable, "-W", "error", "-c", program], check=False).returncode == 0
