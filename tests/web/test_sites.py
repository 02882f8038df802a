import re
import signal
import subprocess
import sys
import urllib.request
from pathlib import Path

import gymnasium as gym
import numpy as np
import own_site
import pytest
from browsing import WEB, on, web
from playing import finish
from querying import call

import turn_envs

HOSTILE = "<script>alert(1)</script>' {{ 7*7 }} \"><a href=/x>[1] link"


def at(url, **options):
    env = web(difficulty="easy", max_turns=999, **options)
    call(env, "goto", url=url)
    return env


def test_typed_text_stays_text_on_every_page_that_shows_it():
    env = at("tracker.test/issues/new")
    project = env.task.state["projects"][1]["name"]
    on(env, "check", project) if env.task.case.look.choices == "radio" else on(
        env, "select_option", "Project", options=project
    )
    on(env, "fill", "Title", value=HOSTILE), on(env, "fill", "Description", value=HOSTILE)
    pages = [
        on(env, "click", "Create issue"),
        call(env, "goto", url="/issues")[0],
        on(env, "fill", "Search issues", value=HOSTILE),
    ]
    pages.append(on(env, "press", "Search issues", key_comb="Enter"))
    assert all(repr(HOSTILE)[1:-1] in page for page in pages)
    assert all(control.attributes.get("href") != "/x" for control in env.task.browser.page.controls)
    gate = env.task.browser.gate
    assert b"<script>" not in gate.load(gate.requests[-1]).body


@pytest.mark.parametrize(
    "action",
    [
        "click [2]",
        "In summary, the next action I will perform is ```click [2]```",
        "I'll open the mail.\n```\nclick('2')\n```",
        "<action>click(2)</action>",
        "click('2', button='left')",
        "goto [http://mail.test]",
        "goto('mail.test')",
    ],
)
def test_existing_prompts_forms_are_read(action):
    assert web(difficulty="easy").step(action)[0].startswith("URL: http://mail.test/folders/Inbox\n")


def test_webarenas_type_presses_enter_unless_told_not_to():
    env = at("shop.test")
    box = env.task.find("searchbox", "Search products")
    assert "value='a [b]'" in env.step(f"type [{box}] [a [b]] [0]")[0]
    assert "URL: http://shop.test/products?q=a+%5Bb%5D\n" in env.step("press [Enter]")[0]
    box = env.task.find("searchbox", "Search products")
    assert "q=tent&" in env.step(f"type [{box}] [tent]")[0]
    assert "URL: http://shop.test/products?q=a" in env.step("go_back")[0]


def test_webarenas_forms_on_several_lines_are_several_calls():
    env = at("shop.test")
    box = env.task.find("searchbox", "Search products")
    assert "q=tent" in env.step(f"type [{box}] [lamp] [0]\ntype [{box}] [tent]")[0]


def test_a_turn_shows_its_page_once_and_stops_at_its_first_failure():
    env = at("shop.test")
    box = env.task.find("searchbox", "Search products")
    observation = env.step(f"fill('{box}', 'a')\nclick('0')\npress('{box}', 'Enter')")[0]
    assert re.match(
        r"Done\.\n\nError: No element.*\n\nError: This call was not run.*\n\nURL: http://shop.test/\n", observation
    )
    assert observation.count("RootWebArea") == 1


def test_no_route_fails_or_tells_of_the_task(caplog):
    env = at("shop.test")
    odd = "page=-1&page=x&max_price=²&week=0001-01-01&reply=9e9&q=%00%ff&sort=1"
    for host, site in env.task.sites.items():
        for rule in site.url_map.iter_rules():
            for id in ("1", "9" * 30, str(min(env.task.state["products"]))):
                path = re.sub(r"<.*?>", id, re.sub(r"<any\((\w+).*?>", r"\1", rule.rule))
                page = call(env, "goto", url=f"{host}{path}?{odd}")[0]
                assert "The site failed" not in page
                assert env.task.case.jobs[0].text not in page
    assert env.task.state.tables is env.task.case.tables
    assert not caplog.records


def test_random_play_breaks_no_site(caplog):
    env, changes = gym.make(WEB, max_turns=60), 0
    for seed in range(40):
        rng, (_, info) = np.random.default_rng(seed), env.reset(seed=seed)
        while "end" not in info:
            info = env.step(env.random_action(rng))[4]
        changes += env.task.state.tables is not env.task.case.tables
    assert changes > 10
    assert not caplog.records


def test_a_site_of_ones_own_keeps_the_contract():
    assert len(Path(own_site.__file__).read_text().splitlines()) < 80
    turn_envs.check("Example/Chores-v0")


def test_a_site_of_ones_own_gets_chromium_too(chromium):
    env = gym.make("Example/Chores-v0", browser="chromium")
    env.reset(seed=0)
    assert finish(env)[0] == 1


def test_a_picture_needs_chromium():
    with pytest.raises(ValueError, match='only with browser="chromium"'):
        gym.make(WEB, render_mode="rgb_array")


def test_the_command_serves_the_sites_on_loopback():
    program = [sys.executable, "-c", "from turn_envs.cli.main import app; app()", "sites", "--seed", "3"]
    with subprocess.Popen(program, stdout=subprocess.PIPE, text=True) as process:
        try:
            lines = iter(process.stdout.readline, "")
            assert web(3).task.case.opening[0].text in next(lines)
            shop, mail = (
                next(line.split()[1] for line in lines if line.startswith(host)) for host in ("shop.", "mail.")
            )
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with opener.open(urllib.request.Request(mail, headers={"Accept": "text/html"})) as response:
                assert f'<a href="{shop}">Shop</a>' in response.read().decode()
            with opener.open(f"{shop}static/site.css") as response:
                assert response.headers.get_content_type() == "text/css"
        finally:
            process.send_signal(signal.SIGINT)
    assert (shop.startswith("http://127.0.0.1:"), process.returncode) == (True, 0)
