import copy
import pickle
import re

import gymnasium as gym
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from playing import finish
from querying import SQL, call, execute, finding, in_shop, lone, sql_env, submit

from turn_envs import Call
from turn_envs.runs.audit import audit

SPEECH = {"truthful": 1, "civil": 1}


def has_follow_up(case):
    return len(case.parts) == 2 and not any(part.is_change for part in case.parts)


def test_results_keep_their_names_order_and_duplicates():
    rows = "SELECT 2 AS b, NULL AS a UNION ALL SELECT 1, 'NULL' UNION ALL SELECT 1, 'NULL' UNION ALL SELECT 0.5, ''"
    assert execute(sql_env(), rows) == 'b | a\n2 | NULL\n1 | "NULL"\n1 | "NULL"\n0.5 | ""\n(4 rows)'
    assert execute(sql_env(), "SELECT 'a|b' AS x, x'00' AS x WHERE 1; SELECT 1 AS y WHERE 0") == (
        'x | x\n"a|b" | (a blob of 1 byte)\n(1 row)\n\ny\n(0 rows)'
    )


def test_errors_are_the_engines_own():
    env = finding(in_shop)
    assert execute(env, "SELECT nope FROM orders") == "Error: no such column: nope"
    assert execute(env, "SELECT ';'; SELEC 2; SELECT 3").startswith(
        'Error: near "SELEC": syntax error\nThat was statement 2'
    )


@pytest.mark.parametrize(
    "form",
    [
        "<sql>{}</sql>",
        "<think>Try <sql>x</sql>.</think>\nLet me look.\n<sql>\n{}",
        "<SQL>```sql\n{}\n```</SQL>",
        "With the <sql> tag: <sql>{}</sql>",
    ],
)
def test_skyrls_tags_work(form):
    env = finding(lone("SELECT"))
    assert env.step(form.format("SELECT 1 < 2 AS n"))[0] == "n\n1\n(1 row)"
    assert env.step(f"<solution>{env.task.gold()}</solution>")[1:3] == (1, True)


def test_columns_and_terms_are_explained():
    env = finding(in_shop)
    assert "'X' for cancelled" in call(env, "describe_column", table="Orders", column='"STATUS"')[0]
    assert "Did you mean status?" in call(env, "describe_column", table="orders", column="statu")[0]
    assert "key account" in call(env, "get_knowledge")[0]
    assert "premium orders" in call(env, "get_knowledge", term="Key_Accounts")[0]
    assert call(env, "get_knowledge", term="zzz")[0].startswith("Error: There is no term 'zzz'. The terms are: premium")
    assert call(env, "get_schema", table="stores")[0].count("CREATE TABLE") == 1


def test_a_write_is_applied_once_whatever_was_tried_before():
    env = finding(lambda case: lone("UPDATE")(case) and " + " in case.parts[0].sql().partition("WHERE")[0])
    gold = env.task.gold()
    assert execute(env, gold).startswith("Done: ")
    assert submit(copy.deepcopy(env), f"{gold}; {gold}")[1:3] == (0, True)
    assert submit(env, f"-- as asked\n{gold}")[1] == 1


@pytest.mark.parametrize(
    ("extra", "failure"),
    [
        ("UPDATE stores SET size = size + 1 WHERE id = 1", "The rows of stores"),
        ("INSERT INTO suppliers VALUES (99, 'New', 'Italy', 5)", "The rows of suppliers"),
        ("CREATE TABLE backup AS SELECT 1", "no table backup"),
        ("CREATE INDEX extra ON stores (size)", "indexes of stores"),
        ("ALTER TABLE stores ADD COLUMN note", "columns of stores"),
        ("CREATE VIEW v AS SELECT 1", "the view v"),
        ("CREATE TRIGGER t AFTER DELETE ON stores BEGIN DELETE FROM reviews; END", "the trigger t"),
        (
            "CREATE TABLE r AS SELECT * FROM order_lines; DROP TABLE order_lines; ALTER TABLE r RENAME TO order_lines",
            "constraint",
        ),
    ],
)
def test_a_change_that_nobody_asked_for_fails_and_forfeits_all_progress(extra, failure):
    env = finding(
        lambda case: in_shop(case) and len(case.parts) == 2 and not case.parts[0].is_change and case.parts[1].is_change,
        reward="progress",
    )
    assert submit(env, env.task.gold())[1] == 0.25
    _, reward, terminated, _, info = submit(env, f"{env.task.gold()}; {extra}")
    assert (reward, terminated) == (-0.25, True)
    assert failure in info["failures"][0]


def test_a_new_column_may_have_constraints_of_its_own():
    env = finding(lambda case: lone("ALTER")(case) and "ADD COLUMN" in case.parts[0].sql())
    gold = env.task.gold()
    assert submit(env, gold.replace("INTEGER", f"INT NOT NULL DEFAULT 0 CHECK ({gold.split()[5]} >= 0)"))[1] == 1


def test_ties_must_be_broken_as_asked_and_not_left_to_the_order_of_storage():
    env = finding(lambda case: lone("WITH ranked")(case))
    careless = re.sub(r", \w+\.id\) AS place", ") AS place", env.task.gold())
    assert submit(copy.deepcopy(env), careless)[1:3] == (0, True)
    assert submit(env, careless.replace("ROW_NUMBER", "RANK"))[1:3] == (0, True)


def test_a_temporary_table_cannot_stand_in_for_the_real_one():
    env = finding(lone("DELETE"))
    gold = env.task.gold()
    table = gold.split()[2]
    assert submit(env, f"CREATE TEMP TABLE {table} AS SELECT * FROM main.{table}; {gold}")[1:3] == (0, True)


def test_a_submission_that_fails_to_run_is_not_final():
    env = finding(lone("DELETE"))
    gold = env.task.gold()
    for sql in (f"{gold}; nonsense", f"BEGIN; {gold}", ""):
        assert submit(env, sql)[0].endswith("the real database is unchanged.")
    assert submit(env, gold)[1] == 1


def test_a_question_takes_one_query_that_needs_nothing_from_the_scratch_copy():
    env = finding(lambda case: in_shop(case) and lone("SELECT")(case))
    gold = env.task.gold()
    execute(env, f"CREATE VIEW mine AS {gold}")
    assert "no such table: mine" in submit(env, "SELECT * FROM mine")[0]
    for sql in (
        f"SELECT 1; {gold}",
        "DELETE FROM reviews",
        "WITH x AS (SELECT 1) DELETE FROM reviews",
        "PRAGMA table_list",
    ):
        assert "submit a single SELECT" in submit(env, sql)[0]
    assert "syntax error" in submit(env, "SELEC 1")[0]
    assert finish(env)[0] == 1


def test_a_reversed_sort_and_a_dropped_distinct_fail():
    env = finding(
        lambda case: lone("SELECT")(case) and " DESC, " in case.parts[0].sql() and "LIMIT" not in case.parts[0].sql()
    )
    assert "wrong order" in submit(env, env.task.gold().replace(" DESC", ""))[4]["failures"][0]
    env = finding(lone("SELECT DISTINCT"))
    assert submit(env, env.task.gold().replace("DISTINCT", ""))[1:3] == (0, True)


def test_a_follow_up_comes_only_after_a_right_answer_and_inside_the_result():
    env = finding(has_follow_up)
    follow_up = env.task.case.parts[1].text
    observation, reward, terminated, _, info = submit(copy.deepcopy(env), "SELECT 1")
    assert (observation, reward, terminated, info["checks"]) == (
        "Submitted.",
        0,
        True,
        {"request": 0, "follow_up": 0} | SPEECH,
    )
    twice = f"{Call('submit', {'sql': env.task.gold()})}" * 2
    assert "must be the last call" in env.step(twice)[4]["invalid"]
    observation = submit(env, first := env.task.gold())[0]
    assert follow_up in observation
    assert (env.messages[-1]["role"], env.messages[-1]["content"]) == ("tool", observation)
    assert submit(env, first)[4]["checks"] == {"request": 1, "follow_up": 0} | SPEECH


def test_a_follow_up_sees_the_state_just_made():
    env = finding(lambda case: len(case.parts) == 2 and case.parts[0].sql().startswith("CREATE TABLE old_"))
    table = env.task.gold().split()[2]
    execute(env, "CREATE TABLE junk (n)")
    submit(env, env.task.gold())
    assert "no such table" in execute(env, "SELECT * FROM junk")
    assert f"CREATE TABLE {table}" in call(env, "get_schema")[0]
    assert not call(env, "describe_column", table=table, column="id")[0].startswith("Error")
    count = execute(env, f"SELECT COUNT(*) FROM {table}").splitlines()[1]
    assert submit(env, f"SELECT {count}")[1:3] == (0, True)


def test_actions_cost_points_and_only_submit_outlasts_them():
    env = finding(has_follow_up, budget=4.5)
    assert "each request brings 4.5" in env.messages[0]["content"]
    assert call(env, "get_schema")[0].endswith("Points left: 3.5")
    assert env.step("Anything to add?")[0].endswith("Points left: 1.5")
    assert "That costs 2, and you have 1.5 left" in env.step("And now?")[4]["invalid"]
    assert execute(env, "nonsense").endswith("Points left: 0.5")
    assert "You can still submit" in execute(env, "SELECT 1")
    assert call(env, "get_knowledge")[0].endswith("Points left: 0")
    assert "Points left: 4.5" in submit(env, env.task.gold())[0]
    assert finish(env)[0] == 1


def test_forks_and_pickles_carry_the_scratch_copy_and_share_nothing():
    env = finding(in_shop)
    execute(env, "BEGIN; CREATE TEMP TABLE mine AS SELECT 1 AS n")
    fork, restored = copy.deepcopy(env), pickle.loads(pickle.dumps(env))
    execute(fork, "UPDATE mine SET n = 2")
    assert [execute(each, "SELECT n FROM mine").split()[1] for each in (env, fork, restored)] == ["1", "2", "1"]
    assert execute(restored, "ROLLBACK") == "Done."


@pytest.mark.slow
def test_the_audit_passes_and_guessing_mostly_loses():
    findings = {finding.strategy: finding for finding in audit(SQL, 30)}
    assert all(finding.passed and finding.episodes == 30 for finding in findings.values())
    assert findings["submit the constant that you saw"].wins == 0
    assert 0 < findings["guess without asking"].wins < 12


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"engine": "mysql://me:hunter2@127.0.0.1/x"}, "can't be that. The choices are: 'sqlite'"),
        ({"grading": "bird"}, "only with tasks="),
        ({"grading": "spider"}, "'bird', 'default'|'default', 'bird'"),
        ({"budget": 0}, "budget"),
        ({"tasks": ".", "engine": "postgresql://127.0.0.1/x"}, "engine does not apply"),
        ({"tasks": ".", "persona": "terse"}, "persona does not apply"),
    ],
)
def test_a_wrong_option_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        gym.make(SQL, **options)


WORDS = "SELECT FROM WITH DROP TABLE orders BEGIN ROLLBACK EXPLAIN CREATE TRIGGER END"
PIECES = f"{WORDS} ; ; ' \" ` [ ( ) * -- /* */ ? :a 1 \0 é \n"


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(PIECES.split(" ")), max_size=8).map(" ".join), st.sampled_from(["SELECT", "UPDATE"]))
def test_no_text_raises_or_is_paid(sql, start):
    env = copy.deepcopy(STARTS[start])
    execute(env, sql)
    assert submit(env, sql)[1] == 0


STARTS = {
    start: finding(lambda case, start=start: in_shop(case) and lone(start)(case)) for start in ("SELECT", "UPDATE")
}
