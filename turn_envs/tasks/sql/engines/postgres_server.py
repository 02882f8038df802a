"""Throwaway roles and databases on a PostgreSQL server. A plain role can undo any setting, so each gets its own."""

import contextlib
import os
import secrets
from collections.abc import Iterator
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.sql import SQL, Identifier, Literal

from turn_envs.core.errors import InfrastructureError
from turn_envs.llm.spec import public_url

_PREFIX = "turn_envs_"
GRACE = 60  # seconds for which a new database may have no connection yet
_SETTINGS = "-c datestyle=ISO,MDY -c timezone=UTC -c jit=off -c max_parallel_workers_per_gather=0 -c lc_monetary=C"
_ORPHANS = f"""
    SELECT rolname FROM pg_roles WHERE rolname ~ '^{_PREFIX}[0-9]+_[0-9a-f]{{16}}$'
    AND substring(rolname from '[0-9]+')::bigint < extract(epoch from now()) - %s
    AND NOT EXISTS (SELECT 1 FROM pg_stat_activity WHERE datname = rolname)"""

Connection = psycopg.Connection[Any]


def check_url(url: str) -> None:
    try:
        conninfo_to_dict(url)
    except psycopg.Error:  # its message may quote the password
        raise ValueError(
            "The option engine is no valid URL. Write it as postgresql://user:password@host/name."
        ) from None


@contextlib.contextmanager
def outages(url: str) -> Iterator[None]:
    try:
        yield
    except psycopg.Error as error:
        cause = " ".join(str(error).split())
        if password := conninfo_to_dict(url).get("password"):
            cause = cause.replace(str(password), "***")
        needs = "Its user must be able to create roles and databases, and they to log in with a password."
        raise InfrastructureError(f"PostgreSQL at {public_url(url)} failed: {cause}. {needs}") from None


def create(url: str) -> tuple[str, Connection]:
    """A new role, connected to a new database that only it may use. They share their name."""
    password = secrets.token_hex(16)
    with outages(url), _connect(url) as admin:
        ((now,),) = admin.execute("SELECT extract(epoch from now())::bigint").fetchall()
        name = f"{_PREFIX}{now}_{secrets.token_hex(8)}"
        steps = [
            "CREATE ROLE {0} LOGIN PASSWORD {1}",
            "GRANT {0} TO CURRENT_USER",
            "CREATE DATABASE {0} TEMPLATE template0 ENCODING 'UTF8' LC_COLLATE 'C' LC_CTYPE 'C'",
            "REVOKE ALL ON DATABASE {0} FROM PUBLIC",
            "GRANT CONNECT, CREATE, TEMPORARY ON DATABASE {0} TO {0}",
        ]
        try:
            for step in steps:
                admin.execute(SQL(step).format(Identifier(name), Literal(password)))
            return name, _connect(
                url, user=name, dbname=name, password=password, options=f"{_SETTINGS} -c search_path=data"
            )
        except psycopg.Error:
            _drop(admin, name)
            raise


def drop(url: str, name: str, connection: Connection, owner: int) -> None:
    """If the server is down, a later sweep does it. A forked process leaves its parent's alone."""
    if os.getpid() == owner:
        connection.close()
        with contextlib.suppress(psycopg.Error), _connect(url) as admin:
            _drop(admin, name)


def sweep(url: str) -> None:
    """Drop what a killed process left behind."""
    with outages(url), _connect(url) as admin:
        for (name,) in admin.execute(_ORPHANS, [GRACE]).fetchall():
            with contextlib.suppress(psycopg.Error):  # it is another user's, or another process got there first
                _drop(admin, name)


def is_there(url: str, name: str) -> bool:
    with outages(url), _connect(url) as admin:
        return bool(admin.execute("SELECT 1 FROM pg_database WHERE datname = %s", [name]).fetchall())


def _connect(url: str, **changes: Any) -> Connection:
    settings = {"connect_timeout": 10, **conninfo_to_dict(url), "client_encoding": "UTF8", **changes}
    return psycopg.connect(autocommit=True, prepare_threshold=None, **settings)


def _drop(admin: Connection, name: str) -> None:
    admin.execute(SQL("DROP DATABASE IF EXISTS {} WITH (FORCE)").format(Identifier(name)))
    admin.execute(SQL("DROP ROLE IF EXISTS {}").format(Identifier(name)))
