"""Ways to play on the web that many tests share."""

import html
from typing import ClassVar
from urllib.parse import parse_qs

import gymnasium as gym
from querying import call

import turn_envs

WEB = "Turn/Web-v0"


def web(seed=0, **options):
    env = gym.make(WEB, **options)
    env.reset(seed=seed)
    return env


def finding(*tags, wanted=lambda case: True, **options):
    """An env reset to the first seed that has exactly these tags."""
    env = gym.make(WEB, **options)
    for seed in range(6000):
        env.reset(seed=seed)
        if set(env.task.tags) == set(tags) and wanted(env.task.case):
            return env
    raise LookupError(tags)


def on(env, tool, name, **arguments):
    """Call a tool on the element of this name, and give the observation."""
    bid = next(id for id, control in env.task.browser.shown.items() if control.name == name)
    return call(env, tool, bid=str(bid), **arguments)[0]


def up_to_the_stop(env):
    while '"stop"' not in (action := env.expert_action()) and '"report_infeasible"' not in action:
        assert "end" not in env.step(action)[4]
    return action


def lab(environ, start_response):
    """Serves the page in its state, and routes that misbehave. Any other route echoes the request."""
    path, query = environ["PATH_INFO"], parse_qs(environ["QUERY_STRING"])
    status, headers = "200 OK", [("Content-Type", "text/html")]
    body = environ["wsgi.input"].read(int(environ["CONTENT_LENGTH"])).decode()
    text = html.escape(f"{environ['REQUEST_METHOD']} {environ['QUERY_STRING']} {body} {environ['HTTP_COOKIE']}")
    if path == "/":
        text = environ["turn_envs.state"]["page"]
    elif path == "/crash":
        raise KeyError(path)
    elif path == "/json":
        text, headers = '{"a": "<b>"}', [("Content-Type", "application/json")]
    elif path[1:].isdigit():
        status, text = f"{path[1:]} Whatever", ""
        headers += [("Location", query.get("to", [path])[0])] + [
            ("Set-Cookie", each) for each in query.get("cookie", [])
        ]
    start_response(status, headers)
    return [text.encode()]


class Lab(turn_envs.WebTask):
    sites: ClassVar = {"lab.test": lab}
    page = ""
    max_turns = 99

    @classmethod
    def generate(cls, rng, options):
        return cls({"page": f"<!doctype html><title>Lab</title>{cls.page}"}, options)

    def grade(self, transcript):
        return turn_envs.Grade({"never": 0.0})

    def expert(self, transcript):
        return turn_envs.Call("stop", {})


turn_envs.register("Test/Lab-v0", Lab)


def lab_env(page, **options):
    Lab.page = page
    env = gym.make("Test/Lab-v0", **options)
    env.reset(seed=0)
    return env
