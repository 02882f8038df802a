import copy
import gc
import json
import pickle
import subprocess
import sys
from urllib.parse import urlsplit

import gymnasium as gym
import psycopg
import pytest
from playing import finish
from querying import SQL, execute, finding, in_shop, lone, sql_env, submit

import turn_envs
from turn_envs.tasks.sql.engines import postgres_server


def admin(url, sql):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(sql)
        return cursor.fetchall() if cursor.description else None


def ours(url):
    names = "SELECT datname::text AS name FROM pg_database UNION ALL SELECT rolname::text FROM pg_roles"
    return admin(url, f"SELECT name FROM ({names}) AS every WHERE name LIKE 'turn_envs%'")


@pytest.fixture(autouse=True)
def nothing_is_left(postgres):
    yield
    gc.collect()
    assert ours(postgres) == []


@pytest.mark.parametrize(("difficulty", "count"), [("easy", 10), ("medium", 20), ("hard", 20)])
def test_the_expert_solves_the_same_tasks(postgres, difficulty, count):
    options = {"difficulty": difficulty, "split": "test"}
    with gym.make(SQL, engine=postgres, **options) as env:
        for seed in range(count):
            assert env.reset(seed=seed)[1]["task_id"] == gym.make(SQL, **options).reset(seed=seed)[1]["task_id"]
            assert finish(env)[0] == 1


@pytest.mark.parametrize("start", ["CREATE INDEX", "ALTER TABLE", "INSERT", "DELETE"])
def test_each_kind_of_change_is_judged_by_the_whole_state(postgres, start):
    env = finding(lone(start), engine=postgres, difficulty="easy")
    gold, table = env.task.gold(), next(iter(env.task.definitions()))
    extras = [f"CREATE INDEX ON {table} (id)", "CREATE VIEW v AS SELECT 1", f"ALTER TABLE {table} ADD CHECK (id > 0)"]
    assert [submit(copy.deepcopy(env), f"{gold}; {extra}")[1:3] for extra in extras] == [(0, True)] * 3
    assert submit(copy.deepcopy(env), f"BEGIN; {gold}; ROLLBACK")[1:3] == (0, True)
    assert "left open" in submit(env, f"BEGIN; {gold}")[0]
    assert submit(env, f"CREATE TEMP TABLE aside (n int); {gold}; SET search_path = pg_temp")[1] == 1


def test_a_query_is_one_read_and_is_run_on_the_variants(postgres):
    env = finding(lone("SELECT COUNT(*) FROM"), engine=postgres)
    gold, table = env.task.gold(), next(iter(env.task.definitions()))
    for sql in (f"COMMIT; {gold}", f"WITH d AS (DELETE FROM {table} RETURNING 1) SELECT * FROM d", "COMMIT", ""):
        assert submit(env, sql)[0].startswith("Error: ")
    seen = execute(env, gold).splitlines()[1]
    assert "hidden variant" in submit(env, f"SELECT {seen}")[4]["failures"][0]


def test_episodes_and_forks_see_only_their_own_writes(postgres):
    first, second = finding(in_shop, engine=postgres), finding(in_shop, engine=postgres)
    assert execute(first, "UPDATE stores SET size = 1 WHERE id = 1") == "Done: 1 row changed."
    fork, restored = copy.deepcopy(first), pickle.loads(pickle.dumps(first))
    execute(fork, "UPDATE stores SET size = 2 WHERE id = 1")
    sizes = [
        execute(each, "SELECT least(size, 9) FROM stores WHERE id = 1") for each in (first, second, fork, restored)
    ]
    assert [size.splitlines()[1] for size in sizes] == ["1", "9", "2", "1"]
    others = (
        "SELECT COUNT(*) FROM pg_database WHERE datname LIKE 'turn_envs%' AND has_database_privilege(oid, 'CONNECT')"
    )
    assert execute(first, others) == "count\n1\n(1 row)"


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("SELECT nope FROM stores", 'column "nope" does not exist'),
        ("SET statement_timeout = 0; SELECT pg_sleep(99)", "more work than is allowed"),
        (
            "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c) SELECT * FROM c",
            "more work than is allowed",
        ),
        (
            "DO $$ BEGIN LOOP BEGIN PERFORM pg_sleep(9); EXCEPTION WHEN query_canceled THEN END; END LOOP; END $$",
            "anew",
        ),
        ("SELECT repeat('x', 1000000) FROM generate_series(1, 99)", "Error: The "),
        ("SELECT pg_terminate_backend(pg_backend_pid())", "anew"),
        ("ALTER ROLE CURRENT_USER PASSWORD 'x'; COMMIT; SELECT pg_terminate_backend(pg_backend_pid())", "anew"),
        ("COPY stores FROM STDIN", "COPY is not available"),
        ("COPY stores TO '/dev/null'", "pg_write_server_files"),
        ("SELECT pg_read_file('PG_VERSION')", "permission denied"),
        ("CREATE DATABASE mine", "permission denied"),
        ("SET client_encoding = 'LATIN1'; COMMIT; SELECT chr(233)::int", "invalid input"),
        ("SELECT 1\0", "null character"),
    ],
)
def test_harmful_sql_is_the_agents_error_and_the_episode_goes_on(postgres, sql, message):
    env = finding(in_shop, engine=postgres)
    execute(env, "CREATE TABLE mine AS SELECT 7 AS n")
    result = execute(env, sql)
    assert result.startswith("Error: ")
    assert message in result
    assert execute(env, "SELECT n FROM mine") == "n\n7\n(1 row)"
    assert finish(env)[0] == 1


def test_a_database_dropped_from_outside_is_an_outage(postgres):
    env = sql_env(engine=postgres)
    name = execute(env, "SELECT current_database()").splitlines()[1]
    admin(postgres, f"DROP DATABASE {name} WITH (FORCE)")
    with pytest.raises(turn_envs.InfrastructureError):
        execute(env, "SELECT 1")
    assert finish(env)[0] == 1


def test_a_connection_ended_from_outside_costs_the_agent_nothing(postgres):
    env = sql_env(engine=postgres)
    execute(env, "CREATE TABLE mine AS SELECT 7 AS n")
    admin(postgres, "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname LIKE 'turn_envs%'")
    assert execute(env, "SELECT n FROM mine") == "n\n7\n(1 row)"


def test_reset_and_close_drop_the_database(postgres):
    env = sql_env(engine=postgres)
    for free in (env.reset, env.close):
        execute(env, "SELECT 1")
        assert len(ours(postgres)) == 2
        free()
        assert ours(postgres) == []


def test_what_a_killed_process_left_is_swept_and_a_live_episode_is_not(postgres, monkeypatch):
    program = f"""
import os, gymnasium as gym
env = gym.make("turn_envs:{SQL}", engine={postgres!r})
env.reset(seed=0), env.step("<sql>SELECT 1</sql>"), os._exit(0)"""
    subprocess.run([sys.executable, "-c", program], check=True)
    live = sql_env(engine=postgres)
    execute(live, "CREATE TABLE mine AS SELECT 7 AS n")
    assert len(ours(postgres)) == 4
    monkeypatch.setattr(postgres_server, "GRACE", -9)
    gym.make(SQL, engine=postgres)
    assert len(ours(postgres)) == 2
    assert execute(live, "SELECT n FROM mine") == "n\n7\n(1 row)"


def test_a_user_who_may_only_create_roles_and_databases_is_enough(postgres):
    admin(postgres, "CREATE ROLE modest LOGIN CREATEDB CREATEROLE PASSWORD 'pass'")
    try:
        with gym.make(SQL, engine=f"postgresql://modest:pass@{postgres.rpartition('@')[2]}") as env:
            env.reset(seed=1)
            assert finish(env)[0] == 1
    finally:
        admin(postgres, "DROP ROLE modest")


def test_the_password_reaches_no_file_or_message(postgres, tmp_path):
    password = urlsplit(postgres).password
    turn_envs.run(SQL, "expert", episodes=1, out=tmp_path / "run.jsonl", engine=postgres)
    assert json.loads((tmp_path / "run.jsonl").read_text())["options"]["engine"].startswith("postgresql://127.0.0.1")
    assert password not in (tmp_path / "run.jsonl").read_text()
    with pytest.raises(turn_envs.InfrastructureError, match="authentication failed") as caught:
        gym.make(SQL, engine=postgres.replace(password, "hunter2"))
    with pytest.raises(ValueError, match="no valid URL") as malformed:
        gym.make(SQL, engine=postgres.replace(password, "hunter2%zz"))
    assert "hunter2" not in str(caught.value) + str(malformed.value)
