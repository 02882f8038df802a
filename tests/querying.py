"""Ways to play the SQL task that many tests share."""

import json
import sqlite3
from contextlib import closing

import gymnasium as gym

from turn_envs import Call

SQL = "Turn/SQL-v0"


def sql_env(seed=0, **options):
    env = gym.make(SQL, **options)
    env.reset(seed=seed)
    return env


def finding(wanted, **options):
    """An env reset to the first seed whose case is `wanted`."""
    env = gym.make(SQL, **options)
    for seed in range(3000):
        env.reset(seed=seed)
        if wanted(env.task.case):
            return env
    raise LookupError


def lone(start):
    """A case with one request, whose SQL starts so."""
    return lambda case: len(case.parts) == 1 and case.parts[0].sql().startswith(start)


def in_shop(case):
    return case.start.schema.name == "shop"


def call(env, name, **arguments):
    return env.step(str(Call(name, arguments)))


def execute(env, sql):
    return call(env, "execute", sql=sql)[0]


def submit(env, sql):
    return call(env, "submit", sql=sql)


def spider_folder(folder, questions, script="CREATE TABLE t (n INTEGER); INSERT INTO t VALUES (1), (2), (2)"):
    """A set of one database, with a question for each gold query."""
    (folder / "database" / "db").mkdir(parents=True)
    with closing(sqlite3.connect(folder / "database" / "db" / "db.sqlite")) as connection:
        connection.executescript(script)
    (folder / "dev.json").write_text(json.dumps([{"db_id": "db", "question": "Well?", "query": q} for q in questions]))
    return folder
