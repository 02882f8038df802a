import copy
import hashlib
import json
import shutil
import sqlite3
from contextlib import closing

import gymnasium as gym
import pytest
from playing import finish
from querying import SQL, call, execute, spider_folder, sql_env, submit

import turn_envs

SCORES = "CREATE TABLE t (name TEXT, n INTEGER); INSERT INTO t VALUES ('a', 3), ('b', 2), ('c', 2), ('d', 2), ('e', 1)"


def accepts(tmp_path, gold, sql, **options):
    return submit(sql_env(tasks=spider_folder(tmp_path, [gold], SCORES), **options), sql)[1] == 1


@pytest.mark.parametrize(("name", "count"), [("spider", 1034), ("defog", 75)])
def test_the_expert_answers_every_question(sql_data, name, count):
    env = gym.make(SQL, tasks=sql_data / name)
    assert env.num_tasks == count
    assert [seed for seed in range(count) if env.reset(seed=seed) and finish(env)[0] != 1] == []


@pytest.mark.slow
def test_an_outside_set_keeps_the_contract(sql_data):
    turn_envs.check(SQL, tasks=str(sql_data / "spider"))


def test_the_labelled_verdicts_are_met(sql_data, tmp_path):
    cases = [json.loads(line) for line in (sql_data / "verdicts.jsonl").read_text().splitlines()]
    cases = [case for case in cases if case["needs"] in ("result", "tie_metadata")]
    entries = []
    for case in cases:
        source = sql_data / case["db"]
        (tmp_path / "database" / source.stem).mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, tmp_path / "database" / source.stem / source.name)
        entries.append({"db_id": source.stem, "question": case["question"], "query": case["gold_sql"]})
    (tmp_path / "dev.json").write_text(json.dumps(entries))
    got = {
        case["id"]: submit(sql_env(n, tasks=tmp_path), case["predicted_sql"])[1] == 1 for n, case in enumerate(cases)
    }
    assert len(got) == 44
    assert got == {case["id"]: case["should_match"] for case in cases}


def test_any_of_defogs_alternatives_passes(sql_data):
    entry = json.loads((sql_data / "defog" / "dev.json").read_text())[0]
    assert all(submit(sql_env(tasks=sql_data / "defog"), sql)[1] == 1 for sql in entry["alternatives"])


@pytest.mark.parametrize(
    ("gold", "sql", "is_right"),
    [
        ("SELECT name FROM t ORDER BY n DESC", "SELECT name FROM t ORDER BY n DESC, name DESC", True),
        ("SELECT name FROM t ORDER BY n DESC", "SELECT name FROM t ORDER BY name DESC", False),
        ("SELECT name FROM t ORDER BY n DESC LIMIT 2;", "SELECT name FROM t WHERE name IN ('a', 'd')", True),
        ("SELECT name FROM t ORDER BY n DESC LIMIT 2", "SELECT name FROM t WHERE name IN ('b', 'd')", False),
        ("SELECT name FROM t ORDER BY n DESC LIMIT 2", "SELECT name FROM t WHERE name IN ('a', 'e')", False),
        ("SELECT name FROM t ORDER BY n LIMIT 1, 2", "SELECT name FROM t WHERE name IN ('c', 'd')", True),
        ("SELECT name FROM t ORDER BY n LIMIT 2 OFFSET 3 -- x", "SELECT name FROM t WHERE name < 'c' ORDER BY n", True),
        ("SELECT name FROM t ORDER BY n LIMIT 1, 2", "SELECT max(name, 'd') FROM t WHERE name IN ('c', 'd')", False),
        ("SELECT name FROM t ORDER /* so */ BY name", "SELECT name FROM t ORDER BY name DESC", False),
        (
            "SELECT name, RANK() OVER (ORDER BY n) FROM t",
            "SELECT name, RANK() OVER (ORDER BY n) FROM t ORDER BY 1",
            True,
        ),
        ("SELECT name FROM t WHERE name <> 'ORDER BY'", "SELECT name FROM t ORDER BY name DESC", True),
        (
            "SELECT name FROM t UNION SELECT 'z' ORDER BY 1",
            "SELECT name FROM t UNION SELECT 'z' ORDER BY 1 DESC",
            False,
        ),
        ("SELECT COUNT(*) FROM t", "SELECT 5", False),
        ("SELECT COUNT(*) FROM t", "VALUES (5)", False),
        ("SELECT COUNT(*) FROM t", "SELECT 2 + 3 FROM t LIMIT 1", False),
        ("SELECT COUNT(*) FROM t", "WITH t(n) AS (SELECT 5) SELECT n FROM t", False),
        ("SELECT COUNT(*) FROM t", "SELECT value FROM json_each('[5]')", False),
        ("SELECT COUNT(*) FROM t", "SELECT COUNT(1) FROM t", True),
        ("SELECT COUNT(*) FROM t", "WITH t AS (SELECT * FROM main.t) SELECT SUM(1) FROM t", True),
        ("SELECT COUNT(*) FROM t", "SELECT (SELECT COUNT(*) FROM t)", True),
        ("SELECT MIN(name) FROM t", 'SELECT "a" FROM t LIMIT 1', False),
        ("SELECT MIN(name) FROM t", 'SELECT "name" FROM t LIMIT 1', True),
        ("SELECT 'yes' FROM t WHERE n = 3", "SELECT 'yes' FROM t WHERE name = 'a'", True),
        ("SELECT 1 + 1", "SELECT 2", True),
        ("SELECT 10000000000 + n FROM t", "SELECT 10000000001 + n FROM t", False),
        ("SELECT strftime('%s', 'now') FROM t", "SELECT strftime('%s') FROM t", True),
    ],
)
def test_ties_are_free_and_constants_are_not(tmp_path, gold, sql, is_right):
    assert accepts(tmp_path, gold, sql) == is_right


@pytest.mark.parametrize(
    ("sql", "is_right"),
    [
        ("SELECT DISTINCT n, 0 FROM t ORDER BY n DESC", True),
        ("SELECT t.n, 0 FROM t, t u, t v", True),
        ("VALUES (1, 0), (2, 0), (3, 0)", True),
        ("SELECT 0, n FROM t", False),
        ("SELECT n + 1e-12, 0 FROM t", False),
    ],
)
def test_birds_metric_compares_sets_of_rows(tmp_path, sql, is_right):
    assert accepts(tmp_path, "SELECT n, 0 FROM t ORDER BY n", sql, grading="bird") == is_right


def test_birds_own_file_loads_with_its_ids_evidence_and_descriptions(sql_data, tmp_path):
    folder = tmp_path / "my sets" / "MINIDEV"
    entries = json.loads((sql_data / "bird" / "mini_dev.json").read_text())
    for name in {entry["db_id"] for entry in entries}:
        (folder / "dev_databases" / name / "database_description").mkdir(parents=True)
        with closing(sqlite3.connect(folder / "dev_databases" / name / f"{name}.sqlite")) as connection:
            connection.executescript("CREATE TABLE customers (Currency TEXT); INSERT INTO customers VALUES ('CZK')")
    notes = b"\xef\xbb\xbforiginal_column_name,column_name,column_description\r\ncurrency ,,What they pay in \x95\r\n"
    (folder / "dev_databases" / entries[0]["db_id"] / "database_description" / "Customers.csv").write_bytes(notes)
    (folder / "mini_dev_sqlite.json").write_text(json.dumps(entries, indent=1), encoding="utf-8-sig", newline="\r\n")
    for path in (folder, folder.parent, folder / "mini_dev_sqlite.json"):
        env = gym.make(SQL, tasks=path)
        observation, info = env.reset(options={"task_id": 1471})
        assert (env.num_tasks, info["task_id"]) == (500, "1471")
        assert entries[0]["evidence"] in observation
        assert "What they pay in" in call(env, "describe_column", table="customers", column="currency")[0]
        assert finish(env)[0] == 1


def test_splits_pick_the_files(tmp_path):
    spider_folder(tmp_path, ["SELECT n FROM t"] * 3)
    shutil.move(tmp_path / "dev.json", tmp_path / "train_spider.json")
    (tmp_path / "dev.json").write_text('[{"db_id": "db", "question": "Sum?", "query": "SELECT SUM(n) FROM t"}]')
    assert [gym.make(SQL, tasks=tmp_path, split=split).num_tasks for split in (None, "train", "test")] == [4, 3, 1]
    assert gym.make(SQL, tasks=tmp_path).reset(seed=1)[1]["task_id"] == "train_spider/0"


def test_no_file_is_altered_or_added_even_in_wal_mode(tmp_path):
    def files():
        return {file: hashlib.sha256(file.read_bytes()).digest() for file in tmp_path.rglob("*") if file.is_file()}

    spider_folder(tmp_path, ["SELECT COUNT(*) FROM t"], f"PRAGMA journal_mode = WAL; {SCORES}")
    before, env = files(), sql_env(tasks=tmp_path)
    assert "readonly" in execute(env, "DELETE FROM t")
    assert execute(env, "CREATE TEMP TABLE t AS SELECT 1 AS n") == "Done."
    assert execute(copy.deepcopy(env), "SELECT * FROM t") == "n\n1\n(1 row)"
    assert files() == before
    assert finish(env)[0] == 1
    assert files() == before


def test_the_budget_grows_with_the_database_and_with_the_gold(tmp_path):
    count = "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < 400000)"
    heavy = f"{count} SELECT COUNT(*) FROM c, t"
    small = sql_env(tasks=spider_folder(tmp_path / "small", [heavy]))
    assert "more work than is allowed" in execute(small, heavy)
    assert submit(small, heavy)[1] == 1
    large = spider_folder(tmp_path / "large", [heavy], "CREATE TABLE t AS SELECT zeroblob(30000000) AS b")
    assert "400000" in execute(sql_env(tasks=large), heavy)


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (lambda folder: shutil.rmtree(folder), "does not exist"),
        (lambda folder: (folder / "dev.json").unlink(), "holds no Spider or BIRD questions"),
        (lambda folder: (folder / "dev.json").write_text("[{"), "dev.json is no JSON list"),
        (lambda folder: (folder / "dev.json").write_text("[]"), "holds no questions"),
        (lambda folder: (folder / "dev.json").write_text('[{"db_id": "db"}]'), "missing required field `question`"),
        (lambda folder: (folder / "dev.json").write_text('[{"db_id": "db", "question": "?"}]'), "has no gold SQL"),
        (
            lambda folder: (folder / "dev.json").write_text('[{"db_id": "../x", "question": "?"}]'),
            "no name of a folder",
        ),
        (lambda folder: shutil.rmtree(folder / "database"), "needs the database db/db.sqlite"),
        (lambda folder: (folder / "database/db/db.sqlite").write_text("version https"), "is no SQLite database"),
        (lambda folder: (folder / "database/db/db.sqlite-wal").write_text("x"), "not yet in its database"),
    ],
)
def test_a_broken_set_names_its_fault(tmp_path, harm, message):
    harm(spider_folder(tmp_path / "set", ["SELECT n FROM t"]))
    with pytest.raises(ValueError, match=message):
        gym.make(SQL, tasks=tmp_path / "set")


@pytest.mark.parametrize(("gold", "message"), [("SELECT nope FROM t", "no such column"), ("DELETE FROM t", "no query")])
def test_a_broken_gold_is_reported_before_the_agent_acts(tmp_path, gold, message):
    env = gym.make(SQL, tasks=spider_folder(tmp_path, [gold]))
    with pytest.raises(turn_envs.InfrastructureError, match=message):
        env.reset(seed=0)


def test_a_database_that_vanishes_is_an_outage(tmp_path):
    env = sql_env(tasks=spider_folder(tmp_path, ["SELECT n FROM t"]))
    shutil.rmtree(tmp_path / "database")
    with pytest.raises(turn_envs.InfrastructureError, match="can't be read"):
        submit(env, "SELECT n FROM t")
