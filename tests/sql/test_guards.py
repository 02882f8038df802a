import copy
import pickle
import subprocess
import sys
from pathlib import Path

import pytest
from harming import ENDLESS, HARMFUL, LONG
from playing import finish
from querying import execute, finding, in_shop, spider_folder, sql_env, submit


@pytest.fixture(params=["generated", "outside"])
def env(request, tmp_path, monkeypatch):
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    if request.param == "generated":
        return sql_env(max_turns=99)
    return sql_env(tasks=spider_folder(tmp_path, ["SELECT n FROM t"], "CREATE TABLE t (n); CREATE TABLE u (n)"))


@pytest.mark.parametrize("sql", HARMFUL, ids=range(len(HARMFUL)))
def test_harmful_sql_gets_a_clear_error_and_leaves_the_episode_usable(env, sql):
    result = execute(env, sql)
    assert result.startswith("Error: ")
    assert HARMFUL[sql] in result
    assert not list(Path().iterdir())
    assert execute(env, "SELECT 2 + 2 AS n") == "n\n4\n(1 row)"
    assert finish(env)[0] == 1


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak in Linux's unit")
@pytest.mark.slow
def test_all_of_it_stays_within_200_megabytes():
    program = f"""
import resource, gymnasium as gym, turn_envs
env = gym.make("Turn/SQL-v0", max_turns=99)
env.reset(seed=0)
before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
for sql in {list(HARMFUL)!r}:
    env.step(str(turn_envs.Call("execute", dict(sql=sql))))
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before)"""
    assert int(subprocess.check_output([sys.executable, "-c", program])) < 200_000


def test_a_flood_of_rows_is_stopped_and_the_agent_is_told_of_the_rollback():
    env = finding(in_shop)
    execute(env, "BEGIN; DELETE FROM reviews")
    assert "is full" in execute(env, f"CREATE TABLE flood AS {ENDLESS} SELECT {LONG} FROM c")
    execute(env, "ROLLBACK")
    execute(env, "BEGIN; DELETE FROM reviews")
    assert "rolled back" in execute(env, f"UPDATE stores SET size = ({ENDLESS} SELECT MAX(n) FROM c)")
    for each in (env, copy.deepcopy(env), pickle.loads(pickle.dumps(env))):
        assert execute(each, "SELECT COUNT(*) > 0 AS kept FROM reviews") == "kept\n1\n(1 row)"


def test_endless_rows_are_cut(env):
    assert execute(env, f"{ENDLESS} SELECT n FROM c").endswith("100\n(Cut after 100 rows: there are more.)")
    assert len(execute(env, f"{ENDLESS} SELECT {LONG}, {LONG} FROM c")) < 10_000


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("printf('%.2f|%05d|%%', 2.345, 7) = '2.35|00007|%'", "1"),
        ("ltrim('xxaxx', 'x') || rtrim('xxaxx', 'x') || trim(1001, 1) || 'z'", "axxxxa00z"),
        ("instr('naïve', 'v') + instr(1234, 3) + instr('a', '')", "8"),
        ("replace('a-b', '-', '') || replace('c', '', 'x') || typeof(replace(NULL, 'a', 'b'))", "abcnull"),
        ("date('now', '-1 day')", "2025-01-30"),
        ("CURRENT_TIMESTAMP || strftime(' %Y') || ' ' || date()", "2025-01-31 12:00:00 2025 2025-01-31"),
        ("(SELECT SUM(value) FROM json_each('[1, 2]'))", "3"),
        ("CAST(x'61ff' AS TEXT)", "a\ufffd"),
        ("(SELECT COUNT(*) > 0 FROM sqlite_master, pragma_table_info(sqlite_master.name))", "1"),
    ],
)
def test_ordinary_functions_work_and_the_clock_stands_still(env, expression, value):
    assert execute(env, f"SELECT {expression} AS v") == f"v\n{value}\n(1 row)"


def test_a_lone_surrogate_raises_nothing(env):
    assert env.step("<sql>SELECT '\ud800' AS v</sql>")[0] == "v\n?\n(1 row)"
    assert env.step('<tool_call>{"name": "execute", "arguments": {"sql": "SELECT \'\\ud800\'"}}</tool_call>')[4][
        "invalid"
    ]


def test_foreign_keys_hold():
    assert "FOREIGN KEY constraint failed" in execute(finding(in_shop), "DELETE FROM customers")


def test_a_submission_is_guarded_too(env):
    for sql in (f"{ENDLESS} SELECT COUNT(*) FROM c", "VACUUM INTO 'stolen.db'"):
        observation, reward, terminated, *_ = submit(env, sql)
        assert observation.startswith("Error: ")
        assert not (reward or terminated or list(Path().iterdir()))
