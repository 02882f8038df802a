import json
import signal
import subprocess
import sys
import threading
from importlib.metadata import version
from pathlib import Path

import gymnasium as gym
import pytest
from playing import RETAIL
from serving import replaying

import turn_envs
from turn_envs.runs.episode_file import read_episodes
from turn_envs.runs.report.page import write_report

SAMPLE = Path(__file__).parent / "format-1.jsonl"


@pytest.fixture
def file(tmp_path):
    return tmp_path / "my runs" / "run.jsonl"


def lines(file):
    return [json.loads(line) for line in file.read_bytes().splitlines()]


def load_dataset(file):
    import datasets

    assert datasets.config.HF_HUB_OFFLINE
    return datasets.load_dataset("json", data_files=str(file), cache_dir=str(file.parent / "cache"))["train"]


def test_a_line_holds_all_that_it_takes_to_replay_its_episode(file):
    turn_envs.run(RETAIL, "random", episodes=3, seed=7, out=file, difficulty="hard", reward="progress")
    for line in lines(file):
        env = gym.make(line["env"], **line["options"])
        env.reset(seed=line["seed"])
        steps = [env.step(action) for action in line["actions"]]
        assert (line["format"], line["version"]) == (1, version("turn-envs"))
        assert (line["messages"], line["tools"], line["info"]) == (env.messages, env.tools, steps[-1][4])
        assert (line["rewards"], line["reward"]) == ([step[1] for step in steps], sum(step[1] for step in steps))


def test_the_sample_of_format_1_opens_whole(tmp_path):
    """Never rewrite the sample: it stands for what users have stored."""
    episodes = read_episodes(SAMPLE).episodes
    assert len(episodes) == 2
    for episode, line in zip(episodes, lines(SAMPLE), strict=True):
        kept = line.keys() - {"setup", "format"}
        assert {name: getattr(episode, name) for name in kept} == {name: line[name] for name in kept}
    write_report(SAMPLE, tmp_path / "report.html")
    assert "50.0% (1 of 2 episodes)" in (tmp_path / "report.html").read_text()


def test_it_loads_in_datasets_as_it_is(file, server):
    played = turn_envs.run(RETAIL, episodes=5, out=file).episodes
    server.answer = replaying(played)
    turn_envs.run(RETAIL, server.spec, episodes=5, out=(by_model := file.with_name("model.jsonl")))
    for each in (file, by_model):
        assert list(load_dataset(each)) == lines(each)


def test_it_loads_in_datasets_when_the_first_failure_comes_late(file):
    def agent(env, observation):
        return env.expert_action() if env.np_random_seed < 699 else {"role": "assistant", "content": "No."}

    turn_envs.run(RETAIL, agent, episodes=700, out=file, difficulty="easy")
    assert file.stat().st_size > 11 * 2**20
    loaded = load_dataset(file)
    assert sorted(loaded["seed"]) == list(range(700))
    assert sum(bool(info["failures"]) for info in loaded["info"]) == 1


@pytest.mark.parametrize("cut", [1, 2, 4000, "to its first bytes", "into a character"])
def test_a_torn_last_line_is_played_again(file, cut):
    turn_envs.run(RETAIL, episodes=3, out=file)
    whole = file.read_bytes()
    last = whole.rindex(b'{"format"')
    torn = {"to its first bytes": whole[: last + 3], "into a character": whole[:-900] + "é".encode()[:1]}
    file.write_bytes(torn.get(cut) or whole[:-cut])
    assert turn_envs.run(RETAIL, episodes=3, out=file).summary.episodes == 3
    assert file.read_bytes() == whole


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
@pytest.mark.slow
def test_the_same_command_goes_on_where_it_was_stopped(file, server, stop):
    agent = replaying(turn_envs.run(RETAIL, episodes=12, difficulty="easy").episodes)
    is_midway, may_go_on = threading.Event(), threading.Event()

    def answer(request):
        if file.exists() and file.read_bytes().count(b"\n") >= 7:
            is_midway.set()
            may_go_on.wait(60)
        return agent(request)

    server.answer = answer
    command = [sys.executable, "-c", "from turn_envs.cli.main import app; app()", "run", RETAIL, "--json"]
    command += ["--model", "m", "--base-url", server.spec["base_url"], "--out", str(file), "-o", "difficulty=easy"]
    command += ["--episodes", "12", "--repeats", "2", "--concurrency", "3"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as first:
        assert is_midway.wait(60)
        second = subprocess.run(command, capture_output=True, text=True, check=False)
        assert (second.returncode, "Another run is writing" in second.stderr) == (2, True)
        first.send_signal(stop)
        assert first.wait(20) == (130 if stop == signal.SIGINT else -9)
        assert ("The same command goes on" in first.stderr.read()) == (stop == signal.SIGINT)
    kept = file.read_bytes()
    may_go_on.set()
    assert json.loads(subprocess.check_output(command))["successes"] == 24
    assert file.read_bytes().startswith(kept)
    assert sorted((line["seed"], line["repeat"]) for line in lines(file)) == [(s, r) for s in range(12) for r in (0, 1)]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"difficulty": "hard"}, 'difficulty "medium", and not "hard"'),
        ({"agent": "random"}, "the agent"),
        ({"seed": 1}, "the first seed 0, and not 1"),
        ({"persona": "terse"}, "persona"),
        ({"user": "ticket"}, "user"),
        ({"split": "test"}, "split"),
        ({"episodes": 1}, "more episodes than 1"),
        ({"repeats": 1}, "more repeats than 1"),
    ],
)
def test_other_settings_are_refused_and_the_file_is_left_alone(file, change, cause):
    settings = {"episodes": 2, "repeats": 2, "out": file}
    turn_envs.run(RETAIL, **settings)
    file.write_bytes(before := file.read_bytes() + b'{"format":1,"ver')
    with pytest.raises(ValueError, match=cause):
        turn_envs.run(RETAIL, **settings | change)
    assert file.read_bytes() == before


def test_a_run_may_grow_spell_out_defaults_and_find_its_server_elsewhere(file, server):
    server.say("Hello.")
    secret = server.spec | {
        "base_url": server.spec["base_url"].replace("//", "//me:hunter2@"),
        "params": {"hf_token": "hunter2"},
    }
    turn_envs.run(RETAIL, secret, user={"say": secret}, episodes=1, max_turns=1, out=file)
    assert "hunter2" not in file.read_text()
    moved = server.spec | {"timeout": 9, "params": {"hf_token": "another"}}
    settings = {"user": {"say": moved}, "episodes": 2, "max_turns": 1, "out": file, "split": "train"}
    turn_envs.run(RETAIL, moved, difficulty="medium", **settings)
    assert [line["seed"] for line in lines(file)] == [0, 1]
    with pytest.raises(ValueError, match="temperature"):
        turn_envs.run(RETAIL, moved | {"params": {"temperature": 1}}, **settings)


def test_another_lambda_and_a_changed_outside_set_are_refused(file, tmp_path):
    (levels := tmp_path / "levels.xsb").write_text("; a\n#####\n#@$.#\n#####\n")
    settings = {"out": file, "tasks": levels, "max_turns": 1}
    turn_envs.run("Turn/Sokoban-v0", lambda env, observation: "up", **settings)
    with pytest.raises(ValueError, match="the agent"):
        turn_envs.run("Turn/Sokoban-v0", lambda env, observation: "right", **settings)
    levels.write_text(levels.read_text().replace("a", "bb"))
    with pytest.raises(ValueError, match="now has 'bb'"):
        turn_envs.run("Turn/Sokoban-v0", lambda env, observation: "up", **settings)


def test_a_file_as_windows_saves_it_goes_on_like_a_clean_one(file):
    turn_envs.run(RETAIL, episodes=2, out=file)
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert turn_envs.run(RETAIL, episodes=3, out=file).episodes[2] == read_episodes(file).episodes[2]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: "my notes", "Line 1 .* not an episode"),
        (lambda text: '{"question": 1}', "no format field"),
        (lambda text: text.replace('"format":1', '"format":2'), "its format is 2"),
        (lambda text: text[:50] + "\n" + text, "Line 1 .* not an episode"),
        (lambda text: text + text, "Line 3 .* repeats"),
        (lambda text: text.replace('"is_success"', '"won"'), "is_success"),
        (lambda text: text.replace('"agent":{"name"', '"agent":{"nom"'), "name"),
        (lambda text: text.replace('"function":{"name":"get', '"function":{"nom":"get'), "tool_calls"),
    ],
)
def test_any_other_file_is_refused_and_left_alone(file, spoil, cause):
    turn_envs.run(RETAIL, episodes=2, out=file)
    file.write_text(spoiled := spoil(file.read_text()))
    with pytest.raises(ValueError, match=cause):
        turn_envs.run(RETAIL, episodes=2, out=file)
    assert file.read_text() == spoiled
