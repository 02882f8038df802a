import pytest
from own_task import FindTheNumber
from typer.testing import CliRunner

import turn_envs
from turn_envs.cli.main import app


def command(*arguments):
    return CliRunner().invoke(app, arguments, env={"COLUMNS": "200"})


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
        (["audit", "Turn/Retail-v0", "-o", "tasks=nowhere", "-o", "user=ticket"], "does not exist"),
    ],
)
def test_bad_input_gets_one_line_that_names_the_cause(arguments, cause):
    result = command(*arguments)
    assert result.exit_code == 2
    assert cause in result.stderr
    assert result.stderr.count("\n") == 1
    assert "kwargs" not in result.stderr


def test_no_strategy_beats_the_audit_of_retail():
    result = command("audit", "Turn/Retail-v0", "--episodes", "50")
    assert result.exit_code == 0
    assert result.stdout.count(" ok") == 13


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
