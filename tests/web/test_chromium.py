import asyncio
import copy
import gc
from concurrent.futures import ThreadPoolExecutor

import gymnasium as gym
import numpy as np
import pytest
from browsing import WEB, lab_env, on, web
from playing import finish
from querying import call

import turn_envs
from turn_envs.tasks.web.browser.driver import driver

pytestmark = pytest.mark.usefixtures("chromium")


def in_driver(job):
    return driver().submit(lambda: job(driver().browser())).result()


@pytest.mark.parametrize("policy", ["expert", "random"])
@pytest.mark.parametrize("first_seed", range(0, 50, 10))
def test_both_browsers_show_send_and_change_the_same(policy, first_seed):
    posts = 0
    for seed in range(first_seed, first_seed + 10):
        options = {
            "split": ("train", "test")[seed % 2],
            "difficulty": ("easy", "medium", "medium", "hard", "easy")[seed % 5],
        }
        options |= {"view": "html" if seed % 7 == 0 else "tree", "max_turns": 16 if policy == "random" else None}
        with gym.make(WEB, **options) as fast, gym.make(WEB, browser="chromium", **options) as real:
            assert fast.reset(seed=seed) == real.reset(seed=seed)
            rng, step = np.random.default_rng(seed), (None,) * 4 + ({},)
            while "end" not in step[4]:
                action = fast.expert_action() if policy == "expert" else fast.random_action(rng)
                step = fast.step(action)
                assert step == real.step(action), (seed, action)
            assert policy == "random" or step[1] == 1
            assert fast.task.browser.gate.requests == real.task.browser.gate.requests
            assert fast.task.state.tables == real.task.state.tables
            posts += sum(each.method == "POST" for each in real.task.browser.gate.requests)
    assert posts


def test_the_whole_browser_plays_as_the_headless_shell_does(chromium, monkeypatch):
    monkeypatch.setenv("TURN_ENVS_CHROMIUM", chromium)
    in_driver(lambda browser: browser.close())
    with web(2) as fast, web(2, browser="chromium") as real:
        assert finish(real) == finish(fast)
        assert real.messages == fast.messages
    in_driver(lambda browser: browser.close())


def test_it_works_from_an_event_loop_and_from_many_threads():
    def play(seed):
        return finish(web(seed, browser="chromium", difficulty="easy"))[0]

    async def in_a_loop():
        return play(0)

    assert asyncio.run(in_a_loop()) == 1
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(play, range(3))) == [1, 1, 1]


def test_screenshots_follow_the_page_and_a_fork_replays_to_the_same():
    env = web(3, browser="chromium", render_mode="rgb_array")
    first = env.render()
    assert (first.shape, first.dtype) == ((720, 1280, 3), np.uint8)
    for _ in range(5):
        env.step(env.expert_action())
    fork = copy.deepcopy(env)
    assert not np.array_equal(first, env.render())
    assert finish(fork) == finish(env)
    assert fork.messages == env.messages


def test_scripts_run_and_what_they_add_gets_new_ids():
    script = "this.after(Object.assign(document.createElement('a'), {href: '/x', textContent: 'New'}))"
    page = f"""<style>.off {{display: none}}</style><p class="off">Hidden</p><button onclick="{script}">Add</button>
    <button onclick="location = 'http://elsewhere.test/'">Leave</button>"""
    env = lab_env(page, browser="chromium")
    assert on(env, "click", "Add").endswith("\t[1] button 'Add'\n\t[3] link 'New'\n\t[2] button 'Leave'")
    assert "Hidden" not in env.task.scene()
    assert "tried to leave" in on(env, "click", "Leave")
    assert "URL: http://lab.test/x" in on(env, "click", "New")


def test_a_browser_that_dies_is_an_outage_and_the_step_can_be_repeated():
    env = web(1, browser="chromium", difficulty="easy")
    env.step(env.expert_action())
    in_driver(lambda browser: browser.close())
    with pytest.raises(turn_envs.InfrastructureError):
        call(env, "goto", url="/")
    assert finish(env)[0] == 1


def test_no_context_outlives_its_episode():
    gc.collect()
    env = web(browser="chromium")
    env.reset()
    assert in_driver(lambda browser: len(browser.contexts)) == 1
    del env
    gc.collect()
    assert in_driver(lambda browser: len(browser.contexts)) == 0
