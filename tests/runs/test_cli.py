import json
import re

import pytest
from own_task import FindTheNumber
from serving import dead_url, faithful, refusal
from typer.testing import CliRunner

import turn_envs
from turn_envs.cli.main import app


def command(*arguments, input=None):
    return CliRunner().invoke(app, arguments, input, env={"COLUMNS": "200"})


def test_list_names_each_task():
    assert "Support for an online shop" in command("list").stdout.split("Turn/Retail-v0")[1]


def test_run_shows_a_conversation_and_a_summary():
    output = command("run", "Turn/Retail-v0", "--episodes", "3", "-o", "difficulty=hard", "-o", "max_turns=70").stdout
    assert "get_user_details(user_id=" in output
    assert "100.0% (3 of 3 episodes)" in output
    assert "0.0% (0 of 2 episodes)" in command("run", "Turn/Retail-v0", "--agent", "random", "--episodes", "2").stdout


def test_run_says_what_it_left_out_of_an_outside_set(tau2_retail):
    output = command("run", "Turn/Retail-v0", "-o", f"tasks={tau2_retail}", "-o", "user=ticket").stdout
    assert "(114 of 114 episodes)" in output
    assert "61 natural-language assertions" in output


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["run", "Retail"], "Turn/Retail-v0"),
        (["run", "nowhere:Turn/Retail-v0"], "nowhere"),
        (["run", "Turn/Retail-v0", "-o", "difficulty"], "NAME=VALUE"),
        (["run", "Turn/Retail-v0", "-o", "difficulty=brutal"], "'easy'"),
        (["run", "Turn/Retail-v0", "-o", "seed=3"], "no option 'seed'"),
        (["run", "Turn/Retail-v0", "--agent", "oracle"], "'expert'"),
        (["run", "Turn/Retail-v0", "--model", "m"], "--base-url"),
        (["run", "Turn/Retail-v0", "--model", "m", "--base-url", "127.0.0.1:1"], "http://"),
        (["run", "Turn/Retail-v0", "--episodes", "0"], "at least 1"),
        (["run", "Turn/Retail-v0", "--repeats", "0"], "at least 1"),
        (["run", "Turn/Retail-v0", "--concurrency", "5000"], "at most 1024"),
        (["run", "Turn/Retail-v0", "--temperature", "0"], "only with --model"),
        (["run", "Turn/Retail-v0", "--user-model", "m"], "--user-base-url"),
        (["run", "Turn/Retail-v0", "--user-base-url", "http://127.0.0.1:1"], "only with --user-model"),
        (["run", "Turn/Retail-v0", "-o", "user={model: m}"], "not valid JSON"),
        (["run", "Turn/Retail-v0", "--out", "."], "is a folder"),
        (["view", "nowhere.jsonl"], "no episode file"),
        (["view", __file__], "Line 1"),
        (["view", __file__, "--out", __file__], "overwrite"),
        (["play", "Turn/Retail-v0", "-o", "persona=grumpy"], "'terse'"),
        (["audit", "Turn/Retail-v0", "-o", "tasks=nowhere", "-o", "user=ticket"], "does not exist"),
    ],
)
def test_bad_input_gets_one_line_that_names_the_cause(arguments, cause):
    result = command(*arguments)
    assert result.exit_code == 2
    assert cause in result.stderr
    assert result.stderr.count("\n") == 1
    assert "kwargs" not in result.stderr


def test_run_takes_models_and_sampling_options_and_prints_json(server, tmp_path):
    server.answer = lambda request: "What is your email?" if "tools" in request else faithful(request)
    flags = ["--model", "a", "--base-url", server.spec["base_url"], "--temperature", "0", "--max-tokens", "9"]
    flags += ["--user-model", "u", "--user-param", "top_k=3", "--episodes", "2", "--repeats", "2", "-o", "max_turns=1"]
    summary = json.loads(command("run", "Turn/Retail-v0", *flags, "--json", "--out", f"{tmp_path}/a.jsonl").stdout)
    assert (summary["episodes"], summary["user"], summary["pass_hat_k"]) == (4, "u", {"1": 0, "2": 0})
    assert (summary["tokens"]["agent_input"], summary["tokens"]["user_input"]) == (40, 120)
    sampling = {(r["model"], r.get("temperature"), r.get("top_k"), r["max_tokens"] == 9) for r in server.requests}
    assert sampling == {("a", 0, None, True), ("u", None, 3, False)}
    assert command("view", f"{tmp_path}/a.jsonl").stdout == f"{tmp_path}/a.html\n"
    assert "What is your email?" in (tmp_path / "a.html").read_text()


@pytest.mark.parametrize("flag", ["--", "--user-"])
@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (None, "can't be reached"),
        (refusal(401, "Incorrect API key: sk-secret"), "refused the key"),
        (refusal(404, "The model does not exist."), "no such model"),
        (refusal(400, "Invalid model name."), "Invalid model name"),
    ],
)
def test_a_server_that_cannot_work_stops_the_run_with_one_line(server, monkeypatch, flag, reply, cause):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    server.say(reply)
    with dead_url() as dead:
        url = server.spec["base_url"] if reply else dead
        result = command("run", "Turn/Retail-v0", f"{flag}model", "m", f"{flag}base-url", url, "--episodes", "500")
    assert (result.exit_code, result.stderr.count("\n"), result.stdout) == (3, 1, "")
    assert cause in result.stderr
    assert "sk-secret" not in result.stderr
    assert len(server.requests) <= 16


def test_play_takes_piped_actions_as_windows_saves_them():
    actions = turn_envs.run("Turn/Retail-v0", episodes=1, seed=4).episodes[0].actions
    assert any("\n" in action for action in actions)
    typed = ["/tools", "Hold on.", "/undo", "", *(action.replace("\n", "\\\n") for action in actions)]
    output = command("play", "Turn/Retail-v0", "--seed", "4", input="\ufeff" + "\r\n".join(typed)).stdout
    assert "- order_id (string)" in output
    assert output.endswith("reward: 1 (success, user_left)\n")


def test_play_says_how_it_ended():
    stopped = command("play", "Turn/Retail-v0", input="/hint\nget_order_details()\n")
    assert stopped.exit_code == 0
    assert all(text in stopped.stdout for text in ("hint:", "result: Error:", "Stopped after 1 turn,"))
    lost = command("play", "Turn/Retail-v0", input='transfer_to_human_agents("Help.")\n').stdout
    assert all(text in lost for text in ("reward: 0 (failure, transferred)", "never identified", "wanted:"))


@pytest.mark.slow
def test_no_strategy_beats_the_audit_of_retail():
    result = command("audit", "Turn/Retail-v0", "--episodes", "50")
    assert result.exit_code == 0
    assert result.stdout.count(" ok") == 33


class PaysEveryone(FindTheNumber):
    def grade(self, transcript):
        return turn_envs.Grade({"anything": 1.0})


def test_the_audit_fails_a_task_that_pays_random_calls():
    turn_envs.register("Test/PaysEveryone-v0", PaysEveryone)
    result = command("audit", "Test/PaysEveryone-v0", "--episodes", "10")
    assert result.exit_code == 1
    assert "FAILS" in next(line for line in result.stdout.splitlines() if "random calls" in line)


def test_the_audit_reports_an_outside_sets_floors_without_failing(tau2_retail):
    result = command("audit", "Turn/Retail-v0", "-o", f"tasks={tau2_retail}", "-o", "user=ticket")
    assert result.exit_code == 0
    assert "11/114" in next(line for line in result.stdout.splitlines() if "give up" in line)


def test_the_audit_takes_a_seed_and_prints_json():
    def findings(seed):
        return json.loads(command("audit", "Turn/Telecom-v0", "--episodes", "1", "--seed", seed, "--json").stdout)

    honest = next(each for each in findings("7") if each["is_honest"])
    assert (honest["wins"], honest["passed"], honest["failures"]) == (1, True, [])
    assert "at least 0" in command("audit", "Turn/Telecom-v0", "--seed", "-1").output


def test_a_failed_audit_names_the_seed_and_the_turn():
    turn_envs.register("Test/Generous-v0", PaysEveryone)
    failures = [each for finding in turn_envs.audit("Test/Generous-v0", 2, seed=40) for each in finding.failures]
    assert re.fullmatch(r"On seed 40 it won, in turn \d+\.", failures[0])
